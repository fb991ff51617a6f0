"""An interval drawn against its band, in one line of text that needs no colour."""

import math

from rich.text import Text

from balance_lab.format import Ends
from balance_lab.views.charts import RATES, Strip

_BLOCKS = {"outside": "·", "band": "░", "hit": "█", "miss": "x"}
_ASCII = {"outside": ".", "band": "=", "hit": "#", "miss": "x"}
_STYLES = {"outside": "dim", "band": "", "hit": "green", "miss": "bold red"}

Span = tuple[float, float]


class BandPlot:
    """Draws intervals at one width."""

    def __init__(self, width: int, ascii_only: bool) -> None:
        self.width = width
        self._marks = _ASCII if ascii_only else _BLOCKS

    @property
    def legend(self) -> str:
        marks = self._marks
        return f"{marks['band']} band   {marks['hit']} 95% interval   {marks['miss']} out of band"

    @property
    def percent_axis(self) -> str:
        left = "0%".ljust(self.width // 2 - 1)
        return f"{left}50%".ljust(self.width - 4) + "100%"

    def draw_strip(self, strip: Strip) -> Text:
        axis = (RATES.low, RATES.high) if strip.scale == RATES else None
        return self.draw(_closed(strip.interval), _closed(strip.band), axis)

    def draw(self, interval: Span | None, band: Span | None, axis: Span | None = None) -> Text:
        """Without an axis, the scale is chosen to show the band and the interval."""
        axis = axis or _axis_around(*(interval or ()), *(band or ()))
        kinds = ["outside"] * self.width
        first, last = (0, self.width - 1)
        if band:
            first, last = self._band_columns(band, axis)
            kinds[first : last + 1] = ["band"] * (last + 1 - first)
        if interval:
            # A value's column is on its true side of each edge, however near the edge it is.
            low, high = band or (-math.inf, math.inf)

            def column(value: float) -> int:
                at = self._column(value, axis)
                if value < low:
                    return max(0, min(at, first - 1))
                if value > high:
                    return min(self.width - 1, max(at, last + 1))
                return min(last, max(first, at))

            for at in range(column(interval[0]), column(interval[1]) + 1):
                kinds[at] = "hit" if first <= at <= last else "miss"
        styles = _STYLES if band else {**_STYLES, "hit": ""}
        return Text.assemble(*((self._marks[kind], styles[kind]) for kind in kinds))

    def _band_columns(self, band: Span, axis: Span) -> tuple[int, int]:
        """A band that stops short of the axis' end leaves a column there, for a miss."""
        first = 1 if band[0] > axis[0] else 0
        last = self.width - (2 if band[1] < axis[1] else 1)
        low, high = (min(last, max(first, self._column(end, axis))) for end in band)
        return low, high

    def _column(self, value: float, axis: Span) -> int:
        share = (value - axis[0]) / (axis[1] - axis[0])
        return round(min(1.0, max(0.0, share)) * (self.width - 1))


def _closed(ends: Ends | None) -> Span | None:
    if ends is None:
        return None
    low, high = ends
    return -math.inf if low is None else low, math.inf if high is None else high


def _axis_around(*values: float) -> Span:
    bounded = [value for value in values if math.isfinite(value)] or [0.0]
    least, most = min(bounded), max(bounded)
    room = (most - least) / 4 or abs(most) / 4 or 1.0
    return least - room, most + room
