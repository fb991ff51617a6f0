"""The plan's [population]. Its defaults are assumptions about players."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.plan.document import listed
from balance_lab.plan.plan import Plan
from balance_lab.plan.targets import Target, read_target
from balance_lab.studies.career.settings import PlayerProfile, check_name, habits_of

EVERYONE = "all"
REPLICATE_PLAYERS = 20  # few, so that the smallest population has ten replicates
MIN_PLAYERS, MAX_PLAYERS = 200, 1_000_000
MAX_DAYS = 1000
MAX_COHORTS = 12

_COHORTS: dict[str, dict[str, Any]] = {
    "casual": {"share": 0.6, "plays": 1.5, "style": "casual"},
    "core": {"share": 0.3, "plays": 2.5, "style": "average"},
    "whale": {"share": 0.1, "plays": 5.0, "style": "pro"},
}


class Cohort(NamedTuple):
    name: str
    share: float
    plays: float  # runs a day
    profile: PlayerProfile


class DayTarget(NamedTuple):
    cohort: str
    metric: str
    day: int
    target: Target  # on the column that `column_name` gives


@dataclass(frozen=True)
class Population:
    players: int
    days: int
    churn: float
    stuck_churn: float
    stuck_days: int
    cohorts: tuple[Cohort, ...]
    targets: tuple[DayTarget, ...]

    @property
    def replicates(self) -> int:
        return self.players // REPLICATE_PLAYERS

    @property
    def names(self) -> list[str]:
        """What figures are given for, in order."""
        return [EVERYONE, *(cohort.name for cohort in self.cohorts)]


def column_name(metric: str, day: int) -> str:
    return f"{metric}_day_{day}"


def read_population(plan: Plan, players: int | None = None, days: int | None = None) -> Population:
    table = plan.document.section("population")
    players = table.get("players", 10_000) if players is None else players
    days = table.get("days", 30) if days is None else days
    limits = {"players": (players, MIN_PLAYERS, MAX_PLAYERS), "days": (days, 1, MAX_DAYS)}
    for name, (value, least, most) in limits.items():
        if not isinstance(value, int) or not least <= value <= most:
            message = f"{name} must be a whole number from {least} to {most:,}, not {value}"
            raise BalanceLabError(message)
    cohorts = _read_cohorts(plan)
    return Population(
        players=math.ceil(players / REPLICATE_PLAYERS) * REPLICATE_PLAYERS,
        days=days,
        churn=table.get("churn", 0.003),
        stuck_churn=table.get("stuck_churn", 0.05),
        stuck_days=table.get("stuck_days", 2),
        cohorts=cohorts,
        targets=_read_targets(plan, [EVERYONE, *(cohort.name for cohort in cohorts)]),
    )


def _read_cohorts(plan: Plan) -> tuple[Cohort, ...]:
    tables, at = (
        plan.document.section("population").get("cohort") or _COHORTS,
        ("population", "cohort"),
    )
    if len(tables) > MAX_COHORTS:
        raise plan.document.error(at, f"a population may have {MAX_COHORTS} cohorts at most")
    if EVERYONE in tables:
        raise plan.document.error((*at, EVERYONE), f"'{EVERYONE}' names all cohorts together")
    total = sum(table["share"] for table in tables.values())
    if abs(total - 1) > 0.011:  # three thirds may be written as 0.33
        raise plan.document.error(
            (*at, next(iter(tables))), f"the shares add up to {total:g}, not 1"
        )
    cohorts = []
    for name, table in tables.items():
        style, input_model = table["style"], table.get("input", plan.matrix.inputs[0])
        check_name(plan, (*at, name, "style"), "style", style, plan.styles)
        check_name(plan, (*at, name, "input"), "input", input_model, plan.input_models)
        profile = habits_of(plan, style, input_model)
        cohorts.append(Cohort(name, table["share"] / total, float(table["plays"]), profile))
    return tuple(cohorts)


def _read_targets(plan: Plan, names: list[str]) -> tuple[DayTarget, ...]:
    section, found = plan.document.section("population"), []
    for index, table in enumerate(section.get("target", [])):
        at, metric, day = ("population", "target", index), table["metric"], table["day"]
        if day > section.get("days", 30):
            raise plan.document.error((*at, "day"), f"the calendar ends before day {day}")
        target = read_target(plan.document, at, {**table, "metric": column_name(metric, day)})
        ends = [end for end in target.band if math.isfinite(end)]
        if metric in ("retention", "churn", "win_rate") and max(ends) > 1:
            message = f"{metric} is a share, so its band lies between 0 and 1"
            raise plan.document.error((*at, "band"), message, "Write 40% as 0.4.")
        for cohort in listed(table.get("cohort", EVERYONE)):
            check_name(plan, (*at, "cohort"), "cohort", cohort, names)
            found.append(DayTarget(cohort, metric, day, target))
    return tuple(found)
