"""The order of a sample that arrives in parts, in bounded memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_BINS = 4096
_ALL_BUT_SIGN = np.int64(2**63 - 1)


class Bin(NamedTuple):
    """A range of neighbouring values that are counted together."""

    least: float
    most: float
    label: int  # the lowest label among the values equal to `least`


class Ranks:
    """Counts of each distinct value. Past `MAX_BINS` of them, neighbours share a bin.

    Bins are made by dropping as few of the values' last bits as will do, so the result does not
    depend on the order or the parts in which the values came. A bin keeps its true extremes.
    """

    def __init__(self) -> None:
        self.n = 0
        self._dropped_bits = 0
        self._least = np.empty(0, np.float64)
        self._most = np.empty(0, np.float64)
        self._counts = np.empty(0, np.int64)
        self._labels = np.empty(0, np.int64)

    @classmethod
    def of(cls, values: ArrayLike) -> "Ranks":
        ranks = cls()
        ranks.add(values)
        return ranks

    def add(
        self,
        values: ArrayLike,
        labels: NDArray[np.int64] | None = None,
        counts: NDArray[np.intp] | None = None,
    ) -> None:
        """Add values, none of them NaN. A label says where one came from, a count how often."""
        sample = np.asarray(values, np.float64) + 0.0  # which turns -0.0 into 0.0
        if sample.size == 0:
            return
        zeros = np.zeros(sample.size, np.int64)
        times = zeros + (1 if counts is None else counts)
        self.n += int(times.sum())
        least = np.concatenate([self._least, sample])
        all_labels = np.concatenate([self._labels, zeros if labels is None else labels])
        order = np.lexsort((all_labels, least))
        starts = self._bin_starts(least[order])
        self._least = least[order[starts]]
        self._labels = all_labels[order[starts]]
        self._most = np.maximum.reduceat(np.concatenate([self._most, sample])[order], starts)
        self._counts = np.add.reduceat(np.concatenate([self._counts, times])[order], starts)

    def at(self, rank: int) -> Bin:
        """The bin that holds the value of this rank, from 0 for the smallest."""
        if not 0 <= rank < self.n:
            raise IndexError(f"rank {rank} of {self.n} values")
        index = np.searchsorted(np.cumsum(self._counts), rank, side="right")
        return Bin(float(self._least[index]), float(self._most[index]), int(self._labels[index]))

    def _bin_starts(self, ascending: NDArray[np.float64]) -> NDArray[np.intp]:
        bits = ascending.view(np.int64)
        keys = np.where(bits < 0, bits ^ _ALL_BUT_SIGN, bits)  # integers in the floats' order
        while True:
            coarse = keys >> self._dropped_bits
            changes = coarse[1:] != coarse[:-1]
            if np.count_nonzero(changes) < MAX_BINS:
                return np.flatnonzero(np.concatenate([[True], changes]))
            self._dropped_bits += 1
