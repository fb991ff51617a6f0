"""The difference between two means under common random numbers: the first minus the second."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from balance_lab.stats.means import Moments


@dataclass(frozen=True)
class Pairs:
    """A sample of pairs. `a + b` describes both samples together."""

    first: Moments = field(default_factory=Moments)
    second: Moments = field(default_factory=Moments)
    differences: Moments = field(default_factory=Moments)

    @classmethod
    def of(cls, first: ArrayLike, second: ArrayLike) -> "Pairs":
        """A pair with NaN on either side is left out."""
        a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
        whole = ~(np.isnan(a) | np.isnan(b))
        return cls(Moments.of(a[whole]), Moments.of(b[whole]), Moments.of(a[whole] - b[whole]))

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(
            self.first + other.first,
            self.second + other.second,
            self.differences + other.differences,
        )

    def with_unpaired(self, first: Moments, second: Moments) -> "Pairs":
        """Overlapping samples, by the delta method, as the smaller one's number of pairs.

        Its differences have the mean and the standard error of the difference of the two means.
        """
        if not (first.n or second.n):
            return self
        a, b = self.first + first, self.second + second
        if not (n := min(a.n, b.n)):
            return Pairs(a, b)
        products = (self.first.squares + self.second.squares - self.differences.squares) / 2
        if self.first.n:
            products += self.first.n * (self.first.mean - a.mean) * (self.second.mean - b.mean)
        variance = a.squares / a.n**2 + b.squares / b.n**2 - 2 * products / (a.n * b.n)
        return Pairs(a, b, Moments(n, a.mean - b.mean, max(0.0, variance) * n * n))


def paired_p_value(pairs: Pairs) -> float:
    """The two-sided paired t test that the means are equal."""
    from scipy.special import stdtr

    sample = pairs.differences
    if sample.n < 2 or sample.mean == 0:
        return 1.0
    if sample.variance == 0:
        return 0.0
    t = abs(sample.mean) / math.sqrt(sample.variance / sample.n)
    return 2 * float(stdtr(sample.n - 1, -t))


def cohens_d(pairs: Pairs) -> float:
    """The difference in units of the spread between runs: 0.2 is small, 0.5 medium, 0.8 large.

    The spread of the differences would not do: it shrinks as seeds pair better, and so would make
    any change look large. NaN where runs do not vary and the means differ.
    """
    if pairs.differences.mean == 0:
        return 0.0
    spread = math.sqrt((pairs.first.variance + pairs.second.variance) / 2)
    return pairs.differences.mean / spread if spread > 0 else math.nan
