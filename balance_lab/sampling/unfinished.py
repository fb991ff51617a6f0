"""The runs that broke or timed out, each kind with the command that replays it."""

import json
import shlex
from collections.abc import Iterable
from typing import Literal, NotRequired

from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.runners.base import Failure
from balance_lab.sampling.batching import Request, play_blocks
from balance_lab.sampling.cell_result import CellKey, cell_key
from balance_lab.sampling.matrix import Matrix
from balance_lab.sampling.tally import Fault, place_of

MAX_TRACED = 10  # each costs a run
_TIMED_OUT = Failure("the run reached the limit of ticks or steps")


class Unfinished(CellKey):
    """The runs that ended in one way. The key, `run` and the place are those of the first."""

    status: Literal["broken", "timed_out"]
    count: int
    message: str
    file: NotRequired[str]
    line: NotRequired[int]
    traceback: NotRequired[str]
    run: int
    replay: str


def unfinished_runs(*matrices: Matrix) -> list[Unfinished]:
    """One entry for each place where runs broke, then one for all the runs that timed out."""
    found: dict[object, Unfinished] = {}
    traced: dict[Failure, Failure] = {}
    for matrix in matrices:
        for cell in matrix.tallies:
            for fault in _faults(matrix, cell):
                failure = fault.failure
                if failure.file and not failure.line:
                    if failure not in traced and len(traced) < MAX_TRACED:
                        traced[failure] = _trace(matrix, cell, fault)
                    failure = traced.get(failure, failure)
                if place_of(failure) not in found:
                    found[place_of(failure)] = _entry(matrix, cell, failure, fault.first_run)
                found[place_of(failure)]["count"] += fault.count
    return sorted(found.values(), key=lambda entry: entry["status"])


def any_broke(unfinished: Iterable[Unfinished]) -> bool:
    return any(entry["status"] == "broken" for entry in unfinished)


def replay_command(matrix: Matrix, cell: Cell, run: int) -> str:
    """With no path of this machine. The command line adds `--project` as it prints."""
    lab = matrix.lab
    words = ["--level", cell.level, "--style", cell.style, "--input", cell.input_model]
    if cell.loadout_id != lab.plan.loadout_id(cell.level):
        words += ["--loadout", cell.loadout_id]
    if cell.mode != CAMPAIGN:
        words += ["--mode", cell.mode]
    words += ["--run", str(run), "--seed", str(lab.seed), "--runner", matrix.runner_name]
    if matrix.phase != "signoff":
        words += ["--phase", matrix.phase]
    if matrix.reaction_scale != 1:
        words += ["--reaction-scale", str(matrix.reaction_scale)]
    for address, value in matrix.data.overrides.items():
        text = f'"{value}"' if isinstance(value, str) else json.dumps(value)
        words += ["--set", f"{address}={text}"]
    return shlex.join(["balance_lab", "replay", *words])


def _faults(matrix: Matrix, cell: Cell) -> list[Fault]:
    tally = matrix.tallies[cell]
    faults = list(tally.faults.values())
    if tally.first_timed_out is not None:
        faults.append(Fault(_TIMED_OUT, tally.first_timed_out, tally.timed_out))
    return faults


def _trace(matrix: Matrix, cell: Cell, fault: Fault) -> Failure:
    """A runner may find the line for only a batch's first such fault, so play this one alone."""
    lab, run = matrix.lab, fault.first_run
    alone = [Request(cell, matrix.setup(cell), range(run, run + 1))]
    (block,) = play_blocks(lab.preview(), matrix.data, alone, matrix.phase)
    return block.outcomes.failures.get(0, fault.failure)


def _entry(matrix: Matrix, cell: Cell, failure: Failure, run: int) -> Unfinished:
    entry: Unfinished = {
        **cell_key(cell),  # type: ignore[typeddict-item]
        "status": "timed_out" if failure is _TIMED_OUT else "broken",
        "count": 0,
        "message": failure.message,
        "run": run,
        "replay": replay_command(matrix, cell, run),
    }
    if failure.file:
        entry["file"] = failure.file
    if failure.line:
        entry["line"] = failure.line
    if failure.traceback:
        entry["traceback"] = failure.traceback
    return entry
