"""The exact distribution of the number of pulls up to and including a hit."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

MAX_RAMP = 100_000  # pulls over which pity may act


@dataclass(frozen=True)
class PullLaw:
    """A geometric distribution with pity. Pulls count from 1, and 0 turns a pity rule off."""

    chance: float
    guarantee_at: int = 0
    soft_from: int = 0  # the first pull to gain `soft_step`
    soft_step: float = 0.0

    @property
    def has_pity(self) -> bool:
        return bool(self.guarantee_at or (self.soft_from and self.soft_step))

    @cached_property
    def _survival(self) -> NDArray[np.float64]:
        """With pity: item k is the chance that the first k pulls all miss. The last is 0."""
        left = [1.0]
        for pull in count(1):
            if pull > MAX_RAMP:
                raise OverflowError(f"pity must make a hit certain within {MAX_RAMP:,} pulls")
            steps = pull - self.soft_from + 1 if 0 < self.soft_from <= pull else 0
            chance = self.chance + self.soft_step * steps
            if chance >= 1 or pull == self.guarantee_at:
                break
            left.append(left[-1] * (1 - chance))
        return np.array([*left, 0.0])

    @property
    def most(self) -> int | None:
        """The pull that is sure to hit."""
        return len(self._survival) - 1 if self.has_pity else 1 if self.chance >= 1 else None

    @property
    def mean(self) -> float:
        return float(self._survival.sum()) if self.has_pity else 1 / self.chance

    def all_miss(self, pulls: int) -> float:
        if self.has_pity:
            return float(self._survival[min(pulls, len(self._survival) - 1)])
        return (1 - self.chance) ** pulls

    def quantile(self, q: float) -> int:
        """The fewest pulls within which a share q of players have a hit."""
        if self.has_pity:
            return int(np.argmax(self._survival <= 1 - q + 1e-12))
        if self.chance >= 1:
            return 1
        return max(1, math.ceil(math.log1p(-q) / math.log1p(-self.chance) - 1e-9))
