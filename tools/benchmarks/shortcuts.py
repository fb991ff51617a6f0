"""What the engine's shortcuts save, with the same outcomes."""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import balance_lab
from balance_lab.runners.base import Batch
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.outcome_digest import outcome_digest
from tools.benchmarks.figure import Figure

HERE = Path(__file__).parent
RUNS = 300  # what a cell plays by default


def _play(root: Path, loadout: str | None, runs: int, shortcuts: bool) -> tuple[float, bytes]:
    """The CPU seconds of every Godot, with launches and checks, and how the runs ended."""
    with balance_lab.open_lab(root, jobs=1) as opened:
        engine = replace(opened.plan.engine, shortcuts=shortcuts, store_runs=False)
        before = os.times()
        with opened.apart(replace(opened.plan, engine=engine)) as lab:
            setup = lab.setup(lab.plan.cells(lab.data, None, "average", "mouse", loadout)[0])
            seeds = run_seeds(lab.seed, "signoff", setup.level, 0, runs)
            outcomes = lab.play(lab.data, Batch.of([(setup, seeds)]))
    if outcomes.status.any():
        raise AssertionError(f"some runs did not finish: {outcomes.failures}")
    after = os.times()
    user, system = after[2] - before[2], after[3] - before[3]
    return user + system, outcome_digest(outcomes)


def _figure(name: str, root: Path, loadout: str | None, runs: int, at_most: float | None) -> Figure:
    _play(root, loadout, 1, False)  # Godot imports a project once, so that is not timed
    (plain, one), (fast, other) = (_play(root, loadout, runs, on) for on in (False, True))
    if one != other:
        raise AssertionError("the shortcuts changed a run")
    detail = f"{runs} runs: {fast:.1f} s against {plain:.1f} s"
    return Figure(f"CPU with shortcuts, {name}", fast / plain, at_most=at_most, detail=detail)


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "project.godot").write_text("config_version=5\n")
        (root / "balance_lab.toml").write_text('[runner]\nbot = "drawn_arena.gd"\n')
        shutil.copy(HERE / "drawn_arena.gd", root)
        drawn = _figure("a game that draws by hand", root, None, RUNS, 0.25)
    example = HERE.parents[1] / "examples" / "tower_defense"
    return [drawn, _figure("the tower defense example", example, "by_hand", 60, None)]
