"""Which points a sweep plays."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from balance_lab.errors import BalanceLabError
from balance_lab.studies.knobs.knob import Knob, Point

Method: TypeAlias = Literal["grid", "random", "lhs"]

METHODS: tuple[Method, ...] = ("grid", "random", "lhs")
MAX_POINTS = 10_000
AXIS_POINTS = 11
_GRID_POINTS = {1: 21, 2: 7, 3: 4}  # for each knob, by their number
_SAMPLED_POINTS = 40


def usual_method(knobs: Sequence[Knob]) -> Method:
    return "grid" if len(knobs) in _GRID_POINTS else "lhs"


def design(knobs: Sequence[Knob], method: Method, count: int | None, seed: int) -> list[Point]:
    """`count` is for each knob in a grid, and otherwise in all. No point comes twice."""
    if count is not None and not (isinstance(count, int) and 2 <= count <= MAX_POINTS):
        raise BalanceLabError(f"points must be a whole number from 2 to {MAX_POINTS:,}")
    if method == "grid":
        axes = [knob.spread(count or _GRID_POINTS.get(len(knobs), 3)) for knob in knobs]
        if math.prod(map(len, axes)) > MAX_POINTS:
            raise BalanceLabError(
                f"this grid over {len(knobs)} knobs has over {MAX_POINTS:,} points",
                hint="Choose fewer with --knob, --level or --points, or use --method lhs.",
            )
        return list(itertools.product(*axes))
    count, generator = count or _SAMPLED_POINTS, np.random.default_rng(seed)
    columns = []
    for knob in knobs:
        shares = generator.random(count)
        if method == "lhs":  # one value from each of `count` equal slices of the range
            shares = (generator.permutation(count) + shares) / count
        columns.append([knob.at(int(share * (knob.last + 1))) for share in shares])
    return list(dict.fromkeys(zip(*columns, strict=True)))
