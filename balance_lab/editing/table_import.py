"""The edits and the new rows that a sheet of tables asks for.

Each cell is compared with what was exported, so that an old sheet undoes nothing.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from balance_lab.editing.new_items import NewItem, Templates
from balance_lab.editing.sheet_cells import CellReader, exported, typed_value
from balance_lab.editing.table_export import id_columns
from balance_lab.errors import BalanceLabError
from balance_lab.format import counted, listed
from balance_lab.formats.parameter_sheet import SheetRow, meanings
from balance_lab.formats.table_csv import unmarked
from balance_lab.formats.table_sheet import Field, Item, Number, Row, Table, Unreadable
from balance_lab.gamedata import value_checks
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.notices import Notice, notice

_TOTAL = re.compile(
    r"(grand |sub)?totals?|sum|average|avg|mean|median|min|max|summe|gesamt(ergebnis)?|mittelwert"
    r"|durchschnitt|somme|moyenne|totale|suma|promedio|итого|合计|合計",
    re.IGNORECASE,
)
_IN_A_LIST = re.compile(r"\[[0-9]+\]")
_EXPORT_AGAIN = "Export again, and make the edit in the new sheet."


@dataclass
class _Cell:
    """One cell, beside what was exported there, or in the row that its own is copied from."""

    place: str
    text: str
    item: Item
    column: str
    location: Location
    new_item: dict[str, Scalar] | None  # takes its value, if its row is new

    @property
    def was(self) -> Field:
        return self.item.fields[self.column]


class TableImport:
    """A reader of one sheet. It gathers every fault, by its place, and changes nothing."""

    def __init__(self, project: Project, tables: Sequence[Table], separator: str) -> None:
        """`separator` is empty for a workbook."""
        self._project, self._separator = project, separator
        self.wanted: dict[str, Scalar] = {}
        self.places: dict[str, str] = {}  # of each wanted address
        self.faults: dict[str, BalanceLabError] = {}
        self.new_items: list[NewItem] = []
        self._cells: list[_Cell] = []
        self._ids: dict[str, list[str]] = {}  # the fields that hold the names, by table
        self._untouched: list[Location] = []
        self._ignored: list[str] = []
        self._outdated: dict[str, None] = {}
        for table in tables:
            self._gather(table)
        self._read_cells()

    def notices(self, edited: Project) -> Iterator[Notice]:
        moved = [
            at.address
            for at in (self._untouched if self.wanted else ())
            if at.address not in self.wanted and not _has(edited, at.address, at.value)
        ]
        if moved:
            yield notice(
                "SHEET_CELLS_LINKED",
                f"the edits also change {counted(len(moved), 'untouched cell')}, through a "
                f"default, a shared resource or a setter: {listed(moved, 3)}",
            )
        if self._ignored:
            yield notice("SHEET_PART_IGNORED", f"not imported: {listed(self._ignored)}")
        if outdated := [one for one in self._outdated if one not in self.wanted]:
            yield notice(
                "SHEET_OUTDATED",
                f"the game has changed since the export, and keeps its own value for "
                f"{counted(len(outdated), 'untouched cell')}: {listed(outdated, 3)}",
            )

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            yield
        except BalanceLabError as error:
            self.faults.setdefault(place, error)

    def _text(self, text: str) -> str:
        return unmarked(text) if self._separator else text

    def _gather(self, table: Table) -> None:
        columns = self._columns(table)
        ids = [one for one in id_columns(table.items.values()) if one not in columns.values()]
        self._ids |= {item.table: ids for item in table.items.values()}
        templates, names = Templates(table, ids), _ByName(table.items)
        rows = [(row, names.find(self._text(row.name), row.name)) for row in table.rows]
        present = {name for _, name in rows}
        first: dict[str, int] = {}
        for row, known in rows:
            name = known or self._text(row.name)
            cells = {column: row.cells.get(at, "") for at, column in columns.items()}
            if known is None and self._is_remark(table, row, any(cells.values())):
                continue
            with self._at(table.place(row.number)):
                if row.is_shifted:
                    raise BalanceLabError(
                        "its cells are not under their heads: it has one too many, or too few",
                        hint='Put quotes around a cell with a comma, as in "0,65".',
                    )
                if first.setdefault(name, row.number) != row.number:
                    message = f"{table.place(first[name])} is also named '{name}'"
                    raise BalanceLabError(message, hint="Give a new item a name of its own.")
                if known is not None:
                    self._gather_cells(table, row, table.items[known], cells, None)
                    continue
                if row.stamped is not None and row.stamped not in present:
                    raise BalanceLabError(
                        f"'{row.stamped}' was renamed to '{name}', which a sheet cannot do",
                        hint="Give it its name back. For a new item, copy the row and keep both.",
                    )
                texts = {column: self._text(text) for column, text in cells.items() if text}
                if not name:
                    raise BalanceLabError("the row has no name")
                item = table.items[row.stamped] if row.stamped else templates.most_like(texts)
                self.new_items.append(made := NewItem(table.place(row.number), name, item, ids))
                self._gather_cells(table, row, item, cells, made.values)

    def _columns(self, table: Table) -> dict[int, str]:
        """The field of each column that has one."""
        fields = _ByName({name: None for item in table.items.values() for name in item.fields})
        found = {at: fields.find(self._text(head), head) for at, head in enumerate(table.heads)}
        del found[table.name_at], found[table.stamp_at]
        columns = {at: name for at, name in found.items() if name is not None}
        for name, count in Counter(columns.values()).items():
            if count > 1:
                self.faults[f"table {table.title}"] = BalanceLabError(
                    f"{count} columns have the same name, '{name}'",
                    hint="Keep that name for the one to import, and rename or delete the rest.",
                )
        used = {at for row in table.rows for at, text in row.cells.items() if text}
        for at in sorted(used - columns.keys()):
            head = table.heads[at] if at < len(table.heads) else ""
            self._ignored.append(
                f"the column {head or at + 1!r} of {table.title}, which is no field"
            )
        return columns

    def _is_remark(self, table: Table, row: Row, has_values: bool) -> bool:
        if row.name.startswith("#") or not (row.name or has_values):
            return True
        if row.stamped is not None:
            return False
        if not row.name or not has_values:
            why = f"which has no {'values' if row.name else 'name'}"
        elif _TOTAL.fullmatch(row.name.rstrip(": ")):
            why = "which is taken for a total"
        else:
            return False
        self._ignored.append(f"{table.place(row.number)}, {why}")
        return True

    def _gather_cells(
        self,
        table: Table,
        row: Row,
        item: Item,
        cells: dict[str, str],
        new: dict[str, Scalar] | None,
    ) -> None:
        for column, text in cells.items():
            place, was = table.place(row.number, column), item.fields.get(column)
            if was is None and not text:
                continue
            with self._at(place):
                if was is None:
                    raise BalanceLabError(
                        f"'{item.name}' had no such value when it was exported",
                        hint="A sheet cannot add a field. Add it in the game, and export again.",
                    )
                if isinstance(text, Unreadable):
                    hint = "Format the column as numbers or as text, and type the value again."
                    raise BalanceLabError(f"the cell holds a date or an error: {text}", hint=hint)
                if not was.address:
                    is_same = self._is_same_text(text.casefold(), str(was.value).casefold())
                    if not is_same and (text or new is None):
                        raise BalanceLabError(
                            f"it refers to {was.value}, and a sheet cannot change that",
                            hint="Change it in Godot, and export again.",
                        )
                elif location := self._location(was, text, new is None):
                    self._cells.append(_Cell(place, text, item, column, location, new))

    def _location(self, was: Field, text: str, may_be_gone: bool) -> Location | None:
        """None for a value that the game no longer has, if its cell is plainly untouched."""
        try:
            return self._project.location(was.address)
        except BalanceLabError:
            spelled = was.label or exported(was.value) or str(was.value)
            spellings = {spelled, spelled.removesuffix(".0"), spelled.upper()}
            if not may_be_gone or not any(
                self._is_same_text(text.replace(",", "."), one.replace(",", "."))
                for one in spellings
            ):
                raise
        self._outdated[was.address] = None
        return None

    def _is_same_text(self, text: str, was: str) -> bool:
        """Blanks at its ends and the kind of line break do not survive a spreadsheet."""
        was = was.strip()
        return any(one.strip().splitlines() == was.splitlines() for one in (text, self._text(text)))

    def _read_cells(self) -> None:
        spelled: dict[int, SheetRow] = {}
        as_exported: dict[SheetRow, Location] = {}
        largest: dict[tuple[str, str], float] = {}
        for index, cell in enumerate(self._cells):
            if isinstance(was := cell.was.value, str):
                continue
            column = cell.item.table, cell.column
            largest[column] = max(largest.get(column, 0), abs(was))
            if not isinstance(cell.text, Number):
                spelled[index] = row = SheetRow(index, cell.was.address, cell.text, "", "", False)
                as_exported[row] = replace(cell.location, value=was)
        reader = CellReader(self._separator, as_exported)
        for index, cell in enumerate(self._cells):
            with self._at(cell.place):
                was, scale = cell.was.value, largest.get((cell.item.table, cell.column), 0)
                if isinstance(was, str):
                    new = self._new_text(cell, was)
                elif index in spelled:
                    new = reader.new_value(spelled[index], scale)
                else:
                    new = typed_value(replace(cell.location, value=was), cell.text, scale)
                self._take(cell, new)

    def _new_text(self, cell: _Cell, was: str) -> Scalar | None:
        numbers = [{float(one) for one in meanings(text).values()} for text in (cell.text, was)]
        if self._is_same_text(cell.text, was) or (numbers[0] & numbers[1] and cell.text[0] != "'"):
            return None  # such as 007, saved as 7
        text = str(self._text(cell.text))
        if not was and len(plain := set(meanings(text).values())) == 1:
            # An empty cell of the game's own CSV file takes a number too.
            number = value_checks.parse(cell.location, plain.pop())
            return text if isinstance(number, str) else number
        return text

    def _take(self, cell: _Cell, new: Scalar | None) -> None:
        location, was = cell.location, cell.was.value
        if cell.new_item is not None:
            if new is not None:
                value_checks.check_limits(location, new)
            cell.new_item[cell.column] = was if new is None else new
            return
        if new is None:
            if not _holds(location, was):
                self._outdated[location.address] = None
            else:
                self._untouched.append(location)
            return
        if self.wanted.get(location.address, new) != new:
            message = f"{self.places[location.address]} gives {location.address} another value"
            raise BalanceLabError(message, hint="Keep one of the two edits.")
        if not _holds(location, new):
            if not _holds(location, was):
                raise location.error(
                    f"{location.address} changed in the game since the export, "
                    f"from {was!r} to {location.as_value().value!r}, and the sheet has {new!r}",
                    _EXPORT_AGAIN,
                )
            self._refuse_moved_row(cell)
        self.wanted[location.address], self.places[location.address] = new, cell.place

    def _refuse_moved_row(self, cell: _Cell) -> None:
        """A list that has been sorted, or has lost a row, has another row at this address."""
        item = cell.item
        if not _IN_A_LIST.search(item.address):
            return
        fields = {name: one for name, one in item.fields.items() if one.address}
        ids = [fields[name] for name in self._ids[item.table]]
        for field in ids or fields.values():
            if not _has(self._project, field.address, field.value):
                message = f"{item.address} may no longer be the row '{item.name}'"
                raise cell.location.error(f"{message}: {field.address} has changed", _EXPORT_AGAIN)


def _holds(location: Location, value: Scalar) -> bool:
    return value_checks.same(location.value, value)


def _has(project: Project, address: str, value: Scalar) -> bool:
    with suppress(BalanceLabError):
        return _holds(project.location(address), value)
    return False


class _ByName:
    """Names, found in another letter case too where that leaves no doubt."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name.strip(): name for name in names}
        uses = Counter(name.casefold() for name in self._exact)
        self._folded = {
            key.casefold(): name for key, name in self._exact.items() if uses[key.casefold()] == 1
        }

    def find(self, *spellings: str) -> str | None:
        found = [self._exact.get(one.strip()) for one in spellings]
        found += [self._folded.get(one.strip().casefold()) for one in spellings]
        return next((name for name in found if name is not None), None)
