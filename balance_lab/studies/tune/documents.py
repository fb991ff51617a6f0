"""The documents that `tune` and `bruteforce` print. A null is a figure that is not known."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.lab.documents import MadeEdit, PlayHeader, ValueChange
from balance_lab.sampling.documents import GroupKey, MeasureKey, Reading, Series
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.unfinished import Trouble
from balance_lab.studies.knobs.knob import KnobInfo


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
