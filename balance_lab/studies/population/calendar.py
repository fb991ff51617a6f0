"""Careers on a calendar: who plays each day, who leaves, and the day's totals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from balance_lab.plan.population import REPLICATE_PLAYERS, PopulationSettings
from balance_lab.runners.base import Column
from balance_lab.runners.seeds import Phase, mix_many, name_key, run_seeds
from balance_lab.studies.career.amounts import Floats, Indexes, Mask
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.lockstep import Careers
from balance_lab.studies.career.saves import uniform

# Each metric is one total over another.
RATIOS = {
    "retention": ("active", "first_active"),
    "churn": ("left", "present"),
    "win_rate": ("wins", "runs"),
    "income": ("earned", "active"),
    "spending": ("spent", "active"),
    "sink_ratio": ("spent", "earned"),
    "inflation": ("supply_change", "supply_before"),
    "power": ("power", "active"),
}


@dataclass(frozen=True)
class Day:
    """The tallies of one day of the calendar."""

    number: int  # from 1
    totals: dict[str, Floats]  # by replicate, then everyone and each cohort
    power: Floats  # of each active player, at the day's end
    cohort: Indexes  # of each active player
    players: Callable[[], dict[str, Column]]  # a row for everyone, until the next day is played

    def ratio(self, metric: str, group: int) -> tuple[Floats, Floats]:
        top, bottom = RATIOS[metric]
        return self.totals[top][:, group], self.totals[bottom][:, group]


class Calendar:
    """Some replicates, each a small population of its own. Everyone starts on day 1."""

    def __init__(
        self, player: CareerPlayer, population: PopulationSettings, replicates: range, phase: Phase
    ) -> None:
        self._population, cohorts, rules = population, [*population.cohort.values()], player.rules
        own = run_seeds(player.lab.seed, phase, "population", replicates.start, replicates.stop)
        seats = np.arange(REPLICATE_PLAYERS)
        # Evenly spaced from a random start: even a share that is no whole seat comes out right.
        places = (seats + uniform(own, "cohorts")[:, None]).ravel() / REPLICATE_PLAYERS
        edges = np.cumsum([cohort.share for cohort in cohorts[:-1]])
        self._cohort = np.searchsorted(edges, places, side="right")
        seeds = mix_many(own[:, None], seats).ravel()
        self._days = mix_many(seeds, name_key("days"))
        self._first_id = replicates.start * REPLICATE_PLAYERS
        self._shape = (len(replicates), len(cohorts))
        self._cell = np.repeat(np.arange(len(own)), len(seats)) * len(cohorts) + self._cohort
        self._progress = rules.events(population.progress, ("population", "progress"))
        self.careers = Careers(player, population.profiles(rules.plan), self._cohort, seeds)

    @property
    def spoilt(self) -> Mask:
        """Whether each replicate has had a run that gave no result."""
        return np.asarray(self.careers.spoilt.reshape(-1, REPLICATE_PLAYERS).any(axis=1))

    def days(self) -> Iterator[Day]:
        population, careers = self._population, self.careers
        size, start = len(self._cohort), careers.rules.start_balance
        rate = np.array([cohort.plays for cohort in population.cohort.values()])[self._cohort]
        present, stuck = np.arange(size), np.zeros(size, np.int64)
        supply = self._total(present, np.full(size, start))
        first_active = self._total(present)
        for number in range(1, population.days + 1):
            seeds = mix_many(self._days[present], number)
            # 1.5 a day is one run or two. Everyone plays on the day they arrive.
            plays = (rate[present] + uniform(seeds, "plays")).astype(np.intp)
            plays = np.maximum(plays, number == 1)
            active = present[plays > 0]
            own, progressed = self._play(present, plays)
            if number == 1:
                buyers, offers = careers.opening_purchases
                np.add.at(own["spent"], buyers, careers.shop.prices[offers])
            totals = {name: self._total(active, column[active]) for name, column in own.items()}
            stuck[active] = np.where(progressed[active], 0, stuck[active] + 1)
            is_stuck = stuck[present] >= population.stuck_days
            churn = np.where(is_stuck, population.stuck_churn, population.churn)
            leaves = uniform(seeds, "leaves") < churn
            power, before = careers.power(active), supply
            # A player who leaves at the day's end takes their money out of the next day's supply.
            supply = self._total(present, careers.saves.balance[present])
            totals |= {
                "active": self._total(active),
                "first_active": first_active,
                "present": self._total(present),
                "left": self._total(present[leaves]),
                "power": self._total(active, power),
                "supply": supply,
                "supply_before": before,
                "supply_change": supply - before,
            }
            rows = partial(self._rows, number, present, active, own)
            yield Day(number, totals, power, self._cohort[active], rows)
            present = present[~leaves]

    def _play(self, present: Indexes, plays: Indexes) -> tuple[dict[str, Floats], Mask]:
        """Each player's sums of the day, and whether they made progress."""
        own = {name: np.zeros(len(self._cohort)) for name in ("runs", "wins", "earned", "spent")}
        progressed = np.zeros(len(self._cohort), np.bool_)
        for done in range(plays.max(initial=0)):
            for turn in self.careers.advance(present[plays > done]):
                rows = turn.runs.rows
                progressed[rows[turn.had_any(self._progress)]] = True
                own["runs"][rows] += 1
                own["wins"][rows] += turn.runs.won
                own["earned"][rows] += turn.pay + turn.bonus
                own["spent"][rows] += turn.upkeep + turn.shopping
        return own, progressed

    def _rows(
        self, day: int, present: Indexes, active: Indexes, own: dict[str, Floats]
    ) -> dict[str, Column]:
        """All are copies, so that nothing done to them reaches a save."""
        everyone, saves = np.arange(len(self._cohort), dtype=np.int64), self.careers.saves
        columns = {
            "player_id": self._first_id + everyone,
            "day": np.full(len(everyone), day, np.int64),
            "cohort": np.array([*self._population.cohort])[self._cohort],
            "active": np.isin(everyone, active),
            "churned": ~np.isin(everyone, present),
            "level": saves.cleared.astype(np.int64),
            "power": self.careers.power(everyone),
            "runs": own["runs"].astype(np.int64),
            "wins": own["wins"].astype(np.int64),
            "balance": saves.balance,
            "income": own["earned"],
            "spending": own["spent"],
        }
        return {name: np.array(column) for name, column in columns.items()}

    def _total(self, rows: Indexes, values: Floats | None = None) -> Floats:
        cells = np.bincount(self._cell[rows], values, self._shape[0] * self._shape[1])
        by_cohort = cells.reshape(self._shape).astype(np.float64)
        return np.column_stack([by_cohort.sum(axis=1), by_cohort])
