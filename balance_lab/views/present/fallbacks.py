"""Fallbacks for fields that a catalog's rows lack: one line a field, not one a row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from balance_lab.editing.inspect import InspectedValue, InspectResult
from balance_lab.format import counted
from balance_lab.views.blocks import Heading, Styled, Table, View
from balance_lab.views.present.common import value_text

_NAMED_ROWS = 4
_STEP = re.compile(r"::|[.:\[]")


@dataclass
class Gap:
    """One field of one catalog, and the rows where one fallback stands in for it."""

    name: str
    fallback: InspectedValue
    is_given: bool  # whether the game gives the field in some other row
    rows: dict[str, str] = field(default_factory=dict)  # by the address of each fallback


def find_gaps(result: InspectResult, values: Mapping[str, InspectedValue]) -> list[Gap]:
    owners: dict[str, tuple[str, str]] = {}
    given: set[tuple[str, str]] = set()
    held: set[str] = set()
    for catalog, rows in result["catalogs"].items():
        for key, row in rows.items():
            owners.setdefault(row["address"].removesuffix(":"), (catalog, key))
            owners[f"{catalog}.{key}"] = catalog, key
            for name, address in row["fields"].items():
                if address.startswith("res://"):
                    held.add(address)
                    given.add((catalog, _STEP.split(name)[-1]))
    gaps: dict[tuple[object, ...], Gap] = {}
    # A fallback for a value that the row has, but which is unknown, stays with its row.
    for address in (one for one in result["defaults_used"] if one not in held):
        heads = [address[: step.start()] for step in _STEP.finditer(address)]
        if owner := next((owners[head] for head in reversed(heads) if head in owners), None):
            value, name = values[address], _STEP.split(address)[-1]
            gap = gaps.setdefault(
                (owner[0], name, value["file"], value["line"]),
                Gap(f"{owner[0]}.{name}", value, (owner[0], name) in given),
            )
            gap.rows[address] = owner[1]
    return list(gaps.values())


def add_gaps(view: View, gaps: list[Gap]) -> None:
    for is_given, title in (
        (True, "fields that some rows lack"),
        (False, "fields that no row has: does the game call them something else?"),
    ):
        rows = []
        for gap in (gap for gap in gaps if gap.is_given == is_given):
            value, keys = gap.fallback, list(dict.fromkeys(gap.rows.values()))
            names = ", ".join(keys[:_NAMED_ROWS] + ["..."] * (len(keys) > _NAMED_ROWS))
            place = Styled(f"{value['file']}:{value['line']}", "note")
            where = f"in {counted(len(keys), 'row')} ({names})  (default!)"
            mark = Styled(where, "note" if is_given else "unsure")
            rows.append((gap.name, value_text(value["value"]), place, mark))
        if rows:
            view.add(Heading(title), Table((), rows, overflow="verbatim"))
