"""The types of compiled code, and how each is held while it runs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from balance_lab.formulas.runtime.values import UnsupportedError, strict_key, type_name

# An int or a float, decided while running. Held as (is a float, the int, its value as a float).
NUMBER = "number"
NUMERIC = ("int", "float", NUMBER)
VECTORS = ("Vector2", "Vector3", "Vector4")


@dataclass(frozen=True)
class Row:
    """A vector, or an array that is written out in the code. Held as a tuple."""

    name: str
    items: tuple["Kind", ...]


class Choice:
    """One of several constants, such as tables, texts or resources. Held as its position.

    Operations on it are worked out for each option by the interpreter, before anything runs.
    """

    def __init__(self, options: list[Any]) -> None:
        self.options = options

    @cached_property
    def keys(self) -> tuple[Any, ...]:
        return tuple((repr(option), strict_key(option)) for option in self.options)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Choice) and self.keys == other.keys)

    def __hash__(self) -> int:
        return len(self.options)


Kind: TypeAlias = str | Row | Choice  # the strings are "bool", "int", "float" and NUMBER


class Operand(NamedTuple):
    """A compiled value: its code and its static type."""

    code: str  # a Python expression that is cheap and has no effect
    kind: Kind

    @property
    def is_constant(self) -> bool:
        return isinstance(self.kind, Choice) and len(self.kind.options) == 1

    @property
    def options(self) -> list[Any]:
        return self.kind.options if isinstance(self.kind, Choice) else []

    @property
    def items(self) -> list["Operand"]:
        kinds = self.kind.items if isinstance(self.kind, Row) else ()
        return [Operand(f"{self.code}[{index}]", kind) for index, kind in enumerate(kinds)]

    @property
    def is_vector(self) -> bool:
        return isinstance(self.kind, Row) and self.kind.name in VECTORS


def constant(value: Any) -> Operand:
    return Operand("0", Choice([value]))


def row(name: str, items: list[Operand]) -> Operand:
    code = "(" + "".join(f"{item.code}, " for item in items) + ")"
    return Operand(code, Row(name, tuple(item.kind for item in items)))


def describe(kind: Kind) -> str:
    if isinstance(kind, Choice):
        return " or ".join(dict.fromkeys(map(type_name, kind.options))).replace("Nil", "null")
    return kind.name if isinstance(kind, Row) else kind


def join(first: Kind, second: Kind) -> Kind:
    """A kind that can hold either."""
    if first == second:
        return first
    if first in NUMERIC and second in NUMERIC:
        return NUMBER
    if isinstance(first, Choice) and isinstance(second, Choice):
        known = set(first.keys)
        pairs = zip(second.keys, second.options, strict=True)
        new = [option for key, option in pairs if key not in known]
        return Choice(first.options + new) if new else first
    if (
        isinstance(first, Row)
        and isinstance(second, Row)
        and (first.name, len(first.items)) == (second.name, len(second.items))
    ):
        return Row(first.name, tuple(map(join, first.items, second.items)))
    raise UnsupportedError(
        f"a value here is sometimes {describe(first)}, sometimes {describe(second)}"
    )


def zero(kind: Kind) -> str:
    if isinstance(kind, Row):
        return row(kind.name, [Operand(zero(item), item) for item in kind.items]).code
    codes: dict[Kind, str] = {"bool": "False", "float": "0.0", NUMBER: "(False, 0, 0.0)"}
    return codes.get(kind, "0")
