"""Whole progressions from a fresh save: when things are bought, what pays, and what is wrong."""

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np

from balance_lab.errors import check_count
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_result import TargetResult, target_result
from balance_lab.sampling.judging import Judgement
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import looks_for, sample_until_decided
from balance_lab.sampling.unfinished import LostRuns, lost_runs
from balance_lab.stats.verdicts import SEARCH_MIN_RUNS, Rule
from balance_lab.studies.career.amounts import Floats
from balance_lab.studies.career.career_log import CareerLog
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.figures import (
    CareerFigures,
    LevelProgress,
    PlayerKey,
    PlayerResult,
    Purchase,
)
from balance_lab.studies.career.flags import Code, Flag, InterestPoint, find_flags, interest_curve
from balance_lab.studies.career.probing import warn_of_ignored_inputs
from balance_lab.studies.career.resampling import divide, figure
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.subject import career_subjects
from balance_lab.studies.career.targets import career_outcomes, never_value

MAX_CAREERS = 20_000


class CareerTarget(PlayerKey, TargetResult):
    """A judged target on one player. A null is also a figure that careers had not got to."""


class CareerResult(PlayHeader):
    """What `career` returns."""

    careers: int  # of each style and input
    minutes: float  # how long one is followed at most
    verdict_rule: Rule
    passed: bool  # no flag, no missed or undecided hard target, and no unfinished run
    flags: list[Flag]
    not_checked: dict[str, str]  # why, by the flag's code
    targets: list[CareerTarget]
    purchases: list[Purchase]
    levels: list[LevelProgress]
    interest_curve: list[InterestPoint]
    # What old levels and modes paid a minute, over what the frontier did, for all players.
    replay_vs_frontier_ratio: float | None
    replay_vs_frontier_ci_low: float | None
    replay_vs_frontier_ci_high: float | None
    players: list[PlayerResult]
    defaults_used: list[str]
    unfinished: list[LostRuns]


@study
def career(
    lab: Lab, *, styles: Choice = None, inputs: Choice = None, runs: int | None = None
) -> CareerResult:
    """Play `runs` whole progressions for each style and input, by the plan's [career]."""
    rules = Rules(lab.plan, lab.data)
    careers = rules.career.careers if runs is None else runs
    check_count("runs", careers, MAX_CAREERS)
    subjects = career_subjects(lab, styles, inputs)
    warn_of_ignored_inputs(lab, rules, [one.player for one in subjects])
    of_careers = lab.scoped()
    career_player, sample = CareerPlayer(of_careers, rules), Sample(of_careers, subjects)
    readings = []
    with lab.monitor.task("Playing careers", careers * len(subjects)) as advance:
        for one in subjects:
            log = CareerLog(
                career_player, one.player, range(careers), scouts=True, on_progress=advance
            )
            readings.append(CareerFigures(log, lab.seed))
            sample.add(Block(one, 0, career_outcomes(log, one.targets)))
    career_player.check_metrics()
    # The flags rest on those careers. A sign-off plays more for the targets that need them.
    looks, rule = looks_for(lab, max(careers, SEARCH_MIN_RUNS) if lab.signs_off else careers)
    alpha = looks.alpha(lab.alpha)
    sample_until_decided(
        sample,
        {one: looks for one in subjects if one.is_judged},
        lambda played: [one for one in played if sample.may_be_decided(one, alpha)],
        "Playing careers",
    )
    flags, unfinished = find_flags(readings, rules.career.limits), lost_runs(of_careers)
    spenders = [one for one in readings if one.player.spends]
    judged = [
        _target(reading, judgement)
        for one, reading in zip(subjects, readings, strict=True)
        for judgement in sample.judge(one, rule, alpha)
    ]
    met = all(row["verdict"] == "OK" for row in judged if row["hard"])
    totals = np.sum([_pay_and_minutes(one) for one in readings], axis=0)
    ratios = divide(divide(totals[0], totals[1]), divide(totals[2], totals[3]))
    ratio = figure(readings[0].interval(ratios))
    return {
        **lab.play_header("career"),
        "careers": careers,
        "minutes": rules.horizon,
        "verdict_rule": rule,
        "passed": met and not flags and not unfinished,
        "flags": flags,
        "not_checked": _not_checked(readings),
        "targets": judged,
        "purchases": [row for one in spenders for row in one.purchases()],
        "levels": [row for one in readings for row in one.levels()],
        "interest_curve": list(interest_curve(spenders)),
        "replay_vs_frontier_ratio": ratio["value"],
        "replay_vs_frontier_ci_low": ratio["ci_low"],
        "replay_vs_frontier_ci_high": ratio["ci_high"],
        "players": [one.result() for one in readings],
        "defaults_used": defaults_used(lab),
        "unfinished": unfinished,
    }


def _pay_and_minutes(one: CareerFigures) -> list[Floats]:
    columns = (one.replay_income, one.replay_minutes, one.frontier_income, one.frontier_minutes)
    return [one.draws.total(column) for column in columns]


def _target(reading: CareerFigures, judgement: Judgement) -> CareerTarget:
    row: CareerTarget = {**reading.key, **target_result(judgement)}
    never = never_value(reading.rules, reading.player, judgement.target.metric)
    for name in ("value", "ci_low", "ci_high"):
        if (row[name] or 0) >= never:
            row[name] = None
    return row


def _not_checked(readings: Sequence[CareerFigures]) -> dict[str, str]:
    spenders = [one for one in readings if one.player.spends]
    why: dict[str, str] = {}
    shop = ("UNREACHABLE_SHOP", "ZERO_GRIND", "GRIND_WALL")
    if not readings[0].rules.offers:
        why |= dict.fromkeys(shop, "the plan binds no shop")
    if not any(one.farms for one in readings):
        why["DOMINANT_FARM"] = "too few careers met an old level or a mode that pays"
    if all(math.isnan(one.unspent.estimate) for one in spenders):
        why["UNSPENT_CASH"] = "no run reports cash gained inside it"
    if not any(one.log.has_grades for one in spenders):
        why["GRADE_FLAT"] = "no run reports a grade"
    if len(readings[0].rules.levels) < 2:
        why["INTEREST_CURVE"] = "the game has one level"
    for index, level in enumerate(readings[0].rules.levels):
        if not all(one.log.attempts[:, index].any() for one in spenders):
            why["INTEREST_CURVE"] = f"some style or input never got to level {level} or beyond"
            break
    if not spenders:
        skipped = [code for code in get_args(Code) if code != "SESSION_OVERFLOW"]
        why |= dict.fromkeys(skipped, "none of these styles spends")
    return why
