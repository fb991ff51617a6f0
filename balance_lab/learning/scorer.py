"""What a player has learned of one decision: a score for any option, in any state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from balance_lab.learning.basis import Basis, Floats, scaling_of
from balance_lab.runners.choosing import SCALED_HINT, TOP_HINT, Rule

Rows: TypeAlias = Mapping[str, Floats]

MAX_KNOWN = 128  # numbers of the state, over all of a player's trainings
_SUREST_BLUNDER = 0.999
_NETWORK_DECIMALS = 4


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
        old, seen = self.basis, dict(zip(names, scaling_of(state), strict=True))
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

        basis = replace(basis, hidden=spaced(old.hidden)) if old.units.size else basis
        return self._moved(basis, spaced)

    def without_network(self) -> "Scorer":
        span, none = self.basis.unit_span, Basis()
        basis = replace(self.basis, hidden=none.hidden, units=none.units)
        return self._moved(basis, lambda row: np.r_[row[: span.start], row[span.stop :]])

    def _moved(self, basis: Basis, move: Callable[[Floats], Floats]) -> "Scorer":
        names = {name: move(row) for name, row in self.names.items()}
        numbers = {name: move(row) for name, row in self.numbers.items()}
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


def added(rows: Rows, more: Rows, share: float) -> Rows:
    total = dict(rows)
    for name, row in more.items():
        own = total.get(name, np.zeros(1))
        total[name] = np.zeros(max(len(own), len(row)))
        total[name][: len(own)] += own
        total[name][: len(row)] += share * row
    return total


def _rounded(values: Floats, digits: int = 5) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values.flat]).reshape(values.shape)


def plausibility(gaps: Floats, usual_gap: float) -> Floats:
    """Of options that lie this far below the best. The best itself has none."""
    weights: Floats = (gaps > 0) / np.square(1 + np.square(gaps / usual_gap))
    return weights


# Before any learning: the hints' order, and with no hints any option at random.
UNTRAINED = Scorer(Basis(), {}, {SCALED_HINT: np.array([0.2]), TOP_HINT: np.array([0.2])}, 0.3, 0.5)
AT_RANDOM = replace(UNTRAINED, numbers={})
