"""One curve through the figures of several cells, as a function of some knobs.

It is a Gaussian process, fitted by Laplace's method. Each cell has a level of its own, and all
share most of their slopes and bends, so that one cell's runs inform the rest. A rate is fitted as
its log odds. The curve only proposes: no verdict rests on it.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

# Prior spreads, in log odds. Each knob runs from 0 to 1.
_LEVEL, _SLOPE, _OWN_SHARE, _BEND_LENGTH = 4.0, 8.0, 0.2, 0.5
# Of the bend, and of each value's own jump. The first is a smooth curve, and the last a cliff.
_ROUGHNESS = ((1.0, 0.02), (4.0, 0.1), (4.0, 1.0))
_NEWTON_STEPS = 50


class Readings(NamedTuple):
    """What was measured, a row for each figure of one cell at one place."""

    cells: NDArray[np.int64]
    places: Floats  # a column for each knob
    values: Floats
    weights: Floats  # a rate's count of runs, or else one over the value's variance


class ResponseCurve:
    """The curve, with the roughness that makes the readings likeliest."""

    def __init__(self, readings: Readings, *, is_rate: bool) -> None:
        self._readings, self._is_rate = readings, is_rate
        same_cell = readings.cells[:, None] == readings.cells
        fits = {
            one: self._fit(_covariance(_shape(readings.places, readings.places, one), same_cell))
            for one in _ROUGHNESS
        }
        self._roughness = max(fits, key=lambda one: fits[one][0])
        _, self._pull, self._whiten = fits[self._roughness]

    @property
    def is_smooth(self) -> bool:
        return self._roughness == _ROUGHNESS[0]

    def at(self, places: Floats, cells: int) -> tuple[Floats, Floats]:
        """The mean and the standard deviation, by cell and then by place."""
        shape = _shape(places, self._readings.places, self._roughness)
        alone = _SLOPE**2 * ((places - 0.5) ** 2).sum(axis=1) + sum(np.square(self._roughness))
        means, variances = [], []
        for cell in range(cells):
            cross = _covariance(shape, self._readings.cells == cell)
            means.append(cross @ self._pull)
            variances.append(_covariance(alone, True) - ((cross @ self._whiten) ** 2).sum(axis=1))
        return np.array(means), np.sqrt(np.maximum(variances, 0))

    def _fit(self, prior: Floats) -> tuple[float, Floats, Floats]:
        """The log evidence, and the two factors of a prediction."""
        values, weights = self._readings.values, self._readings.weights
        latent = pull = np.zeros(len(values))

        def likelihood(at: Floats) -> float:
            if self._is_rate:
                return float(weights @ (values * at - np.logaddexp(0, at)))
            return float(-weights @ (values - at) ** 2 / 2)

        for _ in range(_NEWTON_STEPS):
            mean = rate_of(latent) if self._is_rate else latent
            root = np.sqrt(weights * mean * (1 - mean) if self._is_rate else weights)
            system = np.eye(len(values)) + root[:, None] * prior * root
            goal = root**2 * latent + weights * (values - mean)
            step = goal - root * np.linalg.solve(system, root * (prior @ goal)) - pull
            move = prior @ step
            longest = float(np.abs(move).max())
            share = min(1.0, 2 / longest) if self._is_rate and longest else 1.0  # or it may swing
            pull, latent = pull + share * step, latent + share * move
            if longest < 1e-3 or not self._is_rate:
                break
        factor = np.linalg.cholesky(system)
        evidence = likelihood(latent) - pull @ latent / 2 - np.log(np.diag(factor)).sum()
        return float(evidence), pull, np.linalg.solve(factor, np.diag(root)).T


def rate_of(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def _shape(first: Floats, second: Floats, roughness: tuple[float, float]) -> Floats:
    """A plane, a Matérn bend, and a jump at each place."""
    bend, jump = roughness
    apart = np.linalg.norm(first[:, None] - second, axis=2) * np.sqrt(5) / _BEND_LENGTH
    plane = _SLOPE**2 * (first - 0.5) @ (second - 0.5).T
    bent = bend**2 * (1 + apart + apart**2 / 3) * np.exp(-apart)
    return np.asarray(plane + bent + jump**2 * np.equal(apart, 0))


def _covariance(shape: Floats, same_cell: NDArray[np.bool_] | bool) -> Floats:
    return shape + same_cell * (_LEVEL**2 + _OWN_SHARE**2 * shape)
