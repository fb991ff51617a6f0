"""`params export` and `params import`: a game's numbers to a spreadsheet, and back."""

import csv
import io
from pathlib import Path
from textwrap import indent
from typing import NotRequired

from balance_lab.editing.selection import header_over, plan_reads_values, select
from balance_lab.editing.set_values import SetResult, finish
from balance_lab.editing.sheet_cells import CellReader, exported
from balance_lab.errors import BalanceLabError
from balance_lab.files import save
from balance_lab.formats.parameter_sheet import SheetRow, parse_sheet
from balance_lab.formats.terms import Source
from balance_lab.gamedata.editing import destination
from balance_lab.gamedata.folder import read_text
from balance_lab.gamedata.left_out import Reason
from balance_lab.gamedata.listing import numbers_in
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.documents import GameHeader
from balance_lab.lab.lab import Lab, study


class ParamsExportResult(GameHeader):
    """The sheet that `params export` wrote."""

    file: str
    rows: int
    left_out: NotRequired[dict[str, Reason]]  # files, values and formulas, by address


class ParamsImportResult(SetResult):
    """A sheet's edits. `game_data_hash` covers their values, as the edited game holds them."""

    rows: int


@study
def export_params(lab: Lab, file: str | Path, *targets: str) -> ParamsExportResult:
    """Write the numbers and booleans that `inspect` shows and `set` can change, each once."""
    if not targets and plan_reads_values(lab):
        project, values = lab.data.project, lab.data.values()
        header, left_out = lab.header("params export"), {}
    else:
        selection = select(lab, targets).gist()
        left_out = selection.surveyed.left_out
        project, values = selection.project, selection.values()
        values = [*values, *numbers_in(project, selection.surveyed.formulas)]
        content = [[value.address, value.value] for value in values]
        header = header_over(lab, "params export", content)
    rows: dict[object, tuple[str, str]] = {}
    for value in values:
        if isinstance(value.value, int | float) and value.origin != "fallback":
            location = project.lookup.location(value.address)
            if place := destination(project.lookup, location):
                rows.setdefault(place, (value.address, exported(value.value)))
    text = io.StringIO()
    delimiter = "\t" if Path(file).suffix.lower() == ".tsv" else ","
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([("address", "value"), *rows.values()])
    content_text = text.getvalue()
    _refuse_to_replace_other_data(Path(file))
    # Without the mark Excel garbles what is not ASCII, and with it some scripts do the header.
    save(Path(file), content_text.encode("utf-8" if content_text.isascii() else "utf-8-sig"))
    return {**header, "file": Path(file).name, "rows": len(rows), "left_out": left_out}


def _refuse_to_replace_other_data(path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        try:
            parse_sheet(Source(str(path), read_text(path, str(path))))
        except BalanceLabError:
            raise BalanceLabError(
                "this file is not an address,value sheet, so it is not replaced",
                file=str(path),
                hint="Export to another name.",
            ) from None


@study
def import_params(lab: Lab, file: str | Path, *, write: bool = False) -> ParamsImportResult:
    """The edits that a sheet asks for. If any row is bad, all are reported and nothing changes."""
    lab.refuse_what_ifs("params import")
    project = lab.project
    sheet = parse_sheet(Source(str(file), read_text(Path(file), str(file))))
    rows = sheet.rows
    locations: dict[SheetRow, Location] = {}
    bad: dict[int, BalanceLabError] = {}
    for row in rows:
        try:
            locations[row] = _location(project, row)
        except BalanceLabError as error:
            bad[row.line] = error
    cells = CellReader(sheet.separator, locations)
    first: dict[str, tuple[SheetRow, Scalar | None]] = {}
    for row, location in locations.items():
        try:
            address, value = location.address, cells.new_value(row)
            earlier, other = first.setdefault(address, (row, value))
            if other != value:
                raise BalanceLabError(
                    f"line {earlier.line} gives {address} another value",
                    hint="Keep one of the two rows.",
                )
        except BalanceLabError as error:
            bad[row.line] = error
    wanted = {address: value for address, (_, value) in first.items() if value is not None}
    edited, failures = project.try_edits(wanted)
    bad |= {first[address][0].line: error for address, error in failures.items()}
    if bad:
        lines = [
            f"  line {line}: {indent(str(error), '    ').lstrip()}"
            for line, error in sorted(bad.items())
        ]
        summary = f"{len(bad)} of {len(rows)} rows cannot be imported, so nothing was changed"
        raise BalanceLabError("\n".join([summary, *lines]), file=str(file))
    return {**finish(lab, "params import", edited, wanted, write), "rows": len(rows)}


def _location(project: Project, row: SheetRow) -> Location:
    if "::" not in row.address:
        raise BalanceLabError(
            f"'{row.address}' is not an address",
            hint="Start a remark with #. An address looks like data/goblin.tres::hp.",
        )
    return project.location(row.address)
