"""An `address,value` sheet, as a spreadsheet program in any country saves it."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import islice

from balance_lab.formats.csv_text import SEPARATORS, Cell, rows
from balance_lab.formats.terms import Source

_BLANKS = re.compile("(?<=[0-9])[ '\u2019\xa0\u202f](?=[0-9]{3}(?![0-9]))")
# Each by the mark that it has before the fraction. The other mark groups the thousands.
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}})+|[0-9]*)"
        rf"(?:[{mark}][0-9]*)?(?<=[0-9{mark}])(?:[eE][-+]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_TRUE = "wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda igaz истина"
_FALSE = "falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda hamis ложь"
_BOOLEANS = dict.fromkeys(_TRUE.split(), "true") | dict.fromkeys(_FALSE.split(), "false")


@dataclass(frozen=True)
class SheetRow:
    """One `address,value` row of a sheet."""

    line: int
    address: str
    text: str
    beside: str  # the cell after the value
    joined: str  # both cells, where they may be one number that its own comma has cut in two
    overflows: bool  # it has more cells than the header


@dataclass(frozen=True)
class Sheet:
    """The rows of a sheet, and the separator that its file uses."""

    separator: str
    rows: list[SheetRow]


def parse_sheet(source: Source) -> Sheet:
    separator, skip, (address_at, value_at), width = _layout(source)
    found = []
    for cells in islice(rows(source, separator), skip, None):
        address, text, beside = (
            cells[at].text if at < len(cells) else "" for at in (address_at, value_at, value_at + 1)
        )
        if (address or text) and not address.startswith("#"):
            both = source.text[cells[value_at].start : cells[value_at + 1].end] if beside else ""
            joined = both if text and separator == "," and meanings(both) else ""
            overflows = any(cell.text for cell in cells[width:])
            line = source.line(cells[0].start)
            found.append(SheetRow(line, address, text, beside, joined, overflows))
    return Sheet(separator, found)


def readings(text: str, marks: Set[str] = frozenset()) -> list[str]:
    """What a cell may mean, spelled as GDScript does. 1,234 has two, unless `marks` decides."""
    numbers = meanings(text)
    likely = [number for mark, number in numbers.items() if mark in marks] or numbers.values()
    return list(dict.fromkeys(likely)) or [_BOOLEANS.get(text.lower(), text)]


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that these cells show to stand before a fraction."""
    return {mark for numbers in map(meanings, texts) if len(numbers) == 1 for mark in numbers}


def meanings(text: str) -> dict[str, str]:
    """The number that the text is, for each decimal mark under which it is one."""
    text = _BLANKS.sub("", text.removeprefix("'")).replace("\u2212", "-")
    return {
        mark: text.replace("," if mark == "." else ".", "").replace(",", ".")
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text) and any(character.isdigit() for character in text)
    }


def _layout(source: Source) -> tuple[str, int, tuple[int, int], int]:
    """The separator, the rows above the data, the two columns, and the header's width."""
    heads = {mark: list(islice(rows(source, mark, strict=False), 20)) for mark in SEPARATORS}
    for separator, head in heads.items():
        for index, cells in enumerate(head):
            names = [cell.text.lower() for cell in cells]
            if "address" in names and "value" in names:
                _refuse_repeated_columns(source, cells)
                columns = names.index("address"), names.index("value")
                return separator, index + 1, columns, _width(cells)
    # With no header, a comma is the last resort: it may be a decimal mark.
    for separator, head in reversed(heads.items()):
        if head and len(head[0]) > 1 and "::" in head[0][0].text:
            return separator, 0, (0, 1), 2
    raise source.error(
        "found no header row with the columns 'address' and 'value'",
        0,
        "Start from a sheet that `balance_lab params export` wrote.",
    )


def _refuse_repeated_columns(source: Source, header: list[Cell]) -> None:
    for name in ("address", "value"):
        columns = [str(at) for at, cell in enumerate(header, 1) if cell.text.lower() == name]
        if len(columns) > 1:
            raise source.error(
                f"columns {' and '.join(columns)} have the same name, '{name}'",
                header[0].start,
                "Keep that name for the one to import, and rename or delete the rest.",
            )


def _width(header: list[Cell]) -> int:
    return max(index for index, cell in enumerate(header) if cell.text) + 1
