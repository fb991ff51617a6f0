"""A plain tick loop written with the kit, against the same rules in Rust."""

import ctypes
import json
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import balance_lab
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import Batch, Status
from balance_lab.runners.kernel.rows import Words
from balance_lab.runners.seeds import mix_many, name_key, run_seeds
from tools.benchmarks.figure import Figure
from tools.benchmarks.turns import in_turns, one_core

SIEGE = Path(__file__).parent / "siege"
RUNS = 250  # of one call, as in twin.rs
ROUNDS = 60

Way = Callable[[Words], bytes]  # from seeds to each run's time, wall and cash


def in_rust(folder: Path) -> Way:
    """Compiled for this machine's own processor, as numba compiles."""
    library = folder / "twin.dll"
    options = ["--edition=2021", "--crate-type=cdylib", "-Copt-level=3", "-Ctarget-cpu=native"]
    options += ["-Ccodegen-units=1", "-Cpanic=abort"]
    subprocess.run(["rustc", *options, SIEGE / "twin.rs", "-o", library], check=True)
    twin = ctypes.CDLL(str(library))
    params = json.loads((SIEGE / "game.json").read_text(encoding="utf-8"))
    numbers = [one for kind in params.pop("kinds") for one in kind.values()] + [*params.values()]
    game = b"".join(struct.pack("q" if isinstance(one, int) else "d", one) for one in numbers)

    def play(seeds: Words) -> bytes:
        streams = np.column_stack([mix_many(seeds, name_key(one)) for one in ("spawns", "combat")])
        outcomes = np.zeros((RUNS, 3))
        twin.play(game, streams.ctypes, outcomes.ctypes)
        return outcomes.tobytes()

    return play


def with_the_kit(lab: Lab) -> Way:
    setup = lab.setup(lab.plan.cells(lab.data, None, None, None, None)[0])

    def play(seeds: Words) -> bytes:
        ends = lab.runner.play(lab.data, Batch.of([(setup, seeds)]))
        assert (ends.status == Status.FINISHED).all()
        return np.column_stack([ends.time, ends.metrics["wall"], ends.metrics["cash"]]).tobytes()

    return play


def seeds_of(turn: int) -> Words:
    return run_seeds(42, "search", "benchmark", turn * RUNS, (turn + 1) * RUNS)


def measure() -> list[Figure]:
    if not shutil.which("rustc"):
        print("  skipped: rustc is not installed", file=sys.stderr)
        return []
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        balance_lab.open_lab(SIEGE, jobs=1) as lab,
        one_core(),
    ):
        ways = [with_the_kit(lab), in_rust(Path(folder))]
        in_turns(ways, [seeds_of(0)])  # which compiles
        kit, rust = in_turns(ways, map(seeds_of, range(ROUNDS)), time.process_time)
    detail = f"{kit / ROUNDS / RUNS * 1e6:.0f} us a run against {rust / ROUNDS / RUNS * 1e6:.0f} us"
    return [Figure("the kit's tick loop against Rust", rust / kit, at_least=0.95, detail=detail)]
