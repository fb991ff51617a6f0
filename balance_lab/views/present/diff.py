"""`diff`: the cells that moved between two saved results."""

from balance_lab.format import cell_name, figure
from balance_lab.studies.diff.comparison import Change, Comparison
from balance_lab.studies.diff.study import DiffResult
from balance_lab.studies.diff.words import (
    change,
    comparison_line,
    figure_name,
    move_lines,
    moved_figures,
    side_name,
)
from balance_lab.views.blocks import Block, Listing, Prose, Rows, Section, Table, Tone, View
from balance_lab.views.present.common import badge, note

MAX_LISTED = 20


def diff(result: DiffResult) -> View:
    view, told = View(Section.COMPARISONS), comparison_line(result)
    view.add(note(f"Old: {side_name(result['old'])}"), note(f"New: {side_name(result['new'])}"))
    view.add(*moves(result), *figure_moves(result))
    tone: Tone = "good" if result["passed"] else "bad"
    view.find(tone, f"Between two saved results, {told}.", move_lines(result))
    view.conclude(tone, f"{'PASSED' if result['passed'] else 'FAILED'}: {told}.")
    return view


def _figures(move: Change) -> list[str]:
    ends = (figure(value, move["statistic"]) for value in (move["old"], move["new"]))
    return [move["measure"], *ends, change(move)]


def figure_moves(comparison: Comparison) -> list[Block]:
    heads = ("study", "measure", "old", "new", "change")
    rows = [(figure_name(move), *_figures(move)) for move in moved_figures(comparison)]
    return [Table(heads, rows, heads[2:])] if rows else []


def moves(comparison: Comparison) -> list[Block]:
    heads = ("cell", "measure", "old", "new", "change", "verdict now")
    rows: Rows = [
        (
            cell_name(move),
            *_figures(move),
            badge(move["new_verdict"]),
        )
        for move in comparison["regressions"]
    ]
    blocks: list[Block] = [Table(heads, rows, heads[2:5])]
    for title, cells in (
        ("Missing", comparison["missing_cells"]),
        ("New", comparison["new_cells"]),
    ):
        if cells:
            blocks += [Prose(f"{title} cells:"), Listing(list(map(cell_name, cells)), MAX_LISTED)]
    return blocks
