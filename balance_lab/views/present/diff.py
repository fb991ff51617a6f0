"""`diff`: the cells that moved between two saved results."""

from balance_lab.format import cell_name, figure, shown_name, signed, signed_span
from balance_lab.studies.diff.comparison import Change, Comparison
from balance_lab.studies.diff.study import DiffResult
from balance_lab.studies.diff.words import (
    comparison_line,
    figure_name,
    move_lines,
    moved_figures,
    side_name,
)
from balance_lab.views.blocks import Block, Inline, Listing, Prose, Rows, Section, Table, Tone, View
from balance_lab.views.present.common import ARROW, badge, note

MAX_LISTED = 20

_HEADS = ("measure", "change", "95% interval", "before, after")


def diff(result: DiffResult) -> View:
    view, told = View(Section.COMPARISONS), comparison_line(result)
    view.add(
        note(f"Before: {side_name(result['old'])}"), note(f"After:  {side_name(result['new'])}")
    )
    view.add(*moves(result), *figure_moves(result))
    tone: Tone = "good" if result["passed"] else "bad"
    view.find(tone, f"Between two saved results, {told}.", move_lines(result))
    view.conclude(tone, f"{'PASSED' if result['passed'] else 'FAILED'}: {told}.")
    return view


def _figures(move: Change) -> list[Inline]:
    statistic = move["statistic"]
    before, after = (figure(value, statistic) for value in (move["old"], move["new"]))
    interval = signed_span((move["diff_ci_low"], move["diff_ci_high"]), statistic)
    name = shown_name(move["measure"])
    return [name, signed(move["diff"], statistic), interval, [before, ARROW, after]]


def figure_moves(comparison: Comparison) -> list[Block]:
    heads = ("study", *_HEADS)
    rows = [(figure_name(move), *_figures(move)) for move in moved_figures(comparison)]
    return [Table(heads, rows, heads[2:])] if rows else []


def moves(comparison: Comparison) -> list[Block]:
    heads = ("cell", *_HEADS, "verdict")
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
