"""The result documents of the tuning studies. A null is an open end, or a figure not known."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

from balance_lab.gamedata.value import Scalar
from balance_lab.plan.targets import Statistic
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.documents import GameHeader, PlayHeader
from balance_lab.studies.matrix.judging import Verdict
from balance_lab.studies.set_values import MadeEdit

Number: TypeAlias = int | float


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


class KnobInfo(TypedDict):
    name: str  # a per-level knob is NAME@LEVEL
    address: str
    level: str | None
    today: Number
    low: Number
    high: Number
    step: Number


class Difference(MeasureKey):
    """After minus before, over the `pairs` seeds on which both reported the measure.

    `p_value` has Holm's correction: over the measures with targets, or over all for the others.
    `effect_size` is Cohen's h for a rate, and otherwise the difference over the spread of runs.
    """

    before: Reading
    after: Reading
    pairs: int
    difference: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    effect_size: float | None
    p_value: float
    significant: bool


class ComparedCell(GroupKey):
    verdict_before: Verdict | None
    verdict_after: Verdict | None
    runs_changed: int  # those whose outcome differs in any way
    measures: list[Difference]


class VerdictChange(GroupKey):
    before: Verdict | None
    after: Verdict | None
    significant: bool  # a hard target's measure moved by more than noise


class ValueChange(TypedDict):
    address: str
    old: Scalar | None
    new: Scalar | None


class CompareResult(PlayHeader):
    """`game_data_hash` is that of the game after."""

    before: str  # "today", or a git revision
    after: str
    before_hash: str
    runs: int
    verdict_rule: Rule
    changes: list[ValueChange]
    cells: list[ComparedCell]
    verdict_changes: list[VerdictChange]
    only_before: list[str]  # the labels of cells that one game lacks
    only_after: list[str]
    unfinished: list[Trouble]


class SweepPoint(TypedDict):
    values: list[Number]  # in the order of the knobs
    verdict: Verdict | None  # against the hard targets
    soft_misses: int
    readings: list[Reading]


class Shift(TypedDict):
    """A paired difference in one series."""

    difference: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float


class Probe(TypedDict):
    """One knob a little under and a little over today's value, with the others at today's."""

    knob: str
    low: Number
    high: Number
    dead: bool  # no run differed from today's, at any value tried
    shifts: list[Shift]  # high minus low


class SweepResult(PlayHeader):
    method: Literal["grid", "random", "lhs"]
    runs: int
    verdict_rule: Rule
    knobs: list[KnobInfo]
    series: list[Series]
    today: SweepPoint
    points: list[SweepPoint]
    # With several knobs, each is also moved alone, for its recommended range.
    axis_points: list[SweepPoint]
    probes: list[Probe]
    unfinished: list[Trouble]


class Elasticity(TypedDict):
    """The percent change in a series for a change of 1% in the knob.

    It is null where either is 0 today, or where today's value was outside the swept range.
    """

    series: int
    value: float | None
    ci_low: float | None
    ci_high: float | None
    slope: float | None  # for one unit of the knob
    significant: bool


class Stretch(TypedDict):
    """Where one hard target passes. An end is bracketed when a point beyond it fails."""

    series: int
    low: float | None
    high: float | None
    low_bracketed: bool
    high_bracketed: bool


class Advice(KnobInfo):
    dead: bool
    range: list[float] | None
    suggested: Number | None  # a round value well inside the range; today's if that is inside
    confidence: Literal["High", "Medium", "Low"]
    reason: str
    limited_by: list[int]  # the series that set the range's ends, or that leave no range
    stretches: list[Stretch]
    elasticities: list[Elasticity]


class SeriesFit(TypedDict):
    """Errors are root mean squares over points that the forest was not shown."""

    series: int
    held_out_error: float
    baseline_error: float  # of always guessing the mean
    importances: list[float]  # in the order of the knobs


class Prediction(TypedDict):
    values: list[Number]
    predicted: list[float]  # in the order of `fits`


class Surrogate(TypedDict):
    points: int
    importances: list[float]
    fits: list[SeriesFit]
    predictions: list[Prediction]


class RecommendResult(GameHeader):
    verdict_rule: Rule
    series: list[Series]
    knobs: list[Advice]
    surrogate: NotRequired[Surrogate]


class Candidate(TypedDict):
    """Its figures are from the search's own seeds, which flatter a winner.

    `margin` is how far the worst hard target is inside its band, in points. Negative is outside.
    """

    levels: list[str]  # those that it was searched for
    edits: list[ValueChange]
    runs: int  # of each cell
    margin: float
    change: float  # the knobs' moves as shares of their ranges, summed
    objectives: NotRequired[list[float]]


class CheckedTarget(MeasureKey):
    before: Reading
    after: Reading


class CheckedCell(GroupKey):
    """`required` cells must end OK. Any other blocks the fix only if the fix `broke` it."""

    required: bool
    broke: bool
    confidence: float  # of each interval in `after`
    verdict_before: Verdict | None
    verdict_after: Verdict | None
    targets: list[CheckedTarget]
    new_warnings: list[str]


class Confirmation(TypedDict):
    passed: bool
    runs: int
    cells: list[CheckedCell]
    untouched: list[str]  # the labels of cells where the fix changed no run that was tried


class Miss(Series):
    """A hard target that the best candidate misses."""

    value: float | None
    points: float  # how far outside its band
    nearest: float | None  # the best that any candidate did for it
    conflicts_with: list[str]  # targets missed by most of the candidates that met this one


class Objective(TypedDict):
    name: str
    direction: Literal["min", "max"]


class Fix(PlayHeader):
    """Of `bruteforce` and `tune`. `edits` are the best found, even when not confirmed."""

    confirmed: bool
    written: bool
    edits: list[MadeEdit]
    diff: str
    knobs: list[KnobInfo]
    candidates: int
    search_runs: int
    shortlist: list[Candidate]
    confirmation: Confirmation | None  # null where nothing was worth confirming
    abandoned: list[Candidate]  # whose confirmation was given up, with the figures that it gave
    misses: list[Miss]
    notes: list[str]
    unfinished: list[Trouble]


class BruteforceResult(Fix):
    grid_points: int


class TuneResult(Fix):
    objectives: list[Objective]
    pareto: list[Candidate]  # with two objectives or more, in order of the first
