"""Scores that are averaged over several seatings within each seed, and then over the seeds."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from balance_lab.stats.interval import Interval
from balance_lab.stats.means import Moments
from balance_lab.stats.scores import score_interval

GROUPS = 40  # of seeds, for a jackknife

# Two rows with a score for each seed: every unfinished run counted as 0, then as 1.
Scores: TypeAlias = NDArray[np.float64]


class SeedMeans:
    """A mean for each key. `keys` has each as often as it gets a score from one seed."""

    def __init__(self, keys: Iterable[Hashable]) -> None:
        self._expected = Counter(keys)
        self._open: dict[tuple[Hashable, int], tuple[int, Scores]] = {}  # by a block's first run
        self._moments: defaultdict[Hashable, list[Moments]] = defaultdict(lambda: [Moments()] * 2)
        self.group_sums: defaultdict[Hashable, Scores] = defaultdict(lambda: np.zeros(GROUPS))

    def __getitem__(self, key: Hashable) -> list[Moments]:
        """With unfinished runs counted either way."""
        return self._moments[key]

    def add(self, key: Hashable, first_run: int, scores: Scores) -> None:
        count, total = self._open.pop((key, first_run), (0, np.zeros(scores.shape)))
        count, total = count + 1, total + scores
        if count < self._expected[key]:
            self._open[key, first_run] = count, total
            return
        means = total / count
        self._moments[key] = [
            old + Moments.of(row) for old, row in zip(self[key], means, strict=True)
        ]
        groups = np.arange(first_run, first_run + means.shape[1]) % GROUPS
        self.group_sums[key] += np.bincount(groups, means[0], GROUPS)

    def widest(self, key: Hashable, alpha: float) -> Interval:
        least, most = (score_interval(scores, alpha) for scores in self[key])
        return Interval(least.estimate, least.low, most.high)
