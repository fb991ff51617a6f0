"""An `address,value` sheet, as a spreadsheet program in any country saves it."""

import re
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
_BOOLEANS = dict.fromkeys(("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), "true")
_BOOLEANS |= dict.fromkeys(("falsch", "faux", "falso", "onwaar"), "false")


@dataclass(frozen=True)
class SheetRow:
    """One `address,value` row of a sheet."""

    line: int
    address: str
    text: str
    # What the text may mean, spelled as GDScript does. 1,234 has two, unless other rows decide.
    readings: tuple[str, ...]
    overflows: bool  # it has more cells than the header


def parse_sheet(source: Source) -> list[SheetRow]:
    separator, skip, columns, width = _layout(source)
    entries: list[tuple[int, str, str, bool]] = []
    for cells in islice(rows(source, separator), skip, None):
        address, text = (cells[at].text if at < len(cells) else "" for at in columns)
        if (address or text) and not address.startswith("#"):
            overflows = any(cell.text for cell in cells[width:])
            entries.append((source.line(cells[0].start), address, text, overflows))
    meanings = [_meanings(text) for _, _, text, _ in entries]
    marks = {mark for meaning in meanings if len(meaning) == 1 for mark in meaning}
    sheet = []
    for (line, address, text, overflows), meaning in zip(entries, meanings, strict=True):
        if len(meaning) == 2 and len(marks) == 1:
            meaning = {mark: meaning[mark] for mark in marks}
        elif len(meaning) == 2 and not marks and separator == "," and "," not in text:
            meaning = {".": meaning["."]}
        readings = tuple(dict.fromkeys(meaning.values())) or (_BOOLEANS.get(text.lower(), text),)
        sheet.append(SheetRow(line, address, text, readings, overflows))
    return sheet


def _meanings(text: str) -> dict[str, str]:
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


def _width(header: list[Cell]) -> int:
    return max(index for index, cell in enumerate(header) if cell.text) + 1
