"""A cohort as a subject. A replicate is a small population of its own."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.career import require_career
from balance_lab.plan.population import (
    EVERYONE,
    PopulationSettings,
    column_name,
    day_targets,
    read_population,
)
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block
from balance_lab.sampling.subject import Subject
from balance_lab.studies.career.amounts import Floats
from balance_lab.studies.career.career_player import CareerPlayer, replicate_outcomes
from balance_lab.studies.career.subject import blocks_of, long_game_looks
from balance_lab.studies.population.calendar import Calendar, Day

USUAL_DAY = 7


@dataclass(frozen=True, kw_only=True)
class CohortSubject(Subject):
    """One cohort, or everyone, measured on day 7, the last day and any day with a target."""

    population: PopulationSettings = field(compare=False)
    on_day: Callable[[Day], None] = field(default=lambda day: None, compare=False)

    @classmethod
    def play(
        cls, lab: Lab, data: GameData, phase: Phase, wanted: Mapping[Self, range], tell: OnProgress
    ) -> Iterator[Block[Self]]:
        career_player = CareerPlayer(lab, data)
        for numbers in dict.fromkeys(wanted.values()):
            cohorts = [one for one, asked in wanted.items() if asked == numbers]
            population, last = cohorts[0].population, cohorts[0].population.days
            measured = {min(USUAL_DAY, last), last, *(one.day for one in day_targets(lab.plan))}
            for block in blocks_of(numbers):
                calendar, days = Calendar(career_player, population, block, phase), []
                size = len(block) * len(cohorts)
                for day in calendar.days():
                    cohorts[0].on_day(day)
                    days += [day] * (day.number in measured)
                    tell(size * day.number // last - size * (day.number - 1) // last)
                for cohort in cohorts:
                    index = population.names.index(cohort.key["cohort"])
                    columns = {
                        column_name(metric, day.number): _linearised(*day.ratio(metric, index))
                        for day in days
                        for metric in day.ratios
                    }
                    yield Block(cohort, block.start, replicate_outcomes(columns, calendar.spoilt))
        career_player.check_metrics()


def cohort_subjects(lab: Lab, population: PopulationSettings | None = None) -> list[CohortSubject]:
    """Everyone, then each cohort that has a target."""
    require_career(lab.plan)
    population, targets = population or read_population(lab.plan), day_targets(lab.plan)
    return [
        CohortSubject(
            kind="population",
            label=f"population: {name}",
            key={"cohort": name},
            targets=[one.target for one in targets if one.cohort == name],
            replicates=population.replicates,
            looks=long_game_looks(population.replicates, 500),
            population=population,
        )
        for name in dict.fromkeys([EVERYONE, *(one.cohort for one in targets)])
    ]


def _linearised(tops: Floats, bottoms: Floats) -> Floats:
    """A number for each replicate, with the pooled ratio as mean and the delta method's spread.

    The mean of the replicates' own ratios would be another figure, and far off in a small cohort.
    One with nobody to measure has none, so that it does not pass for evidence.
    """
    if not bottoms.any():
        return np.full(len(tops), math.nan)
    ratio = float(tops.sum() / bottoms.sum())
    counts = np.logical_or(tops, bottoms)
    return np.where(counts, ratio + (tops - ratio * bottoms) / bottoms[counts].mean(), math.nan)
