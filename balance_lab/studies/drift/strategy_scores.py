"""What each player type thinks of each strategy, and which one it likes best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import RunError
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.plan.drift import WHOLE, DriftSettings
from balance_lab.runners.base import OnProgress, Status
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.judging import require_reported
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.unfinished import refuse_broken

UNSCORED = -1  # a strategy whose runs all timed out has no score and no label

# The best of thousands of noisy scores is mostly luck. So each type's leaders play again, for
# longer, and the winner among them is scored on runs that had no part in choosing it.
STRATEGIES_PER_FINALIST = 256
FINAL_RUNS_FACTOR = 16
FOLDS = FINAL_RUNS_FACTOR  # the equal parts of those runs, for a jackknife


@dataclass(frozen=True)
class Scores:
    """What some strategies reached, and what each type thinks of that."""

    means: NDArray[np.float64]  # by strategy, then metric; NaN where no run reported it
    by_type: NDArray[np.int64]  # by strategy, then type; permille
    # Unrounded, without each fold of the runs in turn: by strategy, fold and type.
    left_out: NDArray[np.float64]

    @property
    def labels(self) -> NDArray[np.intp]:
        """For each strategy, the type that scores it highest: the first, on a tie."""
        return np.where(self.by_type[:, 0] == UNSCORED, UNSCORED, self.by_type.argmax(axis=1))


@dataclass(frozen=True)
class Favourite:
    """One type's best strategy, as runs that had no part in choosing it scored it."""

    strategy: int
    score: int
    means: NDArray[np.float64]
    left_out: NDArray[np.float64]  # the score without each fold


class Scorer:
    """The player of strategies, which scores each for every type."""

    def __init__(self, lab: Lab, settings: DriftSettings, cells: Sequence[Cell]) -> None:
        self._lab, self._settings = lab, settings
        self._cells = [CellSubject.of(lab.plan, cell) for cell in cells]
        self._reported = set[str]()

    def survey(self, edits: Mapping[str, Scalar], phase: Phase, on_progress: OnProgress) -> Scores:
        """Every strategy's scores."""
        everyone = range(len(self._settings.combinations))
        return self._score(edits, everyone, self._settings.runs, phase, on_progress)

    def favourites(self, edits: Mapping[str, Scalar], survey: Scores) -> list[Favourite]:
        """Each type's best strategy, given a survey that was played on the search seeds."""
        places = -(-len(self._settings.combinations) // STRATEGIES_PER_FINALIST)
        runs = self._settings.runs * FINAL_RUNS_FACTOR
        leaders = np.argsort(-survey.by_type, axis=0, kind="stable")[:places]
        chosen = leaders[0]
        with self._lab.monitor.task("Scoring the best") as advance:
            if places > 1:
                finalists = np.unique(leaders)
                final = self._score(edits, finalists.tolist(), runs, "confirm", advance)
                chosen = finalists[final.by_type.argmax(axis=0)]
            winners, row_of_type = np.unique(chosen, return_inverse=True)
            fresh = self._score(edits, winners.tolist(), runs, "signoff", advance, FOLDS)
        return [
            Favourite(
                int(winners[row]),
                max(0, int(fresh.by_type[row, column])),
                fresh.means[row],
                fresh.left_out[row, :, column],
            )
            for column, row in enumerate(row_of_type)
        ]

    def _score(
        self,
        edits: Mapping[str, Scalar],
        strategies: Sequence[int],
        runs: int,
        phase: Phase,
        tell: OnProgress,
        folds: int = 0,
    ) -> Scores:
        scales, types = self._settings.scales, self._settings.types
        variants = {
            cell.varied(row, self._settings.combinations[strategy]): runs
            for row, strategy in enumerate(strategies)
            for cell in self._cells
        }
        sums = np.zeros((len(strategies), len(scales)))
        counts = np.zeros_like(sums)
        fold_sums, fold_counts = np.zeros((2, len(strategies), folds, len(scales)))
        finished_runs = np.zeros(len(strategies), np.int64)

        def collect(block: Block[CellSubject]) -> None:
            refuse_broken(self._lab)
            row, outcomes = cast(int, block.key.variant), block.outcomes
            numbers, absent = outcomes.numbers, np.full(len(outcomes), np.nan)
            self._reported.update(numbers)
            values = np.array([numbers.get(name, absent) for name in scales], np.float64)
            values = values[:, outcomes.status == Status.FINISHED]
            reported = ~np.isnan(values)
            sums[row] += values.sum(axis=1, where=reported)
            counts[row] += reported.sum(axis=1)
            finished_runs[row] += values.shape[1]
            if folds:
                fold = (
                    block.first_run + np.flatnonzero(outcomes.status == Status.FINISHED)
                ) % folds
                np.add.at(fold_sums[row], fold, np.nan_to_num(values.T))
                np.add.at(fold_counts[row], fold, reported.T)

        Sample(self._lab, variants, phase, edits, collect=collect).play_to(variants, tell)
        self._check(sums, finished_runs)

        means = _means(sums, counts)
        weights = np.array(
            [[one.weights.get(name, 0) for one in types.values()] for name in scales]
        )
        by_type = np.rint(self._scaled(means) * WHOLE).astype(np.int64) @ weights // WHOLE
        by_type[finished_runs == 0] = UNSCORED
        without = _means(sums[:, None] - fold_sums, counts[:, None] - fold_counts)
        return Scores(means, by_type, self._scaled(without) @ weights)

    def _scaled(self, means: NDArray[np.float64]) -> NDArray[np.float64]:
        """From 0 to 1. The last axis is that of the metrics."""
        worst, best = np.array([(one.worst, one.best) for one in self._settings.scales.values()]).T
        return np.asarray(np.nan_to_num(np.clip((means - worst) / (best - worst), 0, 1)))

    def _check(self, sums: NDArray[np.float64], finished_runs: NDArray[np.int64]) -> None:
        if not finished_runs.any():
            raise RunError("every run timed out, so no strategy has a score")
        for name, column in zip(self._settings.scales, sums.T, strict=True):
            place = self._lab.plan.document.place("drift", "scales", name)
            require_reported("metric", name, self._reported, place)
            if not np.isfinite(column).all():
                raise RunError(f"a run reported an infinite '{name}'")


def _means(sums: NDArray[np.float64], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0))
