"""Some cells of one game, with the runs that they have had so far."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TypedDict

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import OnProgress, Setup
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Request, play_blocks
from balance_lab.sampling.cell_result import CellResult, cell_result
from balance_lab.sampling.cell_warnings import cell_warnings
from balance_lab.sampling.first_runs import warn_of_unreported
from balance_lab.sampling.judging import (
    Judgement,
    Verdict,
    cell_verdict,
    check_metrics,
    judge_target,
    level_verdict,
)
from balance_lab.sampling.tally import Tally
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import Rule

MAX_RUNS = 10_000_000
REACTION_FIGURES = ("reaction_mean", "reaction_sd", "pickup_mean", "pickup_sd")


class LevelResult(TypedDict):
    session_id: str
    verdict: Verdict | None  # None where no cell has a hard target


class Matrix:
    def __init__(
        self,
        lab: Lab,
        cells: Iterable[Cell],
        *,
        data: GameData | None = None,
        phase: Phase = "signoff",
        runner: str | None = None,
        reaction_scale: float = 1.0,
        group_by: str | None = None,
    ) -> None:
        """`data` and `runner` are the lab's own unless given."""
        if not 0 < reaction_scale < math.inf:
            raise BalanceLabError(f"the reaction scale must be above 0, not {reaction_scale}")
        self.lab = replace(
            lab, asked_runner=runner or lab.runner_name, reaction_scale=reaction_scale
        )
        self.data = data or lab.data
        self.phase = phase
        self.runner_name = runner or lab.runner_name
        self.reaction_scale = reaction_scale
        self._group_by = group_by
        self.targets = {cell: lab.plan.targets_for(cell) for cell in cells}
        self.tallies = {
            cell: Tally([one.metric for one in targets if one.statistic == "quantile"], group_by)
            for cell, targets in self.targets.items()
        }

    @property
    def total_runs(self) -> int:
        return sum(tally.n for tally in self.tallies.values())

    def setup(self, cell: Cell) -> Setup:
        return self.lab.setup(cell)

    def play_to(
        self, runs: int, cells: Iterable[Cell] | None = None, on_progress: OnProgress | None = None
    ) -> None:
        """Add runs until each of these cells, or else every cell, has had `runs` in all."""
        check_count("runs", runs, MAX_RUNS)
        requests = [
            Request(cell, self.setup(cell), range(self.tallies[cell].n, runs))
            for cell in dict.fromkeys(self.tallies if cells is None else cells)
        ]
        if self.runner_name == "engine":
            warn_of_unreported(
                self.lab, self.data, self.phase, requests, self.targets, self._group_by
            )
        blocks = play_blocks(self.lab, self.data, requests, self.phase, on_progress)
        for cell, first_run, outcomes in blocks:
            self.tallies[cell].add(outcomes, first_run)
        targets = (target for targets in self.targets.values() for target in targets)
        check_metrics(targets, self.tallies.values())

    def judge(self, cell: Cell, rule: Rule, alpha: float = ALPHA) -> list[Judgement]:
        return [judge_target(self.tallies[cell], one, rule, alpha) for one in self.targets[cell]]

    def verdict(self, cell: Cell, rule: Rule, alpha: float = ALPHA) -> Verdict | None:
        return cell_verdict(self.judge(cell, rule, alpha))

    def result(self, cell: Cell, rule: Rule, alpha: float = ALPHA) -> CellResult:
        tally = self.tallies[cell]
        warnings = cell_warnings(self.lab.plan, cell, tally)
        return cell_result(cell, tally, self.judge(cell, rule, alpha), warnings, alpha)


def level_results(cells: Iterable[CellResult]) -> list[LevelResult]:
    verdicts: dict[str, list[Verdict | None]] = {}
    for cell in cells:
        verdicts.setdefault(cell["session_id"], []).append(cell.get("verdict"))
    return [
        LevelResult(session_id=level, verdict=level_verdict(found))
        for level, found in verdicts.items()
    ]
