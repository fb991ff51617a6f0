"""A sheet of tables, with a row for each item and a column for each field, as a grid of cells.

A table's header has `TITLE (name)` over the rows' names, and the format's version over a column of
stamps. A stamp holds a row's addresses and exported values. It is found by the row's name, so it
may be sorted apart from its row, and it is opaque, so that Replace All of a point spares it.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from balance_lab.errors import BalanceLabError

VERSION = 1
MARKER = re.compile(r"balance_lab sheet ([0-9]{1,9})", re.IGNORECASE)
NAME_HEAD = re.compile(r"(.*?)\s*\(name\)", re.IGNORECASE | re.DOTALL)
_STAMP = re.compile(r"bl_eJ[\w-]{20,}")
_STAMP_SIZE = 20_000  # characters of JSON, which fit a cell even if they do not compress
_EXPORT_AGAIN = "Undo that in the spreadsheet, or export again."

Content: TypeAlias = bool | int | float | str


class Number(str):
    """A cell that a workbook holds as a number, so that its point is a decimal point."""


class Unreadable(str):
    """A cell that a workbook holds as a date or an error."""


class Field(NamedTuple):
    """One cell as it was exported."""

    value: Content
    address: str  # empty for the name of a file that the row refers to
    label: str = ""  # shown in place of an enum's number


@dataclass
class Item:
    """One row as it was exported."""

    table: str
    name: str
    address: str
    fields: dict[str, Field]


class Line(NamedTuple):
    """A row of a grid."""

    number: int
    cells: Sequence[str]


@dataclass
class Row:
    """One row as it is now."""

    number: int
    name: str
    cells: dict[int, str]  # by column, without the name and the stamps
    stamped: str | None  # the name in the stamp that stands beside it
    is_shifted: bool  # its cells are not under their heads


@dataclass
class Table:
    """One table as it is now, with all the stamps that it holds."""

    title: str
    sheet: str  # empty in a CSV file
    heads: Sequence[str]
    name_at: int
    stamp_at: int
    rows: list[Row] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)

    def place(self, number: int, head: str = "") -> str:
        return place(self.sheet, number) + (f", {head}" if head else "")


def place(sheet: str, number: int) -> str:
    return f"sheet {sheet}, row {number}" if sheet else f"line {number}"


def grid(title: str, columns: Sequence[str], items: Iterable[Item]) -> list[list[Content | None]]:
    """The stamps are in the header's last column, and go on to its right if they are long."""
    rows: list[list[Content | None]] = [
        [f"{title} (name)", *columns, f"balance_lab sheet {VERSION}"]
    ]
    for item in items:
        cells = (item.fields.get(column) for column in columns)
        shown = (cell and (cell.label or cell.value) for cell in cells)
        rows.append([item.name, *shown, *_stamps(item)])
    return rows


def _stamps(item: Item) -> Iterator[str]:
    parts: list[list[object]] = [[]]
    size = 0
    for name, one in item.fields.items():
        size += (length := len(json.dumps([name, *one])))
        if size > _STAMP_SIZE:
            parts.append([])
            size = length
        parts[-1].append([name, *one])
    for part in parts:
        text = json.dumps([item.table, item.name, item.address, part], separators=(",", ":"))
        yield "bl_" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def _unstamped(text: str) -> Item:
    packed = base64.urlsafe_b64decode(text.removeprefix("bl_") + "==")
    reader = zlib.decompressobj()
    content = reader.decompress(packed, 10 * _STAMP_SIZE)
    if not reader.eof:
        raise ValueError(text)
    table, name, address, fields = json.loads(content)
    return Item(table, name, address, {one[0]: Field(*one[1:]) for one in fields})


def tables_in(file: str, sheets: Mapping[str, Iterable[Line]]) -> list[Table]:
    """A sheet may hold several, one below the other. What is above the first is the user's own."""
    tables: list[Table] = []
    for sheet, lines in sheets.items():
        table = None
        for line in lines:
            try:
                if header := _header(sheet, line.cells):
                    tables.append(table := header)
                elif table:
                    _add_row(table, line)
                elif any(map(_STAMP.fullmatch, line.cells)):
                    raise BalanceLabError("this row has no header above it", hint=_EXPORT_AGAIN)
            except BalanceLabError as error:
                message = f"{place(sheet, line.number)}: {error.message}"
                raise BalanceLabError(message, file=file, hint=error.hint) from None
    if not tables:
        hint = "Start from a sheet that `balance_lab params export` wrote."
        raise BalanceLabError("found no table that was exported from a game", file=file, hint=hint)
    return tables


def _header(sheet: str, cells: Sequence[str]) -> Table | None:
    marks = [(at, found) for at, one in enumerate(cells) if (found := MARKER.fullmatch(one))]
    names = [(at, found) for at, one in enumerate(cells) if (found := NAME_HEAD.fullmatch(one))]
    if not marks:
        if names and names[0][0] == 0 and not any(map(_STAMP.fullmatch, cells)):
            message = (
                f"the column 'balance_lab sheet {VERSION}', which tells what was exported, is gone"
            )
            raise BalanceLabError(message, hint=_EXPORT_AGAIN)
        return None
    if (version := int(marks[0][1][1])) != VERSION:
        raise BalanceLabError(f"the sheet's version is {version}, so it needs a newer balance_lab")
    if not names:
        raise BalanceLabError("no column's head ends in '(name)'", hint=_EXPORT_AGAIN)
    return Table(names[0][1][1], sheet, cells, names[0][0], marks[0][0])


def _add_row(table: Table, line: Line) -> None:
    cells = [*line.cells, *[""] * (len(table.heads) - len(line.cells))]
    stamps = [at for at, one in enumerate(cells) if _STAMP.fullmatch(one)]
    stamped = None
    for at in stamps:
        try:
            item = _unstamped(cells[at])
        except (ValueError, TypeError, LookupError, zlib.error):
            message = f"its cell under '{table.heads[table.stamp_at]}' was changed"
            raise BalanceLabError(message, hint=_EXPORT_AGAIN) from None
        if item.table != next(iter(table.items.values()), item).table:
            message = f"this row of {item.table} is among those of another table"
            raise BalanceLabError(message, hint="Sort one table at a time. " + _EXPORT_AGAIN)
        table.items.setdefault(item.name, item).fields.update(item.fields)
        stamped = item.name
    is_shifted = stamps[0] != table.stamp_at if stamps else bool(cells[table.stamp_at])
    own = {table.name_at, table.stamp_at, *stamps}
    by_column = {at: one for at, one in enumerate(cells) if at not in own}
    table.rows.append(Row(line.number, cells[table.name_at], by_column, stamped, is_shifted))
