"""Godot's random number generator (PCG32), bit for bit.

The plain names are the methods of `RandomNumberGenerator`. Godot's global functions draw floats
in another way, and have `global_` twins here. The state is held as a signed 64-bit integer.
"""

import ctypes
import functools
import math
import sys
from collections.abc import Callable, MutableSequence, Sequence
from typing import Any, Protocol, TypeVar

from balance_lab.formulas.runtime.machine import f32, shift_in_zeros, wrap64
from balance_lab.jit import kernel, with_numpy

Item = TypeVar("Item")

_MULTIPLIER = 6364136223846793005
_INCREMENT = 2885390081777926815
_WORD = 0xFFFFFFFF
_EXPONENT_BITS = 0x7FF << 52  # of a double
_EPSILON = 0.00001


class HasState(Protocol):
    """Anything that holds a PCG32 state, in Python or in a kernel."""

    state: int


class Generator:
    """A generator for plain Python, as `RandomNumberGenerator` is with this seed."""

    def __init__(self, start: int = 0) -> None:
        self.state = 0
        seed(self, start)


@kernel
def seed(rng: HasState, value: int) -> None:
    rng.state = wrap64((_INCREMENT + value) * _MULTIPLIER + _INCREMENT)


@kernel
def randi(rng: HasState) -> int:
    old = rng.state
    rng.state = wrap64(old * _MULTIPLIER + _INCREMENT)
    mixed = ((shift_in_zeros(old, 18) ^ old) >> 27) & _WORD
    return ((mixed | (mixed << 32)) >> shift_in_zeros(old, 59)) & _WORD  # a rotation


@kernel
def _int32(value: int) -> int:
    return ((value & _WORD) ^ 0x80000000) - 0x80000000


@kernel
def randi_range(rng: HasState, first: int, last: int) -> int:
    low, high = _int32(first), _int32(last)
    if low == high:
        return low
    choices = abs(high - low) + 1
    draw = randi(rng)
    # Only a draw below `choices` can be below the threshold, which costs a division.
    while draw < choices and draw < (_WORD + 1) % choices:
        draw = randi(rng)
    return min(low, high) + draw % choices


def _by_exponent_bits(np: Any) -> Callable[[int], float]:
    def power_above(draw: int) -> float:
        bits = np.float64(draw).view(np.int64) & _EXPONENT_BITS
        return float(np.int64(bits).view(np.float64)) / 2147483648.0

    return power_above


@with_numpy(_by_exponent_bits)
def _power_above(draw: int) -> float:
    """2^-z for a non-zero 32-bit draw with z leading zeros."""
    return (1 << int(draw).bit_length()) / 4294967296.0


@kernel
def randf(rng: HasState) -> float:
    exponent = randi(rng)
    if exponent == 0:
        return 0.0
    return f32(float(randi(rng) | 0x80000001)) / 4294967296.0 * _power_above(exponent)


@kernel
def randf_range(rng: HasState, low: float, high: float) -> float:
    return f32(f32(randf(rng) * f32(f32(high) - f32(low))) + f32(low))


@functools.cache
def _c_function(name: str) -> Callable[[float], float]:
    """Rounding a double's cosine is not always `cosf`, so ask the C library as Godot does."""
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    return ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float)((name, library))


@with_numpy(lambda np: lambda x: np.float64(math.cos(np.float32(x))))
def _cosf(x: float) -> float:
    return _c_function("cosf")(x)


@with_numpy(lambda np: lambda x: np.float64(math.log(np.float32(x))))
def _logf(x: float) -> float:
    return _c_function("logf")(x)


@kernel
def randfn(rng: HasState, mean: float = 0.0, deviation: float = 1.0) -> float:
    radius = randf(rng)
    if radius < _EPSILON:
        radius = f32(radius + _EPSILON)
    wave = _cosf(f32(math.tau) * randf(rng))
    return f32(f32(mean) + f32(deviation) * (wave * math.sqrt(-2.0 * _logf(radius))))


@kernel
def rand_weighted(rng: HasState, weights: Sequence[float]) -> int:
    """An index, or -1 where no weight is above zero."""
    count = len(weights)
    if count == 0:
        return -1
    total = 0.0
    for index in range(count):
        total = f32(total + f32(weights[index]))
    remaining = f32(randf(rng) * total)
    last_possible = -1
    for index in range(count):
        remaining = f32(remaining - f32(weights[index]))
        if remaining < 0.0:
            return index
        if weights[index] > 0:
            last_possible = index
    return last_possible


@kernel
def global_randf(rng: HasState) -> float:
    return f32(float(randi(rng))) / 4294967296.0


@kernel
def _double(rng: HasState) -> float:
    exponent = randi(rng)
    if exponent == 0:
        return 0.0
    high = randi(rng) | 0x80000000
    low = randi(rng) | 1
    return (high * 4294967296.0 + low) / 18446744073709551616.0 * _power_above(exponent)


@kernel
def global_randf_range(rng: HasState, low: float, high: float) -> float:
    return _double(rng) * (high - low) + low


@kernel
def global_randfn(rng: HasState, mean: float, deviation: float) -> float:
    radius = _double(rng)
    if radius < _EPSILON:
        radius += _EPSILON
    wave = math.cos(math.tau * _double(rng))
    return mean + deviation * (wave * math.sqrt(-2.0 * math.log(radius)))


@kernel
def shuffle(rng: HasState, items: MutableSequence[Item]) -> None:
    for index in range(len(items) - 1, 0, -1):
        other = randi(rng) % (index + 1)
        items[index], items[other] = items[other], items[index]


@kernel
def pick_random(rng: HasState, items: Sequence[Item]) -> Item:
    return items[randi(rng) % len(items)]
