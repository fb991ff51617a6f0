"""What the harness costs over a bare GDScript loop, and what a second process gains."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar
from unittest import mock

import balance_lab
from balance_lab.runners.base import Batch
from balance_lab.runners.engine import wire
from balance_lab.runners.engine.godot import find_godot
from balance_lab.runners.engine.private_copy import PrivateCopy
from balance_lab.runners.engine.process import HARNESS_FOLDER, private_environment
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.seeds import run_seeds
from balance_lab.runners.sources import scan
from tools.benchmarks.figure import Figure

ROOT = Path(__file__).parents[2]
RUNS = 600
ROUNDS = 2  # taken in turn. The quickest of each counts, as a machine's speed drifts
Result = TypeVar("Result")

BARE_LOOP = f"""extends SceneTree

func _initialize() -> void:
	var job: Dictionary = bytes_to_var(FileAccess.get_file_as_bytes("res://job.bin"))
	var run_script: GDScript = load("res://{HARNESS_FOLDER}/run.gd")
	var bot_script: GDScript = load(job.bot)
	var wins := 0
	for run_seed: int in job.seeds:
		var run: Object = run_script.new(self, job.setup, run_seed, {{}}, false, false)
		var outcome: Dictionary = await bot_script.new().play(run)
		wins += int(outcome.won)
	print(wins)
	quit()
"""


class Cost(NamedTuple):
    elapsed: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.elapsed:.1f} s ({self.cpu:.1f} s of CPU)"


def _timed(work: Callable[[], Result]) -> tuple[Result, Cost]:
    began, used = time.perf_counter(), sum(os.times()[:4])
    result = work()
    return result, Cost(time.perf_counter() - began, sum(os.times()[:4]) - used)


def _round() -> tuple[Cost, Cost, Cost]:
    """Each side is timed whole: launches, and for the runner its checks and its stored runs."""
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, BALANCE_LAB_CACHE=cache),
        balance_lab.open_lab(ROOT) as lab,
    ):
        bot, godot, data = lab.plan.bot or "", find_godot(lab.godot), lab.data
        setup = lab.setup(lab.plan.cells(data, "3", "average", "mouse")[0])
        seeds = run_seeds(lab.seed, "signoff", setup.level, 0, RUNS)
        copy = PrivateCopy(scan(data.project.root.resolve()), godot)
        job = {"bot": bot, "setup": vars(setup), "seeds": seeds.tolist()}
        (copy.folder / "job.bin").write_bytes(wire.encode(job))
        (copy.folder / "bare.gd").write_text(BARE_LOOP)
        command = [godot.path, "--headless", "--path", str(copy.folder), "--script", "bare.gd"]
        environment = private_environment(copy.scratch)
        # In a session of its own, as the runner's are, since Linux shares time by session.
        printed, bare = _timed(
            lambda: subprocess.check_output(
                command, env=environment, timeout=900, start_new_session=True
            )
        )
        copy.close()

        def play(jobs: int) -> int:
            # The limit is never reached. It differs so that neither finds the other's stored runs.
            runner = EngineRunner(bot, jobs, godot.path, {"max_time": 3600 + jobs})
            try:
                return int(runner.play(data, Batch.of([(setup, seeds)])).won.sum())
            finally:
                runner.close()

        wins_of_one, one = _timed(lambda: play(1))
        wins_of_two, two = _timed(lambda: play(2))
    if not int(printed.split()[-1]) == wins_of_one == wins_of_two:
        raise AssertionError("the bare loop and the runner did not play the same runs")
    return bare, one, two


def measure() -> list[Figure]:
    bare, one, two = map(min, zip(*(_round() for _ in range(ROUNDS)), strict=True))
    return [
        Figure(
            "engine harness over a bare GDScript loop",
            100 * (one.elapsed / bare.elapsed - 1),
            "%",
            at_most=15,
            detail=f"{RUNS} runs: {one} against {bare}",
        ),
        Figure(
            "two Godot processes over one",
            one.elapsed / two.elapsed,
            at_least=1.6,
            detail=f"{RUNS} runs: {two} against {one}",
        ),
    ]
