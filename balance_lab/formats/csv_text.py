"""CSV and TSV with the span of each cell, which the standard library's reader does not give."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from balance_lab.formats.numbers import DECIMAL, engine_float, engine_int
from balance_lab.formats.terms import Source, Term

SEPARATORS = ",;\t|"
_INT = re.compile(r"[-+]?[0-9]+")
_GROUPED = re.compile(r"[-+]?[0-9]++(?:[,.' \xa0\u202f][0-9]++)++")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]++,(?![0-9]{3}\Z)[0-9]++")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:([.'\xa0\u202f])[0-9]{3})+")


@dataclass(frozen=True, slots=True)
class Cell:
    """One field of a CSV row, with its span."""

    text: str  # without its quotes and the blanks around it
    start: int  # the span is inside any quotes
    end: int


@dataclass(frozen=True)
class CsvTable:
    """A parsed table, and the separator that its file uses."""

    separator: str
    term: Term  # rows by their first cell, or in an array where those are not all different


def rows(source: Source, separator: str, *, strict: bool = True) -> Iterator[list[Cell]]:
    """The rows that hold anything."""
    mark = re.escape(separator)
    cell = re.compile(rf' *+(?:"((?:[^"]++|"")*+)" *+|([^{mark}\r\n]*+))({mark}|\r\n?|\n|\Z)')
    rest = re.compile(rf"( *+)([^{mark}\r\n]*+)({mark}|\r\n?|\n|\Z)")
    text = source.text
    position = int(text.startswith("\ufeff"))
    row: list[Cell] = []
    while True:
        found = cell.match(text, position) or rest.match(text, position)
        assert found is not None
        if found[2] is None:
            row.append(Cell(found[1].replace('""', '"').strip(), *found.span(1)))
        else:
            plain, start = found[2].rstrip(), found.start(2)
            if strict and plain.startswith('"'):
                raise source.error("this cell's quotes are not closed where it ends", start)
            row.append(Cell(plain.lstrip(), start, start + len(plain)))
        position = found.end()
        if found[3] != separator:
            if any(one.text for one in row):
                yield row
            if not found[3]:
                return
            row = []


def spell_cell(text: str, separator: str, is_quoted: bool) -> str:
    """What goes in a cell's span, which lies inside the quotes of one that `is_quoted`."""
    escaped = text.replace('"', '""')
    needs_quotes = not is_quoted and any(mark in text for mark in separator + '"\r\n')
    return f'"{escaped}"' if needs_quotes else escaped


def parse_table(source: Source) -> CsvTable:
    separator = max(SEPARATORS, key=lambda mark: _separator_score(source, mark))
    body = [row for row in rows(source, separator) if not _is_remark(row)]
    head = _header_index(body)
    names = [cell.text for cell in body[head]] if body else []
    repeated = {name for name, count in Counter(names).items() if count > 1}
    key_column = next((column for column, name in enumerate(names) if name), 0)
    if any(row[0].text for row in body[head:]):
        key_column = 0
    has_decimal_commas = any(_DECIMAL_COMMA.fullmatch(cell.text) for row in body for cell in row)
    entries = []
    for row in body[head + 1 :]:
        if any(cell.text for cell in row[len(names) :]):
            raise source.error(
                f"this row has more cells than the {len(names)} of the header",
                row[0].start,
                f"Put quotes around a cell that holds a {separator!r}.",
            )
        cells = [
            (
                Term("scalar", name, cell.start, cell.end),
                _term(cell, name in repeated, has_decimal_commas),
            )
            for name, cell in zip(names, row, strict=False)
            if name
        ]
        key = row[min(key_column, len(row) - 1)]
        record = Term("dictionary", cells, row[0].start, row[-1].end)
        entries.append((Term("scalar", key.text, key.start, key.end), record))
    _mark_float_columns([row for _, row in entries])
    keys = {key.value for key, _ in entries} - {""}
    if len(keys) < len(entries):
        return CsvTable(separator, Term("array", [row for _, row in entries], 0, len(source.text)))
    return CsvTable(separator, Term("dictionary", entries, 0, len(source.text)))


def _mark_float_columns(table: list[Term]) -> None:
    """A spreadsheet saves 2.0 as 2, so only its column tells whether a cell takes a fraction."""
    cells = [(name.value, cell) for row in table for name, cell in row.value]
    fractional = {name for name, cell in cells if isinstance(cell.value, float)}
    for name, cell in cells:
        if name in fractional:
            cell.types = ("float",)


def _separator_score(source: Source, separator: str) -> tuple[int, int]:
    """How well a separator cuts the first rows to one width."""
    widths = Counter(len(row) for row in islice(rows(source, separator, strict=False), 50))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _is_remark(row: list[Cell]) -> bool:
    first = row[0].text
    return first.startswith("sep=") or (first[:1] == "#" and not any(c.text for c in row[1:]))


def _header_index(body: list[list[Cell]]) -> int:
    """Titles may stand above the header: they fill under half as many cells as the rows below."""
    filled = [sum(1 for cell in row if cell.text) for row in body[:20]]
    widest = max(filled, default=0)
    return next((index for index, count in enumerate(filled) if count * 2 > widest), 0)


def _term(cell: Cell, repeated: bool, has_decimal_commas: bool) -> Term:
    if repeated:
        return Term("unread", "two columns have this name", cell.start, cell.end)
    term = _typed(cell, has_decimal_commas)
    term.spelling = "" if term.value == cell.text else cell.text
    return term


def _typed(cell: Cell, has_decimal_commas: bool) -> Term:
    text, span = cell.text, (cell.start, cell.end)
    if (thousands := _THOUSANDS.fullmatch(text)) and (has_decimal_commas or thousands[1] != "."):
        reason = f"Godot does not group digits, so '{text}' means what the game's code decides"
        return Term("unread", reason, *span)
    if _INT.fullmatch(text):
        return Term("scalar", engine_int(text), *span)
    if DECIMAL.fullmatch(text):
        return Term("scalar", engine_float(text), *span)
    if _GROUPED.fullmatch(text) and "," in text:
        reason = f"Godot reads no comma in a number, so '{text}' means what the game's code decides"
        return Term("unread", reason, *span)
    return Term("scalar", {"true": True, "false": False}.get(text.lower(), text), *span)
