"""The blocks that are drawings, and their geometry.

Places are percents of a drawing's box, and text keeps its own size, so one drawing fits any width.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from unicodedata import east_asian_width

from balance_lab.format import Ends, Fields
from balance_lab.views.blocks import Badge, Block, Fold, Inline

TICK_LETTERS = 40  # what fits under a chart on a phone
MAX_TICKS = 10
MAX_MARKERS = 16  # on one line


class Scale(NamedTuple):
    """An axis."""

    low: float
    high: float
    ticks: Sequence[float] = ()

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(100 * min(max(share, 0), 1), 2)

    def across(self, span: Ends) -> tuple[float, float]:
        low, high = span
        return 0 if low is None else self.at(low), 100 if high is None else self.at(high)


RATES = Scale(0, 1, (0, 0.25, 0.5, 0.75, 1))


def _ends(values: Iterable[float | None]) -> tuple[float, float]:
    known = [value for value in values if value is not None] or [0]
    low, high = min(known), max(known)
    if math.isclose(low, high, abs_tol=1e-12):
        room = abs(low) / 10 or 1
        return (low - room if low else 0), high + room
    return low, high


def round_scale(values: Iterable[float | None], *, whole: bool = False) -> Scale:
    """From one round number to another, in five steps or so."""
    low, high = _ends(values)
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 5.001)
    step = max(step, 1) if whole else step
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    ticks = [index * step for index in range(first, max(last, first + 1) + 1)]
    return Scale(ticks[0], ticks[-1], ticks)


def padded_scale(values: Iterable[float | None]) -> Scale:
    """With room at both ends, so that only an open end touches the edge."""
    low, high = _ends(values)
    return Scale(low - (high - low) / 6, high + (high - low) / 6)


def tick(value: float) -> str:
    if abs(value) >= 1e15:
        return f"{value:.4g}"
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4):
            return f"{value / size:.6g}{suffix}"
    return f"{value:.6g}"


def percent_tick(value: float) -> str:
    return f"{tick(value * 100)}%"


def signed_ticks(statistic: str) -> Callable[[float], str]:
    """For differences. A rate's are in percentage points."""
    times = 100 if statistic == "rate" else 1
    return lambda value: f"{value * times:+.4g}" if value else "0"


@dataclass
class Strip:
    """One interval against its band, with the same in words."""

    name: str
    value: float | None
    interval: Ends | None
    band: Ends | None
    figures: dict[str, Inline]  # by their heads. A drawing has room for the first three
    badge: Badge | None
    shared_scale: Scale | None = None
    before: float | None = None
    note: str = ""  # under the name

    @cached_property
    def scale(self) -> Scale:
        ends = (self.value, self.before, *(self.interval or ()), *(self.band or ()))
        return self.shared_scale or padded_scale(ends)


