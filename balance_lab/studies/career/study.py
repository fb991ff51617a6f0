"""Whole progressions from a fresh save: when things are bought, what pays, and what is wrong."""

from balance_lab.errors import check_count
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.sampling.batching import Block
from balance_lab.sampling.cell_result import TargetResult, target_result
from balance_lab.sampling.judging import Judgement
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import decide, looks_for
from balance_lab.sampling.unfinished import LostRuns, lost_runs
from balance_lab.stats.verdicts import SEARCH_MIN_RUNS, Rule
from balance_lab.studies.career.career_log import CareerLog, career_seeds
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.economy import replay_vs_frontier
from balance_lab.studies.career.figures import (
    CareerFigures,
    LevelProgress,
    PlayerKey,
    PlayerResult,
    Purchase,
)
from balance_lab.studies.career.flags import (
    Flag,
    InterestPoint,
    find_flags,
    interest_curve,
    not_checked,
)
from balance_lab.studies.career.probing import warn_of_ignored_inputs
from balance_lab.studies.career.resampling import figure
from balance_lab.studies.career.shopping_order import against_the_cheapest, tastes_of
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
    lab: Lab,
    *,
    styles: Choice = None,
    inputs: Choice = None,
    runs: int | None = None,
    rule: str | None = None,
) -> CareerResult:
    """Play `runs` whole progressions for each style and input, by the plan's [career]."""
    lab = lab.judging(rule)
    of_careers = lab.scoped()
    career_player = CareerPlayer(of_careers, lab.data)
    rules = career_player.rules
    careers = rules.career.careers if runs is None else runs
    check_count("runs", careers, MAX_CAREERS)
    subjects = career_subjects(lab, styles, inputs)
    warn_of_ignored_inputs(lab, rules, [one.player for one in subjects])
    sample, numbers, players = Sample(of_careers, subjects), range(careers), []
    tastes = {one: tastes_of(of_careers, rules, [one.player]) for one in subjects}
    with lab.monitor.task("Playing careers", careers * len(subjects)) as advance:
        for one in subjects:
            seeds = career_seeds(lab, one.player, numbers)
            log = CareerLog(
                career_player, one.player, seeds, tastes[one], scouts=True, on_progress=advance
            )
            players.append(figures := CareerFigures(log, lab.seed))
            if tastes[one] is not None:
                figures.shopping = against_the_cheapest(career_player, log, figures.bootstrap)
            sample.add(Block(one, 0, career_outcomes(log, one.targets)))
    career_player.check_metrics()
    # The flags rest on those careers. A sign-off plays more for the targets that need them.
    size = max(careers, SEARCH_MIN_RUNS) if lab.signs_off else careers
    looks, verdict_rule = looks_for(lab, size, runs)
    alpha = looks.alpha(lab.alpha)
    decide(sample, {one: looks for one in subjects if one.is_judged}, alpha, "Playing careers")
    flags, unfinished = find_flags(players, rules.career.limits), lost_runs(of_careers)
    spenders = [one for one in players if one.player.spends]
    judged = [
        _target(figures, judgement)
        for one, figures in zip(subjects, players, strict=True)
        for judgement in sample.judge(one, verdict_rule, alpha)
    ]
    met = all(row["verdict"] == "OK" for row in judged if row["hard"])
    ratio = figure(replay_vs_frontier([one.currencies[0] for one in players]))
    return {
        **lab.play_header("career"),
        "careers": careers,
        "minutes": rules.horizon,
        "verdict_rule": verdict_rule,
        "passed": met and not flags and not unfinished,
        "flags": flags,
        "not_checked": not_checked(players),
        "targets": judged,
        "purchases": [row for one in spenders for row in one.purchases()],
        "levels": [row for one in players for row in one.levels()],
        "interest_curve": list(interest_curve(spenders)),
        "replay_vs_frontier_ratio": ratio["value"],
        "replay_vs_frontier_ci_low": ratio["ci_low"],
        "replay_vs_frontier_ci_high": ratio["ci_high"],
        "players": [one.result() for one in players],
        "defaults_used": defaults_used(lab),
        "unfinished": unfinished,
    }


def _target(figures: CareerFigures, judgement: Judgement) -> CareerTarget:
    row: CareerTarget = {**figures.key, **target_result(judgement)}
    never = never_value(figures.rules, figures.player, judgement.target.metric)
    for name in ("value", "ci_low", "ci_high"):
        if (row[name] or 0) >= never:
            row[name] = None
    return row
