"""The matrix: a verdict for each level, and under it each cell's intervals against their bands."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from balance_lab.format import target_name
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_result import CellResult, TargetResult
from balance_lab.sampling.matrix import LevelResult
from balance_lab.views.band_plot import BandPlot, Span
from balance_lab.views.console import plain, table
from balance_lab.views.wording import (
    GAP,
    number,
    percent,
    player_namer,
    verdict_style,
    verdict_text,
)

MAX_WIDTH, MIN_WIDTH = 100, 80
MAX_PLOT, MIN_PLOT = 41, 13
_RATES = (0.0, 1.0)


class _Row(NamedTuple):
    name: str
    value: str
    interval_text: str
    band_text: str
    verdict: Text
    interval: Span | None
    band: Span | None
    axis: Span | None


def show_verdicts(
    levels: Sequence[LevelResult], cells: Sequence[CellResult], console: Console
) -> None:
    name = player_namer(cells)
    only_win_rates = all(t["metric"] == WIN_RATE for cell in cells for t in cell["targets"])
    rows = [list(_rows(cell, name(cell), only_win_rates)) for cell in cells]
    titles = [f"Level {level['session_id']}" for level in levels]
    heads = ["", "wins" if only_win_rates else "value", "95% interval", "band", "verdict"]

    texts = [heads, *([*row[:4], row.verdict.plain] for of_cell in rows for row in of_cell)]
    texts += [[title, "", "", "", "no target"] for title in titles]
    widths = [max(map(cell_len, column)) + GAP for column in zip(*texts, strict=True)]
    room = min(console.width, MAX_WIDTH) - sum(widths)
    # On a narrow terminal the interval is only drawn.
    figures = (0, 1, 3) if room < MIN_PLOT and console.width < MAX_WIDTH else (0, 1, 2, 3)
    width = max(MIN_PLOT, min(MAX_PLOT, room if 2 in figures else room + widths[2]))
    plot = BandPlot(width, console.options.ascii_only)
    on_one_axis = all(row.axis for of_cell in rows for row in of_cell)

    axis = plot.percent_axis if on_one_axis else "own scales"
    shown = table(*(heads[at] for at in figures), axis, heads[4], right=tuple(heads[1:4]))
    shown.columns[-2].width = width
    for column in (*shown.columns[1:-2], shown.columns[-1]):
        column.no_wrap = console.width >= MIN_WIDTH  # so that a long name folds, and no figure
    blanks = [""] * len(figures)
    for index, (level, title) in enumerate(zip(levels, titles, strict=True)):
        if index:
            shown.add_row()
        verdict = plain(level["verdict"] or "no target", f"bold {verdict_style(level['verdict'])}")
        shown.add_row(plain(title, "bold"), *blanks, verdict)
        for cell, of_cell in zip(cells, rows, strict=True):
            if cell["session_id"] != level["session_id"]:
                continue
            for row in of_cell:
                drawn = plot.draw(row.interval, row.band, row.axis) if row.value else ""
                shown.add_row(*(row[:4][at] for at in figures), drawn, row.verdict)
            if unfinished := _unfinished(cell):
                shown.add_row(*blanks, plain(unfinished, "red"), "")
    console.print(shown)
    console.print(plain(f"\n{plot.legend}", "dim"))


def _rows(cell: CellResult, name: str, only_win_rates: bool) -> Iterator[_Row]:
    targets = cell["targets"]
    if not targets:
        yield _untargeted(cell, f"  {name}")
    elif only_win_rates:
        for index, target in enumerate(targets):
            yield _row(target, "" if index else f"  {name}")
    else:
        verdict = _indented(verdict_text(cell.get("verdict")))
        yield _Row(f"  {name}", "", "", "", verdict, None, None, _RATES)
        for target in targets:
            row = _row(target, f"    {target_name(target)}")
            yield row._replace(verdict=_indented(row.verdict))


def _indented(verdict: Text) -> Text:
    return Text.assemble("  ", verdict)


def _untargeted(cell: CellResult, name: str) -> _Row:
    interval = (cell["win_rate_ci_low"], cell["win_rate_ci_high"])
    verdict = _indented(verdict_text(None))
    if cell["win_rate"] is None:
        return _Row(name, "-", "", "", verdict, None, None, _RATES)
    rate = percent(cell["win_rate"], 1)
    return _Row(name, rate, _percents(interval), "", verdict, interval, None, _RATES)


def _row(target: TargetResult, name: str) -> _Row:
    band = _span(*target["band"])
    interval = _span(target["ci_low"], target["ci_high"]) if target["n"] else None
    verdict = _indented(verdict_text(target["verdict"]))
    if not target["hard"]:
        verdict.append(" (soft)", "dim")
    if target["statistic"] == "rate":
        figures = (
            percent(target["value"], 1),
            _percents(interval) if interval else "",
            f"{band[0] * 100:g}-{band[1] * 100:g}%",
        )
        return _Row(name, *figures, verdict, interval, band, _RATES)
    figures = (number(target["value"]), _range(interval) if interval else "", _range(band))
    return _Row(name, *figures, verdict, interval, band, None)


def _span(low: float | None, high: float | None) -> Span:
    return -math.inf if low is None else low, math.inf if high is None else high


def _percents(interval: Span) -> str:
    return f"{interval[0] * 100:.1f}-{interval[1] * 100:.1f}%"


def _range(span: Span) -> str:
    low, high = span
    if math.isinf(low):
        return "any" if math.isinf(high) else f"<= {number(high)}"
    return f">= {number(low)}" if math.isinf(high) else f"{number(low)} to {number(high)}"


def _unfinished(cell: CellResult) -> str:
    counts = {"broke": cell["broken"], "timed out": cell["timed_out"]}
    return ", ".join(f"{n:,} {what}" for what, n in counts.items() if n)
