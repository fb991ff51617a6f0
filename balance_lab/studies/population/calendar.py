"""Careers on a calendar: who plays each day, who leaves, and the day's totals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from balance_lab.plan.population import MONEY, REPLICATE_PLAYERS, PopulationSettings, in_currency
from balance_lab.runners.base import Column
from balance_lab.runners.seeds import Phase, mix_many, name_key, run_seeds
from balance_lab.studies.career.amounts import Floats, Indexes, Mask
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.flows import SINKS, SOURCES, total_of
from balance_lab.studies.career.lockstep import Careers
from balance_lab.studies.career.saves import uniform
from balance_lab.studies.career.shopping_order import tastes_of

# Each metric is one total over another.
RATIOS = {
    "retention": ("active", "first_active"),
    "churn": ("left", "present"),
    "win_rate": ("wins", "runs"),
    "income": ("income", "active"),
    "spending": ("spending", "active"),
    "sink_ratio": ("spending", "income"),
    "inflation": ("change", "before"),
    "power": ("power", "active"),
}


@dataclass(frozen=True)
class Day:
    """The tallies of one day of the calendar."""

    number: int  # from 1
    ratios: dict[str, tuple[str, str]]  # RATIOS, with those of the further currencies
    totals: dict[str, Floats]  # by replicate, then everyone and each cohort
    power: Floats  # of each active player, at the day's end
    cohort: Indexes  # of each active player
    players: Callable[[], dict[str, Column]]  # a row for everyone, until the next day is played

    def ratio(self, metric: str, group: int) -> tuple[Floats, Floats]:
        top, bottom = self.ratios[metric]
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
        profiles = population.profiles(rules.plan)
        tastes = tastes_of(player.lab, rules, profiles)
        self.careers = Careers(player, profiles, self._cohort, seeds, tastes)
        self._currencies = ["", *rules.career.currency]
        self._ratios = RATIOS | {
            in_currency(metric, name): (
                in_currency(top, name),
                bottom if bottom == "active" else in_currency(bottom, name),
            )
            for name in rules.career.currency
            for metric in MONEY
            for top, bottom in [RATIOS[metric]]
        }

    @property
    def spoilt(self) -> Mask:
        """Whether each replicate has had a run that gave no result."""
        return np.asarray(self.careers.spoilt.reshape(-1, REPLICATE_PLAYERS).any(axis=1))

    def days(self) -> Iterator[Day]:
        population, careers = self._population, self.careers
        size = len(self._cohort)
        rate = np.array([cohort.plays for cohort in population.cohort.values()])[self._cohort]
        present, stuck = np.arange(size), np.zeros(size, np.int64)
        starts = (np.full(size, one.start_balance) for one in careers.rules.currencies)
        supplies = [self._total(present, start) for start in starts]
        first_active = self._total(present)
        for number in range(1, population.days + 1):
            seeds = mix_many(self._days[present], number)
            # 1.5 a day is one run or two. Everyone plays on the day they arrive.
            plays = (rate[present] + uniform(seeds, "plays")).astype(np.intp)
            plays = np.maximum(plays, number == 1)
            active = present[plays > 0]
            own, progressed = self._play(present, plays)
            for index, name in enumerate(self._currencies if number == 1 else ()):
                own[in_currency("spending", name)] += careers.opening_visit.spent[index]
                own[in_currency("income", name)] += careers.opening_visit.sales[index]
            totals = {name: self._total(active, column[active]) for name, column in own.items()}
            stuck[active] = np.where(progressed[active], 0, stuck[active] + 1)
            is_stuck = stuck[present] >= population.stuck_days
            churn = np.where(is_stuck, population.stuck_churn, population.churn)
            leaves = uniform(seeds, "leaves") < churn
            power = careers.power(active)
            # A player who leaves at the day's end takes their money out of the next day's supply.
            for index, name in enumerate(self._currencies):
                before = supplies[index]
                supplies[index] = now = self._total(present, careers.saves.balances[index][present])
                supply = {"supply": now, "before": before, "change": now - before}
                totals |= {in_currency(key, name): one for key, one in supply.items()}
            totals |= {
                "active": self._total(active),
                "first_active": first_active,
                "present": self._total(present),
                "left": self._total(present[leaves]),
                "power": self._total(active, power),
            }
            rows = partial(self._rows, number, present, active, own)
            yield Day(number, self._ratios, totals, power, self._cohort[active], rows)
            present = present[~leaves]

    def _play(self, present: Indexes, plays: Indexes) -> tuple[dict[str, Floats], Mask]:
        """Each player's sums of the day, and whether they made progress."""
        money = [
            (index, in_currency(way, name), causes)
            for index, name in enumerate(self._currencies)
            for way, causes in (("income", SOURCES), ("spending", SINKS))
        ]
        names = ("runs", "wins", *(name for _, name, _ in money))
        own = {name: np.zeros(len(self._cohort)) for name in names}
        progressed = np.zeros(len(self._cohort), np.bool_)
        for done in range(plays.max(initial=0)):
            for turn in self.careers.advance(present[plays > done]):
                rows = turn.runs.rows
                progressed[rows[turn.had_any(self._progress)]] = True
                own["runs"][rows] += 1
                own["wins"][rows] += turn.runs.won
                for index, name, causes in money:
                    own[name][rows] += total_of(turn.flows[index], causes)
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
        }
        for name, balance in zip(self._currencies, saves.balances, strict=True):
            columns[in_currency("balance", name)] = balance
            for way in (in_currency("income", name), in_currency("spending", name)):
                columns[way] = own[way]
        return {name: np.array(column) for name, column in columns.items()}

    def _total(self, rows: Indexes, values: Floats | None = None) -> Floats:
        cells = np.bincount(self._cell[rows], values, self._shape[0] * self._shape[1])
        by_cohort = cells.reshape(self._shape).astype(np.float64)
        return np.column_stack([by_cohort.sum(axis=1), by_cohort])
