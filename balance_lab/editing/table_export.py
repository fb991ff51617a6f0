"""A game's catalogs as the tables of a sheet, and its other numbers as one more."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from balance_lab.editing.selection import short_title
from balance_lab.formats.table_sheet import Content, Field, Item, grid
from balance_lab.gamedata.shapes import own_fields
from balance_lab.gamedata.term_values import shortest_float32
from balance_lab.gamedata.value import Branch, Value, leaves

OTHER_VALUES = "other values"
MAX_COLUMNS = 1000  # a table's further fields go among the other values
MAX_TEXT = 1000

Grids = dict[str, list[list[Content | None]]]

_UNFIT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")


class TableExport:
    """The grids of one sheet, and the addresses that they hold."""

    def __init__(self, tables: Mapping[str, Mapping[str, Branch]]) -> None:
        self.grids: Grids = {}
        self.held: list[Value] = []
        self._rows = {row.identity for rows in tables.values() for row in rows.values()}
        for title, rows in zip(_titles(tables), tables.values(), strict=True):
            self._add(title, rows)

    def add_others(self, values: Iterable[Value]) -> None:
        items = []
        for value in values:
            name = value.address.removeprefix("res://")
            items.append(Item(OTHER_VALUES, name, value.address, {"value": _field(value)}))
        if items:
            self.grids[OTHER_VALUES] = grid(OTHER_VALUES, ["value"], items)

    def _add(self, title: str, rows: Mapping[str, Branch]) -> None:
        trees = [dict(self._fields(row, "", set())) for row in rows.values()]
        for fields in trees:  # the numbers in `2d6` are edited in its own cell
            for column in [at for at in fields if "#" in at and at.rpartition("#")[0] in fields]:
                if isinstance(number := fields.pop(column), Value):
                    self.held.append(number)
        columns = dict.fromkeys(
            list(dict.fromkeys(at for one in trees for at in one))[:MAX_COLUMNS]
        )
        items = []
        for name, row, fields in zip(_names(rows), rows.values(), trees, strict=True):
            own = {column: one for column, one in fields.items() if column in columns}
            self.held += [one for one in own.values() if isinstance(one, Value)]
            name = _UNFIT.sub(lambda unfit: ascii(unfit[0].replace("_", "-")), name)
            items.append(Item(title, name, row.address, {at: _field(own[at]) for at in own}))
        # An id that is the row's name is not shown twice.
        ids = id_columns(items)
        shown = [at for at in columns if at not in ids]
        if shown:
            self.grids[title] = grid(title, shown, items)

    def _fields(
        self, row: Branch, path: str, seen: set[str]
    ) -> Iterator[tuple[str, Value | Branch]]:
        """A file that the row refers to is spread over its columns, unless it is a row itself."""
        for name, tree in own_fields(row, path):
            if isinstance(tree, Value):
                if _fits(tree):
                    yield name, tree
            elif tree.identity in self._rows or tree.identity in seen or not any(leaves(tree)):
                yield name, tree
            else:
                seen.add(tree.identity)
                yield from self._fields(tree, name, seen)


def id_columns(items: Collection[Item]) -> list[str]:
    """The fields that hold each row's name."""
    first = next((item.fields for item in items), {})
    return [column for column in first if all(_is_name(item, column) for item in items)]


def _is_name(item: Item, column: str) -> bool:
    field = item.fields.get(column)
    if field is None or not field.address:
        return False
    if isinstance(field.value, str | bool):
        return field.value == item.name
    return bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", item.name)) and float(item.name) == field.value


def _fits(value: Value) -> bool:
    if isinstance(value.value, str) and (len(value.value) > MAX_TEXT or _UNFIT.search(value.value)):
        return False
    return value.value is not None and value.origin != "fallback"


def _field(tree: Value | Branch) -> Field:
    if isinstance(tree, Branch):
        return Field(PurePosixPath(tree.identity).stem, "")
    assert tree.value is not None
    value = shortest_float32(tree.value) if isinstance(tree.value, float) else tree.value
    return Field(value, tree.address, tree.label)


def _titles(tables: Iterable[str]) -> list[str]:
    """`TOWERS` for data.gd::TOWERS, if no other table is called so."""
    full = list(map(short_title, tables))
    short = [name.rpartition(":")[2].rpartition("/")[2] for name in full]
    uses = Counter([*short, OTHER_VALUES])
    return [one if uses[one] == 1 else name for one, name in zip(short, tables, strict=True)]


def _names(rows: Mapping[str, Branch]) -> list[str]:
    """A file goes without its suffix, and the row of a list by its id, if those tell them apart."""
    choices = [
        [
            re.sub(r"\.(tres|tscn)(?=::|\Z)", "", key) if row.address.endswith(":") else key
            for key, row in rows.items()
        ]
    ]
    if list(rows) == list(map(str, range(len(rows)))):
        for field in ("name", "id"):
            ids = [row.children.get(field) for row in rows.values()]
            texts = [
                one.spelling or str(one.value).removesuffix(".0")
                for one in ids
                if isinstance(one, Value) and _fits(one)
            ]
            choices.insert(0, texts)
    fitting = (one for one in choices if len({name.strip() for name in one} - {""}) == len(rows))
    return next(fitting, list(rows))
