"""A line chart drawn in characters, which needs no colour."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from balance_lab.views.charts import Chart, Density, Point

HEIGHT = 16
MAX_WIDTH = 64
MARKS = "*ox=%@"
SHADES = ".:+*@"  # of a density, from few to many
SHARED = "#"  # where lines meet


def plot(chart: Chart, room: int) -> Iterator[str]:
    """Its rows of text, in `room` columns."""
    labels = {round(at / 100 * (HEIGHT - 1)): text for at, text in chart.y_ticks}
    margin = max(map(len, labels.values()))
    width = max(10, min(MAX_WIDTH, room - margin - 8))
    marks: dict[tuple[int, int], str] = {}
    if isinstance(chart, Density):
        for place, share in chart.bins(width, HEIGHT).items():
            marks[place] = SHADES[math.ceil(share * len(SHADES)) - 1]
    else:
        for mark, line in zip(MARKS, chart.lines, strict=False):
            for place in (at for piece in line.pieces for at in _places(chart, piece, width)):
                marks[place] = mark if marks.get(place, mark) == mark else SHARED
    for row in range(HEIGHT):
        drawn = "".join(marks.get((column, row), " ") for column in range(width))
        yield f"{labels.get(row, ''):>{margin}} {'+' if row in labels else '|'}{drawn}".rstrip()
    ticks = {round(at / 100 * (width - 1)): text for at, text in chart.x_ticks}
    yield " " * (margin + 2) + "".join("+" if at in ticks else "-" for at in range(width))
    axis = ""
    for column, text in ticks.items():
        if (start := margin + 2 + column - (len(text) - 1) // 2) > len(axis):
            axis = axis.ljust(start) + text
    yield axis
    yield chart.x_title.center(width + 2 * margin + 4).rstrip()
    key = [
        f"{mark} {line.name}" for mark, line in zip(MARKS, chart.lines, strict=False) if line.name
    ]
    key += [f"{SHARED} several"] if SHARED in marks.values() else []
    if key:
        joined = "   ".join(key)
        yield from (" " * (margin + 2) + one for one in ([joined] if len(joined) < width else key))


def _places(chart: Chart, piece: Sequence[Point], width: int) -> Iterator[tuple[int, int]]:
    """Each point's column and row, and those of the straight way to the next."""
    points = [
        (round(chart.x.at(one.x) / 100 * (width - 1)), chart.down(one.y or 0) / 100 * (HEIGHT - 1))
        for one in piece
    ]
    yield from ((column, round(row)) for column, row in points)
    for (left, start), (right, end) in pairwise(points):
        for column in range(left + 1, right):
            yield column, round(start + (end - start) * (column - left) / (right - left))
