"""The plan's [population]. Its defaults are assumptions about players."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.plan.career import (
    EVENTS,
    PRESTIGE,
    PlayerProfile,
    check_currency,
    check_name,
    profile_of,
)
from balance_lab.plan.targets import Target, WrittenTarget, read_target

if TYPE_CHECKING:
    from balance_lab.plan.plan import Plan

EVERYONE = "all"
REPLICATE_PLAYERS = 20  # few, so that the smallest population has ten replicates
MIN_PLAYERS, MAX_PLAYERS = 200, 1_000_000
MAX_DAYS = 1000
MAX_COHORTS = 12
MONEY = ("income", "spending", "sink_ratio", "inflation")  # the metrics that each currency has


@dataclass(frozen=True)
class Cohort:
    """One [population.cohort.NAME]: a share of the players who play alike."""

    share: float
    plays: float  # runs a day
    style: str
    input: str = ""  # by default, the matrix's first


_COHORTS = {
    "casual": Cohort(0.6, 1.5, "casual"),
    "core": Cohort(0.3, 2.5, "average"),
    "whale": Cohort(0.1, 5.0, "pro"),
}


@dataclass(frozen=True)
class PopulationSettings:
    """The [population] section."""

    players: int = 10_000
    days: int = 30
    churn: float = 0.003
    stuck_churn: float = 0.05
    stuck_days: int = 2
    progress: tuple[str, ...] = (*EVENTS, PRESTIGE)
    cohort: Mapping[str, Cohort] = field(default_factory=dict)
    target: tuple[WrittenTarget, ...] = ()

    @property
    def replicates(self) -> int:
        return math.ceil(self.players / REPLICATE_PLAYERS)

    @property
    def names(self) -> list[str]:
        """What figures are given for, in order."""
        return [EVERYONE, *(self.cohort or _COHORTS)]

    def profiles(self, plan: "Plan") -> list[PlayerProfile]:
        return [profile_of(plan, cohort.style, cohort.input) for cohort in self.cohort.values()]


class DayTarget(NamedTuple):
    """A target on one cohort's figure of one day."""

    cohort: str
    metric: str  # as `in_currency` gives it
    day: int
    target: Target  # on the column that `column_name` gives


def in_currency(name: str, currency: str) -> str:
    """The main one has no name."""
    return f"{name}_{currency}" if currency else name


def column_name(metric: str, day: int) -> str:
    return f"{metric}_day_{day}"


def read_population(
    plan: "Plan", players: int | None = None, days: int | None = None
) -> PopulationSettings:
    """Checked, with every cohort spelt out."""
    settings = plan.population
    players = settings.players if players is None else players
    days = settings.days if days is None else days
    limits = {"players": (players, MIN_PLAYERS, MAX_PLAYERS), "days": (days, 1, MAX_DAYS)}
    for name, (value, least, most) in limits.items():
        if not isinstance(value, int) or not least <= value <= most:
            message = f"{name} must be a whole number from {least} to {most:,}, not {value}"
            raise BalanceLabError(message)
    return replace(settings, players=players, days=days, cohort=_read_cohorts(plan))


def _read_cohorts(plan: "Plan") -> dict[str, Cohort]:
    tables, at = plan.population.cohort or _COHORTS, ("population", "cohort")
    if len(tables) > MAX_COHORTS:
        raise plan.document.error(at, f"a population may have {MAX_COHORTS} cohorts at most")
    if EVERYONE in tables:
        raise plan.document.error((*at, EVERYONE), f"'{EVERYONE}' names all cohorts together")
    total = sum(table.share for table in tables.values())
    if abs(total - 1) > 0.011:  # three thirds may be written as 0.33
        raise plan.document.error(
            (*at, next(iter(tables))), f"the shares add up to {total:g}, not 1"
        )
    cohorts = {}
    for name, table in tables.items():
        input_model = table.input or plan.matrix.inputs[0]
        check_name(plan, (*at, name, "style"), "style", table.style, plan.styles)
        check_name(plan, (*at, name, "input"), "input", input_model, plan.input_models)
        cohorts[name] = Cohort(table.share / total, float(table.plays), table.style, input_model)
    return cohorts


def day_targets(plan: "Plan") -> list[DayTarget]:
    found = []
    for index, table in enumerate(plan.population.target):
        at, metric, day = ("population", "target", index), table.metric, table.day
        if table.currency:
            check_currency(plan, at, table, MONEY)
            metric = in_currency(metric, table.currency)
        if day > plan.population.days:
            raise plan.document.error((*at, "day"), f"the calendar ends before day {day}")
        target = read_target(plan.document, at, replace(table, metric=column_name(metric, day)))
        ends = [end for end in target.band if math.isfinite(end)]
        if metric in ("retention", "churn", "win_rate") and max(ends) > 1:
            message = f"{metric} is a share, so its band lies between 0 and 1"
            raise plan.document.error((*at, "band"), message, "Write 40% as 0.4.")
        for cohort in table.cohort or [EVERYONE]:
            check_name(plan, (*at, "cohort"), "cohort", cohort, plan.population.names)
            found.append(DayTarget(cohort, metric, day, target))
    return found
