"""The difference between two rates from independent samples: the first minus the second."""

import math

from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.rates import wilson


def newcombe(
    first: int, first_n: int, second: int, second_n: int, alpha: float = ALPHA
) -> Interval:
    """Newcombe's hybrid score interval: two Wilson intervals' half-widths, added in quadrature."""
    if not (first_n and second_n):
        return Interval(math.nan, -1.0, 1.0)
    a, b = wilson(first, first_n, alpha), wilson(second, second_n, alpha)
    difference = a.estimate - b.estimate
    return Interval(
        difference,
        difference - math.hypot(a.estimate - a.low, b.high - b.estimate),
        difference + math.hypot(a.high - a.estimate, b.estimate - b.low),
    )


def difference_p_value(
    first: int, first_n: int, second: int, second_n: int, *, corrected: bool = False
) -> float:
    """The two-sided score test that the rates are equal.

    Its false alarms scatter about alpha. `corrected` (Yates, for continuity) keeps them under it.
    """
    if not (first_n and second_n) or first + second in (0, first_n + second_n):
        return 1.0
    pooled = (first + second) / (first_n + second_n)
    error = math.sqrt(pooled * (1 - pooled) * (1 / first_n + 1 / second_n))
    distance = abs(first / first_n - second / second_n)
    if corrected:
        distance = max(0.0, distance - (1 / first_n + 1 / second_n) / 2)
    return math.erfc(distance / error / math.sqrt(2))


def cohens_h(first_rate: float, second_rate: float) -> float:
    """The effect size of a change in a rate: 0.2 is small, 0.5 medium and 0.8 large."""
    return 2 * (math.asin(math.sqrt(first_rate)) - math.asin(math.sqrt(second_rate)))
