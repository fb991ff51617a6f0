"""A sheet's new rows, each as a copy of the exported row that is most like it."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from balance_lab.editing.table_export import is_name
from balance_lab.errors import BalanceLabError
from balance_lab.formats.table_sheet import Item, Row, Table
from balance_lab.gamedata import value_checks
from balance_lab.gamedata.address import inside, parent_of
from balance_lab.gamedata.catalog import id_of
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.new_rows import NewRow, has_own_file
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch, Scalar

Shape = frozenset[tuple[str, str]]  # a row's fields, each with the file that it refers to, if any


@dataclass
class NewItem:
    """A row that the sheet has gained."""

    place: str
    name: str
    template: Item
    values: dict[str, Scalar] = field(default_factory=dict)  # by column


class NewItems:
    """The new rows of one sheet."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.items: list[NewItem] = []
        self._shapes: dict[int, dict[Shape, Item]] = {}
        self._nearest: dict[tuple[int, Shape], Item] = {}
        self._references: dict[int, set[str]] = {}
        self._siblings: dict[tuple[str, str], dict[str, str]] = {}

    def add(
        self, table: Table, row: Row, name: str, texts: Mapping[str, str]
    ) -> tuple[Item, dict[str, Scalar]]:
        """The row to copy, and where the values of the new row's cells are to be put."""
        if not name:
            raise BalanceLabError("the row has no name", hint=f"It was '{row.stamped}'.")
        if not table.items:
            hint = "Keep one of the exported rows."
            raise BalanceLabError("the table has no row left to make a copy of", hint=hint)
        template = table.items[row.stamped] if row.stamped else self._most_like(table, texts)
        self.items.append(made := NewItem(table.place(row.number), name, template))
        return template, made.values

    def _most_like(self, table: Table, texts: Mapping[str, str]) -> Item:
        key = id(table)
        if key not in self._shapes:
            items = table.items.values()
            self._shapes[key] = {_shape(item): item for item in items}
            self._references[key] = {at for shape in self._shapes[key] for at, to in shape if to}
        shapes, references = self._shapes[key], self._references[key]
        wanted = frozenset((at, text if at in references else "") for at, text in texts.items())
        if wanted not in shapes and (key, wanted) not in self._nearest:
            nearest = min(reversed(shapes), key=lambda one: (len(wanted - one), len(one - wanted)))
            self._nearest[key, wanted] = shapes[nearest]
        return shapes.get(wanted) or self._nearest[key, wanted]

    def new_row(self, item: NewItem) -> NewRow | None:
        """None if the game has it already, as it does after the same sheet was imported."""
        template = item.template
        values = {_path(template, column): value for column, value in item.values.items()}
        ids = [_path(template, column) for column in template.fields if is_name(template, column)]
        id_field = "id" if "id" in ids else next(iter(ids), "")
        if existing := self._known(template, id_field).get(item.name):
            self._compare(item, existing, values)
            return None
        if "id" in template.fields and "id" not in ids:
            own = str(values.get("id", template.fields["id"].value)).removesuffix(".0")
            known = self._known(template, "id")
            if own in known:
                raise BalanceLabError(f"{known[own].rstrip(':')} has the id '{own}' already")
            known[own] = item.place
        values |= {path: item.name for path in ids if path != id_field}
        differing = {
            path: value
            for path, value in values.items()
            if not self._holds(inside(template.address, path), value)
        }
        return NewRow(template.address, item.name, differing, id_field)

    def _holds(self, address: str, value: Scalar) -> bool:
        return value_checks.same(self._project.location(address).value, value)

    def _compare(self, item: NewItem, address: str, values: Mapping[str, Scalar]) -> None:
        for path, value in values.items():
            if not self._holds(inside(address, path), value):
                raise BalanceLabError(
                    f"the game has a row '{item.name}' that was not exported, with another {path}",
                    hint="Export again to edit it, or give the new item another name.",
                )

    def _known(self, template: Item, id_field: str) -> dict[str, str]:
        """The address of each row that the game now has beside this one, by its id."""
        address = template.address
        file, _, rest = address.partition("::")
        home = f"{posixpath.dirname(file)}/*{suffix(file)}::{rest}"
        key = home if has_own_file(address) else parent_of(address), id_field
        if key not in self._siblings:
            found = self._siblings[key] = {}
            for name, row in self._rows_beside(address):
                with suppress(BalanceLabError):
                    tree = self._project.tree(row) if id_field else None
                    found[
                        id_of(self._project, tree, id_field) if isinstance(tree, Branch) else name
                    ] = row
        return self._siblings[key]

    def _rows_beside(self, address: str) -> Iterator[tuple[str, str]]:
        file, _, rest = address.partition("::")
        if has_own_file(address):
            folder = file.rpartition("/")[0]
            for other in self._project.glob(f"**/*{suffix(file)}"):
                if other.rpartition("/")[0] == folder:
                    yield PurePosixPath(other).stem, f"{other}::{rest}"
        else:
            table = self._project.location(parent_of(address))
            for key, row in self._project.lookup.walker.children(table).items():
                yield str(key), row.address


def _shape(item: Item) -> Shape:
    fields = ((at, one) for at, one in item.fields.items() if not is_name(item, at))
    return frozenset((at, "" if one.address else str(one.value)) for at, one in fields)


def _path(item: Item, column: str) -> str:
    """A plan may have given the field another name."""
    path = item.fields[column].address.removeprefix(item.address)
    if path in ("", item.fields[column].address) or path.startswith("/"):
        raise BalanceLabError(
            f"rows such as '{item.name}' cannot be added from a sheet",
            hint="Add it in the game, and export again. Start a remark with #.",
        )
    return path.removeprefix(".")
