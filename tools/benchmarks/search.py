"""`bruteforce` against playing every point of its grid, with the reference game's level 3 broken.

Both choose a winner by the same ranking, and both winners face the same confirmation.
"""

import functools
import itertools
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from balance_lab import bruteforce
from balance_lab.lab.lab import Lab
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.load import load_plan
from balance_lab.sampling.sample import Sample
from balance_lab.studies.knobs.knob import assignments
from balance_lab.studies.subjects import Selection
from balance_lab.studies.tune.budget import Budget
from balance_lab.studies.tune.confirmation import confirm
from balance_lab.studies.tune.problem import TuningProblem
from balance_lab.studies.tune.scoring import score
from balance_lab.studies.tune.search import Search, SearchContext
from tools.benchmarks.figure import Figure

ROOT = Path(__file__).parents[2]
KNOBS = ["enemy_hp=0.8:1.8:0.1", "barricade=70:170:10"]
BROKEN = {"data/levels/level_3.tres::hp_scale": 1.8}
RUNS = 300
SEEDS = range(1, 21)


def _every_point(lab: Lab) -> tuple[int, bool]:
    """The runs of the whole grid, and whether its winner is confirmed."""
    problem = TuningProblem(lab, "bruteforce", KNOBS, None, Selection(), False, None)
    knobs, groups = problem.knobs, problem.subjects
    grid = list(itertools.product(*(knob.spread(knob.last + 1) for knob in knobs)))

    def is_in_band(point: tuple[float, ...]) -> bool:
        for group in (groups[-1], groups[-3]):  # the two that most points miss
            sample = Sample(lab, [group], "search", assignments(knobs, point))
            sample.play_to({group: RUNS})
            if score(sample, ()).miss:
                return False
        return True

    # A point that misses one cell cannot beat one that misses none, so leaving the rest of its
    # cells unplayed shortens this benchmark and finds the same winner.
    search = Search(SearchContext(lab), knobs, groups, Budget())
    search.measure_today()
    winner = min(filter(is_in_band, grid), key=lambda point: search.rank(point, RUNS))
    assert search.measure(winner, RUNS).miss == 0
    checked = confirm(lab, groups, assignments(knobs, winner))
    return len(grid) * RUNS * len(groups), checked["passed"]


def measure() -> list[Figure]:
    plan = load_plan(ROOT)
    searched = exhaustive = search_passes = exhaustive_passes = 0
    workspace = Workspace(replace(plan, matrix=replace(plan.matrix, levels=("3",))))
    workspace._game = functools.cache(workspace._extract)  # the same for every seed
    with closing(workspace):
        for lab in (Lab(workspace, seed, BROKEN) for seed in SEEDS):
            result = bruteforce(lab, KNOBS)
            runs, passed = _every_point(lab)
            searched += result["search_runs"]
            search_passes += result["confirmed"]
            exhaustive += runs
            exhaustive_passes += passed
    seeds = len(SEEDS)
    return [
        Figure(
            "runs of bruteforce over those of every point of an 11 x 11 grid",
            searched / exhaustive,
            at_most=0.25,
            detail=f"{searched / seeds:,.0f} against {exhaustive / seeds:,.0f} runs a seed",
        ),
        Figure(
            "its confirmed winners, less those of every point",
            search_passes - exhaustive_passes,
            unit="seeds",
            at_least=0,
            detail=f"{search_passes} against {exhaustive_passes}, of {seeds} seeds",
        ),
    ]
