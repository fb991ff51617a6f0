"""An estimate with its confidence interval, and the critical values that size one.

Everywhere in this package `alpha` is two-sided: 0.05 gives a 95% interval.
"""

import functools
from statistics import NormalDist
from typing import NamedTuple

ALPHA = 0.05


class Interval(NamedTuple):
    """With no data the estimate is NaN. An end that the data cannot bound is infinite."""

    estimate: float
    low: float
    high: float


def z_value(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)


@functools.lru_cache(maxsize=1024)
def t_value(alpha: float, degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit  # scipy.stats would add most of a second to every start

    return -float(stdtrit(degrees_of_freedom, alpha / 2))
