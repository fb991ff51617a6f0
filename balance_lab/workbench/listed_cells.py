"""The cells whose address counts along a list, and so moves when a row is added or taken out."""

from collections.abc import Sequence
from functools import cached_property

from balance_lab.gamedata.value import Value
from balance_lab.workbench.sheets import Sheet

CellName = tuple[str, str, str, str]  # its file, its sheet, its row's id and its column


class ListedCells:
    """Those of some sheets, by name and by address."""

    def __init__(self, sheets: Sequence[Sheet] = ()) -> None:
        self._sheets = sheets

    def name_of(self, address: str) -> CellName | None:
        return self._names.get(address) if "[" in address else None

    def address_of(self, name: CellName, last: str) -> str | None:
        """None if its row is gone. If the whole sheet is, there is only the `last` to go by."""
        return self._addresses.get(name) if name[:2] in self._tables else last

    @cached_property
    def _addresses(self) -> dict[CellName, str]:
        return {
            (cell.address.partition("::")[0], sheet.title, row.id, column): cell.address
            for sheet in self._sheets
            for row in sheet.rows
            if sheet.kind == "catalog" and "[" in row.address
            for column, cell in row.cells.items()
            if isinstance(cell, Value) and cell.address.startswith(row.address)
        }

    @cached_property
    def _names(self) -> dict[str, CellName]:
        return {address: name for name, address in self._addresses.items()}

    @cached_property
    def _tables(self) -> set[tuple[str, str]]:
        return {name[:2] for name in self._addresses}
