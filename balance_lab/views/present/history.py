"""`history list`, `diff` and `save`."""

from datetime import datetime

from balance_lab.format import capitalized, counted
from balance_lab.results.history.commands import (
    HistoryDiffResult,
    HistoryListResult,
    HistorySaveResult,
)
from balance_lab.results.history.store import Entry
from balance_lab.shell import shell_word
from balance_lab.studies.diff.words import comparison_line
from balance_lab.views.blocks import Code, Listing, Prose, Rows, Styled, Table, View
from balance_lab.views.present.common import ARROW, edit_line, note
from balance_lab.views.present.diff import MAX_LISTED, figure_moves, moves

MAX_COMMAND = 100  # characters, as a what-if may have thousands of values


def entries(result: HistoryListResult) -> View:
    view = View()
    rows: Rows = [
        (str(one["number"]), when(one), command_line(one), Styled(_outcome(one), one["tone"]))
        for one in result["entries"]
    ]
    view.add(Table(("result", "when", "command", "outcome"), rows, ("result",)))
    view.add(*(Prose(f"Cannot read {why}", "warning") for why in result["unreadable"]))
    if result["kept"]:
        view.conclude(
            "plain",
            f"{len(rows):,} of {counted(result['kept'], 'kept result')}, in {result['folder']}",
        )
    else:
        view.conclude("plain", "No result is kept yet.", "Each command that plays adds one.")
    return view


def diff(result: HistoryDiffResult) -> View:
    view = View()
    for title, one in (("Before", result["old"]), ("After", result["new"])):
        said = f"{title}: result {one['number']}, {when(one)}, seed {one['seed']}, "
        view.add(note(f"{said}{one['runner']} runner: {command_line(one)}"))
        if one["headline"]:
            view.add(Prose(f"  {one['headline']}", one["tone"]))
    if changes := result["changes"]:
        lines = [edit_line(one, "not read") for one in changes]
        view.add(Prose(f"{counted(len(lines), 'value')} changed:"), Listing(lines, MAX_LISTED))
    else:
        view.add(Prose("No value changed, among those that the plan reads."))
    if settings := result["setting_changes"]:
        lines = [
            [Styled(one["key"], "code"), f": {one['old'] or 'unset'}", ARROW, one["new"] or "unset"]
            for one in settings
        ]
        view.add(Prose("The plan changed:"), Listing(lines, MAX_LISTED))
    if result["code_changed"]:
        what = "game's files or the bot" if result["new"]["runner"] == "engine" else "model"
        view.add(Prose(f"The {what} changed."))
    if result["players_changed"]:
        view.add(Prose("The trained players changed."))
    if comparison := result.get("comparison"):
        view.add(*moves(comparison), *figure_moves(comparison))
        view.conclude("plain", f"{capitalized(comparison_line(comparison))}.")
    else:
        view.conclude("plain", f"No figure was compared: {result['not_compared']}.")
    return view


def saved(result: HistorySaveResult) -> View:
    view = View()
    view.add(Code(result["text"].rstrip("\n")))
    view.conclude(
        "good",
        f"Added to {result['file']}:{result['line']}.",
        f"Run it with `balance_lab experiment {shell_word(result['name'])}`.",
    )
    return view


def when(entry: Entry) -> str:
    """In the reader's own time zone."""
    try:
        return datetime.fromisoformat(entry["started"]).astimezone().strftime("%Y-%m-%d %H:%M")
    except ValueError:
        return entry["started"]


def command_line(entry: Entry) -> str:
    line = " ".join(shell_word(str(word)) for word in entry["arguments"])
    return line if len(line) <= MAX_COMMAND else f"{line[: MAX_COMMAND - 3]}..."


def _outcome(entry: Entry) -> str:
    notices = f" ({counted(entry['notices'], 'notice')})" if entry["notices"] else ""
    return (entry["headline"] or counted(entry["total_runs"], "run")) + notices
