"""A sheet of tables as CSV, in which a spreadsheet program would take some text for more."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence

from balance_lab.formats.csv_text import SEPARATORS, rows
from balance_lab.formats.parameter_sheet import readings
from balance_lab.formats.table_sheet import MARKER, Content, Line, Unreadable
from balance_lab.formats.terms import Source

# What no program takes for a formula, a date or another number.
_STAYS_TEXT = re.compile(r"[^\W\d].*|\[.*|0|[1-9][0-9]{0,8}|", re.DOTALL)
_FIRST_HEAD = re.compile(r"[^,;\t|\n]{0,300}\(name\)")
_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?]|#+)|(Err|Fehler):5[0-9]{2}")
_MONTH = re.compile(r"(?i)(jan|feb|ma[riy]|apr|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*[ .-]*[0-9]+")


def csv_text(
    grids: Iterable[Sequence[Sequence[Content | None]]],
    separator: str,
    spell: Callable[[object], str],
) -> str:
    """An empty line stands between two tables. `spell` writes what is not text."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    for index, grid in enumerate(grids):
        writer.writerows([()] * bool(index))
        writer.writerows(
            [_marked(one) if isinstance(one, str) else spell(one) for one in row] for row in grid
        )
    return text.getvalue()


def _marked(text: str) -> str:
    is_safe = _STAYS_TEXT.fullmatch(text) and not _MONTH.fullmatch(text)
    is_safe = is_safe and readings(text)[0].lower() not in ("true", "false")
    return (text if is_safe else f"'{text}").replace("\r\n", "\n").replace("\r", "\n")


def unmarked(text: str) -> str:
    """Without the apostrophe that keeps it text."""
    return text.removeprefix("'")


def separator_of(source: Source) -> str | None:
    """None for a file that is no sheet of tables."""
    found = MARKER.search(source.text) or _FIRST_HEAD.match(source.text)
    if found is None:
        return None
    beside = source.text[max(found.start() - 4, 0) : found.start()][::-1]
    beside += source.text[found.end() : found.end() + 4]
    return next((mark for mark in beside if mark in SEPARATORS), ",")


def _read(text: str) -> str:
    return Unreadable(text) if _ERROR.fullmatch(text) else text


def csv_lines(source: Source, separator: str) -> Iterable[Line]:
    for cells in rows(source, separator):
        yield Line(source.line(cells[0].start), [_read(cell.text) for cell in cells])
