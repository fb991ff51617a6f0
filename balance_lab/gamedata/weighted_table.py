"""A game's weighted table, in any of the shapes that games give one."""

import math
from dataclasses import dataclass

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Tree, Value

WEIGHT = "weight"


@dataclass(frozen=True)
class Entry:
    """A row of a weighted table."""

    key: str  # its index, its key or its id in the catalog
    weight: float
    row: Tree


def rows_of(data: GameData, source: str) -> dict[str, Tree]:
    """The rows of a catalog, or the members of the array or dictionary at an address."""
    if source in data.catalogs:
        return dict(data.catalogs[source])
    if not {".", ":"} & set(source):
        raise BalanceLabError(
            f"'{source}' is neither a catalog nor an address", hint=suggest(source, data.catalogs)
        )
    table = data.project.tree(source)
    if not isinstance(table, Branch) or not table.children:
        why = f": {table.reason}" if isinstance(table, Value) and table.reason else ""
        raise BalanceLabError(f"{source} is not a table with rows{why}")
    return {str(key): row for key, row in table.children.items()}


def read_weighted(data: GameData, source: str, field: str | int = WEIGHT) -> list[Entry]:
    """Rows are bare weights, or have one in `field`. A `guaranteed` row is never drawn."""
    entries = [Entry(key, _weight(row, field), row) for key, row in rows_of(data, source).items()]
    if not any(entry.weight for entry in entries):
        raise BalanceLabError(f"no weight in {source} is above zero")
    return entries


def is_guaranteed(row: Tree) -> bool:
    flag = row.children.get("guaranteed") if isinstance(row, Branch) else None
    return isinstance(flag, Value) and flag.value is True


def _weight(row: Tree, field: str | int) -> float:
    if row is None or is_guaranteed(row):
        return 0.0
    found = row.children.get(field) if isinstance(row, Branch) else row
    if not isinstance(found, Value):
        assert isinstance(row, Branch)
        raise BalanceLabError(
            f"{row.address} has no number '{field}'",
            hint=f"{suggest(str(field), map(str, row.children))} The key `weight` names the field.",
        )
    weight = found.value
    if (
        isinstance(weight, bool)
        or not isinstance(weight, int | float)
        or not 0 <= weight < math.inf
    ):
        problem = f"unknown: {found.reason}" if weight is None else f"{weight!r}, not 0 or more"
        message = f"the weight {found.address} is {problem}"
        raise BalanceLabError(message, file=found.file, line=found.line)
    return float(weight)
