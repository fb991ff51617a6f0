"""Counting what the players were offered and what they took, from the logs of their runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.data import GameData
from balance_lab.lab.faults import cell_of
from balance_lab.lab.lab import Lab
from balance_lab.lab.training import BLOCK_RUNS
from balance_lab.learning.players import Option
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch, OnProgress, Outcomes, Status
from balance_lab.runners.choosing import LOGGED_IN_FULL, MAX_LOGGED, ChoiceLog
from balance_lab.runners.seeds import Phase, run_seeds
from balance_lab.sampling.unfinished import refuse_broken

MAX_NAMES = 2000  # of all decisions together


def even(runs: int, cells: Sequence[Cell]) -> int:
    """Rounded up, so that each cell has as many turns."""
    return runs + -runs % len(cells)


def turns(lab: Lab, cells: Sequence[Cell], phase: Phase, numbers: range) -> Batch:
    """The cells take turns, and each run has the seed of its own number."""
    runs = np.arange(numbers.start, numbers.stop)
    of_row, seeds = runs % len(cells), np.zeros(len(runs), np.int64)
    for index in np.unique(of_row).tolist():
        own = run_seeds(lab.seed, phase, cells[index].level, numbers.start, numbers.stop)
        seeds[of_row == index] = own[of_row == index]
    batch = Batch(list(map(lab.setup, cells)), of_row, seeds, phase=phase, runs=runs)
    return batch.rows(slice(None))  # which drops the cells that had no turn


@dataclass
class Count:
    """One option. From `contested` on, only the choices that had another option count."""

    offered: int = 0
    picked: int = 0
    contested: int = 0
    taken: int = 0
    preferred: float = 0.0  # how often it was the players' best, so with no blunders
    fair: float = 0.0  # how often it would be if all options were alike
    # A bit for each run: where it was contested, and where it had a chance of being taken.
    seen_in: int = 0
    open_in: int = 0

    @property
    def pick_rate(self) -> float | None:
        return self.taken / self.contested if self.contested else None

    @property
    def popularity(self) -> float:
        """1 for an option that is preferred as often as any other."""
        return self.preferred / self.fair if self.fair else 1.0


class Census:
    """The choices of some runs, in memory that grows by two bits a run for each option."""

    def __init__(self) -> None:
        self.runs = 0
        self.wins: Counter[Cell] = Counter()
        self.finished: Counter[Cell] = Counter()
        self.options: dict[Option, Count] = {}
        self.choices: Counter[str] = Counter()  # by decision
        self.sampled: set[str] = set()  # the decisions of which some run logged only a sample
        self._unknown = 0  # a bit for each run whose log may lack a choice

    def play(
        self, lab: Lab, data: GameData, batch: Batch, tell: OnProgress | None = None
    ) -> list[Outcomes]:
        """Counts these runs too, and gives their outcomes without the logs, which are large."""
        parts = []
        for start in range(0, len(batch), BLOCK_RUNS):
            part = batch.rows(slice(start, start + BLOCK_RUNS))
            outcomes = replace(lab, logs_choices=True).play(data, part, tell)
            for row, setup in enumerate(part.setup_of_row.tolist()):
                is_finished = outcomes.status[row] == Status.FINISHED
                if log := outcomes.choices.get(row):
                    self._add(log, part.setups[setup].player["blunder_chance"] > 0)
                self._unknown |= (not is_finished) << self.runs
                if is_finished:
                    self.finished[cell := cell_of(part.setups[setup])] += 1
                    self.wins[cell] += int(outcomes.won[row])
                self.runs += 1
            parts.append(replace(outcomes, choices={}))
        return parts

    @property
    def win_rates(self) -> list[float]:
        """Of each cell that had a finished run."""
        return [self.wins[cell] / runs for cell, runs in self.finished.items()]

    def reached(self, option: Option, *, by_ban: bool) -> NDArray[np.intp]:
        """The runs that a ban or a liking of it could change. The others would play the same."""
        count = self.options.get(option, Count())
        bits = self._unknown | (count.open_in if by_ban else count.seen_in)
        packed = np.frombuffer(bits.to_bytes(self.runs // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little"))

    def require_choices(self, lab: Lab) -> None:
        if not self.finished:
            refuse_broken(lab)
        if not self.options:
            raise BalanceLabError(
                "no run of these cells made a choice",
                hint="Let the bot or model list what a player may do, with run.choose.",
            )

    def _add(self, log: ChoiceLog, blunders: bool) -> None:
        made: Counter[str] = Counter()
        seen: set[Option] = set()
        possible: set[Option] = set()
        for decision, names, picked, best in log.choices():
            made[decision] += 1
            distinct, tops = dict.fromkeys(names), {names[index] for index in best}
            for option, count in self._counts(decision, distinct):
                is_picked = option[1] == names[picked]
                count.offered += 1
                count.picked += is_picked
                if len(distinct) > 1:
                    count.contested += 1
                    count.taken += is_picked
                    count.preferred += (option[1] in tops) / len(tops)
                    count.fair += 1 / len(distinct)
                    seen.add(option)
                    if blunders or option[1] in tops:
                        possible.add(option)
        bit = 1 << self.runs
        for option in seen:
            self.options[option].seen_in |= bit
            self.options[option].open_in |= bit * (option in possible)
        self.choices.update(made)
        is_cut = len(log.kinds) >= MAX_LOGGED
        if thinned := {name for name, count in made.items() if is_cut or count >= LOGGED_IN_FULL}:
            self.sampled |= thinned
            self._unknown |= bit

    def _counts(self, decision: str, names: Iterable[str]) -> Iterator[tuple[Option, Count]]:
        for name in names:
            if (option := (decision, name)) not in self.options:
                if len(self.options) == MAX_NAMES:
                    most, _ = Counter(of for of, _ in self.options).most_common(1)[0]
                    raise BalanceLabError(
                        f"the options have over {MAX_NAMES:,} names, most of them in '{most}'",
                        hint="Name an option by its kind, and give the rest as its numbers.",
                    )
                self.options[option] = Count()
            yield option, self.options[option]
