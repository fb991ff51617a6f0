"""Judging an interval against a band."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.rates import wilson
from balance_lab.stats.sequential import look_alpha, rate_sequence

Rule: TypeAlias = Literal["search", "signoff", "sequential"]
BandVerdict: TypeAlias = Literal["OK", "INCONCLUSIVE", "TOO_LOW", "TOO_HIGH"]
Equivalence: TypeAlias = Literal["PASS", "FAIL", "INCONCLUSIVE"]
Band: TypeAlias = tuple[float, float]  # both ends are inside; an open end is infinite

SEARCH_MIN_RUNS = 100
SIGNOFF_MIN_RUNS = 1000
EQUIVALENCE_ALPHA = 0.10  # a 90% interval makes each one-sided test one at 5%


def rule_for(runs: int) -> Rule:
    return "signoff" if runs >= SIGNOFF_MIN_RUNS else "search"


def rate_interval(successes: int, n: int, rule: Rule, alpha: float = ALPHA) -> Interval:
    return (rate_sequence if rule == "sequential" else wilson)(successes, n, alpha)


def alpha_at(n: int, rule: Rule, alpha: float = ALPHA) -> float:
    """What any other interval of n values is made with."""
    return look_alpha(n, alpha) if rule == "sequential" else alpha


def judge(interval: Interval, band: Band, rule: Rule, n: int) -> BandVerdict:
    """Search passes an interval that overlaps the band; the others, only one that is inside it."""
    low, high = band
    if interval.high < low:
        return "TOO_LOW"
    if interval.low > high:
        return "TOO_HIGH"
    if rule == "search":
        return "OK" if n >= SEARCH_MIN_RUNS else "INCONCLUSIVE"
    return "OK" if n and low <= interval.low and interval.high <= high else "INCONCLUSIVE"


def judge_either_way(intervals: Iterable[Interval], band: Band, rule: Rule, n: int) -> BandVerdict:
    """The verdict that every way of counting the unknown runs agrees on, else INCONCLUSIVE."""
    verdicts = {judge(interval, band, rule, n) for interval in intervals}
    return verdicts.pop() if len(verdicts) == 1 else "INCONCLUSIVE"


def rate_either_way(
    successes: int, n: int, unknown: int, alpha: float = ALPHA, rule: Rule = "signoff"
) -> list[Interval]:
    """A rate's intervals with `unknown` further runs counted as failures, then as successes."""
    return [rate_interval(successes + extra, n + unknown, rule, alpha) for extra in (0, unknown)]


def equivalence(difference: Interval, tolerance: float) -> Equivalence:
    """Two one-sided tests: PASS inside ± tolerance, and FAIL when wholly outside."""
    if -tolerance <= difference.low and difference.high <= tolerance:
        return "PASS"
    if difference.low > tolerance or difference.high < -tolerance:
        return "FAIL"
    return "INCONCLUSIVE"
