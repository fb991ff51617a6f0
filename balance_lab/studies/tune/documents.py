"""The documents that `tune` and `bruteforce` print. A null is a figure that is not known."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.lab.documents import MadeEdit, PlayHeader, ValueChange
from balance_lab.sampling.documents import GroupKey, MeasureKey, Reading, Series
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.unfinished import Trouble
from balance_lab.studies.career.flags import Flag
from balance_lab.studies.knobs.knob import KnobInfo, Number


class Candidate(TypedDict):
    """One set of edits. Its figures are from the search's own seeds, which flatter a winner.

    `margin` is how far the worst hard target is inside its band, in points. Negative is outside.
    """

    levels: list[str]  # those that it was searched for
    edits: list[ValueChange]
    multipliers: NotRequired[dict[str, Number]]  # that gave some of them, by their group's address
    runs: int  # of each cell. For a winner that a curve gave, all that the curve rests on
    margin: float
    change: float  # the knobs' moves as shares of their ranges, summed
    objectives: NotRequired[list[float]]


class CheckedTarget(MeasureKey):
    """One target, without the fix and with it."""

    before: Reading
    after: Reading


class CheckedCell(GroupKey):
    """One subject. If `required` it must end OK; else it blocks only a fix that `broke` it."""

    required: bool
    broke: bool
    confidence: float  # of each interval in `after`
    verdict_before: Verdict | None
    verdict_after: Verdict | None
    targets: list[CheckedTarget]
    new_warnings: list[str]


class Confirmation(TypedDict):
    """The verdict on a fix, from seeds that no search has used."""

    passed: bool
    runs: int
    cells: list[CheckedCell]
    new_flags: NotRequired[list[Flag]]  # of careers, which are played once the cells have passed
    untouched: list[str]  # the labels of cells where the fix changed no run that was tried


class Miss(Series):
    """A hard target that the best candidate misses."""

    value: float | None
    n: NotRequired[int]  # the runs that reported it
    points: float  # how far outside its band
    nearest: float | None  # the best that any candidate did for it
    conflicts_with: list[str]  # targets missed by most of the candidates that met this one


class Objective(TypedDict):
    """What a search is to make small or large."""

    name: str
    direction: Literal["min", "max"]


class Fix(PlayHeader):
    """What `bruteforce` and `tune` give. `edits` are the best found, even when not confirmed."""

    confirmed: bool
    written: bool
    # Levels that are left as they are. `edits`, `confirmation` and `written` are of the others.
    unconfirmed_levels: NotRequired[list[str]]
    # Of the game with a fix that was written. The header's are of the game before.
    game_data_hash_after: NotRequired[str]
    fingerprint_after: NotRequired[str]
    edits: list[MadeEdit]
    multipliers: NotRequired[dict[str, Number]]  # that gave some of them, by their group's address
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
    """The fix that a grid found."""

    grid_points: int


class Proposal(Series):
    """A number that was tried as a knob, with the hard target that it moved most."""

    name: str
    address: str  # where each level has its own, that of this target's level
    multiplies: bool  # `low` and `high` are multipliers of a group
    low: Number
    high: Number
    runs: int  # at each
    at_low: float | None
    at_high: float | None
    ci_low: float | None  # of `at_high` less `at_low`, at 95%
    ci_high: float | None
    points: float  # how far it moved the hard targets, on average
    significant: bool  # after Bonferroni's correction over all the numbers and targets
    chosen: bool  # for the search


class Proposals(TypedDict):
    """The numbers that were tried where the plan has no knob."""

    moving: list[Proposal]  # the strongest first
    idle: list[str]  # the names of those that moved no hard target in the runs tried
    breaking: list[str]  # and of those at whose other values a run broke
    more: bool  # whether others were left untried


class TuneResult(Fix):
    """The fix that a search found."""

    objectives: list[Objective]
    proposals: NotRequired[Proposals]
    pareto: list[Candidate]  # with two objectives or more, in order of the first
