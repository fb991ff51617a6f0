"""The document that `compare` prints. A null is an open end, or a figure not known."""

from balance_lab.lab.documents import PlayHeader, ValueChange
from balance_lab.sampling.documents import GroupKey, MeasureKey, Reading
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.unfinished import Trouble
from balance_lab.stats.verdicts import Rule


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
