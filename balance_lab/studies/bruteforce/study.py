"""`bruteforce`: a coarse-to-fine grid over a few knobs, with successive halving."""

import math
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.lab.adapting import adapting
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.plan import Choice
from balance_lab.studies.subjects import Names, Selection
from balance_lab.studies.tune import stages
from balance_lab.studies.tune.budget import Budget
from balance_lab.studies.tune.confirm_best import Winner
from balance_lab.studies.tune.documents import BruteforceResult
from balance_lab.studies.tune.problem import TuningProblem
from balance_lab.studies.tune.search import Search, SearchContext

MAX_KNOBS = 3
FINE_STEPS = 20  # with more, neighbours are too alike for the halving alone to tell apart


@study
@adapting
def bruteforce(
    lab: Lab,
    knobs: Names = None,
    *,
    on: Names = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    write: bool = False,
    out: str | Path | None = None,
    rule: str | None = None,
) -> BruteforceResult:
    """Only a confirmed winner is written, or saved in `out` as files and a patch."""
    chosen = Selection(levels, styles, inputs, loadouts)
    problem = TuningProblem(lab.judging(rule), "bruteforce", knobs, on, chosen, write, out)
    if not knobs:  # a shared knob changes other levels, so it has to be asked for
        problem.knobs = [knob for knob in problem.knobs if knob.level] or problem.knobs
    if len(problem.knobs) > MAX_KNOBS:
        raise BalanceLabError(
            f"bruteforce takes 1 to {MAX_KNOBS} knobs, not {len(problem.knobs)}",
            hint="Choose some with --knob or --level, or use tune.",
        )
    subjects, budget = problem.with_side_effects(), Budget()

    def search_with(own: Lab, share: Budget) -> tuple[list[Winner], list[Search]]:
        with own.monitor.task("Searching") as advance:
            search = Search(SearchContext(own, on_progress=advance), problem.knobs, subjects, share)
            search.measure_today()
            if stages.already_fits(search):
                return [Winner(search, search.today)], [search]
            stages.coarse_to_fine(search, range(len(problem.knobs)))
            stages.race(search)
            if any(knob.last > FINE_STEPS for knob in problem.knobs):
                stages.polish(search)
        return [Winner(search, search.ranking()[0])], [search]

    winners, searches = problem.solve(search_with, budget)
    return {
        **problem.conclude(winners, searches, budget.spent),
        "grid_points": math.prod(knob.last + 1 for knob in problem.knobs),
    }
