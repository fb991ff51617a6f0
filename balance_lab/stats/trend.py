"""The simplest curve that predicts a series: flat, a line, or steady growth."""

import math
from collections.abc import Sequence
from statistics import fmean, linear_regression
from typing import Literal, TypeAlias

Shape: TypeAlias = Literal["flat", "linear", "exponential"]
Point: TypeAlias = tuple[float, float]

MAX_POINTS = 40  # the nearest; a long campaign's start says little of its end


def fit_trend(points: Sequence[Point], at: float) -> tuple[Shape, float]:
    """The shape that best predicts each point from the others, and its value at `at`."""
    points = sorted(points, key=lambda point: abs(point[0] - at))[:MAX_POINTS]
    values = [y for _, y in points]
    shapes: list[Shape] = ["flat", "linear", "exponential"]
    if len(set(values)) == 1:
        return "flat", values[0]
    if len(points) == 2:
        return "linear", _predict("linear", points, at)

    def error(shape: Shape) -> float:
        rests = ([*points[:left], *points[left + 1 :]] for left in range(len(points)))
        misses = (_predict(shape, rest, x) - y for rest, (x, y) in zip(rests, points, strict=True))
        return math.hypot(*misses)

    best = min(shapes if min(values) > 0 else shapes[:2], key=error)
    return best, _predict(best, points, at)


def _predict(shape: Shape, points: Sequence[Point], at: float) -> float:
    xs, ys = [x for x, _ in points], [y for _, y in points]
    if shape == "flat":
        return fmean(ys)
    slope, intercept = linear_regression(xs, ys if shape == "linear" else list(map(math.log, ys)))
    value = intercept + slope * at
    return value if shape == "linear" else math.exp(min(value, 700))