@dataclass
class Strips(Block):
    """Intervals, one under another. A terminal gives only their figures."""

    rows: Sequence[Strip]
    title: str = ""
    tick_text: Callable[[float], str] = percent_tick

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Empty, unless the rows are on one scale."""
        scale = self.rows[0].scale
        if any(row.scale != scale for row in self.rows):
            return []
        return [(scale.at(value), self.tick_text(value)) for value in scale.ticks]


@dataclass
class VerdictTable(Block):
    """The strips of each level, which a terminal draws too."""

    levels: Sequence[Fold]


@dataclass
class Headlines(Block):
    """A few figures in large type. Only a page draws them."""

    figures: Sequence[tuple[str, str, str]]  # name, figure, its interval


@dataclass
class Bars(Block):
    """A bar chart."""

    title: str
    rows: Sequence[tuple[str, float, str]]  # name, length from 0 to 1, figure


@dataclass
class Map(Block):
    """A floor plan."""

    dungeon: Fields  # as `gen-dungeon` gives it


@dataclass
class Cards(Block):
    """Charts, side by side where there is room. Only a page draws them."""

    blocks: Sequence[Block]
    small: bool = False


class Point(NamedTuple):
    """A point of a chart, with its interval."""

    x: float
    y: float | None  # None leaves a gap in the line
    low: float | None = None
    high: float | None = None
    label: str = ""

    @staticmethod
    def of(x: float, reading: Fields | None) -> "Point":
        if reading is None:
            return Point(x, None)
        return Point(x, reading["value"], reading["ci_low"], reading["ci_high"])


class Line(NamedTuple):
    """One series of a chart."""

    name: str
    points: Sequence[Point]

    @property
    def pieces(self) -> list[list[Point]]:
        """Its points, split at each gap."""
        groups = groupby(self.points, lambda point: point.y is not None)
        return [list(points) for is_known, points in groups if is_known]


@dataclass
class Chart(Block):
    """A line chart. With `names`, a point's x is an index into them."""

    title: str
    x_title: str
    lines: Sequence[Line]
    rates: bool = False
    from_zero: bool = True
    full_scale: bool = False  # 0 to 100%
    names: Sequence[str] = ()
    band: Ends | None = None
    stretch: Ends | None = None  # of x: the recommended range
    today: float | None = None
    joined: bool = True

    @property
    def points(self) -> list[Point]:
        return [point for line in self.lines for point in line.points]

    @cached_property
    def x(self) -> Scale:
        if self.names:
            return Scale(-0.5, len(self.names) - 0.5, range(len(self.names)))
        values = [point.x for point in self.points]
        scale = round_scale(values, whole=all(value == int(value) for value in values))
        if not self.joined:
            return scale
        low, high = _ends(values)
        slack = (high - low) / 50
        inside = [value for value in scale.ticks if low - slack <= value <= high + slack]
        return Scale(low - slack, high + slack, inside) if len(inside) > 2 else scale

    @cached_property
    def y(self) -> Scale:
        if self.full_scale:
            return RATES
        values = [value for point in self.points for value in (point.y, point.low, point.high)]
        return round_scale([*values, *(self.band or ()), 0 if self.from_zero else None])

    @cached_property
    def _ticked_names(self) -> list[tuple[int, str]]:
        return list(enumerate(self.names))[:: math.ceil(len(self.names) / MAX_TICKS) or 1]

    @cached_property
    def key(self) -> Sequence[str]:
        """Names that are too long for the axis are numbered there, and listed under it."""
        shown = self._ticked_names
        widths = (sum(1 + (east_asian_width(one) in "WF") for one in name) for _, name in shown)
        fits = all((width + 1) * len(shown) <= TICK_LETTERS for width in widths)
        return () if fits else self.names

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        if not self.names:
            return [(self.x.at(value), tick(value)) for value in self.x.ticks]
        return [
            (self.x.at(at), f"#{at + 1}" if self.key else name) for at, name in self._ticked_names
        ]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        text = percent_tick if self.rates else tick
        return [(self.down(value), text(value)) for value in self.y.ticks]

    def down(self, value: float) -> float:
        return round(100 - self.y.at(value), 2)

    def path(self, points: Iterable[Point], height: str = "y") -> str:
        """Through each point's `y`, `low` or `high`."""
        return " ".join(
            f"{self.x.at(one.x):g},{self.down(getattr(one, height)):g}" for one in points
        )

    def is_dense(self, line: Line) -> bool:
        """Such a line has a ribbon in place of whiskers."""
        return self.joined and len(line.points) > MAX_MARKERS

    def marked(self, line: Line, piece: Sequence[Point]) -> Sequence[Point]:
        """On a dense line, markers serve only to tell it from the others."""
        if not self.is_dense(line) or len(piece) == 1:
            return piece
        return piece[:: math.ceil(len(line.points) / 6)] if len(self.lines) > 1 else ()


class Density(Chart):
    """A histogram in two dimensions, of the points of its one line."""

    COLUMNS, ROWS = 28, 16

    @staticmethod
    def of(title: str, x_title: str, xys: Iterable[tuple[float, float]], rates: bool) -> "Density":
        line = Line("", [Point(x, y) for x, y in xys])
        return Density(title, x_title, [line], rates, from_zero=False, joined=False)

    def bins(self, columns: int = COLUMNS, rows: int = ROWS) -> dict[tuple[int, int], float]:
        """By column and row from the top left, the points there as a share of the most."""
        counts = Counter(
            (
                min(int(self.x.at(one.x) / 100 * columns), columns - 1),
                min(int(self.down(one.y or 0) / 100 * rows), rows - 1),
            )
            for one in self.points
        )
        most = max(counts.values())
        return {place: count / most for place, count in sorted(counts.items())}
