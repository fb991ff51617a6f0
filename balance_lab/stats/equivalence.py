"""Whether a difference is small enough not to matter: two one-sided tests, as an interval."""

from typing import Literal, TypeAlias

from balance_lab.stats.interval import Interval

Equivalence: TypeAlias = Literal["PASS", "FAIL", "INCONCLUSIVE"]

EQUIVALENCE_ALPHA = 0.10  # a 90% interval makes each one-sided test one at 5%


def equivalence(difference: Interval, tolerance: float) -> Equivalence:
    """PASS when the interval lies inside ± tolerance, and FAIL when it lies wholly outside."""
    if -tolerance <= difference.low and difference.high <= tolerance:
        return "PASS"
    if difference.low > tolerance or difference.high < -tolerance:
        return "FAIL"
    return "INCONCLUSIVE"
