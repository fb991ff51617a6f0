"""The cells of one mode, level by level: the difficulty curve, and what lies behind it."""

from collections.abc import Sequence

from balance_lab.format import target_name
from balance_lab.plan.cells import CAMPAIGN
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_result import CellResult
from balance_lab.views import cell_detail
from balance_lab.views.page.blocks import Bars, Block, Cards, Content, Fold, Prose, Section, Table
from balance_lab.views.page.charts import Chart, Line, Point
from balance_lab.views.page.common import grouped
from balance_lab.views.wording import count, percent, player_namer

MAX_BARS = 6
MAX_OPEN_LEVELS = 6

Cells = Sequence[CellResult]


def add_curve(content: Content, cells: Cells) -> None:
    levels = list(dict.fromkeys(cell["session_id"] for cell in cells))
    if len(levels) < 2:
        return
    # Not every game is judged by wins: an idle game's curve is its minutes to each milestone.
    hard = (target for cell in cells for target in cell["targets"] if target["hard"])
    judged = {target_name(target): target["statistic"] == "rate" for target in hard}
    measures = (judged or {WIN_RATE: True}).items()
    charts = [chart for measure in measures for chart in _curves(cells, levels, *measure)]
    content.add(Section.CURVE, Cards(charts))


def _curves(cells: Cells, levels: Sequence[str], measure: str, rates: bool) -> list[Chart]:
    several_loadouts = len({(cell["session_id"], cell["loadout_id"]) for cell in cells}) > len(
        levels
    )

    def line(name: str, own: Cells) -> Line:
        by_level = {cell["session_id"]: cell for cell in own}
        points = (_point(at, by_level.get(level), measure) for at, level in enumerate(levels))
        return Line(name, list(points))

    def panel(cell: CellResult) -> str:
        parts = [f"{'Wins' if measure == WIN_RATE else measure} on {cell['input_model']}"]
        parts += [f"loadout {cell['loadout_id']}"] if several_loadouts else []
        return ", ".join(parts + ([] if cell["mode"] == CAMPAIGN else [f"{cell['mode']} mode"]))

    return [
        Chart(
            title,
            "level",
            [line(*one) for one in grouped(group, lambda cell: cell["style"]).items()],
            rates=rates,
            full_scale=rates,
            names=levels,
        )
        for title, group in grouped(cells, panel).items()
    ]


def _point(at: int, cell: CellResult | None, measure: str) -> Point:
    if cell and measure == WIN_RATE:
        return Point(at, cell["win_rate"], cell["win_rate_ci_low"], cell["win_rate_ci_high"])
    for target in cell["targets"] if cell else []:
        if target_name(target) == measure:
            return Point(at, target["value"], target["ci_low"], target["ci_high"])
    return Point(at, None)


def add_losses(content: Content, cells: Cells) -> None:
    levels = grouped(cells, lambda cell: cell["session_id"])
    mode = "" if cells[0]["mode"] == CAMPAIGN else f", {cells[0]['mode']} mode"
    name = player_namer(cells)
    columns = cell_detail.run_columns(cells) | cell_detail.resource_columns(cells)
    losses = cell_detail.loss_columns(cells, commonest=1)
    folds = []
    for level, group in levels.items():
        blocks: list[Block] = []
        if bars := [*_grades(group), *_causes(group)]:
            blocks.append(Cards(bars, small=True))
        tables = [
            Table(
                ["player", *some],
                [[name(cell), *(text([cell]) for text in some.values())] for cell in group],
                list(some) if some is columns else ["lost"],
            )
            for some in (columns, losses)
            if some
        ]
        blocks += [Fold("By player", tables)] if bars and tables else tables
        is_open = len(levels) <= MAX_OPEN_LEVELS or any(c.get("verdict") != "OK" for c in group)
        if blocks:
            folds.append(Fold(f"Level {level}{mode}", blocks, open=is_open))
    if any(cell.get("grade_hist") or cell.get("losses_by") for cell in cells):
        note = "The bars pool all of a level's players, so weaker ones lead the losses."
        content.add(Section.LOSSES, Prose(note, "note"))
    content.add(Section.LOSSES, *folds)


def _grades(cells: Cells) -> list[Bars]:
    grades = cell_detail.pooled(cell.get("grade_hist", {}) for cell in cells)
    ordered = sorted(grades, key=int, reverse=True)
    size = -(-len(ordered) // (2 * MAX_BARS)) or 1  # a score with many values is shown in ranges
    rows = []
    for start in range(0, len(ordered), size):
        some = ordered[start : start + size]
        share = sum(grades[grade] for grade in some) / grades.total()
        name = some[0] if len(some) == 1 else f"{some[-1]} to {some[0]}"
        rows.append((name, share, percent(share)))
    return [Bars("Runs by grade", rows)] if rows else []


def _causes(cells: Cells) -> list[Bars]:
    lost = sum(map(cell_detail.lost_runs, cells))
    made = []
    for tag in sorted({tag for cell in cells for tag in cell.get("losses_by", {})}):
        counts = cell_detail.pooled(cell.get("losses_by", {}).get(tag, {}) for cell in cells)
        rows = counts.most_common(MAX_BARS)
        if others := len(counts) - len(rows):
            rows.append((count(others, "other"), counts.total() - sum(n for _, n in rows)))
        title = f"{count(lost, 'loss', 'losses')} by {tag.removeprefix('loss_')}"
        if rows:
            made.append(Bars(title, [(name, n / lost, percent(n / lost)) for name, n in rows]))
    return made
