"""Converts a value from the game or the plan to the number that a model's field holds."""

import math
from enum import IntEnum

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.model.layout import Field
from balance_lab.model.memory import Number


def to_number(kind: Number, field: Field, value: object, label: str = "") -> int | float:
    """`label` is the name of the game's enum member. Nothing is rounded or guessed."""
    wanted = kind.type
    if issubclass(wanted, IntEnum):
        return _member(wanted, field, label or value)
    if isinstance(value, bool | int | float) and not math.isnan(value):
        if wanted is float:
            return float(value)
        if wanted is bool and value in (0, 1):
            return bool(value)
        if wanted is int and abs(value) < 2**63 and value == int(value):
            return int(value)
    fractional = wanted is int and isinstance(value, float)
    raise BalanceLabError(
        f"is {value!r}, but the model's {field.label} is of type {wanted.__name__}",
        hint="Declare the field as a float." if fractional else "",
    )


def _member(enum: type[IntEnum], field: Field, value: object) -> int:
    """By name where there is one, so that a reordered enum in the game cannot mislead."""
    for name, member in enum.__members__.items():
        if _plain(name) == _plain(value) if isinstance(value, str) else member == value:
            return member
    raise BalanceLabError(
        f"is {value!r}, which is not in the model's {enum.__name__} (for {field.label})",
        hint=suggest(str(value), enum.__members__),
    )


def _plain(name: str) -> str:
    return "".join(letter for letter in name.lower() if letter.isalnum())
