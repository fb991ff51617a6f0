"""Godot's Curve resource: cubic Bezier pieces, sampled in float32."""

from collections.abc import Mapping, Sequence
from typing import Any

from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.values import Array, Object, Struct, Unknown
from balance_lab.jit import kernel

# A curve as plain numbers: this header, then x, y, left tangent and right tangent of each point.
_COUNT, _RESOLUTION, _MIN_DOMAIN, _MAX_DOMAIN, _HEADER = range(5)


class Curve(Object):
    """A loaded Curve resource, as the flat numbers that `sample` reads."""

    native = "Curve"

    def __init__(self, numbers: Sequence[float], value_range: Sequence[float]) -> None:
        self.numbers = tuple(numbers)
        self.properties = {
            "point_count": int(numbers[_COUNT]),
            "bake_resolution": int(numbers[_RESOLUTION]),
            "min_domain": numbers[_MIN_DOMAIN],
            "max_domain": numbers[_MAX_DOMAIN],
            "min_value": value_range[0],
            "max_value": value_range[1],
        }

    def sample(self, offset: float) -> float:
        return sample(self.numbers, 0, float(offset))


def curve_from(properties: Mapping[str, Any]) -> Curve | Unknown:
    """The Curve that a resource with these properties loads as."""
    malformed = Unknown("the Curve's data is malformed")
    data = properties.get("_data", Array())
    older = [properties.get("min_value", 0.0), properties.get("max_value", 1.0), 0.0, 1.0]
    limits = properties.get("_limits", Array(older))
    if not isinstance(data, Array) or not isinstance(limits, Array) or len(limits) != 4:
        return malformed
    count = len(data) // 5
    if len(data) % 5 or properties.get("point_count", count) != count:
        return Unknown("the Curve's point_count does not agree with its data")
    numbers = [count, properties.get("bake_resolution", 100), *limits.items[2:]]
    for start in range(0, len(data), 5):
        place, left, right = data.items[start : start + 3]
        is_point = isinstance(place, Struct) and place.type_name == "Vector2"
        if not is_point or not isinstance(left, int | float) or not isinstance(right, int | float):
            return malformed
        numbers += [*place.parts, left, right]
    if not all(isinstance(number, int | float) for number in (*numbers, *limits)):
        return malformed
    return Curve([f32(number) for number in numbers], [f32(end) for end in limits.items[:2]])


@kernel
def sample(numbers: Sequence[float], start: int, offset: float) -> float:
    """`Curve.sample`, for the curve whose numbers begin at `start`."""
    count = int(numbers[start + _COUNT])
    if count == 0:
        return 0.0
    offset = f32(offset)
    index = 0
    while index < count - 1 and numbers[start + _HEADER + 4 * (index + 1)] <= offset:
        index += 1
    a = start + _HEADER + 4 * index
    b = a + 4
    local = f32(offset - numbers[a])
    if index == count - 1 or (index == 0 and local <= 0):
        return numbers[a + 1]
    width = f32(numbers[b] - numbers[a])
    if abs(width) < f32(0.00001):
        return numbers[b + 1]
    third = f32(width / 3.0)
    leaving = f32(numbers[a + 1] + f32(third * numbers[a + 3]))
    arriving = f32(numbers[b + 1] - f32(third * numbers[b + 2]))
    t = f32(local / width)
    rest = f32(1.0 - t)
    total = f32(numbers[a + 1] * f32(f32(rest * rest) * rest))
    total = f32(total + f32(f32(f32(leaving * f32(rest * rest)) * t) * 3.0))
    total = f32(total + f32(f32(f32(arriving * rest) * f32(t * t)) * 3.0))
    return f32(total + f32(numbers[b + 1] * f32(f32(t * t) * t)))


@kernel
def sample_baked(numbers: Sequence[float], start: int, offset: float) -> float:
    """`Curve.sample_baked`: straight lines between evenly spaced samples."""
    last = int(numbers[start + _RESOLUTION]) - 1
    if last <= 0:
        return _baked(numbers, start, 0, 0)
    low = numbers[start + _MIN_DOMAIN]
    width = f32(numbers[start + _MAX_DOMAIN] - low)
    place = f32(f32(f32(f32(offset) - low) / width) * last)
    if not place > 0:
        return _baked(numbers, start, 0, last)
    if place >= last:
        return _baked(numbers, start, last, last)
    index = int(place)
    before = _baked(numbers, start, index, last)
    after = _baked(numbers, start, index + 1, last)
    return f32(before + f32(f32(after - before) * f32(place - index)))


@kernel
def _baked(numbers: Sequence[float], start: int, index: int, last: int) -> float:
    count = int(numbers[start + _COUNT])
    if count == 0:
        return 0.0
    if index == last:
        return numbers[start + _HEADER + 4 * (count - 1) + 1]
    if index == 0:
        return numbers[start + _HEADER + 1]
    low = numbers[start + _MIN_DOMAIN]
    width = f32(numbers[start + _MAX_DOMAIN] - low)
    return sample(numbers, start, f32(f32(f32(width * index) / last) + low))
