"""The numbers that describe one whole career, and the plan's targets on them."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from balance_lab.plan.career import PlayerProfile, check_currency, check_name
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.targets import Target, WrittenTarget, read_target
from balance_lab.runners.base import Outcomes
from balance_lab.studies.career.amounts import Floats
from balance_lab.studies.career.career_log import MAX_RUNS, CareerLog
from balance_lab.studies.career.career_player import replicate_outcomes
from balance_lab.studies.career.resampling import divide
from balance_lab.studies.career.rules import Rules

_OF_A_CAREER = (
    "finished",
    "minutes_to_finish",
    "final_balance",
    "replay_income_share",
    "dead_sitting_share",
    "longest_wait",
)
_OF_A_CURRENCY = ("final_balance", "replay_income_share")
_OF_THE_SHOP = ("owns_all", "minutes_to_own_all")
_OF_PRESTIGE = ("resets", "minutes_to_reset")
_OF_A_PART = {
    "bought": "item",
    "minutes_to_buy": "item",
    "sittings_to_buy": "item",
    "cleared": "level",
    "minutes_to_clear": "level",
    "attempts": "level",
}
_RATES = ("finished", "owns_all", "bought", "cleared")


def never_value(rules: Rules, player: PlayerProfile, metric: str) -> float:
    """What a metric reads in a career that never got there. Infinite if every career has it."""
    if metric.startswith("minutes_to_"):
        return rules.horizon
    if metric.startswith("sittings_to_"):
        return math.ceil(rules.horizon / player.sitting_minutes) + 1.0
    return float(MAX_RUNS) if metric.startswith("attempts") else math.inf


def career_targets(rules: Rules, player: PlayerProfile) -> list[Target]:
    """A target with no `style` passes over those who spend nothing, if it is about the shop."""
    plan, found = rules.plan, []
    for index, table in enumerate(rules.career.target):
        at = ("career", "target", index)
        target = _read(rules, at, table)
        for style in table.style:
            check_name(plan, (*at, "style"), "style", style, plan.styles)
        for input_model in table.input:
            check_name(plan, (*at, "input"), "input", input_model, plan.input_models)
        about_shop = table.item or table.metric in _OF_THE_SHOP
        covered = player.style in table.style if table.style else player.spends or not about_shop
        if covered and (not table.input or player.input_model in table.input):
            never = never_value(rules, player, target.metric)
            if any(never <= end < math.inf for end in target.band):
                message = f"careers are followed only until {table.metric} is {never:g}"
                raise plan.document.error((*at, "band"), message, "Raise [career] minutes.")
            found.append(target)
    return found


def _read(rules: Rules, at: KeyPath, table: WrittenTarget) -> Target:
    plan, metric = rules.plan, table.metric
    known = [*_OF_A_CAREER, *(_OF_THE_SHOP if rules.lasting else ()), *_OF_A_PART]
    known += _OF_PRESTIGE if rules.reset else ()
    check_name(plan, (*at, "metric"), "career metric", metric, known)
    part = _OF_A_PART.get(metric)
    for key in ("item", "level"):
        if bool(getattr(table, key)) != (key == part):
            verb = "needs the" if key == part else "takes no"
            raise plan.document.error((*at, key), f"{metric} {verb} key '{key}'")
    censored = metric.startswith(("minutes_to_", "sittings_to_", "attempts"))
    if table.statistic == "quantile" or (censored and not table.statistic):
        table = replace(table, quantile=table.quantile or 0.5)
    elif metric in _RATES:
        table = replace(table, statistic=table.statistic or "rate")
    target = read_target(plan.document, at, table)
    if censored and target.statistic != "quantile":
        message = f"{metric} has no {target.statistic}, as some careers may never get there"
        raise plan.document.error((*at, "statistic"), message, "Use a quantile.")
    if table.currency:
        check_currency(plan, at, table, _OF_A_CURRENCY)
        return replace(target, metric=f"{metric}({table.currency})")
    if part is None:
        return target
    names = [offer.name for offer in rules.offers] if part == "item" else rules.levels
    (name,) = getattr(table, part)
    check_name(plan, (*at, part), part, name, names)
    return replace(target, metric=f"{metric}({name})")


def _of_currency(log: CareerLog, index: int, suffix: str) -> dict[str, Floats]:
    flow = log.flow(index)
    replays = log.total(flow["pay"], ~log.runs["at_frontier"])
    return {
        f"final_balance{suffix}": log.careers.saves.balances[index],
        f"replay_income_share{suffix}": divide(replays, log.total(flow["pay"] + flow["bonus"])),
    }


def career_outcomes(log: CareerLog, targets: Iterable[Target]) -> Outcomes:
    """One row for each career: the general metrics, and those of items and levels with a target."""
    rules = log.rules
    longest = np.zeros(log.size)
    np.maximum.at(longest, *log.waits)
    columns: dict[str, Floats] = {
        "finished": np.isfinite(log.finish_minute) * 1.0,
        "minutes_to_finish": log.finish_minute,
        **_of_currency(log, 0, ""),
        "dead_sitting_share": divide(*log.sittings),
        "longest_wait": longest,
    }
    for index, name in enumerate(rules.career.currency, 1):
        columns |= _of_currency(log, index, f"({name})")
    if rules.reset:
        columns["resets"] = log.careers.saves.resets.astype(np.float64)
        columns["minutes_to_reset"] = log.reset_minute[:, 0]
    if rules.lasting:
        columns["minutes_to_own_all"] = log.owns_all_minute
        columns["owns_all"] = np.isfinite(columns["minutes_to_own_all"]) * 1.0
    tables = {
        "bought": np.isfinite(log.bought_minute) * 1.0,
        "minutes_to_buy": log.bought_minute,
        "sittings_to_buy": log.bought_sitting,
        "cleared": np.isfinite(log.cleared_minute) * 1.0,
        "minutes_to_clear": log.cleared_minute,
        "attempts": np.where(np.isfinite(log.cleared_minute), log.attempts, np.inf),
    }
    names = {"item": [offer.name for offer in rules.offers], "level": rules.levels}
    for target in targets:
        metric, _, part = target.metric.removesuffix(")").partition("(")
        if metric in _OF_A_PART:
            # A what-if may take a rank out of the shop, and then nobody gets there.
            known, gone = names[_OF_A_PART[metric]], 0.0 if metric in _RATES else np.inf
            column = tables[metric][:, known.index(part)] if part in known else None
            columns[target.metric] = np.full(log.size, gone) if column is None else column
    capped = {
        name: np.minimum(column, never_value(rules, log.player, name))
        for name, column in columns.items()
    }
    return replicate_outcomes(capped, log.careers.spoilt)
