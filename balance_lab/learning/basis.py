"""The terms that a player sees a situation in."""

import itertools
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Table: TypeAlias = NDArray[np.float32]  # a row for each choice, so large

MAX_PRODUCTS = 15
_FENCE = 4  # a value is cut off at so many times the usual range, past that range


@dataclass(frozen=True, eq=False)
class Basis:
    """The terms that a situation is seen in: 1, each level, each scaled number, units, `terms`."""

    levels: tuple[str, ...] = ()
    state: tuple[str, ...] = ()
    scaling: Floats = field(default_factory=lambda: np.zeros((0, 4)))  # as in a Rule
    terms: Floats = field(default_factory=lambda: np.zeros((0, 6)))
    # The layers of a network, as in a Rule. Here `hidden` has a row for each level too.
    hidden: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    units: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    @classmethod
    def over(
        cls, levels: tuple[str, ...], names: tuple[str, ...], state: Floats, folds: int, seed: int
    ) -> "Basis":
        return cls(levels, names, scaling_of(state)).with_terms(state, folds, seed)

    def with_terms(self, state: Floats, folds: int, seed: int) -> "Basis":
        """Products of pairs of its numbers, and folds at random through these states."""
        low, high, centre, inverse = self.scaling.T
        state = np.clip(state, low, high)
        varied, random = np.flatnonzero(inverse), np.random.default_rng(seed)
        pairs = list(itertools.combinations_with_replacement(varied.tolist(), 2))
        chosen = np.sort(random.permutation(len(pairs))[:MAX_PRODUCTS])
        terms = [(*pairs[index], 0.0, 0.0, 0.0, 1.0) for index in chosen]
        for fold in range(folds if len(varied) else 0):
            one, other = random.choice(varied, 2, replace=len(varied) < 2)
            angle = random.uniform(0, np.pi) if fold % 3 and one != other else 0.0
            through = (state[int(random.random() * len(state))] - centre) * inverse
            a, b = np.cos(angle), np.sin(angle)
            terms.append((one, other, a, b, -a * through[one] - b * through[other], 0.0))
        distinct = np.array(list(dict.fromkeys(terms)), float).reshape(-1, 6)
        return replace(self, terms=distinct)

    @property
    def groups(self) -> NDArray[np.intp]:
        """For each term, which kind it is: constant, level, number, unit, product or fold."""
        plain = np.repeat([0, 1, 2, 5], [1, len(self.levels), len(self.state), self.units.shape[1]])
        return np.concatenate([plain, np.where(self.terms[:, 5], 3, 4)])

    @property
    def unit_span(self) -> slice:
        """Where the network's units are among the terms."""
        first = 1 + len(self.levels) + len(self.state)
        return slice(first, first + self.units.shape[1])

    def cut_to(self, width: int) -> "Basis":
        plain = len(self.groups) - len(self.terms)
        return replace(self, terms=self.terms[: max(width - plain, 0)])

    def values(self, levels: NDArray[np.bool_], state: Floats) -> Table:
        """A row of terms for each situation. The arguments have a column for each of its own."""
        low, high, centre, inverse = self.scaling.T
        values = np.ones((len(state), len(self.groups)), np.float32, "F")
        first = 1 + len(self.levels)
        bounds = np.cumsum([len(self.state), self.units.shape[1]])
        scaled, units, made = np.split(values[:, first:], bounds, 1)
        values[:, 1:first], scaled[:] = levels, (np.clip(state, low, high) - centre) * inverse
        if self.units.size:
            units[:] = units_of(values[:, : len(self.hidden)], self.hidden, self.units)
        for column, (i, k, a, b, c, product) in enumerate(self.terms.tolist()):
            one, other = scaled[:, int(i)], scaled[:, int(k)]
            made[:, column] = np.abs(a * one + b * other + c) + product * one * other
        return values


def scaling_of(state: Floats) -> Floats:
    """As in a Rule. A rare value far from the rest, such as 1e9 for "no foe", is brought near."""
    low, high = np.quantile(state, [0.05, 0.95], 0)
    reach = np.where(high > low, _FENCE * (high - low), np.inf)
    state = np.clip(state, low - reach, high + reach)
    spread = state.std(0) * (np.ptp(state, 0) > 0)
    inverse = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    return np.column_stack([state.min(0), state.max(0), state.mean(0), inverse])


def units_of(inputs: Table, hidden: Floats | Table, units: Floats | Table) -> Table:
    """A network's last layer. The first input is 1."""
    made: Table = np.maximum(np.maximum(inputs @ hidden, 0) @ units[1:] + units[0], 0)
    return made
