"""Finds cells whose runs all end alike. They may be one run many times over."""

from collections.abc import Iterator, Mapping

import numpy as np

from balance_lab.lab.faults import cell_of
from balance_lab.plan.cells import Cell
from balance_lab.plan.targets import OF_THE_PLAYER
from balance_lab.runners.base import Batch, Column, Outcomes
from balance_lab.runners.maps import DIFFERENCE

# A win in 60 seconds with 3 stars may well come up a few times in a row. One in 58.417 does not.
ENOUGH_RUNS, ENOUGH_IF_ODD = 30, 5
_LEFT_OUT = (*OF_THE_PLAYER, DIFFERENCE)  # only every other run has that one


def likeness(
    batch: Batch, outcomes: Outcomes, known: Mapping[Cell, bool]
) -> Iterator[tuple[Cell, bool]]:
    """False for a cell with two runs of one setup that differ. True where enough were alike."""
    cells = [cell_of(setup) for setup in batch.setups]
    if all(known.get(cell) is False for cell in cells):
        return
    numbers = {name: one for name, one in outcomes.numbers.items() if name not in _LEFT_OUT}
    order = np.argsort(batch.setup_of_row, kind="stable")
    ends = np.cumsum(np.bincount(batch.setup_of_row, minlength=len(cells)))
    varied = {cell for cell in cells if known.get(cell) is False}
    for cell, rows in zip(cells, np.split(order, ends[:-1]), strict=True):
        if cell in varied or len(rows) < 2 or outcomes.status[rows].all():
            continue
        columns = (outcomes.status, *numbers.values(), *outcomes.tags.values())
        if not all(_is_constant(column[rows]) for column in columns):
            varied.add(cell)
            yield cell, False
            continue
        # Runs that tell only who won are alike in any level that is too easy.
        told = [
            float(one[rows[0]])
            for name, one in numbers.items()
            if name not in ("win_rate", "grade")
        ]
        told = [value for value in told if value and not np.isnan(value)]
        is_odd = any(value != round(value, 2) for value in told)
        if told and len(rows) >= (ENOUGH_IF_ODD if is_odd else ENOUGH_RUNS):
            yield cell, True


def _is_constant(column: Column) -> bool:
    return bool((column == column[0]).all() or (column != column).all())  # or all are NaN
