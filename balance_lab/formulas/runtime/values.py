"""GDScript's values. Null, bool, int, float and String are Python's own; the rest are here."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from balance_lab.errors import BalanceLabError

MAX_CONTENTS = 500_000


class ScriptError(BalanceLabError):
    """An error that Godot itself would raise, such as a division by zero."""


class UnsupportedError(BalanceLabError):
    """The error for code whose result only the running game can tell."""

    unknown: "Unknown | None" = None  # the value that it needed, where that is the cause


@dataclass(frozen=True)
class Unknown:
    """A stand-in for a value that cannot be known for sure."""

    reason: str
    is_placed: bool = field(default=False, kw_only=True)  # whether the reason ends with its line
    varies: bool = field(default=False, kw_only=True)  # whether a changing variable is the cause

    @staticmethod
    def of(error: BalanceLabError) -> "Unknown":
        if isinstance(error, UnsupportedError) and (cause := error.unknown):
            return Unknown(cause.reason, is_placed=cause.is_placed, varies=cause.varies)
        return Unknown(error.message)

    def at(self, file: str | None, line: int | None) -> "Unknown":
        """With the place where it arose. The first place is the one that is kept."""
        if self.is_placed or not file:
            return self
        return replace(self, reason=f"{self.reason} ({file}:{line or 1})", is_placed=True)


class StringName(str):
    """Godot's StringName: `&"name"`."""


class NodePath(str):
    """Godot's NodePath: `^"path"`."""


@dataclass(frozen=True)
class Type:
    """A declared type. An enum is an `int` with labels; any class is an `Object`."""

    name: str = "Variant"
    items: tuple["Type", ...] = ()  # of Array[T] and Dictionary[K, V]
    labels: Mapping[str, int] = field(default_factory=dict, compare=False)
    class_name: str = field(default="", compare=False)
    script: Any = field(default=None, compare=False)  # the class, if it is one of the project's

    @property
    def item(self) -> "Type":
        """Of an array's items, or of a dictionary's keys."""
        return self.items[0] if self.items else PACKED_ITEMS.get(self.name, VARIANT)


VARIANT, BOOL, INT, FLOAT = Type(), Type("bool"), Type("int"), Type("float")

STRUCT_FIELDS = {
    "Vector2": ("x", "y"),
    "Vector2i": ("x", "y"),
    "Vector3": ("x", "y", "z"),
    "Vector3i": ("x", "y", "z"),
    "Vector4": ("x", "y", "z", "w"),
    "Vector4i": ("x", "y", "z", "w"),
    "Quaternion": ("x", "y", "z", "w"),
    "Color": ("r", "g", "b", "a"),
    "Rect2": ("position", "size"),
    "Rect2i": ("position", "size"),
}
PACKED_ITEMS = {
    "PackedByteArray": INT,
    "PackedInt32Array": INT,
    "PackedInt64Array": INT,
    "PackedFloat32Array": FLOAT,
    "PackedFloat64Array": FLOAT,
    "PackedStringArray": Type("String"),
    "PackedVector2Array": Type("Vector2"),
    "PackedVector3Array": Type("Vector3"),
    "PackedVector4Array": Type("Vector4"),
    "PackedColorArray": Type("Color"),
}


@dataclass(frozen=True)
class Struct:
    """A vector, Color or Rect2. `conversion.make_struct` rounds the parts as Godot does."""

    type_name: str
    parts: tuple[Any, ...]  # numbers, or two vectors for a Rect2

    def fields(self) -> dict[str, Any]:
        return dict(zip(STRUCT_FIELDS[self.type_name], self.parts, strict=True))


class Container:
    """A value that is shared by reference, and so can be changed by code that is not followed."""

    read_only = False
    taint: Unknown | None = None  # once set, nothing in the container can be trusted


