"""A sheet's new rows, each as a copy of the exported row that is most like it."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from balance_lab.errors import BalanceLabError
from balance_lab.formats.table_sheet import Item, Table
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
    ids: Sequence[str]  # the fields that hold its name, and have no column
    values: dict[str, Scalar] = field(default_factory=dict)  # by column


class Templates:
    """The exported rows of one table, of which a new row copies the one most like it."""

    def __init__(self, table: Table, ids: Sequence[str]) -> None:
        self._items, self._ids = table.items, ids
        self._nearest: dict[Shape, Shape] = {}

    def most_like(self, texts: Mapping[str, str]) -> Item:
        """Of those with the nearest fields, the one that alone has most of these cells."""
        if not self._items:
            hint = "Keep one of the exported rows."
            raise BalanceLabError("the table has no row left to make a copy of", hint=hint)
        last = self._last_of_shape
        shape = frozenset(
            (at, text if at in self._references else "") for at, text in texts.items()
        )
        if shape not in last:
            if shape not in self._nearest:
                ranks = {one: (len(shape - one), len(one - shape)) for one in reversed(last)}
                self._nearest[shape] = min(ranks, key=ranks.__getitem__)
            shape = self._nearest[shape]
        owners = (self._owners.get((shape, at, _plain(text))) for at, text in texts.items())
        votes = Counter(filter(None, owners)).most_common(1)
        return self._items[votes[0][0]] if votes else last[shape]

    def _shape(self, item: Item) -> Shape:
        fields = (
            (at, one) for at, one in item.fields.items() if at not in self._ids and one.value != ""
        )
        return frozenset((at, "" if one.address else str(one.value)) for at, one in fields)

    @cached_property
    def _last_of_shape(self) -> dict[Shape, Item]:
        return {self._shape(item): item for item in self._items.values()}

    @cached_property
    def _references(self) -> set[str]:
        return {at for shape in self._last_of_shape for at, file in shape if file}

    @cached_property
    def _owners(self) -> dict[tuple[Shape, str, str], str]:
        """The name of the row that has a cell, or nothing if several have it."""
        owners: dict[tuple[Shape, str, str], str] = {}
        shapes = {shape: shape for shape in self._last_of_shape}
        for item in self._items.values():
            shape = shapes[self._shape(item)]
            for at, one in item.fields.items():
                key = shape, at, _plain(one.label or one.value)
                owners[key] = "" if key in owners else item.name
        return owners


def _plain(cell: object) -> str:
    return str(cell).lower().replace(",", ".").removesuffix(".0")


class NewRows:
    """Turns a sheet's new items into rows to add to the game as it is now."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._siblings: dict[tuple[str, str], dict[str, str]] = {}

    def new_row(self, item: NewItem) -> NewRow | None:
        """None if the game has it already, as it does after the same sheet was imported."""
        template = item.template
        if has_own_file(template.address) and not template.address.endswith(("::", "::.:")):
            raise _cannot_add(template)  # a node inside a scene
        values = {_path(template, column): value for column, value in item.values.items()}
        ids = [_path(template, column) for column in item.ids]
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


def _path(item: Item, column: str) -> str:
    """A plan may have given the field another name."""
    path = item.fields[column].address.removeprefix(item.address)
    if path in ("", item.fields[column].address) or path.startswith("/"):
        raise _cannot_add(item)
    return path.removeprefix(".")


def _cannot_add(item: Item) -> BalanceLabError:
    return BalanceLabError(
        f"rows such as '{item.name}' cannot be added from a sheet",
        hint="Add it in the game, and export again. Start a remark with #.",
    )
