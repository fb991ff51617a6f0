"""How any subject stands in a result. A null is an open end, or a figure not known."""

import math
from typing import NotRequired, TypedDict, cast

from balance_lab.plan.targets import Statistic, Target
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.judging import Verdict

NO_BAND = (-math.inf, math.inf)  # of a measure that is read but has no target


class GroupKey(TypedDict):
    """A cell of the matrix has all these fields. Other subjects have those that apply."""

    subject: str
    label: str
    session_id: NotRequired[str]
    style: NotRequired[str]
    input_model: NotRequired[str]
    loadout_id: NotRequired[str]
    mode: NotRequired[str]


class MeasureKey(TypedDict):
    """`band` and `hard` are there when the measure has a target."""

    metric: str
    statistic: Statistic
    quantile: NotRequired[float]
    band: NotRequired[list[float | None]]
    hard: NotRequired[bool]


class Series(GroupKey, MeasureKey):
    """One measure of one cell. Every list of readings is in the order of the document's series."""


class Reading(TypedDict):
    """`n` finished runs reported the measure. The verdict is null without a target."""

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
