"""The runs that a verdict and a fix take by the sequential rule. All its figures are counts."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from balance_lab import open_lab, simulate, tune
from balance_lab.lab.lab import Lab
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.load import load_plan
from tests.labs import remember_games, seeded
from tests.tuning import toy
from tools.benchmarks.figure import Figure
from tools.benchmarks.search import ROOT

BROKEN = {"data/levels/level_3.tres::hp_scale": 1.77}  # as in the README
SEEDS = 20
RULE = "sequential"


@contextmanager
def _toy(plan: str, rules: Callable[..., Any] = toy.usual) -> Iterator[Lab]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in toy.files(plan).items():
            (path := Path(folder, name)).parent.mkdir(exist_ok=True)
            path.write_text(text)
        with open_lab(folder) as lab:
            runner = toy.ToyRunner(rules)
            lab.workspace.local_runner = lambda name: runner
            remember_games(lab)
            yield lab


def _cells(rate: float, band: list[float], count: int) -> list[Any]:
    plan = f'[[target]]\nmetric = "win_rate"\nband = {band}\n'
    with _toy(plan, lambda game, setup, luck: {"won": luck("win") < rate}) as lab:
        return [simulate(one, levels=1, rule=RULE)["cells"][0] for one in seeded(lab, count)]


def _readme_tune(**changes: Any) -> tuple[float, int]:
    with closing(Workspace(replace(load_plan(ROOT), **changes))) as workspace:
        labs = (Lab(workspace, seed, BROKEN) for seed in range(SEEDS))
        fixes = [tune(lab, levels=3, rule=RULE) for lab in labs]
    return mean(fix["total_runs"] for fix in fixes), sum(fix["confirmed"] for fix in fixes)


def measure() -> list[Figure]:
    middle, outside = _cells(0.725, [0.55, 0.9], 400), _cells(0.5499, [0.55, 0.9], 1000)
    with open_lab(ROOT) as lab:
        matrices = [simulate(one, rule=RULE, runs=16_000) for one in seeded(lab, SEEDS)]
    signed = sum(all(cell["verdict"] == "OK" for cell in one["cells"]) for one in matrices)
    (whole, confirmed), (no_careers, _) = _readme_tune(), _readme_tune(career=None)
    coupled = toy.BAND + '[[target]]\nmetric = "time"\nband = [82, 88]\n' + toy.HP + toy.WALL
    with _toy(coupled) as lab:
        pairs = [tune(one, levels=1, rule=RULE) for one in seeded(lab, SEEDS)]
    return [
        Figure(
            "a cell in the middle of the casual band",
            mean(one["n"] for one in middle),
            "runs",
            at_most=125,
        ),
        Figure(
            "false passes just outside it",
            100 * mean(one["verdict"] == "OK" for one in outside),
            "%",
            at_most=2.5,
        ),
        Figure(
            "the reference game's 40 cells",
            mean(one["total_runs"] for one in matrices),
            "runs",
            at_most=10_000,
            detail=f"all OK for {signed} of {SEEDS} seeds",
        ),
        Figure(
            "the README's tune",
            whole,
            "runs",
            at_most=9000,
            detail=f"{no_careers:,.0f} where the plan has no [career]",
        ),
        Figure("its confirmed fixes", confirmed, f"of {SEEDS}", at_least=19),
        Figure(
            "the search for two knobs that must move together",
            mean(fix["search_runs"] for fix in pairs),
            "runs a cell",
            at_most=1500,
            detail=f"{mean(fix['total_runs'] for fix in pairs):,.0f} with the confirmation; "
            f"{sum(fix['confirmed'] for fix in pairs)} of {SEEDS} confirmed",
        ),
    ]
