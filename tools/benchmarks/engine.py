"""What the harness costs over a bare GDScript loop, and what a second process gains."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.typing import NDArray

import balance_lab
from balance_lab.godot import find_godot, private_environment
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch
from balance_lab.runners.engine import wire
from balance_lab.runners.engine.private_copy import PrivateCopy
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.seeds import run_seeds
from balance_lab.runners.sources import scan
from tools.benchmarks.figure import Figure
from tools.benchmarks.turns import in_turns, one_core

ROOT = Path(__file__).parents[2]
RUNS = 600

Seeds = NDArray[np.int64]

# For each line of seeds, it plays them and answers with the wins.
BARE_LOOP = f"""extends SceneTree

func _initialize() -> void:
	var job: Dictionary = bytes_to_var(FileAccess.get_file_as_bytes("res://job.bin"))
	var run_script: GDScript = load("res://{HARNESS_FOLDER}/run.gd")
	var bot_script: GDScript = load(job.bot)
	var line := OS.read_string_from_stdin(65536)
	while line:
		var wins := 0
		for run_seed in line.split(" "):
			var run: Object = run_script.new(self, job.setup, int(run_seed), {{}}, false, false)
			var outcome: Dictionary = await bot_script.new().play(run)
			wins += int(outcome.won)
		print("wins ", wins)
		line = OS.read_string_from_stdin(65536)
	quit()
"""


class BareLoop:
    """Launched by its first turn, as the runner's processes are."""

    def __init__(self, godot: str, copy: PrivateCopy, job: dict[str, object]) -> None:
        (copy.folder / "job.bin").write_bytes(wire.encode(job))
        (copy.folder / "bare.gd").write_text(BARE_LOOP, encoding="utf-8")
        self._command = [godot, "--headless", "--path", str(copy.folder), "--script", "bare.gd"]
        self._environment = private_environment(copy.scratch)
        self._process: subprocess.Popen[str] | None = None

    def wins(self, seeds: Seeds) -> int:
        self._process = self._process or subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # as the runner's are, since Linux shares time by session
        )
        assert self._process.stdout is not None
        print(*seeds, file=self._process.stdin, flush=True)
        return next(int(line[5:]) for line in self._process.stdout if line.startswith("wins "))

    def close(self) -> None:
        if self._process:
            self._process.communicate()


def _seconds(process_counts: list[int], turn: int) -> list[float]:
    """Each side is timed whole: launches, and for the runner its checks and its stored runs.

    A count of 0 is the bare loop.
    """
    with ExitStack() as stack:
        cache = stack.enter_context(tempfile.TemporaryDirectory())
        stack.enter_context(mock.patch.dict(os.environ, BALANCE_LAB_CACHE=cache))
        lab = stack.enter_context(balance_lab.open_lab(ROOT))
        bot, godot, data = lab.plan.bot or "", find_godot(lab.workspace.godot), lab.data
        setup = lab.setup(lab.plan.cells(data, "3", "average", "mouse")[0])

        def way(jobs: int, copy: PrivateCopy) -> Callable[[Seeds], int]:
            if jobs == 0:
                stack.callback(copy.close)
                job = {"bot": bot, "setup": vars(setup) | {"policy": ""}}
                return stack.enter_context(closing(BareLoop(godot.path, copy, job))).wins
            copy.close()  # for the runner to take up
            # The limit is never reached. It differs so that neither finds the other's stored runs.
            runner = EngineRunner(bot, jobs, godot.path, EngineSettings(max_time=3600 + jobs))
            stack.callback(runner.close)
            return lambda seeds: int(runner.play(data, Batch.of([(setup, seeds)])).won.sum())

        # Godot imports a project once, whoever plays it, so that is not timed.
        sources = scan(data.project.root.resolve())
        copies = {jobs: PrivateCopy(sources, godot) for jobs in process_counts}
        seeds = run_seeds(lab.seed, "signoff", setup.level, 0, RUNS)
        return in_turns([way(*each) for each in copies.items()], seeds.reshape(-1, turn))


def measure() -> list[Figure]:
    with one_core():
        bare, harness = _seconds([0, 1], turn=4)
    # Longer turns, since at the end of each one process waits for the other.
    one, two = _seconds([1, 2], turn=40)
    return [
        Figure(
            "engine harness over a bare GDScript loop",
            100 * (harness / bare - 1),
            "%",
            at_most=15,
            detail=f"{RUNS} runs: {harness:.1f} s against {bare:.1f} s",
        ),
        Figure(
            "two Godot processes over one",
            one / two,
            at_least=1.6,
            detail=f"{RUNS} runs: {two:.1f} s against {one:.1f} s",
        ),
    ]
