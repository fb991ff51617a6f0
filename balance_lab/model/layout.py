"""Turns an annotated class into fields at fixed offsets."""

import inspect
import re
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.model.declare import NO_DEFAULT, Declaration, Formula, ModelError
from balance_lab.model.lists import Items, Pool, Table
from balance_lab.model.memory import (
    WORD,
    Data,
    Inline,
    Kind,
    Number,
    Record,
    Reference,
    View,
    read_only,
)

MAX_WORDS = 2**21  # 16 MB of state for one run

_MODULE = re.compile(r"\w+\.")
_tables: dict[tuple[type, Kind], type[Items[Any]]] = {}


@dataclass(frozen=True)
class Field:
    """A field's place in its record. It is also the descriptor that plain Python goes through."""

    name: str
    label: str  # Class.name
    kind: Kind
    offset: int  # in words
    declaration: Declaration

    def __get__(self, view: View | None, owner: type) -> Any:
        if view is None:
            return self
        return self.kind.read(view._address + WORD * self.offset, self.label)

    def __set__(self, view: View, value: Any) -> None:
        if view._read_only:
            raise ModelError(read_only(self.label))
        self.fill(view._address, value)

    def fill(self, record_address: int, value: Any) -> None:
        self.kind.write(record_address + WORD * self.offset, self.label, value)


@dataclass(frozen=True)
class FormulaField:
    arguments: Mapping[str, type]
    returns: type
    fallback: Callable[..., Any] | None


@dataclass(frozen=True)
class Layout:
    fields: Mapping[str, Field]
    formulas: Mapping[str, FormulaField]
    words: int


def declared_at(cls: type, name: str = "") -> tuple[str | None, int | None]:
    """The file and line of a class, or of a field of it or of one of its bases."""
    for owner in cls.__mro__ if name else (cls,):
        lines = vars(owner).get("__lines__", {})
        if name in lines:
            return vars(owner)["__file__"], lines[name]
    return None, None


def declaration_error(cls: type, name: str, message: str, hint: str = "") -> BalanceLabError:
    file, line = declared_at(cls, name)
    return BalanceLabError(f"{cls.__name__}.{name} {message}", file=file, line=line, hint=hint)


def layout_of(cls: type[View]) -> Layout:
    """The layout of a class, worked out on first use so that it can name later classes."""
    if "_layout" not in vars(cls):
        cls._layout = None  # type: ignore[attr-defined]
        cls._layout = layout = _lay_out(cls)  # type: ignore[attr-defined]
        for name, field in layout.fields.items():
            setattr(cls, name, field)
    found: Layout | None = vars(cls)["_layout"]
    if found is None:
        file, line = declared_at(cls)
        hint = "Keep such records in a Pool, and refer to one by its index."
        raise BalanceLabError(f"{cls.__name__} contains itself", file=file, line=line, hint=hint)
    return found


def methods_of(cls: type[View]) -> dict[str, Callable[..., Any]]:
    members = {
        name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()
    }
    return {name: member for name, member in members.items() if inspect.isfunction(member)}


def reachable_classes(*roots: type[View]) -> list[type[View]]:
    """These classes and all that their fields lead to, each laid out."""
    found = list(roots)
    for cls in found:
        kinds = [field.kind for field in layout_of(cls).fields.values()]
        for kind in [*kinds, cls._item] if issubclass(cls, Items) else kinds:
            if not isinstance(kind, Number) and kind.target not in found:
                found.append(kind.target)
    return found


def number_in(kind: Kind) -> Number | None:
    """The kind of a number, or of the items of a Pool of numbers."""
    if isinstance(kind, Inline) and issubclass(kind.target, Pool):
        kind = kind.target._item
    return kind if isinstance(kind, Number) else None


def _own_declarations(cls: type) -> dict[str, tuple[Any, Declaration]]:
    """Read once, because laying a class out replaces its defaults with descriptors."""
    if "_declarations" not in vars(cls):
        declarations = {}
        for name, hint in inspect.get_annotations(cls, eval_str=True).items():
            if not str(hint).startswith("typing.ClassVar") and name != "_address":
                value = vars(cls).get(name, NO_DEFAULT)
                marker = value if isinstance(value, Declaration) else Declaration(default=value)
                declarations[name] = (hint, marker)
        for name, value in vars(cls).items():
            if isinstance(value, Declaration) and name not in declarations:
                raise declaration_error(cls, name, "needs a type", f"Write `{name}: int = ...`.")
        cls._declarations = declarations  # type: ignore[attr-defined]
    own: dict[str, tuple[Any, Declaration]] = vars(cls)["_declarations"]
    return own


