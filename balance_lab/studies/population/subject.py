"""A population, as something that `compare`, `sweep` and `tune` can measure."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from balance_lab.lab.lab import Lab
from balance_lab.plan.career import require_career
from balance_lab.plan.population import EVERYONE, column_name, read_population
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.subject import Group
from balance_lab.studies.career.amounts import Floats
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.subject import LongGameSubject
from balance_lab.studies.population.calendar import RATIOS, Calendar, blocks_of

USUAL_DAY = 7


class PopulationSubject(LongGameSubject):
    """It measures everyone, and each cohort with a target, on day 7, the last and any with one."""

    name = "population"

    def __init__(self, lab: Lab) -> None:
        require_career(lab.plan)
        self._population = population = read_population(lab.plan)
        super().__init__(lab, population.replicates, first_look=500)
        names = dict.fromkeys([EVERYONE, *(one.cohort for one in population.targets)])
        self.targets = {
            Group(self.name, f"population: {name}", {"cohort": name}): [
                one.target for one in population.targets if one.cohort == name
            ]
            for name in names
        }
        days = {min(USUAL_DAY, population.days), population.days}
        self._days = days | {one.day for one in population.targets}

    def blocks(
        self,
        career_player: CareerPlayer,
        phase: Phase,
        wanted: Mapping[Group, range],
        advance: OnProgress,
    ) -> Iterator[Block[Group]]:
        for numbers in dict.fromkeys(wanted.values()):
            groups = [group for group, asked in wanted.items() if asked == numbers]
            for block in blocks_of(numbers):
                calendar = Calendar(career_player, self._population, block, phase)
                days = [day for day in calendar.days(max(self._days)) if day.number in self._days]
                for group in groups:
                    index = self._population.names.index(group.key["cohort"])
                    columns = {
                        column_name(metric, day.number): _linearised(*day.ratio(metric, index))
                        for day in days
                        for metric in RATIOS
                    }
                    advance(len(block))
                    yield Block(
                        group, block.start, career_player.outcomes(columns, calendar.spoilt)
                    )


def _linearised(tops: Floats, bottoms: Floats) -> Floats:
    """A number for each replicate, with the pooled ratio as mean and the delta method's spread.

    The mean of the replicates' own ratios would be another figure, and far off in a small cohort.
    """
    if not bottoms.any():
        return np.full(len(tops), math.nan)
    ratio = float(tops.sum() / bottoms.sum())
    return ratio + (tops - ratio * bottoms) / float(bottoms.mean())
