"""Reads the played cells of a saved document, and checks just what a comparison needs of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.lab.stored import read_json, refuse_newer
from balance_lab.plan.cells import CellKey

COMMANDS = ("simulate", "mode", "gate", "snapshot")
KEY_FIELDS = tuple(CellKey.__annotations__)

_HINT = "Save one with `balance_lab simulate --out DIR` or `balance_lab gate --out DIR`."
_TEXT = {"type": "string"}
_COUNT = {"type": "integer", "minimum": 0, "maximum": 10**12}
_FIGURE = {"type": ["number", "null"]}


def _object(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": required | optional}


_TARGET = _object(
    {
        "metric": _TEXT,
        "statistic": {"enum": ["rate", "mean", "quantile"]},
        "hard": {"type": "boolean"},
        "n": _COUNT,
        **dict.fromkeys(("value", "ci_low", "ci_high"), _FIGURE),
    },
    quantile={"type": "number"},
)
_CELL = _object(
    {
        **dict.fromkeys(KEY_FIELDS, _TEXT),
        **dict.fromkeys(("n", "broken", "timed_out", "wins"), _COUNT),
        "targets": {"type": "array", "items": _TARGET},
    },
    verdict=_TEXT,
)
_KEPT_FIGURE = _object(
    {
        **dict.fromkeys(("study", "subject", "measure"), _TEXT),
        "statistic": {"enum": ["rate", "mean", "quantile"]},
        "n": _COUNT,
        "value": _FIGURE,
        "error": {**_FIGURE, "minimum": 0},
    }
)
_DOCUMENT = _object(
    {
        "schema_version": {"const": 1},
        "game_data_hash": _TEXT,
        "seed": {"type": "integer"},
        "runner": _TEXT,
        "cells": {"type": "array", "items": _CELL},
    },
    fingerprint=_TEXT,
    figures={"type": "array", "items": _KEPT_FIGURE},
    notices={"type": "array", "items": _object({"code": _TEXT, "message": _TEXT})},
    alpha={"type": "number", "minimum": 1e-12, "exclusiveMaximum": 1},
    values={"type": "object", "additionalProperties": {"type": ["number", "string", "boolean"]}},
    files={"type": "object", "additionalProperties": _TEXT},
)


def key_of(cell: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(cell[field] for field in KEY_FIELDS)


def read_saved(path: Path, name: str) -> Mapping[str, Any]:
    return checked(read_json(path, name, _HINT), name)


def checked(document: Any, name: str) -> Mapping[str, Any]:
    refuse_newer(document, name)
    if fault := _fault(document):
        raise BalanceLabError(f"cannot be compared: {fault}", file=name, hint=_HINT)
    return dict(document)


def _fault(document: Any) -> str:
    import jsonschema

    if not isinstance(document, dict) or "command" not in document:
        return "it is not a result of balance_lab"
    if document["command"] == "error":
        return "the command that wrote it failed, so it holds an error and no cells"
    if document["command"] not in COMMANDS:
        return f"it is a result of `{document['command']}`, not of simulate, mode or gate"
    for error in jsonschema.Draft202012Validator(_DOCUMENT).iter_errors(document):
        return f"at {error.json_path}: {error.message[:200]}"
    seen = set()
    for cell in document["cells"]:
        key = key_of(cell)
        if key in seen:
            return f"it has the cell {', '.join(key)} twice"
        if not _adds_up(cell):
            return f"the counts of the cell {', '.join(key)} do not add up"
        seen.add(key)
    return "" if seen else "it has no played cells"


def _adds_up(cell: Mapping[str, Any]) -> bool:
    finished = cell["n"] - cell["broken"] - cell["timed_out"]
    rates = [one["value"] or 0 for one in cell["targets"] if one["statistic"] == "rate"]
    counts = [cell["wins"], *(one["n"] for one in cell["targets"])]
    return cell["n"] > 0 and max(counts) <= finished and all(0 <= rate <= 1 for rate in rates)
