"""A cell of the matrix, and the loadouts that it can be played with."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.plan.document import Document

CAMPAIGN = "campaign"
DEFAULT = "default"


@dataclass(frozen=True)
class Cell:
    """One level, played by one style on one input with one loadout, in one mode."""

    level: str
    style: str
    input_model: str
    loadout_id: str = DEFAULT
    mode: str = CAMPAIGN


class CellKey(TypedDict):
    """What names a cell. `session_id` is its level."""

    session_id: str
    style: str
    input_model: str
    loadout_id: str
    mode: str


def cell_key(cell: Cell) -> CellKey:
    return CellKey(
        session_id=cell.level,
        style=cell.style,
        input_model=cell.input_model,
        loadout_id=cell.loadout_id,
        mode=cell.mode,
    )


@dataclass(frozen=True)
class Loadout:
    """A named set of inputs that a run starts with."""

    name: str
    inputs: Mapping[str, Any]  # JSON values, handed to the model or bot
    levels: tuple[str, ...] = ()  # those that it is the default for


def read_loadouts(document: Document) -> dict[str, Loadout]:
    loadouts = {DEFAULT: Loadout(DEFAULT, {})}
    owners: dict[str, str] = {}
    for name, table in document.section("loadout").items():
        levels = tuple(map(str, table.get("levels", ())))
        for level in levels:
            if owners.setdefault(level, name) != name:
                raise document.error(
                    ("loadout", name, "levels"),
                    f"level '{level}' has two default loadouts, '{owners[level]}' and '{name}'",
                )
        inputs = table.get("inputs", {})
        try:
            json.dumps(inputs, allow_nan=False)
        except ValueError:
            raise document.error(("loadout", name, "inputs"), "inputs must be finite") from None
        loadouts[name] = Loadout(name, inputs, levels)
    return loadouts


def choose(kind: str, asked: Iterable[str | int] | str | int, known: Collection[str]) -> list[str]:
    """The names that a user asked for, each once. Letter case counts only to break a tie."""
    chosen = []
    for name in map(str, [asked] if isinstance(asked, str | int) else asked):
        alike = [name] if name in known else [k for k in known if k.lower() == name.lower()]
        if len(alike) != 1:
            raise BalanceLabError(f"unknown {kind} '{name}'", hint=suggest(name, known))
        chosen.append(alike[0])
    return list(dict.fromkeys(chosen))
