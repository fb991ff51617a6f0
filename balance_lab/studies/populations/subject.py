"""A population, as something that `compare`, `sweep` and `tune` can measure."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.runners.base import OnProgress, Outcomes, Status
from balance_lab.runners.seeds import Phase
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.looks import Looks
from balance_lab.studies.careers.playing import Arena
from balance_lab.studies.careers.resampling import divide
from balance_lab.studies.careers.rules import Rules
from balance_lab.studies.careers.settings import require_career
from balance_lab.studies.lab import Lab
from balance_lab.studies.matrix.blocks import Block
from balance_lab.studies.populations.calendar import RATIOS, Calendar, Day, blocks_of
from balance_lab.studies.populations.settings import (
    EVERYONE,
    column_name,
    read_population,
)
from balance_lab.studies.tuning.subject import Group, Subject, outcomes_of

USUAL_DAY = 7


def replicate_outcomes(
    calendar: Calendar, days: Iterable[Day], group: int, metrics: Collection[str] = tuple(RATIOS)
) -> Outcomes:
    """One row for each replicate, with its own figure for each metric on each of these days."""
    columns = {
        column_name(metric, day.number): divide(*day.ratio(metric, group))
        for day in days
        for metric in metrics
    }
    outcomes = outcomes_of(columns, calendar.spoilt * Status.BROKEN)
    failure, spoilt = calendar.careers.arena.first_failure, np.flatnonzero(calendar.spoilt)
    return replace(outcomes, failures=dict.fromkeys(spoilt.tolist(), failure) if failure else {})


class PopulationSubject(Subject):
    """It measures everyone, and each cohort with a target, on day 7, the last and any with one."""

    name = "population"
    looks = Looks(100, 4, ALPHA)

    def __init__(self, lab: Lab) -> None:
        require_career(lab.plan)
        self._lab = lab
        self._population = population = read_population(lab.plan)
        self.replicates = population.replicates
        names = dict.fromkeys([EVERYONE, *(one.cohort for one in population.targets)])
        self.targets = {
            Group(self.name, f"population: {name}", {"cohort": name}): [
                one.target for one in population.targets if one.cohort == name
            ]
            for name in names
        }
        days = {min(USUAL_DAY, population.days), population.days}
        self._days = days | {one.day for one in population.targets}

    def play(
        self,
        data: GameData,
        phase: Phase,
        wanted: Mapping[Group, range],
        on_progress: OnProgress | None = None,
    ) -> Iterator[Block[Group]]:
        arena = Arena(self._lab, Rules(self._lab.plan, data))
        for numbers in dict.fromkeys(wanted.values()):
            groups = [group for group, asked in wanted.items() if asked == numbers]
            for block in blocks_of(numbers):
                calendar, before = Calendar(arena, self._population, block, phase), arena.total_runs
                days = [day for day in calendar.days(max(self._days)) if day.number in self._days]
                self.runs_played += arena.total_runs - before
                arena.check_metrics()
                for group in groups:
                    if on_progress:
                        on_progress(len(block))
                    index = self._population.names.index(group.key["cohort"])
                    yield Block(group, block.start, replicate_outcomes(calendar, days, index))
