"""golden/cells.json: the cells that calibration plays, and how near the model must come."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.lab.lab import Lab
from balance_lab.lab.stored import read_json, refuse_newer
from balance_lab.plan.cells import CAMPAIGN, DEFAULT, Cell
from balance_lab.plan.targets import WIN_RATE

CELLS_FILE = "golden/cells.json"
DEFAULT_TOLERANCE = 0.05
FEWEST, MOST = 3, 5

# A cell may be pasted from a result, whose names for these are longer.
_AXES = {"session_id": "level", "input_model": "input", "loadout_id": "loadout"}


class CellsFile(NamedTuple):
    """The cells to calibrate on, and their tolerances."""

    name: str
    cells: tuple[Cell, ...]
    tolerances: Mapping[str, float]  # the win rate's first


def read_cells(lab: Lab, path: str | Path | None = None) -> CellsFile:
    name = str(path or CELLS_FILE)
    try:
        document = _load(lab, Path(path) if path else lab.plan.root / CELLS_FILE, name)
        return CellsFile(name, _cells(lab, document.get("cells")), _tolerances(document))
    except BalanceLabError as error:
        error.file = error.file or name
        raise


def _load(lab: Lab, path: Path, name: str) -> dict[str, Any]:
    document = read_json(path, name, "" if path.is_file() else _example(lab))
    refuse_newer(document, name)
    if isinstance(document, list):
        document = {"cells": document}
    table = _table(document, "the file", ("schema_version", "cells", "tolerance", "metrics"))
    if table.get("schema_version", 1) != 1:
        raise BalanceLabError("'schema_version' must be 1")
    return table


def _example(lab: Lab) -> str:
    levels = lab.plan.levels(lab.data)
    picks = zip((0, len(levels) // 2, -1), ("afk", "casual", "average"), strict=True)
    cells = ",\n  ".join(json.dumps({"level": levels[at], "style": style}) for at, style in picks)
    return f'It lists the cells to calibrate on. For example:\n{{"cells": [\n  {cells}\n]}}'


def _table(value: object, what: str, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BalanceLabError(f"{what} must be an object, in braces")
    for key in value:
        if key not in keys:
            raise BalanceLabError(f"unknown key '{key}' in {what}", hint=suggest(key, keys))
    return value


def _cells(lab: Lab, entries: object) -> tuple[Cell, ...]:
    if not isinstance(entries, list) or not FEWEST <= len(entries) <= MOST:
        raise BalanceLabError(f"'cells' must list {FEWEST} to {MOST} cells", hint=_example(lab))
    cells = tuple(_cell(lab, entry, f"cell {number}") for number, entry in enumerate(entries, 1))
    if len(set(cells)) < len(cells):
        raise BalanceLabError("a cell is listed twice")
    casual = lab.plan.styles["casual"].figures
    if not any(
        lab.plan.styles[cell.style].figures[figure] >= casual[figure]
        for cell in cells
        for figure in ("reaction_mean", "blunder_chance")
    ):
        raise BalanceLabError(
            "no cell has a weak style",
            hint="Add one with afk or casual. A strong player wins under a wrong model too.",
        )
    return cells


def _cell(lab: Lab, entry: object, what: str) -> Cell:
    keys = ("level", "style", "input", "loadout", "mode", *_AXES)
    given = {_AXES.get(key, key): value for key, value in _table(entry, what, keys).items()}
    given = {"input": lab.plan.matrix.inputs[0], "loadout": DEFAULT, "mode": CAMPAIGN} | given
    for axis in keys[:5]:
        if type(given.get(axis)) not in (str, int):
            raise BalanceLabError(f"{what} needs '{axis}' to be one name")
    level, style, input_model, loadout, mode = (str(given[axis]) for axis in keys[:5])
    return lab.plan.cells(lab.data, level, style, input_model, loadout, mode)[0]


def _tolerances(document: Mapping[str, Any]) -> dict[str, float]:
    metrics = document.get("metrics", {})
    if not isinstance(metrics, dict):
        raise BalanceLabError("'metrics' must give each one's tolerance, as in {\"time\": 3.0}")
    tolerances = {WIN_RATE: document.get("tolerance", DEFAULT_TOLERANCE), **metrics}
    for name, tolerance in tolerances.items():
        if type(tolerance) not in (int, float) or not 0 < tolerance < 1e300:
            raise BalanceLabError(f"the tolerance of {name} must be a number above 0")
    if tolerances[WIN_RATE] >= 1:
        raise BalanceLabError("'tolerance' is a share, below 1: five points are 0.05")
    return {name: float(tolerance) for name, tolerance in tolerances.items()}
