"""Two saved results, compared cell by cell."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, cast

from balance_lab.errors import BalanceLabError
from balance_lab.files import recover
from balance_lab.lab.documents import Header
from balance_lab.studies.diff.comparison import Comparison, compare_cells
from balance_lab.studies.diff.saved import COMMANDS, checked, read_saved

SavedOrResult: TypeAlias = str | Path | Mapping[str, Any]


class Compared(TypedDict):
    """What one of the two documents says of itself."""

    command: str
    game_data_hash: str
    fingerprint: str | None
    seed: int
    runner: str


class DiffResult(Header, Comparison):
    """Two saved results, compared cell by cell."""

    old: Compared
    new: Compared


def diff(old: SavedOrResult, new: SavedOrResult) -> DiffResult:
    """Each is a result of `simulate`, `mode` or `gate`: itself, its file or its `--out` folder."""
    before, after = _document(old, "the old result"), _document(new, "the new result")
    ours = after.get("notices", ())
    return {
        "schema_version": 1,
        "command": "diff",
        "notices": [*ours, *(one for one in before.get("notices", ()) if one not in ours)],
        "old": _described(before),
        "new": _described(after),
        **compare_cells(before, after),
    }


def _document(source: SavedOrResult, name: str) -> Mapping[str, Any]:
    if isinstance(source, Mapping):
        return checked(dict(source), name)
    path = Path(source)
    recover(path)
    if path.is_dir():
        found = [file for command in COMMANDS if (file := path / f"{command}.json").is_file()]
        if len(found) != 1:
            names = " and ".join(file.name for file in found) or "no simulate.json or gate.json"
            raise BalanceLabError(f"it holds {names}", file=str(path), hint="Name one file.")
        (path,) = found
    return read_saved(path, str(path))


def _described(document: Mapping[str, Any]) -> Compared:
    return cast(Compared, {field: document.get(field) for field in Compared.__annotations__})
