"""How well players learn games that are solved, and how alike two trainings come out."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean

from balance_lab import open_lab, simulate, train
from balance_lab.lab.lab import Lab
from tests.learning import solutions
from tools.benchmarks.figure import Figure

GAMES = Path(solutions.__file__).parent / "games"
SEEDS, STRATEGY_SEEDS = range(10), range(400)
JUDGED_RUNS = 20_000


@contextmanager
def _opened(game: str) -> Iterator[Lab]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        with open_lab(shutil.copytree(GAMES / game, Path(folder, game))) as lab:
            yield lab


def _solved(game: str, best: float, at_random: float) -> Iterator[Figure]:
    wins: dict[str, list[float]] = {"pro": [], "casual": []}
    with _opened(game) as lab:
        for seed in SEEDS:
            train(replace(lab, seed=seed), runs=3000)
            for cell in simulate(lab, runs=JUDGED_RUNS)["cells"]:
                wins[cell["style"]].append(cell["wins"] / cell["n"])
    closed = [(rate - at_random) / (best - at_random) for rate in wins["pro"]]
    yield Figure(
        f"{game}: trainings of 3,000 runs where pro closes 90% of the gap to best play",
        sum(share >= 0.9 for share in closed),
        unit=f"of {len(SEEDS)}",
        at_least=9,
        detail=f"{min(closed):.1%} to {max(closed):.1%}, and {mean(closed):.1%} on average",
    )
    for style, most in (("pro", 5), ("casual", 10)):
        spread = 100 * (max(wins[style]) - min(wins[style]))
        yield Figure(f"{game}: range of their wins for {style}", spread, "points", at_most=most)


def _strategies() -> Figure:
    found = 0
    with _opened("strategies") as lab:
        for seed in STRATEGY_SEEDS:
            train(replace(lab, seed=seed), runs=150)
            (cell,) = simulate(lab, styles="pro", runs=50)["cells"]
            found += (cell["metrics"]["took_best"]["mean"] or 0) > 0.5
    name = "trainings of 150 runs that find the best of 10 strategies"
    return Figure(name, found, f"of {len(STRATEGY_SEEDS)}", at_least=360)


def measure() -> list[Figure]:
    known = {"pig": solutions.PIG, "secretary": solutions.SECRETARY, "duel": solutions.duel()}
    solved = [figure for game, ends in known.items() for figure in _solved(game, *ends)]
    return [*solved, _strategies()]
