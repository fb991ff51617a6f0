"""Finds the runs of a batch that broke or timed out, each kind with the command that replays it."""

import shlex
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from balance_lab.gamedata.assignments import as_typed
from balance_lab.gamedata.data import GameData
from balance_lab.lab.study_log import Fault
from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.runners.base import Batch, Failure, Outcomes, Setup, Status
from balance_lab.runners.seeds import Phase

if TYPE_CHECKING:
    from balance_lab.lab.lab import Lab

TIMED_OUT = Failure("the run reached the limit of ticks or steps")
MAX_TRACED = 10  # in one batch: each costs a run


def void_infinite_runs(outcomes: Outcomes) -> Outcomes:
    """Count a run that reports an infinite number as broken: no mean could hold it."""
    status, failures = outcomes.status.copy(), dict(outcomes.failures)
    for name, column in {**outcomes.metrics, "time": outcomes.time}.items():
        if column is not None and np.isinf(column).any():
            rows = np.flatnonzero(np.isinf(column) & (status == Status.FINISHED))
            status[rows] = Status.BROKEN
            failures |= dict.fromkeys(rows.tolist(), Failure(f"'{name}' is infinite at the end"))
    return replace(outcomes, status=status, failures=failures)


def faults_of(lab: "Lab", data: GameData, batch: Batch, outcomes: Outcomes) -> Iterator[Fault]:
    places: dict[Hashable, tuple[Failure, list[int]]] = {}
    traced: dict[Failure, Failure] = {}
    for row, failure in sorted(outcomes.failures.items()):
        if failure.file and not failure.line and failure not in traced and len(traced) < MAX_TRACED:
            # A runner may find the line for only a batch's first such fault, so play it alone.
            alone = lab.runner.play(data, batch.rows(slice(row, row + 1)))
            traced[failure] = alone.failures.get(0, failure)
        failure = traced.get(failure, failure)
        places.setdefault(failure.place, (failure, []))[1].append(row)
    if late := np.flatnonzero(outcomes.status == Status.TIMED_OUT).tolist():
        places[None] = TIMED_OUT, late
    for failure, (row, *others) in places.values():
        setup = batch.setups[batch.setup_of_row[row]]
        own = {name: column[row].tolist() for name, column in batch.columns.items()}
        run = None if batch.runs is None else int(batch.runs[row])
        cell, replay = cell_of(setup), ""
        is_usual = not own and not lab.asked_players  # a replay has only the saved players
        if batch.phase and run is not None and is_usual and setup.facts == lab.setup(cell).facts:
            replay = replay_command(lab, data, cell, batch.phase, run)
        status = "timed_out" if failure is TIMED_OUT else "broken"
        yield Fault(status, 1 + len(others), failure, setup, {**setup.inputs, **own}, run, replay)  # type: ignore[arg-type]


def cell_of(setup: Setup) -> Cell:
    return Cell(setup.level, setup.style, setup.input_model, setup.loadout_id, setup.mode)


def replay_command(lab: "Lab", data: GameData, cell: Cell, phase: Phase, run: int) -> str:
    """With no path of this machine. The command line adds `--project` as it prints."""
    words = ["--level", cell.level, "--style", cell.style, "--input", cell.input_model]
    if cell.loadout_id != lab.plan.loadout_id(cell.level):
        words += ["--loadout", cell.loadout_id]
    if cell.mode != CAMPAIGN:
        words += ["--mode", cell.mode]
    words += ["--run", str(run), "--seed", str(lab.seed), "--runner", lab.runner_name]
    if phase != "signoff":
        words += ["--phase", phase]
    if lab.reaction_scale != 1:
        words += ["--reaction-scale", str(lab.reaction_scale)]
    if lab.other_fps:
        words += ["--fps", str(lab.other_fps)]
    for assignment in as_typed(data.overrides):
        words += ["--set", assignment]
    return shlex.join(["balance_lab", "replay", *words])
