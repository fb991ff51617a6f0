"""Records are views of 8-byte words, so plain Python and compiled code work on the same memory.

A `Kind` says how one sort of value lies in those words. The compiled twins of what is here are in
`runners/kernel/native_*.py`.
"""

import ctypes
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, ClassVar, Self

from balance_lab.model.declare import ModelError

WORD = 8
TOO_LARGE = "is too large for an int (9.2e18): use floats"

_int_at = ctypes.c_int64.from_address
_float_at = ctypes.c_double.from_address


class _NoInstanceDict(type):
    """Setting a misspelt field must fail, as it does when compiled."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> "_NoInstanceDict":
        return super().__new__(cls, name, bases, {"__slots__": (), **body})


class View(metaclass=_NoInstanceDict):
    __slots__ = ("_address",)
    _address: int
    _read_only: ClassVar[bool] = False

    def __init__(self) -> None:
        raise ModelError(
            f"a {type(self).__name__} cannot be created: declare it as a field, or add it to a Pool"
        )

    @classmethod
    def _at(cls, address: int) -> Self:
        view = object.__new__(cls)
        view._address = address
        return view

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._address == self._address

    def __hash__(self) -> int:
        return self._address


class Record(View):
    """State that changes during a run. Every field starts at zero."""


class Data(View):
    """Numbers from the game. A model can read them and refer to them, but not change them."""

    _read_only = True
    _name: int  # the first word: the address of its id, for notes and tags
    _key: int  # a hash of that id, for `run.choose`

    def __str__(self) -> str:
        return ctypes.string_at(_int_at(self._address).value).decode()


@dataclass(frozen=True)
class Number:
    type: type[int] | type[float] | type[bool] | type[IntEnum]
    words = 1

    def read(self, address: int, label: str) -> Any:
        if self.type is float:
            return _float_at(address).value
        value = _int_at(address).value
        try:
            return self.type(value)
        except ValueError:  # an enum field starts at zero, which need not be one of its members
            return value

    def write(self, address: int, label: str, value: Any) -> None:
        if value != value:
            raise ModelError(not_a_number(label))
        if self.type is float:
            _float_at(address).value = value
        elif isinstance(value, float):
            raise ModelError(f"{label} is an int, and was set to {value}")
        elif not -(2**63) <= value < 2**63:  # ctypes would wrap it
            raise ModelError(f"the value for {label} {TOO_LARGE}")
        else:
            _int_at(address).value = bool(value) if self.type is bool else value


@dataclass(frozen=True)
class Reference:
    """The address of game data, or of a list of it."""

    target: type[View]
    optional: bool = False
    words = 1

    def read(self, address: int, label: str) -> Any:
        if target := _int_at(address).value:
            return self.target._at(target)
        if self.optional:
            return None
        raise ModelError(unset(label))

    def write(self, address: int, label: str, value: Any) -> None:
        _int_at(address).value = 0 if value is None else value._address


@dataclass(frozen=True)
class Inline:
    """A record or a pool that lies inside its owner."""

    target: type[View]
    words: int

    def read(self, address: int, label: str) -> Any:
        return self.target._at(address)

    def write(self, address: int, label: str, value: Any) -> None:
        raise ModelError(not_assignable(label))


Kind = Number | Reference | Inline


def not_a_number(label: str) -> str:
    return f"{label} was set to NaN"


def unset(label: str) -> str:
    return f"{label} was read before it was set"


def not_assignable(label: str) -> str:
    return f"{label} cannot be replaced whole: set its fields or items"


def read_only(label: str) -> str:
    return f"{label} is game data, which a run cannot change: copy it to a field of a Record"


def move_words(target: int, source: int, count: int) -> None:
    ctypes.memmove(target, source, count * WORD)


def zero_words(target: int, count: int) -> None:
    ctypes.memset(target, 0, count * WORD)


def allocate(words: int, keep_alive: list[object]) -> int:
    """The address of fresh zeroed words, which last as long as the list does."""
    block = (ctypes.c_int64 * max(words, 1))()
    keep_alive.append(block)
    return ctypes.addressof(block)
