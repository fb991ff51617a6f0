"""The cells that moved between two saved results."""

from rich.console import Console

from balance_lab.format import cell_name, figure
from balance_lab.studies.diff.study import DiffResult
from balance_lab.studies.diff.words import change, comparison_line, side_name
from balance_lab.views.console import plain, table
from balance_lab.views.wording import verdict_text

MAX_LISTED = 20


def show(result: DiffResult, console: Console) -> None:
    for title, side in (("old", result["old"]), ("new", result["new"])):
        console.print(plain(f"{title}: {side_name(side)}", "dim"))
    if result["regressions"]:
        figures = ("old", "new", "change")
        shown = table("cell", "measure", *figures, "verdict now", right=figures)
        for move in result["regressions"]:
            old, new = (figure(value, move["statistic"]) for value in (move["old"], move["new"]))
            verdict = verdict_text(move["new_verdict"])
            shown.add_row(cell_name(move), move["measure"], old, new, change(move), verdict)
        console.print()
        console.print(shown)
    for title, cells in (("Missing", result["missing_cells"]), ("New", result["new_cells"])):
        if cells:
            console.print(plain(f"\n{title}:", "bold"))
        for cell in cells[:MAX_LISTED]:
            console.print(f"  {cell_name(cell)}")
        if len(cells) > MAX_LISTED:
            console.print(f"  and {len(cells) - MAX_LISTED} more, which --json lists")
    word, style = ("PASSED", "bold green") if result["passed"] else ("FAILED", "bold red")
    console.print(plain(f"\n{word}: {comparison_line(result)}.", style))
