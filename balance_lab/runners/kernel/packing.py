"""Copies GameData into the words that a model's Data classes describe."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.catalog import ids_written_as
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Tree, Value
from balance_lab.model import Data, Table
from balance_lab.model.declare import NO_DEFAULT
from balance_lab.model.layout import Field, declaration_error, declared_at, layout_of
from balance_lab.model.loot import Weighted, weighing
from balance_lab.model.memory import WORD, Kind, Number, Reference, View, allocate
from balance_lab.runners.kernel.scalars import to_number
from balance_lab.runners.seeds import name_key

_OWN = layout_of(Data).fields  # of every record, and no part of the game


class PackedGame:
    """The game's numbers in memory. They are data to the compiled code, so they can change."""

    def __init__(
        self, game_class: type[Data], data: GameData, tables: Mapping[str, Sequence[float]]
    ) -> None:
        """`tables` fills the fields that hold the formulas' numbers."""
        self.fallbacks: list[Value] = []
        self.names: set[str] = set()  # of all its records
        self._blocks: list[object] = []
        self._packed: dict[tuple[type[View], str], Data] = {}
        self._catalogs: dict[type[View], dict[str, Data]] = {}
        self._ambiguous: set[tuple[type[View], str]] = set()
        self._unfilled: list[tuple[Data, Branch]] = []
        self._weighted: list[tuple[Weighted[Any], str]] = []
        self.game = self._new(game_class, "the game")

        fields = layout_of(game_class).fields
        # Catalog rows come first, so that a reference to one finds it with its fields renamed.
        for name, field in fields.items():
            if name in data.catalogs:
                field.fill(self.game._address, self._catalog(field, data.catalogs[name]))
        for name, field in fields.items():
            if name in tables:
                field.fill(self.game._address, self._table(field.kind, tables[name]))
            elif name in data.params:
                self._fill(self.game, field, data.params[name], None)
            elif name not in data.catalogs and name not in _OWN:
                self._fill_unbound(game_class, field, [*data.params, *data.catalogs])
        for record, branch in self._unfilled:  # grows as references are met
            self._fill_record(record, branch)
        for table, address in self._weighted:
            self._weigh(table, address)

    def row(self, cls: type[View], row_id: object) -> Data:
        """The catalog row with this id."""
        rows = self._catalogs.get(cls, {})
        # A JSON file's numbers are all floats.
        key = str(int(row_id) if isinstance(row_id, float) and row_id.is_integer() else row_id)
        is_exact = key in rows and "." not in key
        if isinstance(row_id, int | float) and not isinstance(row_id, bool) and not is_exact:
            key, *others = ids_written_as(row_id, rows) or [key]
            if others:
                raise BalanceLabError(
                    f"is the number {row_id!r}, which may be the id '{key}' or '{others[0]}'",
                    hint="Write the id as text, in quotes.",
                )
        if key not in rows:
            raise BalanceLabError(
                f"is {row_id!r}, but no catalog has a {cls.__name__} with that id",
                hint=suggest(key, rows)
                or f"Give the model's game a `Table[{cls.__name__}]` named after a catalog.",
            )
        if (cls, key) in self._ambiguous:
            raise BalanceLabError(
                f"is {row_id!r}, which is the id of two different {cls.__name__} rows",
                hint="Give one of them another id.",
            )
        return rows[key]

    def has_row(self, cls: type[View], row_id: str) -> bool:
        return row_id in self._catalogs.get(cls, {})

    def _new(self, cls: type[View], name: str) -> Any:
        layout = layout_of(cls)
        record = cls._at(allocate(layout.words, self._blocks))
        text = ctypes.create_string_buffer(name.encode())
        self._blocks.append(text)
        layout.fields["_name"].fill(record._address, ctypes.addressof(text))
        layout.fields["_key"].fill(record._address, name_key(name))
        self.names.add(name)
        return record

    def _record(self, cls: type[View], branch: Branch, name: str) -> Data:
        key = (cls, branch.identity or branch.address)
        if key not in self._packed:
            self._packed[key] = self._new(cls, name)
            self._unfilled.append((self._packed[key], branch))
        return self._packed[key]

    def _table(self, kind: Kind, items: Sequence[Any], address_in_game: str = "") -> View:
        assert isinstance(kind, Reference) and issubclass(kind.target, Table)
        cls = kind.target
        address = allocate(cls._header + len(items), self._blocks)
        layout_of(cls).fields["_count"].fill(address, len(items))
        for index, item in enumerate(items, start=cls._header):
            cls._item.write(address + WORD * index, cls._label, item)
        if issubclass(cls, Weighted):
            self._weighted.append((cls._at(address), address_in_game))
        return cls._at(address)

    def _weigh(self, table: Weighted[Any], address_in_game: str) -> None:
        try:
            columns = weighing(table)
        except ValueError as error:
            raise BalanceLabError(f"{address_in_game} {error}") from None
        for name, column in columns.items():
            field = layout_of(type(table)).fields[name]
            field.fill(table._address, self._table(field.kind, column))

    def _catalog(self, field: Field, rows: Mapping[str, Branch]) -> View:
        item = _item_of(field.kind)
        if not (isinstance(item, Reference) and issubclass(item.target, Data)):
            raise declaration_error(
                type(self.game), field.name, "is a catalog, so it must be a Table of a Data class"
            )
        records = {name: self._record(item.target, row, name) for name, row in rows.items()}
        known = self._catalogs.setdefault(item.target, {})
        for name, record in records.items():
            if known.setdefault(name, record) != record:
                self._ambiguous.add((item.target, name))
        return self._table(field.kind, list(records.values()), f"the catalog {field.name}")

    def _fill_unbound(self, game_class: type[Data], field: Field, known: list[str]) -> None:
        if field.declaration.default is not NO_DEFAULT:
            return self._fall_back(self.game, field, field.name)
        section = (
            f"[catalog.{field.name}]" if _item_of(field.kind) else f"[params] {field.name} = ..."
        )
        hint = f"Add `{section}` to the plan. {suggest(field.name, known)}"
        raise declaration_error(game_class, field.name, "is not bound by the plan", hint.strip())

    def _fall_back(self, record: Data, field: Field, address: str) -> None:
        default = field.declaration.default
        if _item_of(field.kind):
            field.fill(record._address, self._table(field.kind, ()))
        elif default is not None:
            field.fill(record._address, default)
            file, line = declared_at(type(record), field.name)
            value = float(default) if field.kind == Number(float) else default
            self.fallbacks.append(Value(address, value, "fallback", file or "", line or 0))

    def _fill_record(self, record: Data, branch: Branch) -> None:
        for name, field in layout_of(type(record)).fields.items():
            if name in branch.children:
                self._fill(record, field, branch.children[name], branch)
            elif field.declaration.default is not NO_DEFAULT:
                self._fall_back(record, field, _child_address(branch.address, name))
            elif name not in _OWN:
                raise BalanceLabError(
                    f"{branch.address.removesuffix('::')} has no '{name}', "
                    f"which the model's {field.label} needs",
                    file=branch.file,
                    line=branch.line,
                    hint=f"{suggest(name, map(str, branch.children))} To read it from another "
                    f'name, give the catalog `fields = {{ {name} = "its_name" }}`.'.strip(),
                )

    def _fill(self, record: Data, field: Field, tree: Tree, parent: Branch | None) -> None:
        field.fill(record._address, self._convert(field.kind, field, tree, parent))

    def _convert(self, kind: Kind, field: Field, tree: Tree, parent: Branch | None) -> Any:
        if tree is None:
            if isinstance(kind, Reference) and kind.optional:
                return None
            raise BalanceLabError(
                f"{parent.address if parent else field.name} has a null where the model's "
                f"{field.label} needs a value",
                file=parent.file if parent else None,
                line=parent.line if parent else None,
                hint="Fill it in, or declare the field as `DataClass | None`.",
            )
        if isinstance(tree, Value):
            try:
                return self._convert_value(kind, field, tree)
            except BalanceLabError as error:
                raise _about(tree, error.message, error.hint) from None
        if item := _item_of(kind):
            if tree.kind != "object":
                children = tree.children.values()
                items = [self._convert(item, field, child, tree) for child in children]
                return self._table(kind, items, tree.address)
        elif isinstance(kind, Reference) and tree.kind != "array":
            return self._record(kind.target, tree, _display_name(tree))
        raise _about(tree, f"is a whole {tree.kind}, which the model's {field.label} cannot hold")

    def _convert_value(self, kind: Kind, field: Field, found: Value) -> Any:
        if isinstance(kind, Reference) and self.has_row(kind.target, found.spelling):
            return self.row(kind.target, found.spelling)
        if found.origin == "unknown":
            raise BalanceLabError(f"cannot be known, and the model needs it: {found.reason}")
        if isinstance(kind, Number):
            return to_number(kind, field, found.value, found.label)
        if _item_of(kind):
            raise BalanceLabError(f"is {found.value!r}, but the model's {field.label} is a Table")
        if isinstance(kind, Reference) and kind.optional and found.value == "":
            return None
        named = self.has_row(kind.target, found.label)
        return self.row(kind.target, found.label if named else found.value)


def _item_of(kind: Kind) -> Kind | None:
    if isinstance(kind, Reference) and issubclass(kind.target, Table):
        return kind.target._item
    return None


def _about(tree: Value | Branch, message: str, hint: str = "") -> BalanceLabError:
    return BalanceLabError(f"{tree.address} {message}", file=tree.file, line=tree.line, hint=hint)


def _child_address(parent: str, name: str) -> str:
    if parent.endswith(":"):
        return parent + name
    return f"{parent}.{name}" if "::" in parent else f"{parent}::{name}"


def _display_name(branch: Branch) -> str:
    own_id = branch.children.get("id")
    if isinstance(own_id, Value) and own_id.value not in (None, ""):
        return own_id.spelling or str(own_id.value)
    is_file = branch.identity and "::" not in branch.identity
    return (branch.identity if is_file else branch.address).rpartition("/")[2]
