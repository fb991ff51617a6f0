"""One kind of player's careers as a subject. A replicate is one whole career."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.career import PlayerProfile, chosen_players
from balance_lab.plan.plan import Choice
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.subject import Subject
from balance_lab.stats.looks import FixedLooks
from balance_lab.studies.career.career_log import CareerLog, career_seeds
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.shopping_order import tastes_of
from balance_lab.studies.career.targets import career_outcomes, career_targets

BLOCK_REPLICATES = 1000  # played together, which bounds memory


@dataclass(frozen=True, kw_only=True)
class CareerSubject(Subject):
    """The careers of one style on one input."""

    player: PlayerProfile = field(compare=False)

    @classmethod
    def play(
        cls, lab: Lab, data: GameData, phase: Phase, wanted: Mapping[Self, range], tell: OnProgress
    ) -> Iterator[Block[Self]]:
        career_player = CareerPlayer(lab, data)
        for subject, numbers in wanted.items():
            tastes = tastes_of(lab, career_player.rules, [subject.player])
            for part in blocks_of(numbers):
                seeds = career_seeds(lab, subject.player, part, phase)
                log = CareerLog(career_player, subject.player, seeds, tastes, on_progress=tell)
                yield Block(subject, part.start, career_outcomes(log, subject.targets))
        career_player.check_metrics()


def career_subjects(lab: Lab, styles: Choice = None, inputs: Choice = None) -> list[CareerSubject]:
    rules = Rules(lab.plan, lab.data)
    return [
        CareerSubject(
            kind="career",
            label=f"careers: {player.label}",
            key={"style": player.style, "input_model": player.input_model},
            targets=career_targets(rules, player),
            replicates=rules.career.careers,
            looks=long_game_looks(rules.career.careers, 200),
            player=player,
        )
        for player in chosen_players(lab.plan, styles, inputs)
    ]


def blocks_of(replicates: range) -> Iterator[range]:
    for start in range(0, len(replicates), BLOCK_REPLICATES):
        yield replicates[start : start + BLOCK_REPLICATES]


def long_game_looks(replicates: int, first: int) -> FixedLooks:
    """A replicate is many runs, so a confirmation has four looks, and fewer replicates in them
    where the plan asks for fewer, as a bot's may."""
    return FixedLooks(max(10, min(replicates, first)), 4)
