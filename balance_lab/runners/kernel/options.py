"""How each type of option gives its name and its numbers to a model's chooser."""

import functools
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any

from balance_lab.jit import kernel
from balance_lab.model import Data, Record
from balance_lab.model.declare import ModelError
from balance_lab.model.layout import layout_of
from balance_lab.model.memory import Number, Reference, View
from balance_lab.runners.choosing import MAX_NUMBERS
from balance_lab.runners.kernel.chooser import with_number, with_option
from balance_lab.runners.seeds import name_key

VALUE = "value"  # the number of an option that is a number
_MILLION = 1_000_000
_KINDS = "an option is a number, an IntEnum's member, game data, or a Record with a `name` field"


@kernel
def number_key(value: float) -> int:
    """A number's name holds six decimals."""
    return round(value * _MILLION)


def number_name(key: int) -> str:
    return f"{key / _MILLION:.6f}".rstrip("0").rstrip(".")


def member_name(member: IntEnum) -> str:
    return member.name.lower()


@functools.cache
def describer(cls: type) -> Callable[[Any, Any], None]:
    """A function of the chooser and an option. Plain Python calls it, and numba compiles it."""
    lines = list(_statements(cls, "option"))
    if len(lines) > MAX_NUMBERS + 1:
        raise ModelError(f"an option has over {MAX_NUMBERS} numbers")
    scope = {"with_option": with_option, "with_number": with_number, "number_key": number_key}
    exec("def describe(chooser, option):\n    " + "\n    ".join(lines), scope)
    return scope["describe"]  # type: ignore[return-value]


def _statements(cls: type, option: str) -> Iterator[str]:
    if issubclass(cls, IntEnum):
        keys = "".join(f"{name_key(member_name(one))} if {option} == {one} else " for one in cls)
        yield f"with_option(chooser, {keys}number_key({option} + 0))"
    elif issubclass(cls, int | float):
        yield f"with_option(chooser, number_key({option}))"
        yield f"with_number(chooser, {name_key(VALUE)}, {option})"
    elif issubclass(cls, Data):
        yield f"with_option(chooser, {option}._key)"
        yield from _numbers(cls, option)
    elif issubclass(cls, Record) and (name := layout_of(cls).fields.get("name")):
        if isinstance(name.kind, Reference) and name.kind.optional:
            raise ModelError(f"{name.label} names an option, so it cannot be None")
        inner = name.kind.type if isinstance(name.kind, Number) else name.kind.target
        yield from _statements(inner, f"{option}.name")
        yield from _numbers(cls, option)
    else:
        raise ModelError(f"run.choose cannot take a {cls.__name__}: {_KINDS}")


def _numbers(cls: type[View], option: str) -> Iterator[str]:
    for name, field in layout_of(cls).fields.items():
        if isinstance(field.kind, Number) and name[0] != "_" and name not in ("id", "name"):
            yield f"with_number(chooser, {name_key(name)}, float({option}.{name} + 0))"
