"""A small neural network: an option's log-odds of winning, from its features and the state."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from balance_lab.learning.basis import Floats, Table, units_of

HIDDEN, UNITS = 64, 32
STEPS, BATCH = 50, 256
_LEAST_REACH = 0.01  # that a unit adds to any of the next layer, if it is kept
_DECAY = 1e-5  # of the weights
_MOMENTUM, _SQUARES, _AVERAGING = 0.9, 0.99, 0.99


class Network:
    """Two layers make units of the inputs, the first of which is 1. Each feature weighs those."""

    def __init__(
        self,
        inputs: Sequence[Hashable],
        features: Sequence[Hashable],
        random: np.random.Generator,
        earlier: "Network | None",
    ) -> None:
        """It keeps what `earlier` knew of the same inputs and features."""
        self._names, self._random = (inputs, range(1 + HIDDEN), features), random
        self._shapes = [(len(inputs), HIDDEN), (1 + HIDDEN, UNITS), (len(features), UNITS)]
        self._weights = np.zeros(sum(a * b for a, b in self._shapes), np.float32)
        layers = self._split(self._weights)
        if earlier:
            for layer, names, old, old_names in zip(
                layers, self._names, earlier.layers, earlier._names, strict=True
            ):
                known = dict(zip(old_names, old, strict=True))
                layer[:] = [known.get(name, 0 * old[0]) for name in names]
        else:
            variances = 2 / len(inputs), 2 / HIDDEN, 0.02 / UNITS
            for layer, variance in zip(layers, variances, strict=True):
                layer[:] = random.normal(0, np.sqrt(variance), layer.shape)
        self._averaged = self._weights.copy()
        self.layers: list[Table] = self._split(self._averaged)  # the running mean is steadier
        self._moments, self._squares = np.zeros((2, len(self._weights)), np.float32)
        self._steps = 0
        self._held, self._pulls = np.zeros_like(self._weights), np.full_like(self._weights, _DECAY)

    def hold_to(self, layers: Sequence[Floats], pull: float, *, starts: bool) -> None:
        """Draws it towards these smaller layers, whose shared row of weights is left out."""
        hidden, units, rows = layers
        held = self._split(self._held)
        places = np.s_[:, : hidden.shape[1]], np.s_[:, : units.shape[1]], np.s_[1:, : rows.shape[1]]
        values = hidden, np.pad(units, ((0, 1 + HIDDEN - len(units)), (0, 0))), rows
        for layer, pulls, at, own in zip(
            held, self._split(self._pulls), places, values, strict=True
        ):
            layer[at], pulls[at] = own, _DECAY + pull
        if starts:
            self._averaged[:] = np.where(self._pulls > _DECAY, self._held, self._weights)
            self._weights[:] = self._averaged

    def units(self, inputs: Table) -> Table:
        return units_of(inputs, *self.layers[:2])

    def fit(self, inputs: Table, picks: Table, targets: Table, rate: float) -> None:
        """Steps of Adam on the log loss. A row has a pick's features, and its chance of winning."""
        first, second, last = self._split(self._weights)
        slopes = np.zeros_like(self._weights)
        of_first, of_second, of_last = self._split(slopes)
        for rows in self._random.integers(len(inputs), size=(STEPS, BATCH)):
            given, pick = inputs.take(rows, 0), picks.take(rows, 0)
            hidden = np.maximum(given @ first, 0)
            units = np.maximum(hidden @ second[1:] + second[0], 0)
            worths = units @ last.T
            errors = expit(np.einsum("ij,ij->i", worths, pick)) - targets[rows]
            at_worths = errors[:, None] * pick / BATCH
            at_units = at_worths @ last * (units > 0)
            of_last[:] = at_worths.T @ units
            of_second[0], of_second[1:] = at_units.sum(0), hidden.T @ at_units
            of_first[:] = given.T @ (at_units @ second[1:].T * (hidden > 0))
            self._step(slopes + self._pulls * (self._weights - self._held), rate)

    def pruned(self, inputs: Table) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        """The two layers without what has died away, which is often half, and the units kept."""
        first, second, last = (layer.astype(float) for layer in self.layers)
        reach = self.units(inputs).max(0) * np.abs(last).max(0)
        units = reach >= min(_LEAST_REACH, reach.max())
        reach = np.maximum(inputs @ first, 0).max(0) * np.abs(second[1:, units]).max(1)
        hidden = reach >= min(_LEAST_REACH, reach.max())
        return first[:, hidden], second[np.r_[True, hidden]][:, units], units

    def _step(self, slopes: Table, rate: float) -> None:
        self._steps += 1
        self._moments += (1 - _MOMENTUM) * (slopes - self._moments)
        self._squares += (1 - _SQUARES) * (slopes * slopes - self._squares)
        rate *= (1 - _SQUARES**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._weights -= rate * self._moments / (np.sqrt(self._squares) + 1e-8)
        self._averaged += (1 - _AVERAGING) * (self._weights - self._averaged)

    def _split(self, flat: Table) -> list[Table]:
        parts = np.split(flat, np.cumsum([a * b for a, b in self._shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]
