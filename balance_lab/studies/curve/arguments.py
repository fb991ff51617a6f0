"""From `--arg wave=1:20` to the values that a formula's argument takes."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.numbers import DECIMAL
from balance_lab.formulas.runtime.values import Type
from balance_lab.gamedata.value import Scalar

MAX_POINTS = 1000
USUAL_STEPS = 40
Arguments: TypeAlias = Mapping[str, Scalar | Iterable[Scalar]] | Iterable[str]

_WHOLE = re.compile(r"[-+]?[0-9]{1,18}")
_HOW = "Write NAME=LOW:HIGH, NAME=LOW:HIGH:STEP, NAME=VALUE or NAME=A,B,C."


def read_arguments(asked: Arguments, types: Mapping[str, Type]) -> dict[str, list[Scalar]]:
    """In the order given. `types` has what the formula declares for each of its arguments."""
    if isinstance(asked, Mapping):
        pairs: list[tuple[str, Any]] = list(asked.items())
    else:
        texts = [asked] if isinstance(asked, str) else asked
        pairs = [(name.strip(), rest) for name, _, rest in (one.partition("=") for one in texts)]
    found: dict[str, list[Scalar]] = {}
    for name, given in pairs:
        if name not in types:
            hint = suggest(name, types) or "It takes none."
            raise BalanceLabError(f"the formula has no argument '{name}'", hint=hint)
        if name in found:
            raise BalanceLabError(f"{name} is given twice", hint=_HOW)
        if isinstance(given, str):
            given = _parsed(name, given, types[name])
        values = given if isinstance(given, Iterable) else [given]
        found[name] = _checked(name, values, types[name])
    return found


def _parsed(name: str, text: str, declared: Type) -> Iterable[Scalar]:
    if not text.strip():
        raise BalanceLabError(f"{name} is given no value", hint=_HOW)
    if ":" not in text:
        return [_scalar(part.strip(), declared) for part in text.split(",")]
    parts = [part.strip() for part in text.split(":")]
    if len(parts) > 3 or not all(
        DECIMAL.fullmatch(one) and abs(float(one)) < 1e18 for one in parts
    ):
        raise BalanceLabError(f"cannot read the range '{text}' of {name}", hint=_HOW)
    low, high, *given = map(Decimal, parts)
    is_whole = all(map(_WHOLE.fullmatch, parts))
    # 0:1 of a float means the way between them.
    is_whole &= declared.name != "float" or bool(given) or high - low >= 10
    usual = (
        Decimal(math.ceil((high - low + 1) / MAX_POINTS))
        if is_whole
        else (high - low) / USUAL_STEPS
    )
    step = given[0] if given else usual
    if not (low < high and float(step) > 0):
        raise BalanceLabError(f"the range of {name} must rise, by a step above 0", hint=_HOW)
    steps = range(min(int((high - low) / step), MAX_POINTS) + 1)
    return [(int if is_whole else float)(low + step * index) for index in steps]


def _scalar(text: str, declared: Type) -> Scalar:
    if declared.name in ("String", "StringName"):
        return text
    if DECIMAL.fullmatch(text):
        return int(text) if _WHOLE.fullmatch(text) else float(text)
    words: dict[str, Scalar] = {"true": True, "false": False, **declared.labels}
    return words.get(text, text)


def _checked(name: str, given: Iterable[Any], declared: Type) -> list[Scalar]:
    values: list[Scalar] = []
    for one in given:
        value = one.item() if hasattr(one, "item") else one  # a numpy number
        if not isinstance(value, Scalar) or (isinstance(value, float) and not abs(value) < 1e300):
            raise BalanceLabError(f"{name} takes numbers, booleans or text, not {value!r}")
        # The call would cut it off, and the point would be drawn where it was not worked out.
        if declared.name == "int" and isinstance(value, float) and value % 1:
            raise BalanceLabError(f"{name} is an int, so it cannot be {value}")
        values.append(value)
        if len(values) > MAX_POINTS:
            raise BalanceLabError(f"{name} may take {MAX_POINTS:,} values at most")
    if not values:
        raise BalanceLabError(f"{name} is given no value")
    return list(dict.fromkeys(values))
