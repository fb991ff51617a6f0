"""The saved games of many players, as columns."""

from collections.abc import Mapping, Sequence

import numpy as np

from balance_lab.plan.career import PlayerProfile
from balance_lab.plan.cells import DEFAULT
from balance_lab.runners.base import Column
from balance_lab.runners.seeds import mix_many, name_key
from balance_lab.studies.career.amounts import Floats, Indexes, Mask, Seeds
from balance_lab.studies.career.rules import CLEARED, EARNED, GRADES, RESETS, Rules


def uniform(seeds: Seeds, purpose: str) -> Floats:
    """Uniform from 0 up to but not including 1."""
    return (mix_many(seeds, name_key(purpose)).view(np.uint64) >> np.uint64(11)) * 2.0**-53


class Saves:
    """Saved games. Player i has the profile `players[kind[i]]`, and all luck from `seeds[i]`."""

    def __init__(
        self, rules: Rules, players: Sequence[PlayerProfile], kind: Indexes, seeds: Seeds
    ) -> None:
        size = len(seeds)
        self.players, self.kind, self.seeds = players, kind, seeds
        self.runs = np.zeros(size, np.int64)
        self.cleared = np.zeros(size, np.intp)
        self.is_cleared = np.zeros((size, len(rules.levels)), np.bool_)
        self.frontier = np.zeros(size, np.intp)  # the level to clear next, or one past the last
        self.frontier_wins = np.zeros(size, np.int64)
        self.just_lost = np.zeros(size, np.bool_)  # at the frontier
        self.best_grade = np.zeros((size, len(rules.levels)), np.int32)
        self.grades = np.zeros(size, np.int64)
        self.balances = [np.full(size, one.start_balance) for one in rules.currencies]
        self.resets = np.zeros(size, np.int64)
        self.reset_pay = np.zeros(size)  # what they have all given
        self.earned = np.zeros(size)  # of the main currency, since the last
        # An input that only ever holds whole numbers reaches a bot as an int.
        added = {name for offer in rules.offers for name, more in offer.adds.items() if more % 1}
        self.inputs: dict[str, Column] = {
            name: np.full(size, value, np.float64 if value % 1 or name in added else np.int64)
            for name, value in rules.base_inputs.items()
        }
        self.totals = {name: np.zeros(size) for name in rules.tracks}
        self.carried: dict[str, Column] = {}
        self.has_carried = np.zeros(size, np.bool_)  # until then, a run starts from its defaults
        # For each slot, the dearest offer owned, or -1. Some are inputs, which take its id.
        self.in_slot = {one.slot: np.full(size, -1) for one in rules.offers if one.slot}
        self.equipped = {one.equips: self.in_slot[one.slot] for one in rules.offers if one.equips}
        self._own: dict[str, Column] = {CLEARED: self.cleared, GRADES: self.grades, **self.inputs}
        self._own |= zip((one.name for one in rules.currencies), self.balances, strict=True)
        self._own |= {RESETS: self.resets, EARNED: self.earned} if rules.reset else {}
        self._given = rules.plan.loadouts[DEFAULT].inputs

    def __len__(self) -> int:
        return len(self.seeds)

    def habit(self, name: str) -> Column:
        """One of the habits, for each kind of player."""
        return np.array([getattr(player, name) for player in self.players])

    def variable(self, name: str, rows: Indexes) -> Column:
        if name in self._own:
            return self._own[name][rows]
        held = self.carried[name][rows] if name in self.carried else np.zeros(len(rows))
        if held.ndim == 1 and isinstance(given := self._given.get(name), int | float):
            return np.where(self.has_carried[rows], held, given)
        return held

    def meets(self, rows: Indexes, least: Mapping[str, Floats | float]) -> Mask:
        met = np.ones(len(rows), np.bool_)
        for name, value in least.items():
            met &= self.variable(name, rows) >= value
        return met
