"""`int(x)`, `Vector2(x, y)`, `Color.WHITE`: making values of the built-in types."""

import functools
import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from balance_lab.formats.numbers import engine_float
from balance_lab.formulas.runtime import library
from balance_lab.formulas.runtime.conversion import OPAQUE_TYPES, coerce, default_of, make_struct
from balance_lab.formulas.runtime.values import (
    PACKED_ITEMS,
    STRUCT_FIELDS,
    Array,
    Struct,
    Type,
    UnsupportedError,
    type_name,
)
from balance_lab.formulas.runtime.variants import TYPE_NUMBERS

GLOBAL_CONSTANTS = library.CONSTANTS | {
    f"TYPE_{name.upper()}": number for name, number in TYPE_NUMBERS.items()
}
_DIRECTIONS: dict[int, dict[str, Sequence[float]]] = {
    2: {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)},
    3: {
        "LEFT": (-1, 0, 0),
        "RIGHT": (1, 0, 0),
        "UP": (0, 1, 0),
        "DOWN": (0, -1, 0),
        "FORWARD": (0, 0, -1),
        "BACK": (0, 0, 1),
    },
    4: {},
}


@functools.cache
def named_colors() -> dict[str, str]:
    """The constants of Color, as the engine's API description gives them."""
    codes: dict[str, str] = json.loads(Path(__file__).with_name("colors.json").read_bytes())
    return codes


def type_constant(name: str, constant: str) -> Any:
    if name == "Color" and constant in named_colors():
        return _color_from_code(named_colors()[constant])
    if name.startswith("Vector"):
        size = len(STRUCT_FIELDS[name])
        named: dict[str, Sequence[float]] = {"ZERO": [0] * size, "ONE": [1] * size}
        named |= {"INF": [math.inf] * size, **_DIRECTIONS[size]}
        if constant in named:
            return make_struct(name, named[constant])
    raise UnsupportedError(f"{name}.{constant} is not read")


def construct(name: str, arguments: Sequence[Any]) -> Any:
    if not arguments or name in OPAQUE_TYPES:
        return default_of(Type(name))
    first = arguments[0]
    types = [type_name(argument) for argument in arguments]
    if name == "Color" and types[0] in ("String", "Color") and len(arguments) <= 2:
        color = _color_from_code(first) if isinstance(first, str) else first
        return make_struct(name, [*color.parts[:3], *(arguments[1:] or color.parts[3:])])
    if name in ("int", "float") and types == ["String"]:
        return number_from_text(name, first)
    if name in PACKED_ITEMS and types == [name]:
        return Array(first, first.type)  # a copy, where Array(other) is the same array
    if len(arguments) == 1:
        return coerce(first, Type(name))
    if name.startswith("Rect2") and all(isinstance(part, Struct) for part in arguments):
        return make_struct(name, [number for part in arguments for number in part.parts])
    if name in STRUCT_FIELDS and set(types) <= {"int", "float", "bool"}:
        return make_struct(
            name, [*arguments, 1] if len(types) == 3 and name == "Color" else arguments
        )
    raise UnsupportedError(f"{name}({', '.join(types)}) is not evaluated")


def number_from_text(name: str, text: str) -> int | float:
    if not re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]*)?", text):
        raise UnsupportedError(f"what {name}() makes of {text[:40]!r} is not evaluated")
    return int(text.partition(".")[0]) if name == "int" else engine_float(text)


def _color_from_code(code: str) -> Struct:
    digits = named_colors().get(code.upper(), code.removeprefix("#"))
    if len(digits) in (3, 4):
        digits = "".join(digit * 2 for digit in digits)
    if not re.fullmatch(r"[0-9a-fA-F]{6}([0-9a-fA-F]{2})?", digits):
        raise UnsupportedError(f"the Color {code[:40]!r} is not read")
    return make_struct("Color", [byte / 255 for byte in bytes.fromhex(f"{digits}ff"[:8])])
