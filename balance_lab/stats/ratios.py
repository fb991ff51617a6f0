"""The ratio of two totals over the same units, such as pay over minutes, and its interval."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from balance_lab.stats.interval import ALPHA, Interval, t_value
from balance_lab.stats.means import Moments


@dataclass(frozen=True)
class Ratio:
    """A sample of (top, bottom) pairs. `a + b` describes both samples together."""

    top: Moments = field(default_factory=Moments)
    bottom: Moments = field(default_factory=Moments)
    products: float = 0.0  # the sum of products of distances from the two means

    @classmethod
    def of(cls, tops: NDArray[np.float64], bottoms: NDArray[np.float64]) -> "Ratio":
        top, bottom = Moments.of(tops), Moments.of(bottoms)
        return cls(top, bottom, float(((tops - top.mean) * (bottoms - bottom.mean)).sum()))

    def __add__(self, other: "Ratio") -> "Ratio":
        mine, theirs = self.top.n, other.top.n
        if not (mine and theirs):
            return self if mine else other
        shifts = (other.top.mean - self.top.mean) * (other.bottom.mean - self.bottom.mean)
        products = self.products + other.products + shifts * mine * theirs / (mine + theirs)
        return Ratio(self.top + other.top, self.bottom + other.bottom, products)


def ratio_interval(sample: Ratio, alpha: float = ALPHA) -> Interval:
    """The delta method: r ± t(n - 1) sd(top - r bottom) / (sqrt(n) mean(bottom))."""
    top, bottom, n = sample.top, sample.bottom, sample.top.n
    if n == 0 or bottom.mean == 0:
        return Interval(math.nan, -math.inf, math.inf)
    ratio = top.mean / bottom.mean
    if n < 2:
        return Interval(ratio, -math.inf, math.inf)
    squares = max(0.0, top.squares - 2 * ratio * sample.products + ratio * ratio * bottom.squares)
    half_width = t_value(alpha, n - 1) * math.sqrt(squares / (n - 1) / n) / abs(bottom.mean)
    return Interval(ratio, ratio - half_width, ratio + half_width)
