"""Numbers as Godot reads them from text, and spellings that it reads back unchanged."""

import math
import re
from decimal import Decimal

_PARTS = re.compile(r"([-+]?)([0-9]*)\.?([0-9]*)(?:[eE]([-+]?)0*([0-9]+))?")
DECIMAL = re.compile(r"[-+]?(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_SQUARES = (1e1, 1e2, 1e4, 1e8, 1e16, 1e32, 1e64, 1e128, 1e256)
_KEPT_DIGITS = 18
INT_MAX = 2**63 - 1


def engine_float(text: str) -> float:
    """The double that Godot makes of a decimal number, which is not always the nearest.

    It keeps 18 digits, leading zeros included, and scales them by a product of rounded powers
    of ten.
    """
    if len(text) <= 15 and "e" not in text and "E" not in text:
        return float(text)  # digits and scale are both exact, so the engine rounds correctly
    parts = _PARTS.match(text)
    assert parts is not None  # every group is optional
    sign, whole, fraction, exponent_sign, exponent = parts.groups()
    digits = (whole + fraction)[:_KEPT_DIGITS]
    mantissa = 1e9 * int(digits[:-9] or 0) + int(digits[-9:] or 0)
    power = len(whole) - len(digits) + (int(exponent_sign + exponent[:9]) if exponent else 0)
    size = min(abs(power), 511)
    scale = math.prod(square for bit, square in enumerate(_SQUARES) if size >> bit & 1)
    value = mantissa / scale if power < 0 else mantissa * scale
    return -value if sign == "-" else value


def engine_int(text: str) -> int:
    """The 64-bit integer that Godot makes of decimal digits: too many of them saturate."""
    if len(text) < 19:
        return int(text)
    negative = text.startswith("-")
    digits = text.lstrip("+-").lstrip("0") or "0"
    if len(digits) > 19 or int(digits) // 10 > INT_MAX // 10:
        return -INT_MAX - 1 if negative else INT_MAX
    return ((-int(digits) if negative else int(digits)) + 2**63) % 2**64 - 2**63


def spell_float(value: float) -> str:
    """A finite float as text that Godot reads as that float, or as near to it as it can."""
    plain = repr(value)
    if engine_float(plain) == value:
        return plain
    exact = Decimal(value)
    spellings = [plain, *(f"{exact:.{places}e}" for places in range(1, _KEPT_DIGITS))]
    return min(spellings, key=lambda text: abs(engine_float(text) - value))
