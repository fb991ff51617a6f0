"""Which of a cell's finished runs is the worst, the median and the best.

A loss ranks under a win, then a lower grade under a higher. Among those that are left, a loss that
lasted longer is better, and so is a quicker win. Of equal runs, the first stands for them all.
"""

from typing import Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from balance_lab.stats.ranks import Ranks

Pick: TypeAlias = Literal["worst", "median", "best"]

PICKS: tuple[Pick, ...] = ("worst", "median", "best")


class NotableRuns(TypedDict):
    """Run numbers, for `replay --run`."""

    worst: int
    median: int
    best: int


class RunRanking:
    """The finished runs in that order, in bounded memory."""

    def __init__(self) -> None:
        self._classes: dict[tuple[bool, int], Ranks] = {}
        # Kept apart, as a bin of ranks remembers only its least value's run.
        self._best: tuple[bool, int, float, int] | None = None

    def add(
        self,
        runs: NDArray[np.int64],
        won: NDArray[np.bool_],
        grade: NDArray[np.int64] | None,
        time: NDArray[np.float64] | None,
    ) -> None:
        grade = np.zeros_like(runs) if grade is None else grade
        merit = np.zeros(len(runs)) if time is None else np.nan_to_num(np.where(won, -time, time))
        for outcome, value in sorted(set(zip(won.tolist(), grade.tolist(), strict=True))):
            rows = np.flatnonzero((won == outcome) & (grade == value))
            self._classes.setdefault((outcome, value), Ranks()).add(merit[rows], runs[rows])
            top = rows[np.argmax(merit[rows])]
            candidate = (outcome, value, float(merit[top]), -int(runs[top]))
            self._best = max(candidate, self._best or candidate)

    def notable(self) -> NotableRuns | None:
        if self._best is None:
            return None
        n = sum(ranks.n for ranks in self._classes.values())
        return NotableRuns(worst=self._at(0), median=self._at((n - 1) // 2), best=-self._best[-1])

    def _at(self, rank: int) -> int:
        for key in sorted(self._classes):
            ranks = self._classes[key]
            if rank < ranks.n:
                break
            rank -= ranks.n
        return ranks.at(rank).label
