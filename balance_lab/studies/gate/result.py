"""What the gate reports: each check, and the studies behind them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, TypeAlias, TypedDict

from balance_lab.lab.documents import PlayHeader, ValueChange
from balance_lab.sampling.cell_result import CellResult, LevelResult
from balance_lab.sampling.map_range import MapRange
from balance_lab.sampling.unfinished import Unfinished
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.calibrate.study import CalibrateResult
from balance_lab.studies.career.study import CareerResult
from balance_lab.studies.diff.comparison import Comparison, KeptFigure
from balance_lab.studies.disttest.documents import DisttestResult
from balance_lab.studies.matchups.study import MatchupsResult
from balance_lab.studies.population.study import PopulationResult
from balance_lab.studies.simulate.study import ComparingWarning

Status: TypeAlias = Literal["passed", "failed", "skipped", "not_run"]

NAMED_IN_DETAIL = 3


class Check(TypedDict):
    """One named check.

    `skipped` does not apply to this plan, and passes. `not_run` was stopped by another check.
    """

    name: str
    passed: bool
    status: Status
    detail: str  # of a failure: the summary and its first few findings
    summary: str
    findings: list[str]
    advice: str  # what to do about a failure


class Ruling(NamedTuple):
    """What a check found. The gate gives it the check's name."""

    status: Status
    summary: str
    findings: Sequence[str] = ()
    advice: str = ""

    @property
    def passed(self) -> bool:
        return self.status in ("passed", "skipped")

    def named(self, name: str) -> Check:
        detail = self.summary
        if self.status == "failed" and self.findings:
            detail += f": {'; '.join(self.findings[:NAMED_IN_DETAIL])}"
            if (more := len(self.findings) - NAMED_IN_DETAIL) > 0:
                detail += f"; and {more:,} more"
        return Check(
            name=name,
            passed=self.passed,
            status=self.status,
            detail=detail,
            summary=self.summary,
            findings=list(self.findings),
            advice=self.advice,
        )


class ChangedValue(ValueChange):
    """A value that differs from the snapshot's. A null stands for one that is not there."""

    levels: list[str]  # those whose own data reaches it


class SinceSnapshot(Comparison):
    """What has changed since the snapshot."""

    changed_values: list[ChangedValue]
    changed_files: list[str]  # scripts, scenes and data: also those that the plan does not read
    model_changed: bool


class GateResult(PlayHeader):
    """Every check, with the studies that they rest on."""

    passed: bool
    updated: bool  # whether golden/snapshot.json was written
    checks: list[Check]
    verdict_rule: NotRequired[Rule]  # the sign-off rule, where an older result lacks it
    alpha: float  # of the cells' intervals: 0.01 gives 99%
    looks: list[int]
    levels: list[LevelResult]  # of the campaign
    cells: list[CellResult]  # of every mode
    warnings: list[ComparingWarning]
    unfinished: list[Unfinished]
    maps: NotRequired[list[MapRange]]  # where runs reported any
    calibration: NotRequired[CalibrateResult]  # where it was run now
    career: NotRequired[CareerResult]
    population: NotRequired[PopulationResult]
    matchups: NotRequired[MatchupsResult]
    disttest: NotRequired[DisttestResult]
    figures: NotRequired[list[KeptFigure]]  # of those studies and the choices, for the snapshot
    snapshot: NotRequired[SinceSnapshot]  # where one could be compared
