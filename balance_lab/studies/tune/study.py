"""`tune`: many knobs and levels at once, under a budget."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from time import monotonic

from balance_lab.errors import BalanceLabError
from balance_lab.lab.adapting import adapting
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.sampling.subject import Subject, scaled_sizes
from balance_lab.studies.knobs.knob import Knob, Point
from balance_lab.studies.subjects import Names, Selection, listed_names
from balance_lab.studies.tune import stages
from balance_lab.studies.tune.aiming import Aim
from balance_lab.studies.tune.budget import Budget
from balance_lab.studies.tune.checkpoint import Checkpoint
from balance_lab.studies.tune.confirm_best import Winner, settings_of
from balance_lab.studies.tune.documents import Objective, TuneResult
from balance_lab.studies.tune.problem import TuningProblem
from balance_lab.studies.tune.proposing import propose
from balance_lab.studies.tune.scoring import read_objective
from balance_lab.studies.tune.search import FIRST_RUNG, SECOND_RUNG, TOP_RUNG, Search, SearchContext

STATE_NAME = ".tune_state"  # hidden, so that in a game's folder it is no part of the game
MAX_OBJECTIVES = 4
MAX_SCANNED_KNOBS = 8
MIN_BUDGET_CELL_RUNS = 1000
TRIALS_A_KNOB = 15  # where no budget is given
MAX_DEFAULT_TRIALS = 300
PROPOSING_SHARE = 0.4  # of a budget, at most


@study
@adapting
def tune(
    lab: Lab,
    knobs: Names = None,
    *,
    objectives: Names = None,
    pick: int | None = None,
    budget: int | None = None,
    minutes: float | None = None,
    on: Names = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    write: bool = False,
    out: str | Path | None = None,
    resume: bool = False,
    rule: str | None = None,
) -> TuneResult:
    """`budget` (in runs) and `minutes` limit the search, and the confirmation comes on top.

    Only a confirmed winner is written, or saved in `out` as files and a patch. `resume` goes on
    from the search saved in `out`. `pick` confirms that member of the Pareto front, from 1.
    """
    goals = list(
        {one["name"]: one for one in map(read_objective, listed_names(objectives))}.values()
    )
    if len(goals) > MAX_OBJECTIVES:
        raise BalanceLabError(f"tune takes {MAX_OBJECTIVES} objectives at most")
    if pick is not None and (len(goals) < 2 or pick < 1):
        raise BalanceLabError("--pick takes a number from 1, and goes with two objectives or more")
    if minutes is not None and not 0 < minutes < inf:
        raise BalanceLabError(f"minutes must be a number above 0, not {minutes}")
    if resume and out is None:
        raise BalanceLabError("--resume needs the --out folder that the search is saved in")
    lab, chosen = lab.judging(rule), Selection(levels, styles, inputs, loadouts)
    problem = TuningProblem(lab, "tune", knobs, on, chosen, write, out)
    least = sum(scaled_sizes(problem.subjects, MIN_BUDGET_CELL_RUNS).values())
    if budget is not None and not budget >= least:
        raise BalanceLabError(f"a search of these cells needs a budget of {least:,} runs at least")
    checkpoint = _checkpoint(problem, goals, resume)
    limit = Budget(budget or inf, monotonic() + 60 * (minutes or inf))
    proposals = None
    if not problem.knobs:
        played = [cell.level for cell in lab.plan.cells(lab.data, levels)]
        problem.knobs, proposals = propose(
            lab, problem.subjects, list(dict.fromkeys(played)), limit.portion(PROPOSING_SHARE)
        )
    try:
        with lab.monitor.task("Searching", budget) as advance:

            def search_with(own: Lab, share: Budget) -> tuple[list[Winner], list[Search]]:
                # Scores are saved only for the players that the search began with.
                kept = Checkpoint() if problem.searches else checkpoint
                return _search(problem, SearchContext(own, goals, kept, advance), share)

            winners, searches = problem.solve(search_with, limit)
    finally:
        checkpoint.save()
    search, front = winners[0].search, winners[0].search.front
    if front and pick:
        if pick > len(front):
            raise BalanceLabError(f"cannot pick {pick}: the Pareto front has only {len(front)}")
        winners = [Winner(search, front[pick - 1])]
    result: TuneResult = {
        **problem.conclude(winners, searches, limit.spent),  # type: ignore[typeddict-item]
        "objectives": goals,
        "pareto": [search.candidate(point) for point in front],
    }
    if proposals:
        result["proposals"] = proposals
    return result


def _checkpoint(problem: TuningProblem, goals: Sequence[Objective], resume: bool) -> Checkpoint:
    if problem.out is None:
        return Checkpoint()
    lab = problem.lab
    problem.out.mkdir(parents=True, exist_ok=True)
    plan = lab.plan.document.identity(without="knob")
    game = [lab.data.hash, lab.overrides, lab.fingerprint]
    game += [lab.players.digest] if lab.players else []
    facts = json.dumps([game, lab.runner_name, lab.seed, plan, goals], default=str)
    checkpoint = Checkpoint(problem.out / STATE_NAME, hashlib.sha256(facts.encode()).hexdigest())
    if resume:
        checkpoint.load()
    return checkpoint


def _search(
    problem: TuningProblem, context: SearchContext, budget: Budget
) -> tuple[list[Winner], list[Search]]:
    """Each level with its own knobs, which is quicker and touches less; else all as one."""
    levels = list(dict.fromkeys(subject.level for subject in problem.subjects))
    own = [knob for knob in problem.knobs if knob.level]
    has_shared = len(own) < len(problem.knobs)
    winners: list[Winner] = []
    if own and None not in levels and not context.objectives:
        apart = budget.portion(0.6 if has_shared else 1)
        each = replace(context, searches=len(levels))
        for done, level in enumerate(levels):
            knobs = [knob for knob in own if knob.level == level]
            subjects = [subject for subject in problem.subjects if subject.level == level]
            share = apart.portion(1 / (len(levels) - done))
            winners.append(_solve(each, knobs, subjects, share))
        if not has_shared or all(one.score.margin > 0 for one in winners):
            return winners, [one.search for one in winners]
    found = settings_of(winners)
    start = tuple(found.get(knob, knob.today) for knob in problem.knobs)
    together = _solve(context, problem.knobs, problem.with_side_effects(), budget, start)
    searches = [one.search for one in (*winners, together)]
    apart_miss = sum(one.score.miss**2 for one in winners)
    is_worse = winners and together.score.miss**2 > apart_miss
    return (winners if is_worse else [together]), searches


def _solve(
    context: SearchContext,
    knobs: Sequence[Knob],
    subjects: Sequence[Subject],
    budget: Budget,
    start: Point | None = None,
) -> Winner:
    search = Search(context, knobs, subjects, budget)
    if 0 < len(knobs) <= MAX_SCANNED_KNOBS and not (
        context.objectives or search.was_saved_in_stages
    ):
        aim = Aim(search)
        if point := aim.find():
            return Winner(search, point, aim)
    search.measure_today()
    if not knobs or (not context.objectives and stages.already_fits(search)):
        return Winner(search, search.today)
    from balance_lab.studies.tune.optimizer import MAX_TRIALS, optimize

    # A fix of one line is the best kind, and a joint search would seldom come upon it.
    is_joint = len(knobs) > 1 or bool(context.objectives)
    for axis in range(len(knobs) if len(knobs) <= MAX_SCANNED_KNOBS else 0):
        with search.spending(0.5 / (len(knobs) - axis)):
            stages.coarse_to_fine(search, [axis])
    if is_joint:
        trials = min(MAX_DEFAULT_TRIALS, TRIALS_A_KNOB * (len(knobs) + 2 * len(context.objectives)))
        known = search.best(search.measured(FIRST_RUNG), FIRST_RUNG, 30)
        with search.spending(0.4):
            starts = [start or search.today, *known]
            optimize(search, MAX_TRIALS if budget.is_limited else trials, starts)
    with search.spending(0.5):
        stages.race(search)
    if len(context.objectives) < 2 and search.cell_runs(search.ranking()[0]) < TOP_RUNG:
        search.ran_out = True
        return Winner(search, search.ranking()[0])
    with search.spending(1):
        if context.objectives:
            stages.settle_front(search)
        if len(context.objectives) < 2:
            stages.polish(search)
    if len(context.objectives) > 1:
        cell_runs = TOP_RUNG if search.measured(TOP_RUNG) else SECOND_RUNG
        inside = [p for p in search.measured(cell_runs) if search.scores[p][cell_runs].margin > 0]
        search.front = stages.non_dominated(search, inside, cell_runs)
    ranking = search.ranking()
    return Winner(search, next((point for point in ranking if point in search.front), ranking[0]))
