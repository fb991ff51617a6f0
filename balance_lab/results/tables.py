"""A result as tidy tables. Their columns come from its schema, and so never from its content.

The result's own fields make the table COMMAND_result. Each list or map in it makes a table named by
its path, with a row for each item. A nested object's fields become columns of the table around it.
"""

import json
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from balance_lab.gamedata.value import Scalar
from balance_lab.results.schema import shipped_schema

Kind: TypeAlias = Literal["boolean", "integer", "number", "string"]
Schema: TypeAlias = Mapping[str, Any]
Keys: TypeAlias = tuple[str | int, ...]

# A table inside a cell repeats the cell's key, so that it can be read without a join.
_REPEATED = ("session_id", "style", "input_model", "loadout_id", "mode")
_KINDS: dict[type, str] = {bool: "boolean", int: "integer", float: "number", str: "string"}


@dataclass
class ResultTable:
    """One tidy table of a result."""

    name: str
    columns: dict[str, Kind] = field(default_factory=dict)
    rows: list[list[Scalar | None]] = field(default_factory=list)
    present: bool = False  # the result has its list or map, though that may be empty


@dataclass
class _Layout:
    """The mapping from one list or map of a result to its table's columns."""

    table: ResultTable
    is_map: bool
    handed_down: list[str] = field(default_factory=list)  # the columns that inner tables repeat
    inherited: list[str] = field(default_factory=list)
    row_column: str = ""
    key_column: str = ""
    own: dict[str, Keys] = field(default_factory=dict)  # where in an item each column's value is
    inner: list[tuple[Keys, "_Layout"]] = field(default_factory=list)


def tables_of(result: Mapping[str, Any], prefix: str) -> list[ResultTable]:
    """Every table that this command can have, with the rows that this result has."""
    schema = shipped_schema(result["command"])
    builder = _LayoutBuilder(prefix, schema.get("$defs", {}))
    root = builder.layout((), schema, None, False, ())
    _fill(root, [result], {})
    return list(builder.tables.values())


def unique_name(name: str, taken: Collection[str]) -> str:
    """SQL tells no names apart by their letter case."""
    lowered = {one.lower() for one in taken}
    numbered = (f"{name}_{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(one for one in numbered if one.lower() not in lowered)


class _LayoutBuilder:
    """A builder of table layouts from a result's schema."""

    def __init__(self, command: str, definitions: Mapping[str, Schema]) -> None:
        self._command = command
        self._definitions = definitions
        self.tables: dict[str, ResultTable] = {}

    def layout(
        self, path: Keys, item: Schema, outer: _Layout | None, is_map: bool, within: tuple[str, ...]
    ) -> _Layout:
        label = "_".join(map(str, path)) or "result"
        name = unique_name(f"{self._command}_{label}", [*self.tables, f"{self._command}_runs"])
        parts = list(self._parts((), item, within))
        # A list of lists, or a map of maps, is one table. Its outer level only adds a column.
        is_outer_level = any(not keys and _members(schema) for keys, schema, _ in parts)
        layout = _Layout(ResultTable(name), is_map)
        if not is_outer_level:
            self.tables[name] = layout.table

        def add(column: str, kind: Kind) -> str:
            column = unique_name(column, layout.table.columns)
            layout.table.columns[column] = kind
            return column

        if outer:
            own_names = {keys[0] for keys, schema, _ in parts if keys and not _members(schema)}
            layout.inherited = [one for one in outer.handed_down if one not in own_names]
            layout.table.columns |= {one: outer.table.columns[one] for one in layout.inherited}
            layout.handed_down = list(layout.inherited)
        if outer and not is_outer_level:
            layout.row_column = add(f"{label}_row", "integer")
            layout.handed_down.append(layout.row_column)
        if is_map or is_outer_level:
            layout.key_column = add("key", "string") if is_map else add("position", "integer")
            layout.handed_down.append(layout.key_column)
        for keys, schema, _ in parts:
            column = "_".join(map(str, keys)) or "value"
            if _is_band(keys, schema):
                layout.own[add(f"{column}_low", "number")] = (*keys, 0)
                layout.own[add(f"{column}_high", "number")] = (*keys, 1)
            elif not _members(schema):
                layout.own[add(column, _kind(schema))] = keys
        layout.handed_down += [one for one in layout.own if one in _REPEATED]
        for keys, schema, around in parts:
            if (members := _members(schema)) and not _is_band(keys, schema):
                holds_map = schema["type"] == "object"
                inner = self.layout((*path, *keys), members[0], layout, holds_map, around)
                layout.inner.append((keys, inner))
        return layout

    def _parts(
        self, keys: Keys, schema: Schema, within: tuple[str, ...]
    ) -> Iterator[tuple[Keys, Schema, tuple[str, ...]]]:
        """The scalars, lists and maps of an item, through its nested objects."""
        choices = [one for one in schema.get("anyOf", ()) if one.get("type") != "null"]
        if len(choices) == 1:
            schema = choices[0]
        if name := schema.get("$ref", "").rpartition("/")[2]:
            # A type that contains itself has no fixed columns, and stays JSON.
            schema, within = {} if name in within else self._definitions[name], (*within, name)
        if "properties" in schema:
            for key, inner in schema["properties"].items():
                yield from self._parts((*keys, key), inner, within)
        else:
            yield keys, schema, within


def _members(schema: Schema) -> list[Schema]:
    """The schema of a list's items or a map's values, if it is either."""
    return [schema[key] for key in ("items", "additionalProperties") if key in schema]


def _is_band(keys: Keys, schema: Schema) -> bool:
    named = bool(keys) and str(keys[-1]).rpartition("_")[2] == "band"
    return named and "items" in schema and _kind(schema["items"]) == "number"


def _kind(schema: Schema) -> Kind:
    named = schema.get("type") or [_KINDS.get(type(one), "null") for one in schema.get("enum", ())]
    kinds = ({named} if isinstance(named, str) else set(named)) - {"null"}
    if kinds in ({"number"}, {"integer", "number"}):
        return "number"
    return "integer" if kinds == {"integer"} else "boolean" if kinds == {"boolean"} else "string"


def _fill(layout: _Layout, items: Any, outer_row: Mapping[str, Any]) -> None:
    table = layout.table
    table.present = True
    if () in (levels := dict(layout.inner)):
        _fill(levels[()], {} if levels[()].is_map else [], {})  # so that it is there, if empty
    for key, item in items.items() if layout.is_map else enumerate(items):
        row = {column: outer_row[column] for column in layout.inherited}
        row |= {layout.row_column: len(table.rows), layout.key_column: key}
        row |= {column: _at(item, keys) for column, keys in layout.own.items()}
        table.rows.append([_as(kind, row[column]) for column, kind in table.columns.items()])
        for keys, inner in layout.inner:
            if (found := _at(item, keys)) is not None:
                _fill(inner, found, row)


def _at(item: Any, keys: Keys) -> Any:
    for key in keys:
        if item is not None:
            item = item.get(key) if isinstance(key, str) else item[key] if key < len(item) else None
    return item


def _as(kind: Kind, value: Any) -> Scalar | None:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if kind != "string":
        return value  # type: ignore[no-any-return]
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
