"""The check that a seed decides a run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from balance_lab.format import cell_name
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Column, Outcomes, Status
from balance_lab.runners.engine.repeat_check import RepeatError
from balance_lab.sampling.batching import Request, batch_of
from balance_lab.sampling.cell_result import cell_key
from balance_lab.studies.gate.check import Check, failed, passed

NAME = "repeatability"
RUNS = {"kernel": 200, "engine": 24}


def check_repeats(lab: Lab, cells: Sequence[Cell]) -> Check:
    """Plays runs from all over the matrix, then the same runs in the opposite order."""
    count = RUNS[lab.runner_name]
    chosen = [(cells[run * len(cells) // count], run) for run in range(count)]
    rows = [Request(cell, lab.setup(cell), range(run, run + 1)) for cell, run in chosen]
    with _forgetful(lab) as afresh, lab.monitor.task("Checking that runs repeat"):
        try:
            first = _facts(afresh.play(lab.data, batch_of(lab, rows, "signoff")))
            second = _facts(afresh.play(lab.data, batch_of(lab, rows[::-1], "signoff")))[::-1]
        except RepeatError as error:
            return failed(NAME, error.message, [], "\n".join(error.causes))
    findings = [
        f"{cell_name(cell_key(cell))}, run {run}: {difference}"
        for (cell, run), one, other in zip(chosen, first, second, strict=True)
        if (difference := _difference(one, other))
    ]
    if not findings:
        return passed(NAME, f"{count} runs came out the same when played again")
    return failed(
        NAME,
        f"{len(findings)} of {count} runs did not repeat",
        findings,
        "Draw every random number from the run's streams, and keep no state between runs.",
    )


def _forgetful(lab: Lab) -> Lab:
    """A stored run would repeat whatever the game did."""
    engine = replace(lab.plan.engine, store_runs=False, repeat_check=True)
    return lab.preview().apart(replace(lab.plan, engine=engine))


def _facts(outcomes: Outcomes) -> list[dict[str, object]]:
    """Of each run. A broken one has none: another check reports it."""
    columns: dict[str, Column | None] = {"won": outcomes.won, "grade": outcomes.grade}
    columns["time"] = outcomes.time
    columns |= {f"metric {name}": column for name, column in outcomes.metrics.items()}
    columns |= {f"tag {name}": column for name, column in outcomes.tags.items()}
    values = {name: column.tolist() for name, column in columns.items() if column is not None}
    facts: list[dict[str, object]] = []
    for row, status in enumerate(outcomes.status.tolist()):
        facts.append({} if status == Status.BROKEN else {"timed_out": status == Status.TIMED_OUT})
        if status == Status.FINISHED:
            facts[-1] |= {name: one[row] for name, one in values.items() if _reported(one[row])}
    return facts


def _reported(value: object) -> bool:
    return not np.isnan(value) if isinstance(value, float) else value != ""


def _difference(one: dict[str, object], other: dict[str, object]) -> str:
    names = (name for name in one | other if one.get(name) != other.get(name))
    name = next(names, None) if one and other else None
    return f"{name} was {one.get(name)} and then {other.get(name)}" if name else ""
