"""`params export` and `params import`: a game's numbers to a spreadsheet, and back."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import NotRequired, cast

from balance_lab.editing.new_items import NewRows
from balance_lab.editing.selection import header_over, plan_reads_values, select
from balance_lab.editing.set_values import SetResult, finish
from balance_lab.editing.sheet_cells import CellReader, exported
from balance_lab.editing.table_export import TableExport
from balance_lab.editing.table_import import TableImport
from balance_lab.errors import BalanceLabError
from balance_lab.files import save
from balance_lab.format import counted, listed
from balance_lab.formats.parameter_sheet import Sheet, SheetRow, parse_sheet
from balance_lab.formats.table_csv import csv_lines, csv_text, separator_of
from balance_lab.formats.table_sheet import Table, tables_in
from balance_lab.formats.terms import Source
from balance_lab.formats.workbook import is_workbook, workbook_bytes, workbook_lines
from balance_lab.gamedata.editing import destination
from balance_lab.gamedata.folder import read_text
from balance_lab.gamedata.left_out import Reason
from balance_lab.gamedata.listing import numbers_in
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.new_rows import NewRow, add_rows
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch, Scalar, Value
from balance_lab.lab.documents import GameHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.model_notices import lost_key_notices


class ParamsExportResult(GameHeader):
    """The sheet that `params export` wrote."""

    file: str
    rows: int
    tables: NotRequired[dict[str, int]]  # the rows of each, where it is a sheet of tables
    left_out: NotRequired[dict[str, Reason]]  # files, values and formulas, by address
    unreadable: NotRequired[list[str]]  # game files with a problem


class ParamsImportResult(SetResult):
    """A sheet's edits. `game_data_hash` covers their values, as the edited game holds them."""

    rows: int
    new_rows: NotRequired[dict[str, str]]  # the address of each, and of the row that it copies


@study
def export_params(
    lab: Lab, file: str | Path, *targets: str, tables: bool = False
) -> ParamsExportResult:
    """Write the numbers and booleans that `inspect` shows and `set` can change, each once.

    With `tables`, and in an .xlsx file, a catalog has a row for each item, and its text too.
    """
    path, is_xlsx = Path(file), Path(file).suffix.lower() == ".xlsx"
    catalogs: Mapping[str, Mapping[str, Branch]]
    values: Sequence[Value]
    left_out: dict[str, Reason]
    tables, unreadable = tables or is_xlsx, list[str]()
    if tables and targets and set(targets) <= lab.plan.extraction.catalogs.keys():
        project, catalogs = lab.data.project, {name: lab.data.catalogs[name] for name in targets}
        values, header, left_out = [], lab.header("params export"), {}
        lab.notify(*lost_key_notices(project, lab.data.files()))
    elif not targets and plan_reads_values(lab):
        project, values, catalogs = lab.data.project, lab.data.values(), lab.data.catalogs
        header, left_out = lab.header("params export"), {}
        lab.notify(*lost_key_notices(project, lab.data.files()))
    else:
        selection = select(lab, targets).gist()
        project, found = selection.project, selection.surveyed
        values = [*selection.values(), *numbers_in(project, found.formulas)]
        catalogs, left_out = selection.tables() if tables else {}, found.left_out
        unreadable = list(dict.fromkeys(one.file or "" for one in found.problems))
        header = header_over(lab, "params export", ([one.address, one.value] for one in values))
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    sizes: dict[str, int] = {}
    if tables:
        sheet = TableExport(catalogs)
        sheet.add_others(_settable(project, values, sheet.held))
        if not sheet.grids:
            raise BalanceLabError("found no values to export", hint="See `balance_lab inspect`.")
        sizes = {title: len(grid) - 1 for title, grid in sheet.grids.items()}
        count = sum(sizes.values())
        content = (
            workbook_bytes(sheet.grids)
            if is_xlsx
            else _csv_bytes(list(sheet.grids.values()), separator)
        )
    else:
        rows = [(one.address, one.value) for one in _settable(project, values)]
        count = len(rows)
        content = _csv_bytes([[("address", "value"), *rows]], separator)
    _refuse_to_replace_other_data(path)
    save(path, content)
    return {
        **header,
        "file": path.name,
        "rows": count,
        "tables": sizes,
        "left_out": left_out,
        "unreadable": unreadable,
    }


