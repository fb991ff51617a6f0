"""What the gate reports."""

from typing import NotRequired

from balance_lab.lab.documents import PlayHeader, ValueChange
from balance_lab.sampling.cell_result import CellResult, LevelResult
from balance_lab.sampling.unfinished import Unfinished
from balance_lab.studies.calibrate.study import CalibrateResult
from balance_lab.studies.career.study import CareerResult
from balance_lab.studies.diff.comparison import Comparison
from balance_lab.studies.disttest.documents import DisttestResult
from balance_lab.studies.gate.check import Check
from balance_lab.studies.matchups.study import MatchupsResult
from balance_lab.studies.population.study import PopulationResult
from balance_lab.studies.simulate.study import ComparingWarning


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
    alpha: float  # of the cells' intervals: 0.01 gives 99%
    looks: list[int]
    levels: list[LevelResult]  # of the campaign
    cells: list[CellResult]  # of every mode
    warnings: list[ComparingWarning]
    unfinished: list[Unfinished]
    calibration: NotRequired[CalibrateResult]  # where it was run now
    career: NotRequired[CareerResult]
    population: NotRequired[PopulationResult]
    matchups: NotRequired[MatchupsResult]
    disttest: NotRequired[DisttestResult]
    snapshot: NotRequired[SinceSnapshot]  # where one could be compared
