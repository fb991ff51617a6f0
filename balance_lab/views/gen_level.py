"""The terminal view of `gen-level`."""

from typing import TYPE_CHECKING

from rich.console import Console

from balance_lab.views.console import PIPED_WIDTH, plain, table
from balance_lab.views.fix import show_confirmation, show_misses
from balance_lab.views.framing import show_heading, show_limits
from balance_lab.views.new_file import show_new_file
from balance_lab.views.wording import count

if TYPE_CHECKING:
    from balance_lab.studies.gen_level.documents import GenLevelResult

SHOWN_ROWS = 6


def show(result: "GenLevelResult", console: Console) -> None:
    heading = f"New in {result['catalog']}: {result['id']}, after {result['template']}"
    show_heading(heading, result, console)
    console.print()
    _show_fields(result, console)
    console.print()
    for number, attempt in enumerate(result["attempts"], 1):
        outcome = "confirmed" if attempt["confirmed"] else "not confirmed"
        knobs, runs = ", ".join(attempt["knobs"]), count(attempt["runs"], "run")
        console.print(f"Attempt {number}, on {knobs}: {outcome} after {runs}")
    show_confirmation(result["confirmation"], console)
    show_misses(result["misses"], console)
    console.print()
    for note in result["notes"]:
        console.print(plain(note, "yellow"))
    if result["file"]:
        show_new_file(result["file"], result["written"], console)
    elif result["confirmed"]:
        advice = "Confirmed. These rows share a file, so add this one by hand, as above."
        console.print(plain(advice, "bold green"))
    else:
        console.print(plain("It was not confirmed, so there is nothing to save.", "bold red"))
    show_limits(result["defaults_used"], console)


def _show_fields(result: "GenLevelResult", console: Console) -> None:
    shown = SHOWN_ROWS if console.width >= PIPED_WIDTH else SHOWN_ROWS - 2
    stop = min(int(result["position"]) + shown // 2, len(result["rows"]))
    near = slice(max(stop - shown, 0), stop)
    rows = result["rows"][near]
    made = table("field", *rows, "curve", "proposed", "tuned", right=(*rows, "proposed", "tuned"))
    for field in result["fields"]:
        made.add_row(
            field["path"],
            *("" if value is None else f"{value:g}" for value in field["series"][near]),
            field["curve"],
            str(field["proposed"]),
            plain("" if field["value"] == field["proposed"] else field["value"], "bold"),
        )
    console.print(made)
