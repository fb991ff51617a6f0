"""A population of the party battle example against the same rules in GDScript, each on one core."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from balance_lab import open_lab, population
from balance_lab.jobs.request import Request
from balance_lab.jobs.session import Session
from balance_lab.lab.lab import Lab
from balance_lab.lab.monitor import Monitor
from balance_lab.lab.workspace import Workspace
from balance_lab.plan.cells import Cell
from balance_lab.plan.population import read_population
from balance_lab.runners.base import Batch
from balance_lab.runners.seeds import run_seeds
from tools.benchmarks.figure import Figure

EXAMPLE = Path(__file__).parents[2] / "examples" / "party_battle"
PLAYERS, MANY_PLAYERS, GDSCRIPT_PLAYERS = 10_000, 100_000, 400


def gdscript_lab(folder: Path, godot: str | None = None) -> Lab:
    """A copy of the example, whose bot plays one player's whole calendar in a run."""
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns(".godot"), dirs_exist_ok=True)
    shutil.copy(Path(__file__).with_suffix(".gd"), folder)
    plan = dataclasses.replace(open_lab(folder).plan, bot="res://population.gd")
    return Lab(Workspace(plan, jobs=1, godot=godot), asked_runner="engine")


def gdscript_players(lab: Lab, players: int, days: int, first: int = 0) -> Batch:
    settings, groups = read_population(lab.plan), []
    profiles = settings.profiles(lab.plan)
    for (label, cohort), profile in zip(settings.cohort.items(), profiles, strict=True):
        inputs = {name: getattr(settings, name) for name in ("churn", "stuck_churn", "stuck_days")}
        retry = profile.retry / (profile.retry + profile.replay)
        inputs |= {"days": days, "plays": cohort.plays, "retry": retry}
        setup = lab.setup(Cell("1", profile.style, profile.input_model))
        seeds = run_seeds(lab.seed, "signoff", label, first, first + round(players * cohort.share))
        groups.append((dataclasses.replace(setup, inputs=inputs), seeds))
    return Batch.of(groups)


def _godot_seconds(scratch: Path, players: int, first: int) -> tuple[float, float]:
    """The CPU time of every Godot process that it takes to play them, and their battles."""
    began = os.times().children_user + os.times().children_system
    with gdscript_lab(scratch / "game") as lab:
        outcomes = lab.runner.play(lab.data, gdscript_players(lab, players, 30, first))
    assert not outcomes.status.any(), outcomes.failures
    seconds = os.times().children_user + os.times().children_system - began
    return seconds, float(outcomes.metrics["runs"].sum())


def _gdscript_seconds_a_run(scratch: Path) -> float:
    """From the difference of two sizes, which leaves out Godot's start and the runner's checks."""
    with mock.patch.dict(os.environ, BALANCE_LAB_CACHE=str(scratch / "cache")):
        _godot_seconds(scratch, 10, 0)  # which imports the project
        few, many = _godot_seconds(scratch, 50, 10), _godot_seconds(scratch, GDSCRIPT_PLAYERS, 60)
    return (many[0] - few[0]) / (many[1] - few[1])


def _measure_here(players: int) -> None:
    with open_lab(EXAMPLE, jobs=1) as lab:
        population(lab, players=200, days=2)  # which compiles or loads the model
        began = time.process_time()
        runs = population(lab, players=players)["total_runs"]
        cpu = time.process_time() - began
    print(json.dumps({"cpu": cpu, "runs": runs, "megabytes": _peak_megabytes()}))


def _save_here(players: int) -> None:
    with tempfile.TemporaryDirectory() as out:
        arguments = {"players": players}
        request = Request("population", arguments, project=EXAMPLE, out=Path(out), save_runs=True)
        runs = Session(single_use=True).run(request, Monitor())["total_runs"]
    print(json.dumps({"runs": runs, "megabytes": _peak_megabytes()}))


def _peak_megabytes() -> float:
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def _measure_apart(players: int, *options: str) -> dict[str, float]:
    """In a process of its own, whose peak memory is then the population's."""
    command = [sys.executable, "-m", "tools.benchmarks.population", str(players), *options]
    ran = subprocess.run(command, cwd=EXAMPLE.parents[1], capture_output=True, check=True)
    figures: dict[str, float] = json.loads(ran.stdout)
    return figures


def measure() -> list[Figure]:
    usual, many = _measure_apart(PLAYERS), _measure_apart(MANY_PLAYERS)
    saved, more_saved = (
        _measure_apart(n, "--save-runs") for n in (MANY_PLAYERS // 4, MANY_PLAYERS)
    )
    with tempfile.TemporaryDirectory() as scratch:
        gdscript = _gdscript_seconds_a_run(Path(scratch)) * usual["runs"]
    detail = (
        f"{usual['cpu']:.2f} s of CPU for {usual['runs']:,} battles, against {gdscript:.0f} s "
        f"scaled from {GDSCRIPT_PLAYERS} players"
    )
    return [
        Figure(
            "10,000 players for 30 days, against GDScript",
            gdscript / usual["cpu"],
            at_least=100,
            detail=detail,
        ),
        Figure(
            "time of 100,000 players over that of 10,000",
            many["cpu"] / usual["cpu"],
            at_most=11,
            detail=f"{many['cpu']:.2f} against {usual['cpu']:.2f} s of CPU",
        ),
        Figure("peak memory of 100,000 players", many["megabytes"], "MB", at_most=1000),
        Figure(
            "peak memory of --save-runs, for four times the rows",
            more_saved["megabytes"] / saved["megabytes"],
            at_most=1.25,
            detail=f"{more_saved['megabytes']:.0f} MB for {more_saved['runs']:,} runs, against "
            f"{saved['megabytes']:.0f} MB for {saved['runs']:,}",
        ),
    ]


if __name__ == "__main__":
    (_save_here if "--save-runs" in sys.argv else _measure_here)(int(sys.argv[1]))
