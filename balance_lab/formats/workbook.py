"""Grids of cells to an .xlsx workbook, and back. openpyxl is imported only when one is used."""

import io
import re
import warnings
import zipfile
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.table_sheet import Content, Line, Number, Unreadable

MAX_UNPACKED_BYTES = 512 * 2**20
_TITLE_WIDTH = 31
_WIDEST = 50


def is_workbook(path: Path) -> bool:
    """By its content, as an earlier release wrote CSV under any name."""
    return zipfile.is_zipfile(path)


def workbook_bytes(grids: Mapping[str, Sequence[Sequence[Content | None]]]) -> bytes:
    """A sheet for each grid. The header's last column, and those after it, are hidden."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, bold = Workbook(write_only=True), Font(bold=True)
    taken: set[str] = set()
    for title, grid in grids.items():
        sheet = book.create_sheet(_free_title(title, taken))
        shown, width = len(grid[0]) - 1, max(map(len, grid))
        for at in range(width):
            column = sheet.column_dimensions[get_column_letter(at + 1)]
            column.hidden = at >= shown
            if at < shown:
                column.width = min(max(len(str(row[at])) for row in grid[:200]) + 4, _WIDEST)
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(width)}{len(grid)}"
        for index, row in enumerate(grid):
            cells: list[object] = []
            for value in row:
                # A spreadsheet keeps 15 digits of a number, and has no infinity.
                is_text = value is not None and (isinstance(value, str) or not abs(value) < 1e15)
                if not is_text:
                    cells.append(value)
                    continue
                cell = WriteOnlyCell(sheet, str(value))
                cell.data_type, cell.number_format = "s", "@"  # never a formula
                if not index:
                    cell.font = bold
                cells.append(cell)
            sheet.append(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _free_title(title: str, taken: set[str]) -> str:
    name = stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]+", " ", title)[-_TITLE_WIDTH:].strip() or "table"
    number = 1
    while name.lower() in taken or name.lower() == "history":  # Excel keeps that name for itself
        number += 1
        name = f"{stem[: _TITLE_WIDTH - 6]} {number}"
    taken.add(name.lower())
    return name


def workbook_lines(path: Path) -> dict[str, list[Line]]:
    """The rows that hold anything, by sheet. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which are not read
            if sum(one.file_size for one in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                message = (
                    f"workbooks that unpack to over {MAX_UNPACKED_BYTES >> 20} MB are not read"
                )
                raise BalanceLabError(message, file=str(path))
            book = load_workbook(file, read_only=True, data_only=True)
            return {sheet.title: _lines(sheet) for sheet in book.worksheets}
    except BalanceLabError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        raise BalanceLabError(
            f"cannot be read as an .xlsx workbook: {error}",
            file=str(path),
            hint='Save it as "Excel 2007-365 (.xlsx)", with no password.',
        ) from None


def _lines(sheet: Any) -> list[Line]:
    sheet.reset_dimensions()  # some programs state them wrongly
    lines = (Line(at, list(map(_text, row))) for at, row in enumerate(sheet.iter_rows(), 1))
    return [line for line in lines if any(line.cells)]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        is_percentage = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
        return Number(f"{Decimal(repr(value)).scaleb(2):f}%" if is_percentage else repr(value))
    if isinstance(value, str) and cell.data_type != "e":
        return value.strip()
    return Unreadable(value)
