"""The party battle example's model against its game, each on one core."""

import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from balance_lab import open_lab
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import Batch
from balance_lab.runners.seeds import run_seeds
from tools.benchmarks.figure import Figure

EXAMPLE = Path(__file__).parents[2] / "examples" / "party_battle"
WARM_UP = 10


def _seconds_a_battle(lab: Lab, runner: str, runs: int) -> float:
    setup = lab.setup(lab.plan.cells(lab.data, 3, "average")[0])
    seeds = run_seeds(lab.seed, "signoff", setup.level, 0, WARM_UP + runs)
    lab.workspace.runner(runner).play(lab.data, Batch.of([(setup, seeds[:WARM_UP])]))
    began = time.perf_counter()
    outcomes = lab.workspace.runner(runner).play(lab.data, Batch.of([(setup, seeds[WARM_UP:])]))
    seconds = time.perf_counter() - began
    assert not outcomes.status.any(), outcomes.failures
    return seconds / runs


def measure() -> list[Figure]:
    with (
        tempfile.TemporaryDirectory() as cache,  # so that no stored run stands in for a played one
        mock.patch.dict(os.environ, BALANCE_LAB_CACHE=cache),
        open_lab(EXAMPLE, jobs=1) as lab,
    ):
        model = _seconds_a_battle(lab, "kernel", 650_000)
        game = _seconds_a_battle(lab, "engine", 2_000)
    detail = f"{model * 1e6:.2f} against {game * 1e6:.0f} microseconds a battle"
    return [
        Figure("party_battle against the engine runner", game / model, at_least=100, detail=detail)
    ]