class Array(Container):
    """An Array, an Array[T] or a packed array."""

    def __init__(self, items: Iterable[Any] = (), declared: Type | None = None) -> None:
        self.items = list(items)
        self.type = declared or Type("Array")

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"{self.type.name}({self.items})"


class Dictionary(Container):
    """Godot's ordered Dictionary. Unlike in Python, 1, 1.0 and true are three keys."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = (), declared: Type | None = None) -> None:
        self._pairs: dict[Hashable, tuple[Any, Any]] = {}
        self.type = declared or Type("Dictionary")
        for key, value in pairs:
            self[key] = value

    def __setitem__(self, key: Any, value: Any) -> None:
        slot = strict_key(key)
        self._pairs[slot] = (self._pairs.get(slot, (key,))[0], value)

    def __getitem__(self, key: Any) -> Any:
        return self._pairs[strict_key(key)][1]

    def __contains__(self, key: Any) -> bool:
        return strict_key(key) in self._pairs

    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in self.items())

    def __len__(self) -> int:
        return len(self._pairs)

    def __repr__(self) -> str:
        return f"Dictionary({self.items()})"

    def items(self) -> list[tuple[Any, Any]]:
        return list(self._pairs.values())

    def erase(self, key: Any) -> bool:
        return self._pairs.pop(strict_key(key), None) is not None


class Object:
    """Anything that is not a built-in type: a resource, a node, a script."""

    native = "Object"  # the engine's class, such as "Resource"


def strict_key(value: Any) -> Hashable:
    """Equal for values that a Dictionary, `in` and `match` take to be the same."""
    if isinstance(value, Container):
        check_contents(value)
    return _key(value)


def _key(value: Any) -> Hashable:
    if isinstance(value, str):
        return ("NodePath", str(value)) if isinstance(value, NodePath) else str(value)
    if isinstance(value, Array):
        return ("Array", *map(_key, value))
    if isinstance(value, Dictionary):
        return frozenset((_key(key), _key(item)) for key, item in value.items())
    return (type(value).__name__, value if value == value else "nan")


_PLAIN_NAMES = {
    type(None): "Nil",
    bool: "bool",
    int: "int",
    float: "float",
    str: "String",
    StringName: "StringName",
    NodePath: "NodePath",
}


def type_name(value: Any) -> str:
    """Godot's name for the type of a value."""
    if isinstance(value, Struct):
        return value.type_name
    if isinstance(value, Array | Dictionary):
        return value.type.name
    return _PLAIN_NAMES.get(type(value), "Object")


def trusted(value: Any) -> Any:
    """The value, or an Unknown for a container that code beyond our reach may have changed."""
    return value.taint if isinstance(value, Container) and value.taint else value


def held_by(value: Any) -> list[Any]:
    if isinstance(value, Dictionary):
        return [item for _, item in value.items()]
    return value.items if isinstance(value, Array) else []


def check_contents(value: Any) -> None:
    """Refuses a table that is too large to visit. One that it holds twice is measured once."""
    sizes: dict[int, int] = {}

    def size(table: Any) -> int:
        if id(table) not in sizes:
            sizes[id(table)] = MAX_CONTENTS  # which stands only if it is met inside itself
            items = held_by(table)
            sizes[id(table)] = len(items) + sum(size(x) for x in items if isinstance(x, Container))
        return sizes[id(table)]

    if isinstance(value, Container) and size(value) > MAX_CONTENTS:
        raise UnsupportedError(f"a table holds more than {MAX_CONTENTS:,} values, or holds itself")


def contents(value: Any) -> Iterator[Any]:
    """The value and all that its arrays and dictionaries hold."""
    check_contents(value)
    pending = [value]
    while pending:
        yield (item := pending.pop())
        pending += held_by(item)


def first_unknown(value: Any) -> Unknown | None:
    """An Unknown anywhere in the value, not looking into objects."""
    return next((one for one in map(trusted, contents(value)) if isinstance(one, Unknown)), None)
