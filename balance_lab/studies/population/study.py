"""Careers on a calendar: retention, power and money, by day and by cohort."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NotRequired, TypedDict, cast

import numpy as np

from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.population import (
    MONEY,
    REPLICATE_PLAYERS,
    DayTarget,
    day_targets,
    in_currency,
    read_population,
)
from balance_lab.runners.base import Column
from balance_lab.sampling.cell_result import TargetResult, target_result
from balance_lab.sampling.judging import Judgement
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import looks_for, sample_until_decided
from balance_lab.sampling.unfinished import LostRuns, lost_runs
from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.looks import SequentialLooks
from balance_lab.stats.means import MIN_VALUES_TO_PASS, if_enough
from balance_lab.stats.quantiles import quantile_interval
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.rates import wilson
from balance_lab.stats.ratios import Ratio, ratio_interval
from balance_lab.stats.verdicts import Rule, alpha_at, judge
from balance_lab.studies.career.probing import warn_of_ignored_inputs
from balance_lab.studies.career.resampling import Figure, figure
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.population.calendar import RATIOS, Day
from balance_lab.studies.population.subject import CohortSubject, cohort_subjects

_OF_PLAYERS = ("retention", "churn")  # shares in which each player counts once


class CohortResult(TypedDict):
    """A cohort, as it was played."""

    cohort: str
    share: float
    plays: float
    style: str
    input_model: str


class CurrencyDay(TypedDict):
    """One of the further currencies, in one cohort on one day."""

    currency: str
    money_supply: float
    income: Figure
    spending: Figure
    sink_ratio: Figure
    inflation: Figure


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
    currencies: NotRequired[list[CurrencyDay]]


class PopulationTarget(TargetResult):
    """A judged target on one cohort and day."""

    cohort: str
    day: int


class PopulationResult(PlayHeader):
    """What `population` returns."""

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
    """The totals of one cohort on one day."""

    day: int
    currencies: Sequence[str]  # the further ones
    ratios: defaultdict[str, Ratio] = field(default_factory=lambda: defaultdict(Ratio))
    power: Ranks = field(default_factory=Ranks)
    supply: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    counts: Counter[str] = field(default_factory=Counter)  # the replicates with anyone to measure

    def add(self, day: Day, group: int) -> None:
        for metric in day.ratios:
            tops, bottoms = day.ratio(metric, group)
            self.ratios[metric] += Ratio.of(tops, bottoms)
            self.counts[metric] += int(np.logical_or(tops, bottoms).sum())
        for name in ("", *self.currencies):
            self.supply[name] += float(day.totals[in_currency("supply", name)][:, group].sum())
        values = day.power[day.cohort == group - 1] if group else day.power
        distinct, counts = np.unique(values, return_counts=True)
        self.power.add(distinct, counts=counts)

    def interval(self, metric: str, alpha: float = ALPHA) -> Interval:
        sample = self.ratios[metric]
        found = if_enough(ratio_interval(sample, alpha), self.counts[metric])
        if metric not in (*_OF_PLAYERS, "win_rate") or not sample.bottom.total:
            return found
        if (metric, self.day) == ("retention", 1):
            return Interval(1.0, 1.0, 1.0)  # by definition
        # Replicates that happen to agree, as small counts often do, would claim certainty.
        if metric in _OF_PLAYERS or found.high - found.low < 1e-6:
            return wilson(round(sample.top.total), round(sample.bottom.total), alpha)
        return Interval(found.estimate, max(found.low, 0), min(found.high, 1))

    def result(self, cohort: str) -> DayResult:
        powers = {f"power_p{q}": quantile_interval(self.power, q / 100) for q in (50, 90, 99)}
        intervals = {metric: self.interval(metric) for metric in RATIOS} | powers
        row: DayResult = {
            "day": self.day,
            "cohort": cohort,
            "active": round(self.ratios["retention"].top.total),
            "runs": round(self.ratios["win_rate"].bottom.total),
            "money_supply": self.supply[""],
            **{name: figure(one) for name, one in intervals.items()},  # type: ignore[typeddict-item]
        }
        for name in self.currencies:
            money = {one: figure(self.interval(in_currency(one, name))) for one in MONEY}
            own = {"currency": name, "money_supply": self.supply[name], **money}
            row.setdefault("currencies", []).append(cast(CurrencyDay, own))
        return row


@study
def population(
    lab: Lab,
    *,
    players: int | None = None,
    days: int | None = None,
    on_day: Callable[[dict[str, Column]], object] | None = None,
    rule: str | None = None,
) -> PopulationResult:
    """Follow the plan's [population] day by day. A target on a later day than `days` is skipped.

    `on_day` is shown each day's rows of `population_players`, as arrays by column.
    """
    lab, rules = lab.judging(rule), Rules(lab.plan, lab.data)
    settings = read_population(lab.plan, players, days)
    names, declared = settings.names, day_targets(lab.plan)
    targets = [one for one in declared if one.day <= settings.days]
    if later := [one.day for one in declared if one.day > settings.days]:
        message = f"targets from day {min(later)} on lie past the last day: not judged"
        lab.notify(notice("TARGET_NOT_JUDGED", message))
    warn_of_ignored_inputs(lab, rules, settings.profiles(lab.plan))
    sums = {
        (day, name): _Sums(day, [*rules.career.currency])
        for day in range(1, settings.days + 1)
        for name in names
    }

    def add_day(day: Day) -> None:
        for group, name in enumerate(names):
            sums[day.number, name].add(day, group)
        for watcher in filter(None, (lab.save_players, on_day)):
            watcher(day.players())

    # Everyone stands for all the cohorts, as they are played together.
    everyone = replace(cohort_subjects(lab, settings)[0], on_day=add_day)
    sample = Sample(lab.scoped(), [everyone], collect=lambda block: None)
    looks, _ = looks_for(lab, settings.replicates, players and settings.replicates)
    if isinstance(looks, SequentialLooks):  # the daily figures are wanted of all the players
        looks = replace(looks, least=settings.replicates)
    judged: list[PopulationTarget] = []

    def undecided(played: list[CohortSubject]) -> list[CohortSubject]:
        lost = bool(sample.lab.log.faults)
        alpha = alpha_at(sample.sizes[everyone], lab.signoff_rule, looks.alpha(lab.alpha))
        judged[:] = [_judge(one, sums[one.day, one.cohort], lost, alpha) for one in targets]
        verdicts = {row["verdict"] for row in judged if row["hard"]}
        return played if verdicts - {"OK"} == {"INCONCLUSIVE"} and not lost else []

    sample_until_decided(sample, {everyone: looks}, undecided, "Playing populations")
    unfinished = lost_runs(sample.lab)
    met = all(row["verdict"] == "OK" for row in judged if row["hard"])
    return {
        **lab.play_header("population"),
        "players": sample.sizes[everyone] * REPLICATE_PLAYERS,
        "days": settings.days,
        "replicates": sample.sizes[everyone],
        "verdict_rule": lab.signoff_rule,
        "passed": met and not unfinished,
        "cohorts": [
            CohortResult(
                cohort=name,
                share=one.share,
                plays=one.plays,
                style=one.style,
                input_model=one.input,
            )
            for name, one in settings.cohort.items()
        ],
        "daily": [one.result(name) for (_, name), one in sums.items()],
        "targets": judged,
        "defaults_used": defaults_used(lab),
        "unfinished": unfinished,
    }


def _judge(one: DayTarget, sums: _Sums, has_unfinished: bool, alpha: float) -> PopulationTarget:
    """One run that gave no result could have moved a total any distance."""
    interval, n = sums.interval(one.metric, alpha), sums.counts[one.metric]
    verdict = "INCONCLUSIVE" if has_unfinished else judge(interval, one.target.band, "signoff", n)
    if verdict == "OK" and n < MIN_VALUES_TO_PASS and one.metric not in _OF_PLAYERS:
        verdict = "INCONCLUSIVE"
    judgement = Judgement(one.target, verdict, n, interval)
    return {"cohort": one.cohort, "day": one.day, **target_result(judgement)}
