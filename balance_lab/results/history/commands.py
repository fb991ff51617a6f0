"""`history list`, `show`, `diff` and `save`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.project import Project
from balance_lab.lab.documents import Header, ValueChange, value_changes
from balance_lab.notices import Notice
from balance_lab.plan.discovery import find_root
from balance_lab.plan.load import load_plan
from balance_lab.results.history.plan_entry import add_experiment
from balance_lab.results.history.store import Entry, History
from balance_lab.studies.diff.comparison import Comparison, compare_cells
from balance_lab.studies.diff.saved import COMMANDS, checked

Folder = str | Path | None


class HistoryListResult(Header):
    """The kept results of a game, the newest first."""

    folder: str  # each result is in the folder of its number there
    entries: list[Entry]
    kept: int  # in all, also those that are not listed
    unreadable: list[str]  # why each of the others cannot be read


class SettingChange(TypedDict):
    """A key of the plan, before and after, as JSON. A null is one that was not there."""

    key: str
    old: str | None
    new: str | None


class HistoryDiffResult(Header):
    """What differed between the games of two kept results, and what came of it."""

    old: Entry
    new: Entry
    changes: list[ValueChange]
    setting_changes: list[SettingChange]
    code_changed: bool  # the model, or with a bot any file of the game, its values included
    players_changed: bool  # the trained ones
    comparison: NotRequired[Comparison]  # as `diff` gives it
    not_compared: NotRequired[str]  # why there is none


class HistorySaveResult(Header):
    """An experiment that was added to the plan."""

    name: str
    file: str
    line: int
    text: str


def history_list(
    path: Folder = None, *, command: str | None = None, last: int | None = 20
) -> HistoryListResult:
    """The `last` results of the game in `path`, or of one command. None lists them all."""
    if last is not None:
        check_count("last", last, 1_000_000)
    history = History(find_root(path))
    entries, unreadable = [], []
    for number in history.numbers():
        try:
            entries.append(history.entry(number))
        except BalanceLabError as error:
            unreadable.append(f"result {number}: {error.message}")
    return {
        "schema_version": 1,
        "command": "history list",
        "notices": [],
        "folder": str(history.folder),
        "entries": [one for one in entries if command in (None, one["command"])][:last],
        "kept": len(entries),
        "unreadable": unreadable,
    }


def history_show(number: int, path: Folder = None) -> Mapping[str, Any]:
    """The result, as its command gave it."""
    return History(find_root(path)).result(number)


def history_diff(old: int, new: int | None = None, path: Folder = None) -> HistoryDiffResult:
    """`new` is by default the latest result of the same command."""
    plan = load_plan(path)
    history = History(plan.root)
    if new is None:
        new = _latest_like(history.entry(old), plan.root)
    before, after = history.result(old), history.result(new)
    then, now = history.played_with(old), history.played_with(new)
    today = GameData(Project(plan.project))  # only to tell which addresses lead to one value
    notices: list[Notice] = after.get("notices", [])
    result: HistoryDiffResult = {
        "schema_version": 1,
        "command": "history diff",
        "notices": [*notices, *(one for one in before.get("notices", ()) if one not in notices)],
        "old": history.entry(old),
        "new": history.entry(new),
        "changes": [one for one, _ in value_changes(then["values"], now["values"], today)],
        "setting_changes": [
            SettingChange(key=key, old=was, new=is_now)
            for key in then["settings"] | now["settings"]
            if (was := then["settings"].get(key)) != (is_now := now["settings"].get(key))
        ],
        "code_changed": before["runner"] == after["runner"]
        and before.get("fingerprint") != after.get("fingerprint"),
        "players_changed": _players(before) != _players(after),
    }
    try:
        result["comparison"] = compare_cells(_with_cells(before), _with_cells(after))
    except BalanceLabError as error:
        result["not_compared"] = error.message
    return result


def history_save(number: int, name: str, path: Folder = None) -> HistorySaveResult:
    """Adds a kept sweep or comparison to the plan, as `[experiment.NAME]`."""
    history = History(find_root(path))
    options = history.played_with(number)["options"]
    if options.get("command") == "experiment":
        raise BalanceLabError(f"result {number} is already the experiment '{options.get('name')}'")
    if options.get("command") not in ("sweep", "compare"):
        raise BalanceLabError(
            f"result {number} is of {options.get('command')}, and an experiment is a sweep or a "
            "comparison",
            hint="`balance_lab history list --command sweep` shows the sweeps.",
        )
    place, text = add_experiment(history.root, name, options)
    return {
        "schema_version": 1,
        "command": "history save",
        "notices": [],
        "name": name,
        "file": place.file,
        "line": place.line or 1,
        "text": text,
    }


def _latest_like(entry: Entry, root: Path) -> int:
    latest = history_list(root, command=entry["command"], last=1)["entries"][0]["number"]
    if latest == entry["number"]:
        raise BalanceLabError(
            f"result {latest} is the latest of {entry['command']}",
            hint="Name an earlier one, or two.",
        )
    return latest


def _players(result: Mapping[str, Any]) -> str | None:
    found: str | None = result.get("trained_players", {}).get("hash")
    return found


def _with_cells(result: Mapping[str, Any]) -> Mapping[str, Any]:
    if result["command"] not in COMMANDS:
        raise BalanceLabError(
            f"only the cells of simulate, mode and gate are tested against each other, and not a "
            f"result of {result['command']}"
        )
    return checked(result, result["command"])
