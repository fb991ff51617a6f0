"""The choices that one player has made and how their runs ended, in bounded memory."""

import itertools
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from balance_lab.errors import BalanceLabError
from balance_lab.learning.basis import Basis, Floats, Table
from balance_lab.learning.scorer import Rows, Scorer
from balance_lab.runners.choosing import (
    HINT,
    MAX_DECISIONS,
    SCALED_HINT,
    TOP_HINT,
    ChoiceLog,
    Entry,
)

Indexes: TypeAlias = NDArray[np.intp]

# Past either, the oldest runs are forgotten.
MAX_CHOICES = 100_000
MAX_ENTRIES = 4_000_000
# Of one decision. The rarer ones are not learned from.
MAX_NAMES, MAX_NUMBERS, MAX_STATE = 300, 64, 64
# A run's progress gives way to its win as a level's wins pass this number.
ENOUGH_WINS = 100
MANY_CHOICES = 20_000  # of one decision, past which its fit is kept smaller
MAX_SIZE = 1e90  # of a number
_BANNED = -1e9
CHUNK = 4096  # choices that are worked on at once


class _Run(NamedTuple):
    log: ChoiceLog
    choices: int
    level: str
    won: bool
    progress: float


@dataclass(frozen=True)
class Choices:
    """All the remembered choices of one decision, in order. Each has a span of the options."""

    at: Indexes  # their places among the choices of every decision
    level_names: Sequence[str]
    levels: Indexes
    state_names: tuple[str, ...]
    state: Floats
    names: Sequence[str]
    numbers: Sequence[str]
    features: sparse.csr_array  # a row for each option; a column for each name, then each number
    first: Indexes  # option of each choice
    choice_of: Indexes  # each option
    chances: Floats  # that each option had of being picked
    picked: Indexes  # option of each choice

    def __len__(self) -> int:
        return len(self.at)

    def terms(self, basis: Basis) -> Table:
        known = {name: index for index, name in enumerate(self.level_names)}
        levels = self.levels[:, None] == [known.get(name, -1) for name in basis.levels]
        return basis.values(levels, self.state_of(basis))

    def state_of(self, basis: Basis) -> Floats:
        """With a column for each number that the basis knows."""
        state = np.zeros((len(self), len(basis.state)))
        for column, name in enumerate(basis.state):
            if name in self.state_names:
                state[:, column] = self.state[:, self.state_names.index(name)]
        return state

    def scores(self, scorer: Scorer) -> Floats:
        return self.weighed(self.terms(scorer.basis), self.weights(scorer))

    def weights(self, scorer: Scorer) -> Floats:
        """A row for each feature, and a column for each of the scorer's terms."""
        rows = [*map(scorer.names.get, self.names), *map(scorer.numbers.get, self.numbers)]
        weights = np.zeros((len(rows), len(scorer.basis.groups)))
        for index, row in enumerate(rows):
            if row is not None:
                weights[index, : len(row)] = row
        return weights

    def weighed(self, terms: Table, weights: Floats) -> Floats:
        """Each option's score, with a row of `weights` for each feature."""
        scores, columns = [], weights.T.astype(np.float32)
        for chunk, spread in enumerate(self._spread):
            scores.append(spread @ (terms[chunk * CHUNK : (chunk + 1) * CHUNK] @ columns).ravel())
        return np.concatenate(scores)

    @cached_property
    def _spread(self) -> list[sparse.csr_array]:
        """For each chunk, its options' features, each moved to the columns of its own choice."""
        bounds, count = np.r_[self.first[::CHUNK], len(self.chances)], self.features.shape[1]
        parts = []
        for chunk, (start, stop) in enumerate(itertools.pairwise(bounds)):
            own = self.features[start:stop]
            choices = self.choice_of[start:stop] - chunk * CHUNK
            columns = own.indices + count * np.repeat(choices, np.diff(own.indptr))
            shape = stop - start, count * (choices[-1] + 1)
            parts.append(sparse.csr_array((own.data, columns, own.indptr), shape))
        return parts

    def pooled(self) -> "Choices":
        """As if each name had always had the chance that it has had on average."""
        named = self.features[:, : len(self.names)]
        rates = (named @ ((self.chances @ named) / named.sum(0)) + 1e-9) * (self.chances > 0)
        return replace(self, chances=rates / self.totals(rates)[self.choice_of])

    def totals(self, of_options: Floats) -> Floats:
        return np.add.reduceat(of_options, self.first)

    def latest(self, count: int) -> "Choices":
        if (start := len(self) - count) <= 0:
            return self
        option = self.first[start]
        return replace(
            self,
            at=self.at[start:],
            levels=self.levels[start:],
            state=self.state[start:],
            features=self.features[option:],
            first=self.first[start:] - option,
            choice_of=self.choice_of[option:] - start,
            chances=self.chances[option:],
            picked=self.picked[start:] - option,
        )

    def named(self, rows: Iterable[Floats]) -> tuple[Rows, Rows]:
        """A row for each feature, as those of the names and those of the numbers."""
        listed = list(rows)
        names = dict(zip(self.names, listed, strict=False))
        return names, dict(zip(self.numbers, listed[len(names) :], strict=True))

    def bests(self, scores: Floats) -> Floats:
        """The highest score of each choice, among the options that are not banned."""
        return np.maximum.reduceat(np.where(self.chances > 0, scores, _BANNED), self.first)

    def gaps(self, scores: Floats) -> Floats:
        """How far each option lies below the best of its choice. A banned one is far below."""
        return self.bests(scores)[self.choice_of] - np.where(self.chances > 0, scores, _BANNED)

    def mixed(self, shares: Floats) -> sparse.csr_array:
        """For each choice, the sum of its options' features in these shares."""
        mixing = sparse.csr_array((shares, np.arange(len(shares)), np.r_[self.first, len(shares)]))
        return mixing @ self.features


