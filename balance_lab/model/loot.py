"""Weighted tables and pity timers."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from balance_lab.jit import kernel
from balance_lab.model.declare import ModelError
from balance_lab.model.lists import Pool, Table
from balance_lab.model.memory import Record
from balance_lab.model.stream import Stream

Item = TypeVar("Item")


class Weighted(Table[Item]):
    """A Table of weights, or of rows that have a `weight` and perhaps a `guaranteed`."""

    weights: Table[float]  # 0 for a guaranteed row
    _keep_below: Table[float]  # empty where nothing can be drawn
    _aliases: Table[int]
    _guaranteed: Table[int]
    _header: ClassVar[int] = 5

    @kernel
    def draw_index(self, stream: Stream) -> int:
        if len(self._keep_below) == 0:
            raise ModelError("a draw from a table in which no weight is above zero")
        index = stream.randi_range(0, len(self) - 1)
        kept = stream.randi() / 4294967296.0 < self._keep_below[index]
        return index if kept else self._aliases[index]

    @kernel
    def draw(self, stream: Stream) -> Item:
        return self[self.draw_index(stream)]

    @kernel
    def roll(self, stream: Stream, count: int, into: Pool[Item]) -> None:
        """Append every guaranteed row, then `count` draws."""
        for index in self._guaranteed:
            into.append(self[index])
        for _ in range(count):
            into.append(self.draw(stream))

    @kernel
    def draw_distinct(self, stream: Stream, count: int, into: Pool[Item]) -> None:
        """Append `count` draws without replacement, or as many as have a weight."""
        left = [weight for weight in self.weights]  # noqa: C416 (numba has no list(iterable))
        for _ in range(count):
            remaining = stream.randi() / 4294967296.0 * sum(left)
            chosen = -1
            for index in range(len(left)):
                if left[index] > 0.0 and remaining >= 0.0:
                    chosen = index
                    remaining -= left[index]
            if chosen < 0:
                return
            left[chosen] = 0.0
            into.append(self[chosen])


class Pity(Record):
    """Counts the pulls since the last hit."""

    misses: int

    @kernel
    def pull(
        self,
        stream: Stream,
        chance: float,
        guarantee_at: int = 0,
        soft_from: int = 0,
        soft_step: float = 0.0,
    ) -> bool:
        """Pulls count from 1. Pull `soft_from` is the first to gain `soft_step`."""
        number = self.misses + 1
        if 0 < soft_from <= number:
            chance += soft_step * (number - soft_from + 1)
        hit = stream.randf() < chance or 0 < guarantee_at <= number
        self.misses = 0 if hit else number
        return hit


def weighing(table: Weighted[Any]) -> dict[str, Sequence[float]]:
    """The table's own fields, worked out from its rows."""
    guaranteed = [index for index, row in enumerate(table) if getattr(row, "guaranteed", False)]
    weights = [getattr(row, "weight", row) for row in table]
    for index, weight in enumerate(weights):
        if not isinstance(weight, int | float):
            raise ValueError(
                f"is Weighted, so the model's {type(weight).__name__} needs a `weight`"
            )
        if not 0 <= weight < math.inf:
            raise ValueError(f"has a weight of {weight} at index {index}: it must be 0 or more")
    for index in guaranteed:
        weights[index] = 0.0
    keep_below, aliases = _alias_table(weights) if any(weights) else ([], [])
    return {
        "weights": weights,
        "_keep_below": keep_below,
        "_aliases": aliases,
        "_guaranteed": guaranteed,
    }


def _alias_table(weights: Sequence[float]) -> tuple[list[float], list[int]]:
    """Vose's method: each slot is topped up to an equal share from one heavier slot."""
    total = math.fsum(weights)
    shares = [weight * len(weights) / total for weight in weights]
    light = [index for index, share in enumerate(shares) if share < 1.0]
    heavy = [index for index, share in enumerate(shares) if share >= 1.0]
    aliases = list(range(len(weights)))
    while light and heavy:
        slot, donor = light.pop(), heavy[-1]
        aliases[slot] = donor
        shares[donor] -= 1.0 - shares[slot]
        if shares[donor] < 1.0:
            light.append(heavy.pop())
    return shares, aliases
