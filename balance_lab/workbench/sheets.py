"""The game's numbers as sheets: a row for each item, and a column for each nested field."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from balance_lab.editing.selection import plan_reads_values, select, short_title
from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.address import join
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.folder import natural
from balance_lab.gamedata.value import Branch, Scalar, Tree, Value
from balance_lab.lab.lab import Lab

MAX_COLUMNS = 2000
MAX_SURVEYED_FORMULAS = 20
ROW_ID = ""  # the name of the first column, which no field can have
VALUE = "value"

Tables: TypeAlias = Mapping[str, Mapping[str, Branch]]
Cell: TypeAlias = Value | str  # a text names the row of another sheet that the field refers to


class Row(NamedTuple):
    """One item."""

    id: str
    address: str
    cells: Mapping[str, Cell]


@dataclass
class Sheet:
    """A catalog, the game's single values, or the numbers in one formula."""

    title: str
    kind: Literal["catalog", "values", "formula"]
    rows: list[Row]
    formula: BoundFormula | None = None
    plotted_as: str = ""  # the formula's name in the plan, or its address
    columns: list[str] = field(init=False)
    hidden_columns: int = field(init=False)

    def __post_init__(self) -> None:
        names = dict.fromkeys(name for row in self.rows for name in row.cells)
        # A later row may have a longer list, whose columns belong beside the list's others.
        order = {head: at for at, head in enumerate(dict.fromkeys(map(_head, names)))}
        ranked = sorted(names, key=lambda name: (self._rank(name), order[_head(name)]))
        self.columns = ranked[:MAX_COLUMNS]
        self.hidden_columns = len(names) - len(self.columns)

    def first_cells(self, column: str) -> list[Cell]:
        return list(islice((row.cells[column] for row in self.rows if column in row.cells), 20))

    def is_number(self, column: str) -> bool:
        values = (one for one in self.first_cells(column) if isinstance(one, Value))
        return any(type(one.value) in (int, float) and not one.label for one in values)

    def _rank(self, column: str) -> int:
        """A row's name, its own numbers, its other fields, and then the nested ones."""
        if column != _head(column):
            return 3
        return 0 if column in ("name", "title") else 1 if self.is_number(column) else 2

    @cached_property
    def _texts(self) -> list[str]:
        return [
            "\n".join([row.id, *(str(shown(cell, {})) for cell in row.cells.values())]).casefold()
            for row in self.rows
        ]

    def found(self, search: str) -> list[Row]:
        """The rows that have each word of `search`, in their id or in a value on disk."""
        if not (words := search.casefold().split()):
            return self.rows
        pairs = zip(self.rows, self._texts, strict=True)
        return [row for row, text in pairs if all(word in text for word in words)]


def shown(cell: Cell, edits: Mapping[str, Scalar]) -> Scalar | None:
    if isinstance(cell, str):
        return cell
    return edits.get(cell.address, cell.label or cell.value)


def in_order(
    rows: Iterable[Row], column: str, descending: bool, edits: Mapping[str, Scalar]
) -> list[Row]:
    """Numbers, then texts. Rows that lack the column come last either way."""
    known, lacking = [], []
    for row in rows:
        cell = row.id if column == ROW_ID else row.cells.get(column)
        if (value := None if cell is None else shown(cell, edits)) is None:
            lacking.append(row)
        else:
            known.append(((1, natural(value)) if isinstance(value, str) else (0, value), row))
    known.sort(key=lambda pair: pair[0], reverse=descending)
    return [row for _, row in known] + lacking


def read_sheets(lab: Lab) -> list[Sheet]:
    """What the plan reads or, where it reads nothing, a survey of the game. No model is loaded."""
    if plan_reads_values(lab):
        data = lab.data
        tables, singles, formulas = data.catalogs, data.params, dict(data.formulas)
    else:
        found = select(lab, ()).surveyed.gist()
        tables = found.ranked_tables()
        singles = {one.address.removeprefix("res://"): one for one in found.constants}
        formulas = {}
        for one in found.formulas[:MAX_SURVEYED_FORMULAS]:
            with suppress(BalanceLabError):  # it only looked like a rule
                formulas[one.address.partition("::")[2]] = lab.project.formula(one.address)
    ids = {row.identity: key for rows in tables.values() for key, row in rows.items()}
    ids.pop("", None)
    sheets = [
        Sheet(_title(name, tables), "catalog", [_row(key, row, ids) for key, row in rows.items()])
        for name, rows in tables.items()
    ]
    cells = (pair for name, tree in singles.items() for pair in _cells(tree, name, ids))
    if rows := _single_rows(cells):
        sheets.append(Sheet("Single values", "values", rows))
    for name, formula in formulas.items():
        rows = _single_rows(formula.coefficients.items())
        plotted_as = name if name in lab.plan.extraction.formulas else formula.address
        sheets.append(Sheet(name, "formula", rows, formula, plotted_as))
    return sheets


def _title(name: str, others: Container[str]) -> str:
    short = PurePosixPath(short_title(name)).name
    return name if short in others else short


def _row(key: str, row: Branch, ids: Mapping[str, str]) -> Row:
    cells = dict(_children(row, "", ids))
    if isinstance(own := cells.get("id"), Value) and str(own.value) == key:
        del cells["id"]  # the first column shows it
    return Row(key, row.address, cells)


def _single_rows(cells: Iterable[tuple[str, Cell]]) -> list[Row]:
    return [Row(name, one.address, {VALUE: one}) for name, one in cells if isinstance(one, Value)]


def _children(branch: Branch, name: str, ids: Mapping[str, str]) -> Iterator[tuple[str, Cell]]:
    for key, child in branch.children.items():
        yield from _cells(child, join(name, key).removeprefix("."), ids)


def _cells(tree: Tree, name: str, ids: Mapping[str, str]) -> Iterator[tuple[str, Cell]]:
    if isinstance(tree, Value):
        yield name, tree
    elif tree and tree.identity in ids:
        yield name, ids[tree.identity]
    elif tree:
        yield from _children(tree, name, ids)


def _head(column: str) -> str:
    return column.partition(".")[0].partition("[")[0]
