"""How any subject stands in a result. A null is an open end, or a figure not known."""

import math
from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict, cast

from balance_lab.plan.targets import WIN_RATE, Statistic, Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.judging import Verdict

NO_BAND = (-math.inf, math.inf)  # of a measure that is read but has no target


class GroupKey(TypedDict):
    """What names a subject. A cell has all these fields, and others have those that apply."""

    subject: str
    label: str
    session_id: NotRequired[str]
    style: NotRequired[str]
    input_model: NotRequired[str]
    loadout_id: NotRequired[str]
    mode: NotRequired[str]


class MeasureKey(TypedDict):
    """What names a measure. `band` and `hard` are there when it has a target."""

    metric: str
    statistic: Statistic
    quantile: NotRequired[float]
    band: NotRequired[list[float | None]]
    hard: NotRequired[bool]


class Series(GroupKey, MeasureKey):
    """One measure of one cell. Every list of readings is in the order of the document's series."""


class Reading(TypedDict):
    """A measure, over the `n` finished runs that reported it. With no target, no verdict."""

    n: int
    value: float | None
    ci_low: float | None
    ci_high: float | None
    verdict: Verdict | None


def measure_key(measure: Target) -> MeasureKey:
    key = MeasureKey(metric=measure.metric, statistic=measure.statistic)
    if measure.quantile is not None:
        key["quantile"] = measure.quantile
    if measure.band != NO_BAND:
        key["band"] = [finite(end) for end in measure.band]
        key["hard"] = measure.hard
    return key


def series_of(subject: GroupKey, measure: Target) -> Series:
    return cast(Series, {**subject, **measure_key(measure)})


def mean_of(metric: str) -> Target:
    """A metric as a measure that has no target."""
    return Target(metric, "rate" if metric == WIN_RATE else "mean", NO_BAND, hard=False)


def with_untargeted(targets: Sequence[Target], others: Iterable[Target]) -> list[Target]:
    """The targets, then each other measure whose mean or rate is not one of them already."""
    covered = {target.metric for target in targets if target.quantile is None}
    return [*targets, *(other for other in others if other.metric not in covered)]
