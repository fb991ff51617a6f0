"""Players that were trained apart on one game, and the policies that they give the runners."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from balance_lab.learning.scorer import UNTRAINED, Scorer
from balance_lab.runners.base import Batch, Setup
from balance_lab.runners.choosing import ANY_DECISION, Policy
from balance_lab.runners.seeds import mix_many, name_key

Player: TypeAlias = Mapping[str, Scorer]  # by decision
Option: TypeAlias = tuple[str, str]  # a decision, and the name of one of its options

_SEAT_KEY = name_key("player.which")


def policy_of(
    player: Player,
    level: str,
    *,
    blunder_chance: float = 0.0,
    exploring: Mapping[str, float] | None = None,
    banned: frozenset[Option] = frozenset(),
    logs: bool = False,
) -> Policy:
    """`exploring` replaces blunders: by decision, the gap within which options get tried."""
    rules = {}
    for decision in {ANY_DECISION, *player, *(decision for decision, _ in banned)}:
        scorer = player.get(decision) or player.get(ANY_DECISION, UNTRAINED)
        gap, odds = scorer.gap, scorer.blunder_odds(blunder_chance)
        if exploring is not None:
            gap, odds = exploring.get(decision, gap), 1.0
        names = frozenset(name for of, name in banned if of == decision)
        rules[decision] = scorer.rule(level, gap, odds, names)
    return Policy(dict(sorted(rules.items())), logs)


@dataclass(frozen=True, eq=False)
class Players:
    """A run's seed picks one of them, so a cell's figures are those of an even mix."""

    each: Sequence[Player]
    lessons: tuple[str, ...]  # the levels, with their inputs, that they trained on
    total_runs: int
    # Of the game that they last trained on.
    game_data_hash: str
    runner: str
    fingerprint: str
    banned: frozenset[Option] = frozenset()
    _policies: dict[tuple[int, str, float, bool], Policy] = field(default_factory=dict, init=False)

    def without(self, *options: Option) -> "Players":
        """They never take these, unless a choice has nothing else."""
        return replace(self, banned=self.banned | set(options))

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for decision, scorer in (one for player in self.each for one in sorted(player.items())):
            rows = sorted([*scorer.names.items(), *scorer.numbers.items()], key=lambda one: one[0])
            digest.update(repr((decision, [(name, row.tolist()) for name, row in rows])).encode())
        return digest.hexdigest()

    def seated(self, batch: Batch, *, logs: bool) -> tuple[Batch, NDArray[np.int64]]:
        """The batch with a policy in each setup, and the player of each row."""
        count = len(self.each)
        players = (mix_many(batch.seeds, _SEAT_KEY) >> 8) % count
        seats, setup_of_row = np.unique(batch.setup_of_row * count + players, return_inverse=True)
        setups = [
            self._seat(batch.setups[one // count], one % count, logs) for one in seats.tolist()
        ]
        return replace(batch, setups=setups, setup_of_row=setup_of_row), players

    def _seat(self, setup: Setup, number: int, logs: bool) -> Setup:
        chance = setup.player["blunder_chance"]
        if (key := (number, setup.level, chance, logs)) not in self._policies:
            self._policies[key] = policy_of(
                self.each[number], setup.level, blunder_chance=chance, banned=self.banned, logs=logs
            )
        return replace(setup, policy=self._policies[key])
