"""Careers on a calendar: retention, power and money, by day and by cohort."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np

from balance_lab.stats.interval import Interval
from balance_lab.stats.quantiles import quantile_interval
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.rates import wilson
from balance_lab.stats.ratios import Ratio, ratio_interval
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.careers.playing import Arena, LostRuns
from balance_lab.studies.careers.resampling import Figure, figure
from balance_lab.studies.careers.rules import Rules
from balance_lab.studies.documents import PlayHeader
from balance_lab.studies.lab import Lab
from balance_lab.studies.matrix.cell_result import TargetResult, target_result
from balance_lab.studies.matrix.judging import judge_target
from balance_lab.studies.matrix.tally import Tally
from balance_lab.studies.populations.calendar import RATIOS, Calendar, Day, blocks_of
from balance_lab.studies.populations.settings import read_population
from balance_lab.studies.populations.subject import replicate_outcomes
from balance_lab.studies.simulate import defaults_used

_SHARES = ("retention", "churn", "win_rate")


class CohortResult(TypedDict):
    cohort: str
    share: float
    plays: float
    style: str
    input_model: str


class DayResult(TypedDict):
    """One cohort, or "all", on one day. Income, spending and power are of an active player."""

    day: int
    cohort: str
    active: int
    runs: int
    money_supply: float
    retention: Figure
    churn: Figure
    win_rate: Figure
    income: Figure
    spending: Figure
    sink_ratio: Figure
    inflation: Figure
    power: Figure  # the mean
    power_p50: Figure
    power_p90: Figure
    power_p99: Figure


class PopulationTarget(TargetResult):
    cohort: str
    day: int


class PopulationResult(PlayHeader):
    players: int
    days: int
    replicates: int
    verdict_rule: Rule
    passed: bool  # no missed or undecided hard target, and no unfinished run
    cohorts: list[CohortResult]
    daily: list[DayResult]
    targets: list[PopulationTarget]
    defaults_used: list[str]
    unfinished: list[LostRuns]


@dataclass
class _Sums:
    """Of one cohort on one day."""

    ratios: defaultdict[str, Ratio] = field(default_factory=lambda: defaultdict(Ratio))
    power: Ranks = field(default_factory=Ranks)
    supply: float = 0.0

    def add(self, day: Day, group: int) -> None:
        for metric in RATIOS:
            self.ratios[metric] += Ratio.of(*day.ratio(metric, group))
        self.supply += float(day.totals["supply"][:, group].sum())
        values = day.power[day.cohort == group - 1] if group else day.power
        distinct, counts = np.unique(values, return_counts=True)
        self.power.add(distinct, counts=counts)

    def interval(self, metric: str) -> Interval:
        sample = self.ratios[metric]
        found = ratio_interval(sample)
        if metric not in _SHARES or not sample.bottom.total:
            return found
        if found.estimate in (0, 1):  # replicates that all agree would claim certainty
            return wilson(round(sample.top.total), round(sample.bottom.total))
        return Interval(found.estimate, max(found.low, 0), min(found.high, 1))

    def result(self, day: int, cohort: str) -> DayResult:
        powers = {f"power_p{q}": quantile_interval(self.power, q / 100) for q in (50, 90, 99)}
        intervals = {metric: self.interval(metric) for metric in RATIOS} | powers
        if day == 1 and self.power.n:
            intervals["retention"] = Interval(1.0, 1.0, 1.0)  # by definition
        return {
            "day": day,
            "cohort": cohort,
            "active": round(self.ratios["retention"].top.total),
            "runs": round(self.ratios["win_rate"].bottom.total),
            "money_supply": self.supply,
            **{name: figure(one) for name, one in intervals.items()},  # type: ignore[typeddict-item]
        }


def population(
    lab: Lab, *, players: int | None = None, days: int | None = None
) -> PopulationResult:
    """Follow the plan's [population] day by day. A target on a later day than `days` is skipped."""
    arena = Arena(lab, Rules(lab.plan, lab.data))
    settings = read_population(lab.plan, players, days)
    names, targets = settings.names, [one for one in settings.targets if one.day <= settings.days]
    sums = {(day, name): _Sums() for day in range(1, settings.days + 1) for name in names}
    tallies = [Tally() for _ in targets]
    with lab.progress.task("Playing days", settings.players * settings.days) as advance:
        for block in blocks_of(range(settings.replicates)):
            calendar = Calendar(arena, settings, block)
            for day in calendar.days(settings.days):
                for group, name in enumerate(names):
                    sums[day.number, name].add(day, group)
                for one, tally in zip(targets, tallies, strict=True):
                    if one.day == day.number:
                        rows = replicate_outcomes(
                            calendar, [day], names.index(one.cohort), [one.metric]
                        )
                        tally.add(rows, block.start)
                advance(len(calendar.careers.saves))
    arena.check_metrics()

    # With fewer replicates the search rule would pass nothing, so the stricter one always judges.
    rule: Rule = "signoff"
    judged: list[PopulationTarget] = [
        {
            "cohort": one.cohort,
            "day": one.day,
            **target_result(judge_target(tally, one.target, rule)),
        }
        for one, tally in zip(targets, tallies, strict=True)
    ]
    met = all(row["verdict"] == "OK" for row in judged if row["hard"])
    return {
        **lab.play_header("population", arena.total_runs),
        "players": settings.players,
        "days": settings.days,
        "replicates": settings.replicates,
        "verdict_rule": rule,
        "passed": met and not arena.unfinished,
        "cohorts": [
            CohortResult(
                cohort=one.name,
                share=one.share,
                plays=one.plays,
                style=one.habits.style,
                input_model=one.habits.input_model,
            )
            for one in settings.cohorts
        ],
        "daily": [one.result(*key) for key, one in sums.items()],
        "targets": judged,
        "defaults_used": defaults_used(lab),
        "unfinished": arena.unfinished,
    }
