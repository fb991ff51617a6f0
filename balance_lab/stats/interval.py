"""An estimate with its confidence interval, and the critical values that size one.

Everywhere in this package `alpha` is two-sided: 0.05 gives a 95% interval.
"""

import functools
from statistics import NormalDist
from typing import NamedTuple

ALPHA = 0.05


class Interval(NamedTuple):
    """An estimate and its confidence interval. No data gives NaN; an unbounded end is infinite."""

    estimate: float
    low: float
    high: float


def z_value(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)


@functools.lru_cache(maxsize=1024)
def t_value(alpha: float, degrees_of_freedom: int) -> float:
    if degrees_of_freedom >= 99 and alpha >= 1e-4:
        # Fisher's expansion is good to 8 digits here, and spares most commands importing scipy.
        z = z_value(alpha)
        terms = (
            z,
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
            (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        )
        return sum(term / float(degrees_of_freedom) ** power for power, term in enumerate(terms))
    from scipy.special import stdtrit

    return -float(stdtrit(degrees_of_freedom, alpha / 2))
