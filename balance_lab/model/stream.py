"""A random stream for one purpose."""

from typing import Any, TypeVar

from balance_lab.formulas.runtime import rng
from balance_lab.jit import kernel
from balance_lab.model.lists import Items, Pool
from balance_lab.model.memory import Record

Item = TypeVar("Item")


class Stream(Record):
    """Draws what Godot's RandomNumberGenerator draws. The field's name is its purpose."""

    state: int

    @kernel
    def randi(self) -> int:
        return rng.randi(self)

    @kernel
    def randf(self) -> float:
        return rng.randf(self)

    @kernel
    def randi_range(self, low: int, high: int) -> int:
        return rng.randi_range(self, low, high)

    @kernel
    def randf_range(self, low: float, high: float) -> float:
        return rng.randf_range(self, low, high)

    @kernel
    def randfn(self, mean: float, deviation: float) -> float:
        return rng.randfn(self, mean, deviation)

    @kernel
    def rand_weighted(self, weights: Any) -> int:
        """An index into a Table or a Pool of weights."""
        return rng.rand_weighted(self, weights)

    @kernel
    def shuffle(self, items: Pool[Any]) -> None:
        """As `Array.shuffle` does after `seed()` with this stream's seed."""
        rng.shuffle(self, items)  # type: ignore[arg-type]

    @kernel
    def pick_random(self, items: Items[Item]) -> Item:
        """As `Array.pick_random` does after `seed()` with this stream's seed."""
        return items[rng.randi(self) % max(len(items), 1)]
