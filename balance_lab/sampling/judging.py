"""Judging a tally against its targets."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.extraction import Place
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.sampling.tally import CURRENCY_PER_MINUTE, Tally
from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.means import (
    MIN_SEQUENTIAL_RUNS,
    MIN_VALUES,
    MIN_VALUES_TO_PASS,
    Moments,
    for_skew,
    if_enough,
    t_interval,
)
from balance_lab.stats.quantiles import quantile_interval
from balance_lab.stats.ratios import ratio_interval
from balance_lab.stats.verdicts import (
    SIGNOFF_MIN_RUNS,
    Rule,
    alpha_at,
    judge_either_way,
    rate_either_way,
    rate_interval,
)

Verdict: TypeAlias = Literal[
    "OK", "INCONCLUSIVE", "TOO_HARD", "TOO_EASY", "TOO_LOW", "TOO_HIGH", "MIXED"
]

_AS_DIFFICULTY: dict[str, Verdict] = {"TOO_LOW": "TOO_HARD", "TOO_HIGH": "TOO_EASY"}
_UNBOUNDED = Interval(math.nan, -math.inf, math.inf)


@dataclass(frozen=True)
class Judgement:
    """The verdict on one target, with its evidence."""

    target: Target
    verdict: Verdict
    n: int  # the finished runs that reported the metric
    interval: Interval  # of those runs
    is_stuck: bool = False  # so many are unfinished, or do not report it, that more will not decide


def judge_target(tally: Tally, target: Target, rule: Rule, alpha: float = ALPHA) -> Judgement:
    """The verdict stands only if it holds however the unfinished runs are counted."""
    n, interval, either_way = _estimate(tally, target, rule, alpha)
    verdict: Verdict = "INCONCLUSIVE"
    if n:
        # Unfinished runs are in both of the other intervals, so they count towards the size.
        size = n + tally.unfinished
        verdict = judge_either_way([interval, *either_way], target.band, rule, size)
    is_early = verdict == "OK" and n < MIN_VALUES_TO_PASS
    if rule == "sequential" and tally.n < MIN_SEQUENTIAL_RUNS:
        # No rare value can bring down a mean of what is never negative.
        measure = tally.measure(target.metric)
        is_early |= not (verdict == "TOO_HIGH" and measure and measure.moments.least >= 0)
    if target.statistic == "mean" and (tally.unfinished or is_early):
        verdict = "INCONCLUSIVE"  # a single run can move a mean any distance
    if target.metric == WIN_RATE:
        verdict = _AS_DIFFICULTY.get(verdict, verdict)
    is_stuck = not n and tally.n >= MIN_SEQUENTIAL_RUNS
    if either_way:
        is_stuck |= any(either_way[0].high < edge < either_way[1].low for edge in target.band)
    return Judgement(target, verdict, n, interval, is_stuck)


def is_flip(before: Verdict | None, after: Verdict | None, rule: Rule) -> bool:
    """The sequential rule stops at the edge of a verdict, so one fewer decided is no news."""
    return before != after and not (rule == "sequential" and "INCONCLUSIVE" in (before, after))


def cell_verdict(judgements: Iterable[Judgement]) -> Verdict | None:
    """The first hard target that is missed decides. None where there is no hard target."""
    verdicts = [one.verdict for one in judgements if one.target.hard]
    return min(verdicts, key=lambda found: (found == "OK", found == "INCONCLUSIVE"), default=None)


def is_miss(verdict: Verdict | None) -> bool:
    return verdict not in ("OK", "INCONCLUSIVE", None)


def level_verdict(cell_verdicts: Iterable[Verdict | None]) -> Verdict | None:
    """OK only when every judged cell is. MIXED when cells miss in different ways."""
    verdicts = {verdict for verdict in cell_verdicts if verdict}
    if misses := verdicts - {"OK", "INCONCLUSIVE"}:
        return misses.pop() if len(misses) == 1 else "MIXED"
    return "INCONCLUSIVE" if "INCONCLUSIVE" in verdicts else "OK" if verdicts else None


def check_metrics(targets: Iterable[Target], tallies: Collection[Tally]) -> None:
    """Refuse a target on a metric that the game does not have, once some run has finished."""
    if not any(tally.finished for tally in tallies):
        return
    known = reported_metrics(tallies)
    for target in targets:
        require_reported("metric", target.metric, known, target.place)


def require_reported(
    kind: str, name: str, known: Collection[str], place: Place | None = None, whose: str = ""
) -> None:
    """Refuse a metric or a tag that no run had: every figure made from it would be empty."""
    if name not in known:
        hint = suggest(name, sorted(known)) or f"A bot or model reports {kind}s with its outcome."
        raise _error(place, f"no run {whose}{' ' * bool(whose)}reported the {kind} '{name}'", hint)


def reported_metrics(tallies: Collection[Tally]) -> set[str]:
    known = {WIN_RATE, *(name for tally in tallies for name in tally.measures)}
    if any(tally.pay for tally in tallies):
        known.add(CURRENCY_PER_MINUTE)
    return known


def _estimate(
    tally: Tally, target: Target, rule: Rule, alpha: float
) -> tuple[int, Interval, list[Interval]]:
    """The sample's size, its interval, and those with unfinished runs counted low and high.

    A mean has no such intervals.
    """
    unknown, is_sequential = tally.unfinished, rule == "sequential"

    def rate(successes: int, n: int) -> tuple[int, Interval, list[Interval]]:
        either_way = rate_either_way(successes, n, unknown, alpha, rule)
        return n, rate_interval(successes, n, rule, alpha), either_way

    if target.metric == WIN_RATE:
        return rate(tally.wins, tally.finished)
    measure = tally.measure(target.metric)
    if measure is None:
        return rate(0, 0) if target.statistic == "rate" else (0, _UNBOUNDED, [])
    sample = measure.moments
    if target.statistic == "rate":
        if not measure.is_flag:
            raise _error(
                target.place,
                f"'{target.metric}' is not a rate: runs reported values other than 0 and 1",
                'Use statistic = "mean", or report 1 for yes and 0 for no.',
            )
        return rate(measure.ones, sample.n)
    if target.statistic == "mean":
        if target.metric == CURRENCY_PER_MINUTE and tally.pay:
            n = tally.pay.top.n
            return n, if_enough(ratio_interval(tally.pay, alpha_at(n, rule, alpha)), n), []
        is_flag = measure.is_flag and sample.n >= MIN_VALUES  # a few counts may all be 0 or 1
        signs_off = is_sequential or tally.n >= SIGNOFF_MIN_RUNS
        if is_flag and signs_off and any(0 < end < 1 for end in target.band):
            # The mean of a yes or no is a rate. A t interval would sign off a rare event that
            # these runs happened to miss, as it has no width when they all agree.
            return rate(measure.ones, sample.n)
        return sample.n, mean_interval(sample, rule, alpha), []
    ranks, q = measure.ranks, target.quantile
    if ranks is None or q is None:
        raise ValueError(f"the tally was not asked to keep the ranks of '{target.metric}'")
    bounds = partial(quantile_interval, ranks, q, alpha, sequential=is_sequential)
    return sample.n, bounds(), [bounds(below=unknown), bounds(above=unknown)]


def mean_interval(sample: Moments, rule: Rule, alpha: float) -> Interval:
    alpha = alpha_at(sample.n, rule, alpha)
    found = if_enough(t_interval(sample, alpha), sample.n)
    return for_skew(found, sample, alpha) if rule == "sequential" else found


def _error(place: Place | None, message: str, hint: str) -> BalanceLabError:
    return place.error(message, hint) if place else BalanceLabError(message, hint=hint)