class History(NamedTuple):
    """Every remembered choice, run after run."""

    run_of: Indexes
    rewards: Floats  # of each run, from 0 to 1
    decisions: dict[str, Choices]
    new_runs: int  # the last so many, which no fit has seen


class Experience:
    """One player's latest runs."""

    def __init__(self) -> None:
        self._runs: deque[_Run] = deque()
        self._choices = self._entries = 0
        self._wins = Counter[str]()
        self.new_runs = 0

    def add(self, log: ChoiceLog, level: str, *, won: bool, progress: float) -> None:
        run = _Run(log, int(np.count_nonzero(log.kinds == Entry.DECISION)), level, won, progress)
        if not run.choices:
            return
        if np.abs(log.values).max() > MAX_SIZE:
            name = log.texts[log.names[np.abs(log.values).argmax()]]
            raise BalanceLabError(
                f"run.choose was given a '{name}' past {MAX_SIZE:g}, too large to learn from",
                hint="Give its logarithm, or its ratio to a price.",
            )
        self._runs.append(run)
        self.new_runs += 1
        self._wins[level] += won
        self._choices += run.choices
        self._entries += len(log.kinds)
        while self._choices > MAX_CHOICES or self._entries > MAX_ENTRIES:
            old = self._runs.popleft()
            self._choices -= old.choices
            self._entries -= len(old.log.kinds)

    @property
    def choices_a_run(self) -> float:
        return self._choices / max(len(self._runs), 1)

    def rewards(self) -> Floats:
        """Progress shows the way to the first wins, but the best way to it need not win most."""
        rewards = []
        for run in self._runs:
            share = 1 / (1 + (self._wins[run.level] / ENOUGH_WINS) ** 2)
            rewards.append(share * run.progress + (1 - share) * run.won)
        return np.array(rewards)

    def history(self) -> History:
        runs, known = self._runs, dict[str, int]()
        names = np.concatenate(
            [
                np.array([known.setdefault(text, len(known)) for text in log.texts], np.int32)[
                    log.names
                ]
                for log in (run.log for run in runs)
            ]
        )
        kinds = np.concatenate([run.log.kinds for run in runs])
        values = np.concatenate([run.log.values for run in runs])
        run_of = np.repeat(np.arange(len(runs)), [run.choices for run in runs])
        level_names, levels = np.unique([run.level for run in runs], return_inverse=True)
        starts = np.flatnonzero(kinds == Entry.DECISION)
        decision_of = np.repeat(names[starts], np.diff(starts, append=len(kinds)))
        texts, decisions = list(known), {}
        if len(distinct := np.unique(names[starts])) > MAX_DECISIONS:
            raise BalanceLabError(
                f"run.choose was given over {MAX_DECISIONS} names of decisions",
                hint="Name the kind of choice, and put what varies in the state.",
            )
        for decision in distinct.tolist():
            own, at = decision_of == decision, np.flatnonzero(names[starts] == decision)
            entries = _Entries(kinds[own], names[own], values[own], texts)
            decisions[texts[decision]] = entries.table(at, level_names.tolist(), levels[run_of[at]])
        return History(run_of, self.rewards(), dict(sorted(decisions.items())), self.new_runs)


