"""An interval drawn against its band, in one line of text that needs no colour."""

import math

from balance_lab.format import Ends
from balance_lab.views.blocks import Styled
from balance_lab.views.charts import Scale

OUTSIDE = Styled("·", "note")
BAND = Styled("░")
HIT = Styled("█", "good")
MISS = Styled("x", "bad")
LEGEND = f"{BAND.text} band   {HIT.text} 95% interval   {MISS.text} out of band"


def percent_axis(width: int) -> str:
    left = "0%".ljust(width // 2 - 1)
    return f"{left}50%".ljust(width - 4) + "100%"


def plot(interval: Ends | None, band: Ends | None, scale: Scale, width: int) -> list[Styled]:
    def column(value: float, least: int, most: int) -> int:
        return min(most, max(least, round(scale.at(value) / 100 * (width - 1))))

    low, high = _closed(band or (None, None))
    # A band that stops short of the scale's end leaves a column there, for a miss.
    room = int(low > scale.low), width - 1 - (high < scale.high)
    first, last = column(low, *room), column(high, *room)

    def place(value: float) -> int:
        """On its true side of each edge, however near the edge it is."""
        if value < low:
            return column(value, 0, max(first - 1, 0))
        if value > high:
            return column(value, min(last + 1, width - 1), width - 1)
        return column(value, first, last)

    marks = [BAND if band and first <= at <= last else OUTSIDE for at in range(width)]
    if interval:
        start, end = map(place, _closed(interval))
        for at in range(start, end + 1):
            marks[at] = Styled(HIT.text) if not band else HIT if first <= at <= last else MISS
    return marks


def _closed(ends: Ends) -> tuple[float, float]:
    low, high = ends
    return -math.inf if low is None else low, math.inf if high is None else high
