"""Careers, as something that `compare`, `sweep` and `tune` can measure."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.career import chosen_players
from balance_lab.plan.plan import Choice
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.subject import Group, Subject
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.looks import Looks
from balance_lab.studies.career.career_log import CareerLog
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.targets import career_outcomes, career_targets

BLOCK_CAREERS = 1000
LEAST_FIRST_LOOK = 10


class LongGameSubject(Subject):
    """One whose replicates are made of careers."""

    def __init__(self, lab: Lab, replicates: int, first_look: int) -> None:
        """A plan that asks for fewer replicates than `first_look`, as a bot's may, gets fewer."""
        self.lab, self.replicates = lab, replicates
        self.looks = Looks(max(LEAST_FIRST_LOOK, min(replicates, first_look)), 4, ALPHA)
        # Over all games: in a very hard what-if, no run may report a metric that only wins have.
        self._reported: set[str] = set()

    @abstractmethod
    def blocks(
        self,
        career_player: CareerPlayer,
        phase: Phase,
        wanted: Mapping[Group, range],
        advance: OnProgress,
    ) -> Iterator[Block[Group]]: ...

    def play(
        self,
        data: GameData,
        phase: Phase,
        wanted: Mapping[Group, range],
        on_progress: OnProgress | None = None,
    ) -> Iterator[Block[Group]]:
        career_player, before = CareerPlayer(self.lab, Rules(self.lab.plan, data)), self.runs_played
        career_player.reported = self._reported
        for block in self.blocks(career_player, phase, wanted, on_progress or (lambda done: None)):
            self.runs_played = before + career_player.total_runs
            yield block
        if career_player.total_runs:
            career_player.check_metrics()


class CareerSubject(LongGameSubject):
    """The plan's careers, as a subject that other studies can measure."""

    name = "career"

    def __init__(self, lab: Lab, styles: Choice = None, inputs: Choice = None) -> None:
        rules = Rules(lab.plan, lab.data)
        super().__init__(lab, rules.career.careers, first_look=200)
        self._players = {
            Group(
                self.name,
                f"careers: {one.label}",
                {"style": one.style, "input_model": one.input_model},
            ): one
            for one in chosen_players(lab.plan, styles, inputs)
        }
        self.targets = {group: career_targets(rules, one) for group, one in self._players.items()}

    def blocks(
        self,
        career_player: CareerPlayer,
        phase: Phase,
        wanted: Mapping[Group, range],
        advance: OnProgress,
    ) -> Iterator[Block[Group]]:
        for group, numbers in wanted.items():
            for start in range(0, len(numbers), BLOCK_CAREERS):
                part = numbers[start : start + BLOCK_CAREERS]
                log = CareerLog(
                    career_player, self._players[group], part, phase, on_progress=advance
                )
                yield Block(group, part.start, career_outcomes(log, self.targets[group]))
