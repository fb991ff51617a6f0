"""Plays a dungeon's fights one after another, each starting with what the last one left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import RunError
from balance_lab.lab.lab import Lab
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.runners.base import Batch, Column, Outcomes, Status
from balance_lab.runners.seeds import mix_many
from balance_lab.sampling.outcome_digest import endings_digest
from balance_lab.stats.rates import wilson
from balance_lab.stats.verdicts import Band, BandVerdict, judge_either_way, rate_either_way
from balance_lab.studies.gen_dungeon.documents import RoomPlayed, RouteCell

_PROBE_RUNS = (16, 500)


@dataclass
class _Fight:
    room: int
    encounter: str
    entered: int = 0
    won: int = 0
    carried: dict[str, float] = field(default_factory=dict)  # summed over the winners


class Route:
    """One cell's runs through the fights. A run ends at its first fight that is not won."""

    def __init__(
        self, lab: Lab, kind: DungeonKind, cell: Cell, band: Band, fights: Sequence[tuple[int, str]]
    ) -> None:
        self._lab, self._kind, self._cell, self.band = lab, kind, cell, band
        self._fights = [_Fight(*fight) for fight in fights]
        self.n = self._timed_out = 0

    @property
    def battles(self) -> int:
        return sum(fight.entered for fight in self._fights)

    @property
    def win_rate(self) -> float:
        return self._fights[-1].won / self.n

    def play(self, seeds: NDArray[np.int64]) -> None:
        self.n += len(seeds)
        carry: Mapping[str, Column] = {}
        for number, fight in enumerate(self._fights):
            if not len(seeds):
                return
            outcomes = self._battle(fight.encounter, mix_many(seeds, number), carry)
            finished = outcomes.status == Status.FINISHED
            won = finished & outcomes.won
            self._timed_out += int((~finished).sum())
            fight.entered += len(seeds)
            fight.won += int(won.sum())
            seeds, carry = seeds[won], {name: one[won] for name, one in outcomes.carry.items()}
            for name, column in carry.items():
                if column.ndim == 1 and len(column):
                    fight.carried[name] = fight.carried.get(name, 0.0) + float(column.sum())

    def verdict(self, alpha: float) -> BandVerdict:
        """By the sign-off rule, with runs that timed out counted either way."""
        finished = self.n - self._timed_out
        intervals = rate_either_way(self._fights[-1].won, finished, self._timed_out, alpha)
        return judge_either_way(intervals, self.band, "signoff", finished)

    def result(self, alpha: float) -> RouteCell:
        rate = wilson(self._fights[-1].won, self.n - self._timed_out, alpha)
        return RouteCell(
            style=self._cell.style,
            input_model=self._cell.input_model,
            n=self.n,
            timed_out=self._timed_out,
            win_rate=rate.estimate,
            win_rate_ci_low=rate.low,
            win_rate_ci_high=rate.high,
            band=list(self.band),
            verdict=self.verdict(alpha),
            rooms=[
                RoomPlayed(
                    room=fight.room,
                    entered=fight.entered,
                    won=fight.won,
                    carry={name: total / fight.won for name, total in fight.carried.items()},
                )
                for fight in self._fights
            ],
        )

    def check_inputs(self, encounters: Sequence[str]) -> int:
        """Refuse a game that ignores the choice of encounter. Gives the battles that it played."""
        battles = 0
        for runs in _PROBE_RUNS:
            seeds = mix_many(0, np.arange(runs))
            played = [self._battle(encounter, seeds, {}) for encounter in encounters]
            battles += runs * len(played)
            if len(played) == 1 or len({_facts(one) for one in played}) > 1:
                if not any(one.carry for one in played):
                    self._lab.notify(
                        notice(
                            "NOTHING_CARRIED",
                            "the game carries nothing, so each fight starts afresh",
                        )
                    )
                return battles
        raise self._kind.place("encounter_input").error(
            f"every encounter plays alike, so the input '{self._kind.encounter_input}' "
            "seems to be ignored",
            "The model or bot must fight the encounter whose id that input gives.",
        )

    def _battle(
        self, encounter: str, seeds: NDArray[np.int64], carry: Mapping[str, Column]
    ) -> Outcomes:
        lab, setup = self._lab, self._lab.setup(self._cell)
        setup = replace(setup, inputs={**setup.inputs, self._kind.encounter_input: encounter})
        with self._kind.place().blamed():
            outcomes = lab.play(lab.data, replace(Batch.of([(setup, seeds)]), columns=carry))
        for failure in outcomes.failures.values():
            message = f"the fight with '{encounter}' broke: {failure.message}"
            raise RunError(message, file=failure.file, line=failure.line)
        return outcomes


def _facts(played: Outcomes) -> bytes:
    """A fight may differ only in what it leaves the heroes with."""
    return b"".join([endings_digest(played), *(one.tobytes() for one in played.carry.values())])
