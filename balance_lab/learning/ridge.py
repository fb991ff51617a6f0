"""Ridge regression that finds its own penalties, one for each group of columns (MacKay, 1992)."""

import numpy as np
from numpy.typing import NDArray

from balance_lab.learning.basis import Floats

# A weak belief, for a group that the data say little of: this penalty, worth this many weights.
_USUAL_PENALTY, _BELIEF = 1.0, 0.2
_REFINEMENTS = 3


class Ridge:
    """The state of one regression, which is refitted as its targets change."""

    def __init__(self, groups: NDArray[np.intp], held_loosely: int | None = None) -> None:
        """The group `held_loosely` never gets more than the usual penalty."""
        names, self._groups = np.unique(groups, return_inverse=True)
        self._ceilings = np.where(names == held_loosely, _USUAL_PENALTY, 1e7)
        self._of_group = np.full(self._groups.max() + 1, _USUAL_PENALTY)
        self.weights = np.zeros(len(groups))
        self.gram = self._inverse = np.eye(len(groups))
        self.noise = 0.0  # the variance of a target

    @property
    def freedom(self) -> float:
        """How many weights the data have decided."""
        return float((self._inverse * self.gram).sum())

    @property
    def errors(self) -> Floats:
        """The standard error of each weight."""
        return np.sqrt(self.noise * np.maximum(self._inverse.diagonal(), 0))

    def reweigh(self, gram: Floats, moments: Floats, square: float, count: int) -> None:
        """Takes the weighted sums X'X, X'r and r'r, where r is what the present fit leaves."""
        groups, now = self._groups, self.weights
        square += float(2 * now @ moments + now @ gram @ now)
        moments, self.gram = moments + gram @ now, gram
        # The sums are of single precision, and their errors must not outweigh a penalty.
        floor = 3e-6 * max(gram.diagonal().max(), 1)
        for _ in range(_REFINEMENTS):
            weights = self._invert() @ moments
            decided = np.bincount(groups, 1 - self._of_group[groups] * self._inverse.diagonal())
            left = square - 2 * weights @ moments + weights @ gram @ weights
            self.noise = max(float(left) / max(count - float(decided.sum()), 1), 1e-8)
            size = np.bincount(groups, weights**2) / self.noise + _BELIEF / _USUAL_PENALTY
            self._of_group = np.clip((decided + _BELIEF) / size, floor, self._ceilings)
        self._invert()

    def step(self, moments: Floats, share: float = 1.0) -> None:
        """This share of a Newton step, where `moments` is X'r."""
        pull = self._of_group[self._groups] * self.weights
        self.weights = self.weights + share * (self._inverse @ (moments - pull))

    def _invert(self) -> Floats:
        self._inverse = np.linalg.inv(self.gram + np.diag(self._of_group[self._groups]))
        return self._inverse
