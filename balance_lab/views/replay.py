"""The result of `replay`: the run's timeline, then how it ended."""

from rich.columns import Columns
from rich.console import Console
from rich.table import Table
from rich.text import Text

from balance_lab.errors import BalanceLabError
from balance_lab.plan.cells import CAMPAIGN, DEFAULT
from balance_lab.studies.replay.study import ReplayResult
from balance_lab.views.console import plain
from balance_lab.views.unfinished import show_unfinished
from balance_lab.views.wording import clock, count, number, provenance, what_if_lines

_ENDINGS = {
    "won": ("Won", "green"),
    "lost": ("Lost", "red"),
    "timed_out": ("Timed out: it reached the limit of ticks or steps", "red"),
    "broken": ("Broke", "red"),
}
_HOW_TO_NOTE = {"kernel": 'note("...") in the model', "engine": 'run.note(time, "...") in the bot'}


def show(result: ReplayResult, console: Console) -> None:
    console.print(plain(_title(result), "bold"))
    console.print(plain(provenance(result), "dim"))
    for line in what_if_lines(result):
        console.print(line)
    console.print()
    _show_timeline(result, console)
    console.print()
    console.print(_ending(result))
    if failure := result.get("failure"):
        error = BalanceLabError(failure["message"], file=failure["file"], line=failure["line"])
        console.print(plain(error))
        if failure["traceback"]:
            console.print(plain(f"\n{failure['traceback']}", "dim"))
    facts = {**result["tags"], **{name: number(v) for name, v in result["metrics"].items()}}
    if facts:
        pairs = [
            plain(f"{name} ", "dim") + plain(value, "not dim") for name, value in facts.items()
        ]
        console.print(Columns(pairs, padding=(0, 3), column_first=True))
    show_unfinished(result["unfinished"], console)


def _title(result: ReplayResult) -> str:
    parts = [f"Level {result['session_id']}", result["style"], result["input_model"]]
    parts += [] if result["loadout_id"] == DEFAULT else [f"loadout {result['loadout_id']}"]
    parts += [] if result["mode"] == CAMPAIGN else [f"mode {result['mode']}"]
    title = f"{', '.join(parts)}: run {result['run']}"
    if picked := result.get("picked"):
        title += f", the {picked['rank']} of {count(picked['among'], 'finished run')}"
    return title


def _show_timeline(result: ReplayResult, console: Console) -> None:
    notes = result["timeline"]
    if not notes:
        how = _HOW_TO_NOTE.get(result["runner"], "a note")
        console.print(plain(f"This run made no notes. Each {how} adds a line here.", "dim"))
        return
    has_clock = any(note["time"] for note in notes)
    shown = Table.grid(padding=(0, 2))
    shown.add_column(justify="right", style="dim")
    shown.add_column(overflow="fold")
    previous = None
    for index, note in enumerate(notes, 1):
        when = clock(note["time"] or 0, 1) if has_clock else str(index)
        shown.add_row("" if when == previous else when, plain(note["text"]))
        previous = when
    console.print(shown)


def _ending(result: ReplayResult) -> Text:
    text, colour = _ENDINGS[result["status"]]
    if "time" in result:
        text += f" at {clock(result['time'], 1)}"
    if "grade" in result:
        text += f", with grade {result['grade']}"
    return plain(f"{text}.", f"bold {colour}")
