"""Godot's built-in maths. The interpreter and compiled formulas both call these.

Each function of plain numbers is the built-in of that name, with the types of its annotations.
Python raises where C gives an infinity or NaN, so those cases are spelled out.
"""

import math

from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.operators import (
    add_ints,
    divide,
    negate_int,
    power,
    remainder,
    subtract_ints,
    to_int,
)
from balance_lab.jit import kernel, with_numpy

EPSILON = 0.00001


@with_numpy(lambda np: lambda x: np.floor(x))
def floorf(x: float) -> float:
    return math.copysign(math.floor(x), x) if math.isfinite(x) else x


@kernel
def ceilf(x: float) -> float:
    return -floorf(-x)


@kernel
def roundf(x: float) -> float:
    whole = floorf(abs(x))
    return math.copysign(whole + 1.0 if abs(x) - whole >= 0.5 else whole, x)


@with_numpy(lambda np: lambda a, b: np.fmod(a, b))
def fmod(a: float, b: float) -> float:
    return math.nan if b == 0 or math.isinf(a) else math.fmod(a, b)


@kernel
def fposmod(a: float, b: float) -> float:
    rest = fmod(a, b)
    return rest + b if rest < 0 < b or b < 0 < rest else rest + 0.0


@kernel
def posmod(a: int, b: int) -> int:
    rest = remainder(a, b)
    return rest + b if rest < 0 < b or b < 0 < rest else rest


@kernel
def absi(x: int) -> int:
    return negate_int(x) if x < 0 else x


@kernel
def signi(x: float) -> int:
    return 1 if x > 0 else -1 if x < 0 else 0


@kernel
def sqrt(x: float) -> float:
    return math.nan if x < 0 else math.sqrt(x)


@kernel
def log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


@kernel
def exp(x: float) -> float:
    return math.inf if x > 709.782712893384 else math.exp(x)


@kernel
def clampf(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


@kernel
def lerpf(start: float, end: float, weight: float) -> float:
    return start + (end - start) * weight


@kernel
def inverse_lerp(start: float, end: float, x: float) -> float:
    return divide(x - start, end - start)


@kernel
def remap(x: float, from_start: float, from_end: float, start: float, end: float) -> float:
    return lerpf(start, end, inverse_lerp(from_start, from_end, x))


@kernel
def is_equal_approx(a: float, b: float) -> bool:
    return a == b or abs(a - b) < max(EPSILON * abs(a), EPSILON)


@kernel
def smoothstep(start: float, end: float, x: float) -> float:
    if is_equal_approx(start, end):
        if start <= end:
            return 0.0 if x <= start else 1.0
        return 1.0 if x <= end else 0.0
    share = clampf(inverse_lerp(start, end, x), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@kernel
def ease(x: float, curve: float) -> float:
    x, curve = clampf(f32(x), 0.0, 1.0), f32(curve)
    if curve >= 1:
        return power(x, curve)
    if curve > 0:
        return 1.0 - power(1.0 - x, 1.0 / curve)
    if curve < 0 and x < 0.5:
        return power(x * 2.0, -curve) * 0.5
    if curve < 0:
        return (1.0 - power(1.0 - (x - 0.5) * 2.0, -curve)) * 0.5 + 0.5
    return 0.0


@kernel
def move_toward(x: float, target: float, step: float) -> float:
    return target if abs(target - x) <= step else x + signi(target - x) * step


@kernel
def snappedf(x: float, step: float) -> float:
    return floorf(x / step + 0.5) * step if step != 0 else x


@kernel
def wrapi(x: int, low: int, high: int) -> int:
    size = subtract_ints(high, low)
    if size == 0:
        return low
    return add_ints(low, remainder(add_ints(remainder(subtract_ints(x, low), size), size), size))


@kernel
def wrapf(x: float, low: float, high: float) -> float:
    size = high - low
    if abs(size) < EPSILON:
        return low
    wrapped = x - size * floorf((x - low) / size)
    return low if is_equal_approx(wrapped, high) else wrapped


@kernel
def pingpong(x: float, length: float) -> float:
    if length == 0:
        return 0.0
    turns = (x - length) / (length * 2.0)
    return abs((turns - floorf(turns)) * length * 2.0 - length)


@kernel
def angle_difference(start: float, end: float) -> float:
    difference = fmod(end - start, math.tau)
    return fmod(2.0 * difference, math.tau) - difference


@kernel
def rotate_toward(start: float, end: float, step: float) -> float:
    difference = angle_difference(start, end)
    turn = clampf(step, abs(difference) - math.pi, abs(difference))
    return start + turn * (1.0 if difference >= 0 else -1.0)


@kernel
def step_decimals(step: float) -> int:
    if not abs(step) < 2.0**31:
        return 0
    fraction = abs(step) - int(abs(step))
    for digits in range(10):
        if fraction >= 0.9999 / 10.0**digits:
            return digits
    return 0


@kernel
def nearest_po2(x: int) -> int:
    spread = subtract_ints(x, 1)
    for bits in (1, 2, 4, 8, 16, 32):
        spread |= spread >> bits
    return add_ints(spread, 1)


@kernel
def bezier_interpolate(start: float, first: float, second: float, end: float, t: float) -> float:
    rest = 1.0 - t
    middle = start * (rest * rest * rest) + first * (rest * rest) * t * 3.0
    return middle + second * rest * (t * t) * 3.0 + end * (t * t * t)


@kernel
def cubic_interpolate(start: float, end: float, before: float, after: float, t: float) -> float:
    square = (2.0 * before - 5.0 * start + 4.0 * end - after) * (t * t)
    cube = (-before + 3.0 * start - 3.0 * end + after) * (t * t * t)
    return 0.5 * (start * 2.0 + (-before + end) * t + square + cube)


@kernel
def snappedi(x: float, step: int) -> int:
    return to_int(snappedf(x, float(step)))


@kernel
def dot(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    """Vectors hold float32, and round after every step."""
    total = f32(a[0] * b[0])
    for axis in range(1, len(a)):
        total = f32(total + f32(a[axis] * b[axis]))
    return total


@kernel
def length(vector: tuple[float, ...]) -> float:
    return f32(sqrt(dot(vector, vector)))
