"""How any subject stands in a result. A null is an open end, or a figure not known."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.plan.targets import Statistic
from balance_lab.sampling.judging import Verdict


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


class Trouble(TypedDict):
    """The runs that ended in one way. The label, the place and `replay` are those of the first."""

    status: Literal["broken", "timed_out"]
    count: int
    label: str
    message: str
    file: NotRequired[str]
    line: NotRequired[int]
    replay: NotRequired[str]
