"""The lane_defense kernel against the game's own rules in GDScript, and the matrix's memory."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np

import balance_lab
from balance_lab.lab.lab import Lab
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch, Outcomes, Runner, Status
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.kernel.runner import KernelRunner
from balance_lab.runners.seeds import run_seeds
from tools.benchmarks.figure import Figure
from tools.benchmarks.turns import in_turns, one_core

ROOT = Path(__file__).parents[2]
ROUNDS = 8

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


def matrix(lab: Lab, runs: int, first: int = 0) -> Batch:
    """Every cell, each on seeds of its own, so that a few runs are a fair sample."""
    cells = lab.plan.cells(lab.data, None, None, None, None)
    start, stop = len(cells) * first, len(cells) * (first + runs)
    seeds = run_seeds(lab.seed, "search", "benchmark", start, stop).reshape(runs, -1).T
    return Batch.of([(lab.setup(cell), row) for cell, row in zip(cells, seeds, strict=True)])


def play(lab: Lab, runner: Runner, batch: Batch) -> Outcomes:
    outcomes = runner.play(lab.data, batch)
    assert (outcomes.status == Status.FINISHED).all()
    return outcomes


def costs_on_one_core(lab: Lab, ticking: Runner) -> list[float]:
    """Real seconds for each second of play: in GDScript, tick by tick, and leaping."""
    (lab.plan.project / "timed_bot.gd").write_text(TIMED_BOT, encoding="utf-8")
    settings = EngineSettings(store_runs=False, repeat_check=False)
    totals = np.zeros((3, 2))  # real seconds, and seconds of play
    ways = [
        lambda batch, runner=runner: play(lab, runner, batch).time.tolist()
        for runner in (ticking, lab.runner)
    ]
    with one_core(), closing(EngineRunner("res://timed_bot.gd", 1, settings=settings)) as engine:
        for turn in range(ROUNDS):
            outcomes = play(lab, engine, matrix(lab, 1, turn))
            totals[0] += outcomes.metrics["seconds"].sum(), outcomes.time.sum()
            batches = [matrix(lab, 100, 100 * (2 * turn + half)) for half in (0, 1)]
            totals[1:, 0] += in_turns(ways, batches)
            totals[1:, 1] += sum(play(lab, lab.runner, batch).time.sum() for batch in batches)
    return list(totals[:, 0] / totals[:, 1])


def seconds_of_wins(lab: Lab, *ways: tuple[Runner, list[Batch]]) -> list[float]:
    """The time that each runner takes over its batches, which hold the same runs."""

    def wins(runner: Runner, batches: list[Batch]) -> int:
        return sum(int(play(lab, runner, batch).won.sum()) for batch in batches)

    return in_turns([lambda _, way=way: wins(*way) for way in ways], range(ROUNDS))


def peak_megabytes(root: Path, runs: int) -> float:
    simulate = ["-m", "balance_lab", "--project", str(root), "--json", "simulate", f"--runs={runs}"]
    command = [sys.executable, "-c", PEAK_OF_CHILD, sys.executable, *simulate]
    return int(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout) / 1e6


def speed(root: Path) -> list[Figure]:
    with balance_lab.open_lab(root, jobs=1) as lab:
        plain = KernelRunner("lane_defense", 1, leaps=False)
        threaded = KernelRunner("lane_defense", 2)
        for runner in (plain, threaded, lab.runner):
            play(lab, runner, matrix(lab, 1))  # which compiles
        gdscript, ticking, leaping = costs_on_one_core(lab, plain)
        some = [matrix(lab, 200)]
        one, two = seconds_of_wins(lab, (lab.runner, some), (threaded, some))
        tenths = [matrix(lab, 50, first) for first in range(0, 500, 50)]
        with one_core():
            short, long = seconds_of_wins(
                lab, (lab.runner, tenths), (lab.runner, [matrix(lab, 500)])
            )

    def ratio(name: str, slow: float, fast: float, target: float) -> Figure:
        detail = f"{slow * 1e5:.4g} ms against {fast * 1e5:.4g} ms for 100 s of play"
        return Figure(name, slow / fast, at_least=target, detail=detail)

    threads = f"{two:.1f} s against {one:.1f} s"
    return [
        ratio("kernel, tick by tick, against GDScript", gdscript, ticking, 150),
        ratio("kernel, leaping, against GDScript", gdscript, leaping, 500),
        ratio("leaping against tick by tick", ticking, leaping, 2.5),
        Figure("two threads against one", one / two, at_least=1.7, detail=threads),
        Figure("time for each run, at ten times the runs", long / short, at_most=1.2),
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
