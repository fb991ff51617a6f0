"""A game's history on disk: a numbered folder for each result, laid out as `--out` lays one out.

A folder gets its number only when it is whole, and loses it before it is removed, so a reader needs
no lock.
"""

import gzip
import hashlib
import json
import os
import shutil
import zlib
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

import platformdirs

from balance_lab.errors import BalanceLabError
from balance_lab.files import holding, writing
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.stored import MAX_BYTES, read_json, refuse_newer
from balance_lab.results import saving, strict_json
from balance_lab.results.folder import read_result
from balance_lab.results.schema import document_name

KEPT_OF_A_COMMAND = 100  # so that a day of live edits does not push out the sweeps
KEPT_BYTES = 200_000_000
KEPT_GAMES = 100

# Hidden, so that `report` and `query` take the folder for any other of results.
ENTRY_NAME = ".entry"
VALUES_NAME = ".values.gz"
_DRAFT, _DROPPED = ".draft", ".dropped"


class Entry(TypedDict):
    """What a list of the history says of one result."""

    number: int
    command: str  # of the result, so an experiment's is sweep or compare
    started: str  # ISO 8601, in UTC
    arguments: list[str]  # the command line that gave it
    headline: str
    tone: Literal["bad", "unsure", "good", "plain"]
    seed: int
    runner: str
    total_runs: int
    what_ifs: int  # how many values differed from those on disk
    notices: int


class PlayedWith(TypedDict):
    """All that is kept of the game, the plan and the request behind a result."""

    schema_version: Literal[1]
    values: dict[str, Scalar]  # what the plan read and the what-if set, by address
    settings: dict[str, str]  # the plan's, as JSON, by key
    options: dict[str, Any]  # those of the request, by their keys in an [experiment.NAME]


_FIELD_TYPES = {
    **dict.fromkeys(("command", "started", "headline", "tone", "runner"), str),
    **dict.fromkeys(("seed", "total_runs", "what_ifs", "notices"), int),
    "arguments": list,
}


def histories_dir() -> Path:
    """Outside the project, and by default no cache: once a game changes, a result is unique."""
    root = os.environ.get("BALANCE_LAB_CACHE") or platformdirs.user_data_dir("balance_lab", False)
    return Path(root).expanduser().absolute() / "history"


class History:
    """The kept results of the game whose plan is in `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        place = hashlib.sha256(os.fsencode(os.path.normcase(root.resolve()))).hexdigest()
        self.folder = histories_dir() / place[:16]

    def numbers(self) -> list[int]:
        """The newest first."""
        names = (path.name for path in self.folder.glob("*"))
        return sorted((int(one) for one in names if one.isascii() and one.isdigit()), reverse=True)

    def entry(self, number: int) -> Entry:
        path = self._folder_of(number) / ENTRY_NAME
        found = read_json(path, str(path))
        refuse_newer(found, str(path))
        if not _holds(found, _FIELD_TYPES):
            raise BalanceLabError("is damaged", file=str(path))
        return cast(Entry, {"number": number, **{name: found[name] for name in _FIELD_TYPES}})

    def result(self, number: int) -> dict[str, Any]:
        path = self._result_file(number)
        saved = read_result(path, str(path))
        if not (saved and saved.document):
            raise BalanceLabError(saved.reason if saved else "is damaged", file=str(path))
        return saved.document

    def played_with(self, number: int) -> PlayedWith:
        path = self._folder_of(number) / VALUES_NAME
        try:
            with gzip.open(path) as stream:
                found = json.loads(stream.read(MAX_BYTES))
        except (OSError, EOFError, ValueError, RecursionError, zlib.error):
            found = None
        refuse_newer(found, str(path))
        if not _holds(found, dict.fromkeys(("values", "settings", "options"), dict)):
            raise BalanceLabError("is damaged", file=str(path))
        return cast(PlayedWith, found)

    def keep(
        self, result: Mapping[str, Any], entry: Entry, played_with: PlayedWith, started: float
    ) -> int:
        """The result's number. One that only repeats the newest is not kept twice."""
        if not self.folder.is_dir():
            self.folder.mkdir(parents=True, exist_ok=True)
            _drop_old_games(self.folder.parent)
        values = gzip.compress(json.dumps(played_with).encode(), compresslevel=1, mtime=0)
        listed = {"schema_version": 1, **{name: entry.get(name) for name in _FIELD_TYPES}}
        files = {ENTRY_NAME: strict_json.dumps(listed).encode(), VALUES_NAME: values}
        with holding(self.folder), writing():
            newest = max(self.numbers(), default=0)
            if newest and self._is_repeat(newest, result, values):
                return newest
            draft = self.folder / _DRAFT
            shutil.rmtree(draft, ignore_errors=True)  # of a command that was killed
            draft.mkdir()
            saving.save(draft, result, entry["arguments"], started, None, files, tables=False)
            draft.rename(self.folder / str(newest + 1))
            self._drop_old_results()
        return newest + 1

    def _folder_of(self, number: int) -> Path:
        folder = self.folder / str(number)
        if not folder.is_dir():
            raise BalanceLabError(
                f"the history of this game has no result {number}",
                hint="`balance_lab history list` shows those that are kept.",
            )
        return folder

    def _result_file(self, number: int) -> Path:
        return self._folder_of(number) / f"{document_name(self.entry(number)['command'])}.json"

    def _is_repeat(self, number: int, result: Mapping[str, Any], values: bytes) -> bool:
        try:
            return (self._folder_of(number) / VALUES_NAME).read_bytes() == values and (
                self._result_file(number).read_text() == strict_json.dumps(result)
            )
        except (BalanceLabError, OSError, ValueError):
            return False

    def _drop_old_results(self) -> None:
        """The newest always stays, as the next number comes from it."""
        counts: Counter[str] = Counter()
        size = 0
        for age, number in enumerate(self.numbers()):
            folder = self.folder / str(number)
            sizes = {one.name: one.stat().st_size for one in os.scandir(folder)}
            kind = " ".join(sorted(name for name in sizes if name.endswith(".json")))
            counts[kind] += 1
            if age and (
                counts[kind] > KEPT_OF_A_COMMAND or size + sum(sizes.values()) > KEPT_BYTES
            ):
                _drop(folder)
            else:
                size += sum(sizes.values())


def _holds(found: Any, types: Mapping[str, type]) -> bool:
    return isinstance(found, dict) and all(
        isinstance(found.get(name), kind) for name, kind in types.items()
    )


def _drop(folder: Path) -> None:
    dropped = folder.with_name(_DROPPED)
    shutil.rmtree(dropped, ignore_errors=True)
    with suppress(OSError):  # on Windows it is being read, and goes the next time
        shutil.rmtree(folder.rename(dropped))


def _drop_old_games(histories: Path) -> None:
    with holding(histories):
        games = histories.glob("[0-9a-f]" * 16)
        for folder in sorted(games, key=lambda one: -one.stat().st_mtime)[KEPT_GAMES:]:
            _drop(folder)