def _lay_out(cls: type[View]) -> Layout:
    declarations: dict[str, tuple[Any, Declaration]] = {}
    for base in reversed(cls.__mro__):
        if issubclass(base, View):
            declarations |= _own_declarations(base)
    fields, formulas, words = {}, {}, 0
    for name, (hint, declaration) in declarations.items():
        if declaration.role == "formula" or typing.get_origin(hint) is Formula:
            formulas[name] = _formula_field(cls, name, hint, declaration)
            continue
        if any(inspect.isfunction(vars(base).get(name)) for base in cls.__mro__):
            raise declaration_error(cls, name, "is also the name of a method", "Rename the field.")
        kind = _kind(cls, name, hint, declaration.capacity)
        _check_role(cls, name, kind, declaration)
        fields[name] = Field(name, f"{cls.__name__}.{name}", kind, words, declaration)
        words += kind.words
        if words > MAX_WORDS:
            limit = f"makes a run's state larger than {MAX_WORDS * WORD // 2**20} MB"
            raise declaration_error(cls, name, limit, "Lower the capacity of its pools.")
    return Layout(fields, formulas, words)


def _formula_field(cls: type[View], name: str, hint: Any, marker: Declaration) -> FormulaField:
    returns = typing.get_args(hint)[0] if typing.get_origin(hint) is Formula else None
    if marker.role != "formula" or returns not in (int, float, bool) or not issubclass(cls, Data):
        example = f"In the game's Data class, write `{name}: Formula[float] = formula(wave=int)`."
        raise declaration_error(cls, name, "is not declared as a formula should be", example)
    return FormulaField(marker.arguments, returns, marker.default)


def _kind(cls: type[View], name: str, hint: Any, capacity: int | None) -> Kind:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType) and set(arguments[1:]) == {type(None)}:
        if isinstance(arguments[0], type) and issubclass(arguments[0], Data):
            return Reference(arguments[0], optional=True)
    elif isinstance(origin, type) and issubclass(origin, Table):
        return Reference(_list_class(origin, cls, name, arguments[0], 0))
    elif origin is Pool and not cls._read_only:
        if not isinstance(capacity, int) or capacity < 1:
            raise declaration_error(cls, name, "needs a size", "Add `= capacity(64)`.")
        pool = _list_class(Pool, cls, name, arguments[0], capacity)
        return Inline(pool, 1 + capacity * pool._stride)
    elif origin is None and isinstance(hint, type):
        if hint in (int, float, bool) or issubclass(hint, IntEnum):
            return Number(hint)
        if issubclass(hint, Data):
            return Reference(hint)
        if issubclass(hint, Record) and not cls._read_only:
            return Inline(hint, layout_of(hint).words)
    more = "Table[...]" if cls._read_only else "a Record, Pool[...]"
    raise declaration_error(
        cls,
        name,
        f"cannot be of type {_MODULE.sub('', inspect.formatannotation(hint))}",
        f"Use int, float, bool, an IntEnum (which also reads strings), {more}, "
        "a Data class, or `DataClass | None`.",
    )


def _list_class(
    base: type[Items[Any]], cls: type[View], name: str, item_hint: Any, capacity: int
) -> type[Items[Any]]:
    if isinstance(item_hint, typing.ForwardRef):  # Table["Enemy"]
        item_hint = eval(item_hint.__forward_arg__, vars(inspect.getmodule(cls)))
    item = _kind(cls, name, item_hint, None)
    body = {"_item": item, "_stride": item.words, "_capacity": capacity}
    if base is Pool:
        return type("Pool", (Pool,), {**body, "_label": f"{cls.__name__}.{name}"})
    # Tables of one sort of item share a class, so one variable or field can hold any of them.
    if (base, item) not in _tables:
        label = f"a {base.__name__} of {getattr(item_hint, '__name__', 'items')}"
        _tables[base, item] = type(base.__name__, (base,), {**body, "_label": label})
    return _tables[base, item]


def _check_role(cls: type[View], name: str, kind: Kind, declaration: Declaration) -> None:
    role = declaration.role
    if issubclass(cls, Data):
        if role != "plain":
            raise declaration_error(cls, name, f"is game data, so it cannot be {role}()")
        if declaration.default is not NO_DEFAULT and not _fits(kind, declaration.default):
            raise declaration_error(cls, name, f"cannot fall back on {declaration.default!r}")
    elif role == "plain" and declaration.default is not NO_DEFAULT:
        raise declaration_error(
            cls, name, "cannot have a default: state starts at zero", "Set it in `start`."
        )
    elif role == "metric" and not isinstance(kind, Number):
        raise declaration_error(cls, name, "must be a number to be a metric")
    elif role == "carried" and number_in(kind) is None:
        raise declaration_error(cls, name, "must be a number, or a Pool of them, to be carried")
    elif role == "tag" and (isinstance(kind, Inline) or kind == Number(float)):
        raise declaration_error(cls, name, "must be an IntEnum, game data or an int to be a tag")


def _fits(kind: Kind, default: object) -> bool:
    if isinstance(kind, Number):
        return isinstance(default, (int, float) if kind.type is float else kind.type)
    if isinstance(kind, Reference) and issubclass(kind.target, Table):
        return default == ()
    return isinstance(kind, Reference) and kind.optional and default is None