def _settable(project: Project, values: Iterable[Value], held: Sequence[Value] = ()) -> list[Value]:
    """Numbers and booleans, each by the first of its addresses, unless it is `held` already."""

    def place(value: Value) -> object:
        return destination(project.lookup, project.lookup.location(value.address))

    addresses = {one.address for one in held}
    numbers = [
        one
        for one in values
        if isinstance(one.value, int | float)
        if one.origin != "fallback" and one.address not in addresses
    ]
    lines = {(one.file, one.line) for one in numbers}
    taken = {None, *(place(one) for one in held if (one.file, one.line) in lines)}
    first: dict[object, Value] = {}
    for value in numbers:
        first.setdefault(place(value), value)
    return [value for at, value in first.items() if at not in taken]


def _csv_bytes(grids: Iterable[Sequence[Sequence[Scalar | None]]], separator: str) -> bytes:
    text = csv_text(grids, separator, exported)
    # Without the mark Excel garbles what is not ASCII, and with it some scripts do the header.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _read(path: Path) -> Sheet | tuple[list[Table], str]:
    """An `address,value` sheet, or tables and the separator of their file, if it has one."""
    name = str(path)
    if is_workbook(path):
        return tables_in(name, workbook_lines(path)), ""
    source = Source(name, read_text(path, name))
    if separator := separator_of(source):
        return tables_in(name, {"": csv_lines(source, separator)}), separator
    return parse_sheet(source)


def _refuse_to_replace_other_data(path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        try:
            _read(path)
        except BalanceLabError:
            raise BalanceLabError(
                "this file is not a sheet that was exported, so it is not replaced",
                file=str(path),
                hint="Export to another name.",
            ) from None


@study
def import_params(lab: Lab, file: str | Path, *, write: bool = False) -> ParamsImportResult:
    """The edits that a sheet asks for. If any row is bad, all are reported and nothing changes."""
    lab.refuse_what_ifs("params import")
    sheet = _read(Path(file))
    if isinstance(sheet, Sheet):
        return _import_rows(lab, str(file), sheet, write)
    return _import_tables(lab, str(file), *sheet, write)


def _import_tables(
    lab: Lab, file: str, tables: list[Table], separator: str, write: bool
) -> ParamsImportResult:
    sheet = TableImport(lab.project, tables, separator)
    faults, new_rows = sheet.faults, list[NewRow]()
    maker = NewRows(lab.project)
    for item in sheet.new_items:
        try:
            new_rows += filter(None, [maker.new_row(item)])
        except BalanceLabError as error:
            faults[item.place] = error
    project, addresses = lab.project, list[str]()
    if new_rows and not faults:
        try:
            project, addresses = add_rows(project, new_rows)
        except BalanceLabError as error:
            faults[f"the new {listed((repr(row.id) for row in new_rows), 3)}"] = error
    edited, failures = project.try_edits(sheet.wanted)
    faults |= {sheet.places[address]: error for address, error in failures.items()}
    if faults:
        raise _refusal(file, f"the sheet has {counted(len(faults), 'fault')}", faults)
    lab.notify(*sheet.notices(edited))
    return {
        **finish(lab, "params import", edited, sheet.wanted, write),
        "rows": sum(len(table.rows) for table in tables),
        "new_rows": {
            address.removesuffix("::"): row.template.removesuffix("::")
            for address, row in zip(addresses, new_rows, strict=True)
        },
    }


def _refusal(file: str, summary: str, faults: Mapping[str, BalanceLabError]) -> BalanceLabError:
    lines = [f"  {at}: {indent(str(error), '    ').lstrip()}" for at, error in faults.items()]
    return BalanceLabError("\n".join([f"{summary}, so nothing was changed", *lines]), file=file)


def _import_rows(lab: Lab, file: str, sheet: Sheet, write: bool) -> ParamsImportResult:
    project, rows = lab.project, sheet.rows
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
        faults = {f"line {line}": error for line, error in sorted(bad.items())}
        raise _refusal(file, f"{len(bad)} of {len(rows)} rows cannot be imported", faults)
    result = finish(lab, "params import", edited, wanted, write)
    return cast(ParamsImportResult, {**result, "rows": len(rows)})


def _location(project: Project, row: SheetRow) -> Location:
    if "::" not in row.address:
        raise BalanceLabError(
            f"'{row.address}' is not an address",
            hint="Start a remark with #. An address looks like data/goblin.tres::hp.",
        )
    return project.location(row.address)
