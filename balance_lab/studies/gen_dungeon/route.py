"""A dungeon's fights as a subject: one after another, each starting with what the last left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError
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
from balance_lab.studies.gen_dungeon.builder import Fight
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
    fights: tuple[Fight, ...]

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
        for number, (_, encounter, found) in enumerate(self.fights):
            if len(alive):
                fight = self._fight(lab, encounter, found, mix_many(seeds[alive], number), carry)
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
        for number, (room, _, _) in enumerate(self.fights):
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

    def check_inputs(self, lab: Lab, encounters: Sequence[str], items: Sequence[str]) -> None:
        """Refuse a game that ignores the choice of encounter, or all the items."""
        kind = self.dungeon
        for runs in _PROBE_RUNS:
            seeds = mix_many(0, np.arange(runs))
            played = [self._fight(lab, one, (), seeds, {}) for one in encounters]
            if len(played) == 1 or len(set(map(_ending, played))) > 1:
                break
        else:
            raise kind.place("encounter_input").error(
                f"every encounter plays alike, so the input '{kind.encounter_input}' "
                "seems to be ignored",
                "The model or bot must fight the encounter whose id that input gives.",
            )
        if not any(one.carry for one in played):
            message = "the game carries nothing, so each fight starts afresh"
            lab.notify(notice("NOTHING_CARRIED", message))
        few, many = _PROBE_RUNS
        trials = [*((one, few) for one in encounters), (encounters[0], many)]
        if kind.item_input and not any(self._items_show(lab, *one, items) for one in trials):
            raise kind.place("item_input").error(
                f"no item changes a fight, so the input '{kind.item_input}' seems to be ignored",
                "The model or bot must use the items whose ids that input lists.",
            )

    def _items_show(self, lab: Lab, encounter: str, runs: int, items: Sequence[str]) -> bool:
        """In a second fight, as a potion does nothing for a party that is unhurt."""
        seeds = mix_many(0, np.arange(runs))
        first = self._fight(lab, encounter, (), seeds, {})
        won = first.won & (first.status == Status.FINISHED)
        carry = {name: one[won] for name, one in first.carry.items() if won.any()}
        seeds = mix_many(seeds[won] if won.any() else seeds, 1)
        plain = _ending(self._fight(lab, encounter, (), seeds, carry))
        return any(
            _ending(self._fight(lab, encounter, [one], seeds, carry)) != plain for one in items
        )

    def _fight(
        self,
        lab: Lab,
        encounter: str,
        found: Sequence[str],
        seeds: NDArray[np.int64],
        carry: Mapping[str, Column],
    ) -> Outcomes:
        kind = self.dungeon
        items = {kind.item_input: list(found)} if kind.item_input else {}
        setup = lab.setup(self.cell, {kind.encounter_input: encounter, **items})
        with kind.place().blamed():
            if kind.item_input in carry:
                message = f"the game carries '{kind.item_input}', which would hide the items found"
                raise BalanceLabError(message, hint="Carry those that are left under another name.")
            outcomes = lab.play(lab.data, replace(Batch.of([(setup, seeds)]), columns=carry))
        refuse_broken(lab, f"the fight with '{encounter}' broke")
        return outcomes


def _ending(fight: Outcomes) -> tuple[object, ...]:
    """A fight may differ only in what it leaves the heroes with."""
    return outcome_digest(fight), *(column.tobytes() for column in fight.carry.values())
