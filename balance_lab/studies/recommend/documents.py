"""The document that `recommend` prints. A null is an open end, or a figure not known."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.lab.documents import GameHeader
from balance_lab.sampling.documents import Series
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.knobs.knob import KnobInfo, Number


class Slope(TypedDict):
    """The percent change in a series for a change of 1% in the knob.

    It is null where either is 0 today, or where today's value was outside the swept range.
    """

    value: float | None
    ci_low: float | None
    ci_high: float | None
    slope: float | None  # for one unit of the knob
    significant: bool


class Elasticity(Slope):
    """How one series answers to the knob, near today's value."""

    series: int
    # Where the two sides of today clearly differ, as at a cap, all the above is of the upper side.
    downwards: NotRequired[Slope]


class Stretch(TypedDict):
    """Where one hard target passes. An end is bracketed when a point beyond it fails."""

    series: int
    low: float | None
    high: float | None
    low_bracketed: bool
    high_bracketed: bool


class Advice(KnobInfo):
    """The range of one knob in which every hard target passes."""

    dead: bool
    range: list[float] | None
    suggested: Number | None  # a round value well inside the range; today's if that is inside
    confidence: Literal["High", "Medium", "Low"]
    reason: str
    limited_by: list[int]  # the series that set the range's ends, or that leave no range
    stretches: list[Stretch]
    elasticities: list[Elasticity]


class SeriesFit(TypedDict):
    """The forest's fit to one series. Errors are root mean squares over held-out points."""

    series: int
    held_out_error: float
    baseline_error: float  # of always guessing the mean
    importances: list[float]  # in the order of the knobs


class Prediction(TypedDict):
    """The forest's readings at a point that was not played."""

    values: list[Number]
    predicted: list[float]  # in the order of `fits`


class Surrogate(TypedDict):
    """A random forest over the sweep's points."""

    points: int
    importances: list[float]
    fits: list[SeriesFit]
    predictions: list[Prediction]


class RecommendResult(GameHeader):
    """What a sweep says about each knob."""

    verdict_rule: Rule
    series: list[Series]
    knobs: list[Advice]
    surrogate: NotRequired[Surrogate]
