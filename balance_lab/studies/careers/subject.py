"""Careers, as something that `compare`, `sweep` and `tune` can measure."""

from collections.abc import Iterator, Mapping

from balance_lab.gamedata.data import GameData
from balance_lab.plan.plan import Choice
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.looks import Looks
from balance_lab.studies.careers.diary import Diary
from balance_lab.studies.careers.playing import Arena
from balance_lab.studies.careers.rules import Rules
from balance_lab.studies.careers.settings import DEFAULT_CAREERS, chosen_players
from balance_lab.studies.careers.targets import career_outcomes, career_targets
from balance_lab.studies.lab import Lab
from balance_lab.studies.matrix.blocks import Block
from balance_lab.studies.tuning.subject import Group, Subject

BLOCK_CAREERS = 1000


class CareerSubject(Subject):
    name = "career"
    looks = Looks(200, 4, ALPHA)

    def __init__(self, lab: Lab, styles: Choice = None, inputs: Choice = None) -> None:
        self._lab, rules = lab, Rules(lab.plan, lab.data)
        self._players = {
            Group(
                self.name,
                f"careers: {one.label}",
                {"style": one.style, "input_model": one.input_model},
            ): one
            for one in chosen_players(lab.plan, styles, inputs)
        }
        self.targets = {group: career_targets(rules, one) for group, one in self._players.items()}
        self.replicates = lab.plan.document.section("career").get("careers", DEFAULT_CAREERS)

    def play(
        self,
        data: GameData,
        phase: Phase,
        wanted: Mapping[Group, range],
        on_progress: OnProgress | None = None,
    ) -> Iterator[Block[Group]]:
        arena = Arena(self._lab, Rules(self._lab.plan, data))
        for group, numbers in wanted.items():
            for start in range(0, len(numbers), BLOCK_CAREERS):
                part, before = numbers[start : start + BLOCK_CAREERS], arena.total_runs
                diary = Diary(arena, self._players[group], part, phase, on_progress=on_progress)
                self.runs_played += arena.total_runs - before
                yield Block(group, part.start, career_outcomes(diary, self.targets[group]))
        if arena.total_runs:
            arena.check_metrics()
