"""A dungeon's fights as a subject: one after another, each starting with what the last left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.runners.base import Batch, Column, OnProgress, Outcomes, Status
from balance_lab.runners.seeds import Phase, mix_many, run_seeds
from balance_lab.sampling.batching import Block
from balance_lab.sampling.outcome_digest import outcome_digest
from balance_lab.sampling.subject import Subject
from balance_lab.sampling.tally import Tally
from balance_lab.sampling.unfinished import refuse_broken
from balance_lab.stats.verdicts import Rule, rate_interval
from balance_lab.studies.gen_dungeon.documents import RoomPlayed, RouteCell

_PROBE_RUNS = (16, 500)


@dataclass(frozen=True, kw_only=True)
class Route(Subject):
    """One cell's way through the fights. A replicate ends at its first fight that is not won.

    Its metrics are, for fight N, `N` (whether it was won) and `N NAME` (what a winner carries on).
    """

    has_wins = True

    cell: Cell
    dungeon: DungeonKind = field(compare=False)
    fights: tuple[tuple[int, str], ...]  # each one's room and encounter

    @classmethod
    def play(
        cls, lab: Lab, data: GameData, phase: Phase, wanted: Mapping[Self, range], tell: OnProgress
    ) -> Iterator[Block[Self]]:
        for route, runs in wanted.items():
            seeds = run_seeds(lab.seed, phase, route.label, runs.start, runs.stop)
            yield Block(route, runs.start, route._walk(lab, seeds))
            tell(len(runs))

    def _walk(self, lab: Lab, seeds: NDArray[np.int64]) -> Outcomes:
        status, alive = np.zeros(len(seeds), np.int8), np.arange(len(seeds))
        metrics: dict[str, Column] = defaultdict(lambda: np.full(len(seeds), np.nan))
        carry: Mapping[str, Column] = {}
        for number, (_, encounter) in enumerate(self.fights):
            if len(alive):
                fight = self._fight(lab, encounter, mix_many(seeds[alive], number), carry)
                won = fight.won & (fight.status == Status.FINISHED)
                status[alive], metrics[str(number)][alive] = fight.status, won
                alive, carry = alive[won], {name: one[won] for name, one in fight.carry.items()}
                for name in (name for name in carry if carry[name].ndim == 1):
                    metrics[f"{number} {name}"][alive] = carry[name]
        won = np.isin(np.arange(len(seeds)), alive)
        return Outcomes(status, won, None, None, dict(metrics), {}, {}, {})

    def result(self, tally: Tally, rule: Rule, alpha: float) -> RouteCell:
        """Of a route that is confirmed."""
        rate, rooms = rate_interval(tally.wins, tally.finished, rule, alpha), []
        for number, (room, _) in enumerate(self.fights):
            fight = tally.measure(str(number))
            carry = {
                name.partition(" ")[2]: one.moments.mean
                for name, one in tally.measures.items()
                if name.startswith(f"{number} ") and one.moments.n
            }
            entered, won = (fight.moments.n, fight.ones) if fight else (0, 0)
            rooms.append(RoomPlayed(room=room, entered=entered, won=won, carry=carry))
        return RouteCell(
            style=self.cell.style,
            input_model=self.cell.input_model,
            n=tally.n,
            timed_out=tally.timed_out,
            win_rate=rate.estimate,
            win_rate_ci_low=rate.low,
            win_rate_ci_high=rate.high,
            band=list(self.targets[0].band),
            verdict="OK",
            rooms=rooms,
        )

    def check_inputs(self, lab: Lab, encounters: Sequence[str]) -> None:
        """Refuse a game that ignores the choice of encounter."""
        for runs in _PROBE_RUNS:
            played = [self._fight(lab, one, mix_many(0, np.arange(runs)), {}) for one in encounters]
            # A fight may differ only in what it leaves the heroes with.
            endings = {
                (outcome_digest(one), *(column.tobytes() for column in one.carry.values()))
                for one in played
            }
            if len(played) == 1 or len(endings) > 1:
                if not any(one.carry for one in played):
                    message = "the game carries nothing, so each fight starts afresh"
                    lab.notify(notice("NOTHING_CARRIED", message))
                return
        raise self.dungeon.place("encounter_input").error(
            f"every encounter plays alike, so the input '{self.dungeon.encounter_input}' "
            "seems to be ignored",
            "The model or bot must fight the encounter whose id that input gives.",
        )

    def _fight(
        self, lab: Lab, encounter: str, seeds: NDArray[np.int64], carry: Mapping[str, Column]
    ) -> Outcomes:
        setup = lab.setup(self.cell, {self.dungeon.encounter_input: encounter})
        with self.dungeon.place().blamed():
            outcomes = lab.play(lab.data, replace(Batch.of([(setup, seeds)]), columns=carry))
        refuse_broken(lab, f"the fight with '{encounter}' broke")
        return outcomes
