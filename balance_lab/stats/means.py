"""The mean of a sample that arrives in parts, and its t interval."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from balance_lab.stats.interval import ALPHA, Interval, t_value, z_value

# With fewer values than these, one that is rare and far off has most likely not come up yet, and a
# t interval is far too narrow. The first is for any interval, the second for a pass.
MIN_VALUES, MIN_VALUES_TO_PASS = 10, 30
# A rule that may stop at any time would stop before that value came. In so many runs, one that
# comes once in 50 is missed under 2% of the time.
MIN_SEQUENTIAL_RUNS = 200


@dataclass(frozen=True)
class Moments:
    """All that a t interval needs of a sample. `a + b` describes both samples together."""

    n: int = 0
    mean: float = math.nan
    squares: float = 0.0  # the sum of squared distances from the mean
    least: float = math.inf
    most: float = -math.inf

    @classmethod
    def of(cls, values: ArrayLike) -> "Moments":
        sample = np.asarray(values, np.float64)
        if sample.size == 0:
            return cls()
        least, most = float(sample.min()), float(sample.max())
        if least == most:  # exactly, so that a constant stays inside a band that ends on it
            return cls.repeated(least, sample.size)
        mean = float(sample.mean())
        return cls(sample.size, mean, float(np.square(sample - mean).sum()), least, most)

    @classmethod
    def repeated(cls, value: float, n: int) -> "Moments":
        return cls(n, value, 0.0, value, value) if n else cls()

    def __add__(self, other: "Moments") -> "Moments":
        """Chan's update, which loses no precision when the mean dwarfs the spread."""
        if not (self.n and other.n):
            return self if self.n else other
        n = self.n + other.n
        shift = other.mean - self.mean
        return Moments(
            n,
            self.mean + shift * other.n / n,
            self.squares + other.squares + shift * shift * self.n * other.n / n,
            min(self.least, other.least),
            max(self.most, other.most),
        )

    @property
    def total(self) -> float:
        return self.mean * self.n if self.n else 0.0

    @property
    def variance(self) -> float:
        return self.squares / (self.n - 1) if self.n > 1 else math.nan


def t_interval(sample: Moments, alpha: float = ALPHA) -> Interval:
    """Student's interval: mean ± t(n - 1) s / sqrt(n)."""
    if sample.n < 2:
        return Interval(sample.mean, -math.inf, math.inf)
    half_width = t_value(alpha, sample.n - 1) * math.sqrt(sample.variance / sample.n)
    return Interval(sample.mean, sample.mean - half_width, sample.mean + half_width)


def for_skew(interval: Interval, sample: Moments, alpha: float) -> Interval:
    """Widened on the side of the longer tail, by a range term as in empirical Bernstein bounds.

    Far out in its tails, where a sequence needs it, a t interval is too short on that side.
    """
    if sample.n < 2:
        return interval
    lean = (sample.most + sample.least - 2 * sample.mean) * z_value(alpha) ** 2 / sample.n
    return Interval(interval.estimate, interval.low + min(0, lean), interval.high + max(0, lean))


def if_enough(interval: Interval, n: int) -> Interval:
    """An interval of a mean or a ratio, left open where it rests on too few values."""
    return interval if n >= MIN_VALUES else Interval(interval.estimate, -math.inf, math.inf)
