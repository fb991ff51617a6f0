"""What an exported variable's annotations let the inspector give it."""

import math
import re
from dataclasses import dataclass
from typing import Any

from balance_lab.formats.numbers import DECIMAL
from balance_lab.formulas.runtime.values import Type

# The first argument of `@export_custom`, by name or by number.
CUSTOM_HINTS = {"range": ("PROPERTY_HINT_RANGE", 1), "enum": ("PROPERTY_HINT_ENUM", 2)}
_TEXT = ("String", "StringName", "PackedStringArray")


@dataclass(frozen=True)
class Limits:
    """An `@export_range`. An end is None where `or_less` or `or_greater` opens it."""

    low: float | None
    high: float | None
    step: float | None = None
    choices: tuple[str, ...] = ()  # of an `@export_enum` that holds text

    def excludes(self, value: float) -> bool:
        low, high = self.low, self.high
        return (low is not None and value < low) or (high is not None and value > high)


def split_hints(text: Any, kind: str) -> list[Any]:
    """`"0,10,or_greater"` as the arguments that the plain annotation would have."""
    parts = text.split(",") if isinstance(text, str) and text else []
    if kind == "enum":
        return parts
    return [float(part) if DECIMAL.fullmatch(part) else part for part in map(str.strip, parts)]


def limits_of(ends: list[Any], names: list[Any], declared: Type) -> Limits | None:
    if names and (declared.items or [declared])[-1].name in _TEXT:
        is_known = all(isinstance(name, str) for name in names)
        return Limits(None, None, None, tuple(names)) if is_known else None
    if len(ends) < 2:
        return None
    # The inspector shows such a range in degrees, and the variable holds radians.
    unit = math.pi / 180 if {"radians", "radians_as_degrees"} & set(map(str, ends)) else 1
    low, high, step = (
        end * unit if isinstance(end, int | float) else None for end in [*ends, None][:3]
    )
    return Limits(None if "or_less" in ends else low, None if "or_greater" in ends else high, step)


def labels_of(names: list[Any]) -> dict[str, int]:
    """`"Slow", "Fast:5"` as their numbers."""
    labels, number = {}, -1
    for name in names:
        label, _, given = str(name).partition(":")
        number = int(given) if re.fullmatch(r" *-?[0-9]{1,18} *", given) else number + 1
        labels[label] = number
    return labels
