"""The check that a seed decides a run."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from balance_lab.format import cell_name
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell, cell_key
from balance_lab.runners.base import Outcomes, Status
from balance_lab.runners.engine.repeat_check import RepeatError
from balance_lab.runners.maps import DIFFERENCE
from balance_lab.runners.sources import hash_of
from balance_lab.sampling.batching import Request, batch_of
from balance_lab.studies.gate.result import Ruling

RUNS = {"kernel": 200, "engine": 24}


def check_repeats(lab: Lab, cells: Sequence[Cell]) -> Ruling:
    """Plays runs from all over the matrix, then the same runs in the opposite order."""
    count = RUNS[lab.runner_name]
    chosen = [(cells[run * len(cells) // count], run) for run in range(count)]
    rows = [Request(cell, lab.setup(cell), range(run, run + 1)) for cell, run in chosen]
    # A stored run would repeat whatever the game did.
    engine = replace(lab.plan.engine, store_runs=False, repeat_check=True)
    forgetful = lab.preview().apart(replace(lab.plan, engine=engine))
    with forgetful, lab.monitor.task("Checking that runs repeat"):
        try:
            first = forgetful.play(lab.data, batch_of(lab, rows, "signoff"))
            second = forgetful.play(lab.data, batch_of(lab, rows[::-1], "signoff"))
        except RepeatError as error:
            return Ruling("failed", error.message, [], "\n".join(error.causes))
    findings = [
        f"{cell_name(cell_key(cell))}, run {run}: {difference}"
        for cell, run in chosen
        if (difference := _difference(_facts(first, run), _facts(second, count - 1 - run)))
    ]
    if not findings:
        return Ruling("passed", f"{count} runs came out the same when played again")
    advice = "Draw every random number from the run's streams, and keep no state between runs."
    return Ruling("failed", f"{len(findings)} of {count} runs did not repeat", findings, advice)


def _facts(outcomes: Outcomes, row: int) -> dict[str, object]:
    """What one run reported. A broken one has no facts: another check reports it."""
    if outcomes.status[row] != Status.FINISHED:
        return {} if outcomes.status[row] == Status.BROKEN else {"timed_out": True}
    columns: dict[str, Any] = {"won": outcomes.won, "grade": outcomes.grade, "time": outcomes.time}
    columns |= {f"metric {name}": column for name, column in outcomes.metrics.items()}
    columns.pop(f"metric {DIFFERENCE}", None)  # it takes two runs, in their order
    values = {name: column.item(row) for name, column in columns.items() if column is not None}
    numbers = {name: value for name, value in values.items() if not math.isnan(value)}
    tags = {f"tag {name}": column[row] for name, column in outcomes.tags.items() if column[row]}
    return {"timed_out": False, **numbers, **tags, "its maps": _digest(outcomes, row)}


def _digest(outcomes: Outcomes, row: int) -> str:
    return hash_of(list(map(repr, outcomes.maps.get(row, ()))))[:8]


def _difference(one: dict[str, object], other: dict[str, object]) -> str:
    for name in one | other if one and other else ():
        if one.get(name) != other.get(name):
            return f"{name} was {one.get(name)} and then {other.get(name)}"
    return ""
