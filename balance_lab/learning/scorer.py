"""What a player has learned of one decision: a score for any option, in any state."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from balance_lab.runners.choosing import SCALED_HINT, TOP_HINT, Rule

Floats: TypeAlias = NDArray[np.float64]
Table: TypeAlias = NDArray[np.float32]  # a row for each choice, so large
Rows: TypeAlias = Mapping[str, Floats]

MAX_PRODUCTS = 15
MAX_KNOWN = 128  # numbers of the state, over all of a player's trainings
_FENCE = 4  # a value is cut off at so many times the usual range, past that range
_SUREST_BLUNDER = 0.999
_NETWORK_DECIMALS = 4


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
        return cls(levels, names, _scaling(state)).with_terms(state, folds, seed)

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


@dataclass(frozen=True, eq=False)
class Scorer:
    """A score is in log-odds of winning, less whatever all the options of a choice share."""

    basis: Basis
    names: Rows
    numbers: Rows
    gap: float  # the usual lead of the best option over the next
    plausible: float  # the usual plausibility of all the others together

    def rule(self, level: str, gap: float, odds: float, banned: frozenset[str]) -> Rule:
        basis, count = self.basis, len(self.basis.levels)
        own = 1 + basis.levels.index(level) if level in basis.levels else None

        def at_level(rows: Rows) -> Rows:
            return {
                name: np.r_[row[0] + (row[own] if own and own < len(row) else 0), row[1 + count :]]
                for name, row in rows.items()
            }

        names, numbers = at_level(self.names), at_level(self.numbers)
        hidden = (
            np.delete(basis.hidden, range(1, 1 + count), 0) if basis.units.size else basis.hidden
        )
        if own and basis.units.size:
            hidden[0] += basis.hidden[own]
        return Rule(
            basis.state,
            basis.scaling,
            hidden,
            basis.units,
            basis.terms,
            names,
            numbers,
            gap,
            odds,
            banned,
        )

    def blended(self, network: "Scorer", share: float) -> "Scorer":
        """With this share of a scorer that has the same levels and state, and units for terms."""
        if share in (0, 1):
            return replace(network, gap=self.gap) if share else self
        plain, gap = len(network.basis.hidden), np.zeros(network.basis.units.shape[1])

        def mixed(own: Rows, other: Rows) -> Rows:
            spaced = {name: np.r_[row[:plain], gap, row[plain:]] for name, row in own.items()}
            return added(added({}, other, share), spaced, 1 - share)

        names, numbers = mixed(self.names, network.names), mixed(self.numbers, network.numbers)
        basis = replace(network.basis, terms=self.basis.terms)
        return replace(self, basis=basis, names=names, numbers=numbers)

    def covering(
        self, levels: Sequence[str], names: Sequence[str], state: Floats, most_levels: int
    ) -> "Scorer":
        """It scores as before, and has terms for whatever is new in these levels and states."""
        old, seen = self.basis, dict(zip(names, _scaling(state), strict=True))
        every = tuple(dict.fromkeys([*old.levels, *levels]))
        # A player that knew only one level has no term for it, so another needs its own.
        fewest = 1 if old.state else 2
        known = dict(zip(old.state, old.scaling, strict=True))
        scaling = dict(list((known | seen).items())[: max(MAX_KNOWN, len(known))])
        for name, (low, high, centre, inverse) in known.items():
            if inverse:
                lowest, highest, *_ = scaling[name]
                scaling[name] = np.array([min(low, lowest), max(high, highest), centre, inverse])
        basis = replace(
            old,
            levels=every if fewest <= len(every) <= most_levels else old.levels,
            state=tuple(scaling),
            scaling=np.array(list(scaling.values())).reshape(-1, 4),
        )
        places = np.repeat(
            [1 + len(old.levels), old.unit_span.start],
            [len(basis.levels) - len(old.levels), len(basis.state) - len(old.state)],
        )
        # What never varied was always seen as 0, whatever its weights.
        counts = np.r_[[1] * (1 + len(old.levels)), old.scaling[:, 3] != 0]

        def spaced(row: Floats) -> Floats:
            row = row.copy()
            row[: len(counts)][counts[: len(row)] == 0] = 0
            return np.insert(row, places[places < len(row) + row.ndim - 1], 0, 0)

        rows = (
            {name: spaced(row) for name, row in own.items()} for own in (self.names, self.numbers)
        )
        basis = replace(basis, hidden=spaced(old.hidden)) if old.units.size else basis
        return Scorer(basis, next(rows), next(rows), self.gap, self.plausible)

    def without_network(self) -> "Scorer":
        basis, none = self.basis, Basis()
        names, numbers = (
            {
                name: np.r_[row[: basis.unit_span.start], row[basis.unit_span.stop :]]
                for name, row in rows.items()
            }
            for rows in (self.names, self.numbers)
        )
        basis = replace(basis, hidden=none.hidden, units=none.units)
        return replace(self, basis=basis, names=names, numbers=numbers)

    def blunder_odds(self, blunder_chance: float) -> float:
        """So that a usual choice departs from the best at this chance."""
        chance = min(blunder_chance, _SUREST_BLUNDER)
        return chance / (1 - chance) / self.plausible

    def rounded(self) -> "Scorer":
        """To the digits that a file keeps, so that a player is the same before and after saving."""
        basis = self.basis
        return Scorer(
            replace(
                basis,
                scaling=_rounded(basis.scaling, 9),
                terms=_rounded(basis.terms),
                hidden=basis.hidden.round(_NETWORK_DECIMALS),
                units=basis.units.round(_NETWORK_DECIMALS),
            ),
            {name: _rounded(row) for name, row in self.names.items()},
            {name: _rounded(row) for name, row in self.numbers.items()},
            *_rounded(np.array([self.gap, self.plausible])).tolist(),
        )


def _scaling(state: Floats) -> Floats:
    """As in a Rule. A rare value far from the rest, such as 1e9 for "no foe", is brought near."""
    low, high = np.quantile(state, [0.05, 0.95], 0)
    reach = np.where(high > low, _FENCE * (high - low), np.inf)
    state = np.clip(state, low - reach, high + reach)
    spread = state.std(0) * (np.ptp(state, 0) > 0)
    inverse = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    return np.column_stack([state.min(0), state.max(0), state.mean(0), inverse])


def added(rows: Rows, more: Rows, share: float) -> Rows:
    total = dict(rows)
    for name, row in more.items():
        own = total.get(name, np.zeros(1))
        total[name] = np.zeros(max(len(own), len(row)))
        total[name][: len(own)] += own
        total[name][: len(row)] += share * row
    return total


def units_of(inputs: Table, hidden: Floats | Table, units: Floats | Table) -> Table:
    """A network's last layer. The first input is 1."""
    made: Table = np.maximum(np.maximum(inputs @ hidden, 0) @ units[1:] + units[0], 0)
    return made


def _rounded(values: Floats, digits: int = 5) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values.flat]).reshape(values.shape)


def plausibility(gaps: Floats, usual_gap: float) -> Floats:
    """Of options that lie this far below the best. The best itself has none."""
    weights: Floats = (gaps > 0) / np.square(1 + np.square(gaps / usual_gap))
    return weights


# Before any learning: the hints' order, and with no hints any option at random.
UNTRAINED = Scorer(Basis(), {}, {SCALED_HINT: np.array([0.2]), TOP_HINT: np.array([0.2])}, 0.3, 0.5)
AT_RANDOM = replace(UNTRAINED, numbers={})
