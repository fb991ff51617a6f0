"""GDScript's operators on numbers. The interpreter and compiled formulas both call these."""

import math

from balance_lab.formulas.runtime.machine import wrap64
from balance_lab.formulas.runtime.values import ScriptError
from balance_lab.jit import kernel, with_native, with_numpy

INT_MIN = -(2**63)


@kernel
def to_int(x: float) -> int:
    """Truncates. NaN and what does not fit give the smallest int, as on x86-64."""
    return int(x) if abs(x) < 9223372036854775808.0 else INT_MIN


# Compiled signed arithmetic may assume that nothing overflows; unsigned arithmetic wraps.
@with_numpy(lambda np: lambda a, b: np.int64(np.uint64(a) + np.uint64(b)))
def add_ints(a: int, b: int) -> int:
    return wrap64(a + b)


@with_numpy(lambda np: lambda a, b: np.int64(np.uint64(a) - np.uint64(b)))
def subtract_ints(a: int, b: int) -> int:
    return wrap64(a - b)


@with_numpy(lambda np: lambda a, b: np.int64(np.uint64(a) * np.uint64(b)))
def multiply_ints(a: int, b: int) -> int:
    return wrap64(a * b)


@kernel
def negate_int(a: int) -> int:
    return subtract_ints(0, a)


@kernel
def divide_ints(a: int, b: int) -> int:
    if b == 0:
        raise ScriptError("division by zero")
    if b == -1 and a == INT_MIN:
        raise ScriptError("the division overflows, which crashes Godot")
    quotient = a // b
    return quotient + 1 if quotient < 0 and a % b != 0 else quotient


@kernel
def remainder(a: int, b: int) -> int:
    if b == 0:
        raise ScriptError("modulo by zero")
    return subtract_ints(a, multiply_ints(divide_ints(a, b), b))


@with_native(lambda a, b: a / b)
def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


@with_native(lambda a, b: math.pow(a, b))
def power(a: float, b: float) -> float:
    try:
        return math.pow(a, b)
    except (OverflowError, ValueError):
        if a < 0 and b != math.floor(b):
            return math.nan
        return math.copysign(math.inf, a) if b % 2 == 1 else math.inf


@kernel
def power_of_ints(a: int, b: int) -> int:
    return to_int(power(float(a), float(b)))


@kernel
def shift_left(a: int, bits: int) -> int:
    return wrap64(a << (bits & 63))


@kernel
def shift_right(a: int, bits: int) -> int:
    return a >> (bits & 63)


@kernel
def position(index: int, size: int) -> int:
    """Where an index points in an array. A negative one counts from the end."""
    if index < -size or index >= size:
        raise ScriptError("an index is out of bounds")
    return index + size if index < 0 else index
