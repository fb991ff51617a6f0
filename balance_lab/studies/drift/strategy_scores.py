"""What each player type thinks of each strategy, and which one it likes best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import RunError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.plan.drift import WHOLE, DriftPlan
from balance_lab.plan.targets import WIN_RATE
from balance_lab.runners.base import Column, OnProgress, Outcomes, Status
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.variants import play_variants, with_inputs

UNSCORED = -1  # a strategy whose runs all timed out has no score and no label

# The best of thousands of noisy scores is mostly luck. So each type's leaders play again, for
# longer, and the winner among them is scored on runs that had no part in choosing it.
STRATEGIES_PER_FINALIST = 256
FINAL_RUNS_FACTOR = 16


@dataclass(frozen=True)
class Scores:
    means: NDArray[np.float64]  # by strategy, then metric; NaN where no run reported it
    by_type: NDArray[np.int64]  # by strategy, then type; permille

    @property
    def labels(self) -> NDArray[np.intp]:
        """For each strategy, the type that scores it highest: the first, on a tie."""
        return np.where(self.by_type[:, 0] == UNSCORED, UNSCORED, self.by_type.argmax(axis=1))


@dataclass(frozen=True)
class Favourite:
    strategy: int
    score: int
    means: NDArray[np.float64]


class Scorer:
    def __init__(self, lab: Lab, plan: DriftPlan, cells: Sequence[Cell], runs: int) -> None:
        self._lab, self._plan, self._runs = lab, plan, runs
        self._setups = [lab.setup(cell) for cell in cells]
        self._weights = np.array(
            [[one.weights.get(name, 0) for one in plan.types.values()] for name in plan.scales]
        )
        self._reported = {WIN_RATE}
        self.total_runs = self.timed_out = 0

    @property
    def runs_per_survey(self) -> int:
        return len(self._plan.strategies) * len(self._setups) * self._runs

    def survey(self, data: GameData, phase: Phase, on_progress: OnProgress) -> Scores:
        """Every strategy's scores."""
        everyone = range(len(self._plan.strategies))
        return self._score(data, everyone, self._runs, phase, on_progress)

    def favourites(self, data: GameData, survey: Scores) -> list[Favourite]:
        """Each type's best strategy, given a survey that was played on the search seeds."""
        places = -(-len(self._plan.strategies) // STRATEGIES_PER_FINALIST)
        runs = self._runs * FINAL_RUNS_FACTOR
        leaders = np.argsort(-survey.by_type, axis=0, kind="stable")[:places]
        chosen = leaders[0]
        with self._lab.monitor.task("Scoring the best") as advance:
            if places > 1:
                finalists = np.unique(leaders)
                final = self._score(data, finalists.tolist(), runs, "confirm", advance)
                chosen = finalists[final.by_type.argmax(axis=0)]
            winners, row_of_type = np.unique(chosen, return_inverse=True)
            fresh = self._score(data, winners.tolist(), runs, "signoff", advance)
        return [
            Favourite(int(winners[row]), max(0, int(fresh.by_type[row, column])), fresh.means[row])
            for column, row in enumerate(row_of_type)
        ]

    def _score(
        self, data: GameData, strategies: Sequence[int], runs: int, phase: Phase, tell: OnProgress
    ) -> Scores:
        setups = [
            with_inputs(setup, self._plan.strategies[strategy])
            for strategy in strategies
            for setup in self._setups
        ]
        sums = np.zeros((len(strategies), len(self._plan.scales)))
        counts = np.zeros_like(sums)
        finished_runs = np.zeros(len(strategies), np.int64)
        for index, outcomes in play_variants(self._lab, data, setups, range(runs), phase, tell):
            row = index // len(self._setups)
            finished = outcomes.status == Status.FINISHED
            values = self._metrics(outcomes)[:, finished]
            reported = ~np.isnan(values)
            sums[row] += values.sum(axis=1, where=reported)
            counts[row] += reported.sum(axis=1)
            finished_runs[row] += values.shape[1]
        self.total_runs += len(setups) * runs
        self.timed_out += len(setups) * runs - int(finished_runs.sum())
        self._check(sums, finished_runs)

        means = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
        worst, best = np.array([(one.worst, one.best) for one in self._plan.scales.values()]).T
        shares = np.nan_to_num(np.clip((means - worst) / (best - worst), 0, 1))
        by_type = np.rint(shares * WHOLE).astype(np.int64) @ self._weights // WHOLE
        by_type[finished_runs == 0] = UNSCORED
        return Scores(means, by_type)

    def _metrics(self, outcomes: Outcomes) -> NDArray[np.float64]:
        """By metric, then run."""
        columns: dict[str, Column] = {**outcomes.metrics, WIN_RATE: outcomes.won}
        for name, column in (("time", outcomes.time), ("grade", outcomes.grade)):
            if column is not None:
                columns[name] = column
        self._reported.update(columns)
        absent = np.full(len(outcomes), np.nan)
        return np.array([columns.get(name, absent) for name in self._plan.scales], np.float64)

    def _check(self, sums: NDArray[np.float64], finished_runs: NDArray[np.int64]) -> None:
        if not finished_runs.any():
            raise RunError("every run timed out, so no strategy has a score")
        for name, column in zip(self._plan.scales, sums.T, strict=True):
            if name not in self._reported:
                raise self._lab.plan.document.error(
                    ("drift", "scales", name),
                    f"no run reported the metric '{name}'",
                    suggest(name, sorted(self._reported)),
                )
            if not np.isfinite(column).all():
                raise RunError(f"a run reported an infinite '{name}'")
