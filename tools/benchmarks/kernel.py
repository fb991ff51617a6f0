"""The lane_defense kernel against the game's own rules in GDScript, and the matrix's memory."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import balance_lab
from balance_lab.runners.base import Batch, Runner, Status
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.kernel.runner import KernelRunner
from balance_lab.runners.seeds import run_seeds
from balance_lab.studies.lab import Lab
from tools.benchmarks.figure import Figure

ROOT = Path(__file__).parents[2]
ROUNDS = 3  # the quickest counts, as the one least disturbed

# Timed inside Godot, so that starting it and talking to it do not count against GDScript.
TIMED_BOT = """extends "res://balance/bot.gd"


func play(run: Object) -> Dictionary:
	var began := Time.get_ticks_usec()
	var outcome: Dictionary = await super(run)
	outcome.metrics["seconds"] = (Time.get_ticks_usec() - began) / 1e6
	return outcome
"""

# A child's peak starts at its parent's size, so a small process has to be the parent.
PEAK_OF_CHILD = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
"""


def matrix(lab: Lab, runs: int) -> Batch:
    """Every cell, each on seeds of its own, so that a few runs are a fair sample."""
    cells = lab.plan.cells(lab.data, None, None, None, None)
    seeds = run_seeds(lab.seed, "search", "benchmark", 0, len(cells) * runs).reshape(-1, runs)
    return Batch.of([(lab.setup(cell), row) for cell, row in zip(cells, seeds, strict=True)])


def kernel_cost(lab: Lab, runner: Runner, runs: int) -> float:
    """Real seconds for each second of play."""
    runner.play(lab.data, matrix(lab, 1))
    batch, costs = matrix(lab, runs), []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        outcomes = runner.play(lab.data, batch)
        elapsed = time.perf_counter() - began
        assert outcomes.time is not None and (outcomes.status == Status.FINISHED).all()
        costs.append(elapsed / outcomes.time.sum())
    return min(costs)


def gdscript_cost(lab: Lab) -> float:
    (lab.plan.project / "timed_bot.gd").write_text(TIMED_BOT, encoding="utf-8")
    runner = EngineRunner(
        "res://timed_bot.gd", 1, settings={"store_runs": False, "repeat_check": False}
    )
    try:
        rounds = [runner.play(lab.data, matrix(lab, 2)) for _ in range(ROUNDS)]
    finally:
        runner.close()
    assert all((outcomes.status == Status.FINISHED).all() for outcomes in rounds)
    return min(outcomes.metrics["seconds"].sum() / outcomes.time.sum() for outcomes in rounds)


def peak_megabytes(root: Path, runs: int) -> float:
    simulate = ["-m", "balance_lab", "--project", str(root), "--json", "simulate", f"--runs={runs}"]
    command = [sys.executable, "-c", PEAK_OF_CHILD, sys.executable, *simulate]
    return int(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout) / 1e6


def speed(root: Path) -> list[Figure]:
    with balance_lab.open_lab(root, jobs=1) as lab:
        gdscript = gdscript_cost(lab)
        ticking = kernel_cost(lab, KernelRunner("lane_defense", 1, leaps=False), 100)
        leaping = kernel_cost(lab, lab.runner, 100)
        longer = kernel_cost(lab, lab.runner, 1000)
        threaded = kernel_cost(lab, KernelRunner("lane_defense", 2), 1000)

    def ratio(name: str, slow: float, fast: float, target: float) -> Figure:
        detail = f"{slow * 1e5:.4g} ms against {fast * 1e5:.4g} ms for 100 s of play"
        return Figure(name, slow / fast, at_least=target, detail=detail)

    return [
        ratio("kernel, tick by tick, against GDScript", gdscript, ticking, 150),
        ratio("kernel, leaping, against GDScript", gdscript, leaping, 400),
        ratio("leaping against tick by tick", ticking, leaping, 2.5),
        ratio("two threads against one", longer, threaded, 1.7),
        Figure("time for each run, at ten times the runs", longer / leaping, at_most=1.2),
    ]


def memory(root: Path) -> list[Figure]:
    cold, warm, larger = (peak_megabytes(root, runs) for runs in (1000, 1000, 10_000))
    detail = f"{larger:.0f} MB for 40 cells of 10,000 runs against {warm:.0f} MB for 1,000"
    return [
        Figure("peak memory of the matrix, compiling", cold, "MB", at_most=400),
        Figure("peak memory of the matrix, compiled", warm, "MB", at_most=400),
        Figure("peak memory at ten times the runs", larger / warm, at_most=1.2, detail=detail),
    ]


def measure() -> list[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, BALANCE_LAB_CACHE=str(Path(folder, "cache"))),
    ):
        root = Path(folder, "game")
        for name in ("godot_project", "extract"):
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns(".godot"))
        shutil.copy(ROOT / "balance_lab.toml", root)
        # Memory goes first, while the cache is empty. Windows has no `resource` module.
        return [*([] if sys.platform == "win32" else memory(root)), *speed(root)]