@dataclass(frozen=True)
class _Entries:
    """The part of the logs that is of one decision."""

    kinds: NDArray[np.int8]
    names: NDArray[np.int32]
    values: Floats
    texts: Sequence[str]

    def table(self, at: Indexes, level_names: Sequence[str], levels: Indexes) -> Choices:
        kinds, values = self.kinds, self.values
        is_option = (kinds == Entry.OPTION) | (kinds == Entry.BEST_OPTION)
        choice, option = np.cumsum(kinds == Entry.DECISION) - 1, np.cumsum(is_option) - 1
        choice_of = choice[is_option]
        first = np.searchsorted(choice_of, np.arange(len(at)))
        state_names, state = self._columns(kinds == Entry.STATE, choice, values, MAX_STATE)
        names, named = self._columns(is_option, option, np.ones(len(kinds)), MAX_NAMES)
        numbers, numbered = self._columns(kinds == Entry.NUMBER, option, values, MAX_NUMBERS)
        blocks = [named, numbered]
        if HINT in numbers:
            hints = numbered[:, [numbers.index(HINT)]].toarray()[:, 0]
            low, high = (of.reduceat(hints, first)[choice_of] for of in (np.minimum, np.maximum))
            scaled = np.divide(hints - low, high - low, out=np.zeros_like(low), where=high > low)
            blocks.append(
                sparse.csr_array(np.column_stack([scaled, (hints == high) & (high > low)]))
            )
            numbers += [SCALED_HINT, TOP_HINT]
        return Choices(
            at,
            level_names,
            levels,
            tuple(state_names),
            state.toarray(),
            names,
            numbers,
            sparse.csr_array(sparse.hstack(blocks, format="csr")),
            first,
            choice_of,
            values[is_option],
            first + values[kinds == Entry.DECISION].astype(np.intp),
        )

    def _columns(
        self, wanted: NDArray[np.bool_], row_of: Indexes, values: Floats, most: int
    ) -> tuple[list[str], sparse.csr_array]:
        """These entries, with a column for each of the commonest names, in the names' order."""
        counts = np.bincount(self.names[wanted], minlength=len(self.texts))
        common = sorted(np.flatnonzero(counts).tolist(), key=lambda n: (-counts[n], self.texts[n]))
        kept = sorted(common[:most], key=self.texts.__getitem__)
        column_of = np.full(len(self.texts), -1)
        column_of[kept] = np.arange(len(kept))
        entries = np.flatnonzero(wanted & (column_of[self.names] >= 0))
        places = row_of[entries], column_of[self.names[entries]]
        table = sparse.csr_array((values[entries], places), (row_of[-1] + 1, len(kept)))
        return [self.texts[name] for name in kept], table
