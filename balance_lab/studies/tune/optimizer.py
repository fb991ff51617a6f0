"""Exploring many knobs at once with Optuna's tree-structured Parzen estimator."""

import math
from collections.abc import Iterable

import optuna

from balance_lab.studies.knobs.knob import Point
from balance_lab.studies.tune.scoring import FULL_MARGIN
from balance_lab.studies.tune.search import FIRST_RUNG, SECOND_RUNG, Search

MAX_TRIALS = 2000
MAX_REPEATS = 20  # suggestions in a row that were tried before: the space is used up
_WORST = 1e18


def optimize(search: Search, trials: int, starts: Iterable[Point]) -> None:
    """Optuna learns from `starts` first. A trial that is poor at the first rung gets no more."""
    knobs, has_goals = search.knobs, bool(search.context.objectives)
    space: dict[str, optuna.distributions.BaseDistribution] = {
        str(axis): optuna.distributions.IntDistribution(0, knob.last)
        for axis, knob in enumerate(knobs)
    }
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(seed=search.context.lab.seed % 2**32)
        directions = [optuna.study.StudyDirection.MINIMIZE] * max(1, len(search.context.objectives))
        study = optuna.create_study(sampler=sampler, directions=directions)
        starts = list(dict.fromkeys(starts))
        for start in starts:
            study.enqueue_trial({str(a): knob.index(start[a]) for a, knob in enumerate(knobs)})
        first_scores: list[float] = []
        repeats = 0
        for number in range(len(starts) + min(trials, MAX_TRIALS)):
            trial = study.ask(space)
            point = starts[number] if number < len(starts) else _point(search, trial)
            repeats = repeats + 1 if point in search.scores and number >= len(starts) else 0
            if repeats > MAX_REPEATS:
                return
            first_scores.append(search.shortfall(point, FIRST_RUNG))
            cut = sorted(first_scores)[len(first_scores) // (2 if has_goals else 3)]
            goes_on = first_scores[-1] <= cut or SECOND_RUNG in search.scores[point]
            cell_runs = SECOND_RUNG if goes_on else FIRST_RUNG
            found = search.measure(point, cell_runs)
            values = [search.loss(point, cell_runs)]
            if has_goals:
                trial.set_constraint("bands", FULL_MARGIN / 3 - found.margin)
                values = [min(goal, _WORST) for goal in search.goals(point, cell_runs)]
            study.tell(trial, values)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _point(search: Search, trial: optuna.Trial) -> Point:
    """A value that is within noise of today's is today's: it would only add a line to the diff."""
    values = []
    for axis, knob in enumerate(search.knobs):
        index = trial.params[str(axis)]
        is_near = abs(index - knob.index(knob.today)) < math.ceil(knob.last / 100)
        in_range = knob.at(0) <= knob.today <= knob.at(knob.last)
        values.append(knob.today if is_near and in_range else knob.at(index))
    return tuple(values)
