"""`--out DIR`: COMMAND.json and its tables for each command that saved there, and meta.json."""

import platform
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance_lab import __version__
from balance_lab.errors import BalanceLabError
from balance_lab.files import holding, write_all, writing
from balance_lab.journal import Content
from balance_lab.lab.stored import read_json, too_new
from balance_lab.locks import LOCK_NAME
from balance_lab.results import strict_json
from balance_lab.results.documents import MetaResult, Saved
from balance_lab.results.schema import document_name, has_schema

if TYPE_CHECKING:
    from balance_lab.results.run_log import RunLog

META_NAME = "meta.json"


def prepare(folder: Path) -> None:
    """Fail now, and not after hours of play, if nothing can be saved there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if folder.is_file() else error.strerror
        raise BalanceLabError(f"cannot save results in '{folder}': {cause}") from None
    # Godot's editor would import each CSV file as a translation.
    in_game = any((parent / "project.godot").is_file() for parent in folder.resolve().parents)
    with holding(folder):
        _read_meta(folder)
        if in_game and all(path.name == LOCK_NAME for path in folder.iterdir()):
            (folder / ".gdignore").touch()


def save(
    folder: Path,
    result: Mapping[str, Any],
    arguments: Sequence[str],
    started: float,
    runs: "RunLog | None",
    extra_files: Mapping[str, Content],
    *,
    tables: bool = True,
) -> None:
    """As one write. What an earlier result of this command left, and this one lacks, is removed."""
    stem = document_name(result["command"])
    name = f"{stem}.json"
    files = {
        **extra_files,
        name: strict_json.dumps(result).encode(),
        **(_tables(result, stem) if tables and has_schema(stem) else {}),
        f"{stem}_runs.parquet": runs.export() if runs else None,
        f"{stem}_players.parquet": runs.export_players() if runs else None,
    }
    saved = Saved(
        balance_lab_version=__version__,
        python_version=platform.python_version(),
        system=platform.platform(),
        arguments=list(arguments),
        working_directory=str(Path.cwd()),
        started=datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
        seconds=round(time.time() - started, 3),
    )
    with ExitStack() as held:
        held.enter_context(holding(folder))
        meta = _read_meta(folder)
        meta["results"][name] = saved
        with writing(), held.pop_all():  # so that a cancelled job leaves no lock file
            # It comes first, as it tells the other files from those of a game.
            write_all(folder, {META_NAME: strict_json.dumps(meta).encode(), **files})


def holds_results(folder: Path) -> bool:
    try:
        return bool(_read_meta(folder)["results"])
    except (BalanceLabError, OSError):
        return False


def _tables(result: Mapping[str, Any], stem: str) -> dict[str, Content]:
    from balance_lab.results.csv_file import csv_bytes
    from balance_lab.results.tables import tables_of

    tables = tables_of(result, stem)
    return {f"{one.name}.csv": csv_bytes(one) if one.present else None for one in tables}


def _read_meta(folder: Path) -> MetaResult:
    path = folder / META_NAME
    if not path.exists():
        return MetaResult(schema_version=1, command="meta", results={})
    hint = "--out will not replace it. Name another folder."
    found = read_json(path, str(path), hint)
    match found:
        case {"schema_version": 1, "command": "meta", "results": dict(results)}:
            return MetaResult(schema_version=1, command="meta", results=results)
    cause = too_new(found) or "balance_lab did not write this file"
    raise BalanceLabError(cause, file=str(path), hint=hint)
