"""What `choices` reports. A worth or a cost is a win rate: 0.15 is 15 points."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

from balance_lab.lab.documents import PlayHeader
from balance_lab.plan.cells import CellKey
from balance_lab.sampling.unfinished import Unfinished
from balance_lab.stats.verdicts import BandVerdict

OptionFlag: TypeAlias = Literal["MUST_PICK", "NEVER_WORTH_IT", "NEVER_OFFERED"]


class Push(TypedDict):
    """The win rate that is lost when the players are made to take an option more often."""

    always: bool  # or else only where it comes nearest to their best
    n: int  # pairs of runs
    cost: float | None
    cost_ci_low: float
    cost_ci_high: float


class OptionWorth(TypedDict):
    """One option. Its worth is null if it was not measured, or too many runs did not finish."""

    decision: str
    name: str
    offered: int  # choices, in the result's `counted_runs`
    picked: int
    pick_rate: float | None  # of the choices that had another option
    n: int  # pairs of runs
    worth: float | None
    worth_ci_low: float | None
    worth_ci_high: float | None
    adapted: bool  # whether the players trained on without it first
    flags: list[OptionFlag]
    unproven: list[OptionFlag]  # what it looks like, without the evidence for a flag
    undecided: NotRequired[bool]  # its intervals leave room for it to be a must-pick
    pushed: NotRequired[Push]
    max_worth: NotRequired[float]  # where the plan has a target on it
    verdict: NotRequired[BandVerdict]


class DecisionWorth(TypedDict):
    """One decision. Its worth is the win rate that is lost when it is made at random."""

    decision: str
    choices: int
    sampled: bool  # whether some run made so many that only a sample was counted
    n: int  # pairs of runs
    worth: float | None
    worth_ci_low: float
    worth_ci_high: float
    matters: bool | None  # null where the runs do not say


class ChoicesResult(PlayHeader):
    """What each option and each decision is worth, over an even mix of the cells."""

    cells: list[CellKey]
    counted_runs: int
    win_rate: float | None  # of those
    options: list[OptionWorth]  # by worth, the highest first
    decisions: list[DecisionWorth]
    runs_needed: NotRequired[int]  # the `runs` to know each undecided worth to 5 points
    unfinished: list[Unfinished]
    defaults_used: list[str]
