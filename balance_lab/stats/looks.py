"""Alpha spending: each look at a growing sample, and each retry, is a chance to pass by luck."""

from dataclasses import dataclass
from typing import Protocol

from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS

MOST_LOOKS = 5


@dataclass(frozen=True)
class AlphaBudget:
    """The chance that a command's intervals may miss. Half of it is the chance of a false pass."""

    total: float = ALPHA

    def split(self, *weights: float) -> list["AlphaBudget"]:
        """One for each attempt that may be made, settled before the first (Bonferroni)."""
        return [AlphaBudget(self.total * weight / sum(weights)) for weight in weights]


class StoppingRule(Protocol):
    """A schedule of looks. Looking again whenever one likes would give chance many tries."""

    @property
    def first(self) -> int:
        """The sample size of the first look."""

    def next_size(self, size: int) -> int | None:
        """That of the look after the one at `size`. None after the last."""

    def alpha(self, budget: AlphaBudget) -> float:
        """What an interval is made with, so that all the looks together keep to the budget."""


@dataclass(frozen=True)
class FixedLooks:
    """Sample sizes fixed beforehand, each twice the last. They share alpha equally (Bonferroni)."""

    first: int
    count: int = MOST_LOOKS

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.first << look for look in range(self.count))

    def next_size(self, size: int) -> int | None:
        return next((later for later in self.sizes if later > size), None)

    def alpha(self, budget: AlphaBudget) -> float:
        return budget.total / self.count


SIGNOFF_LOOKS = FixedLooks(SIGNOFF_MIN_RUNS)
