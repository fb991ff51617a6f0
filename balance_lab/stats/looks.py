"""Alpha spending: each look at a growing sample, and each retry, is a chance to pass by luck."""

from dataclasses import dataclass
from typing import Protocol

from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS

MOST_LOOKS = 5
# Fewer runs cannot show that all are alike, and may well miss a fault of one run in ten.
FIRST_SEQUENTIAL_LOOK = 30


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

    @property
    def sizes(self) -> tuple[int, ...]:
        """Those of all the looks."""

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


@dataclass(frozen=True)
class SequentialLooks:
    """A look after every eighth more runs. Confidence sequences pay for any number of them.

    The sizes are fixed all the same, so that the number of cores changes nothing.
    """

    most: int
    least: int = FIRST_SEQUENTIAL_LOOK

    @property
    def first(self) -> int:
        return min(self.least, self.most)

    @property
    def sizes(self) -> tuple[int, ...]:
        sizes = [self.first]
        while later := self.next_size(sizes[-1]):
            sizes.append(later)
        return tuple(sizes)

    def next_size(self, size: int) -> int | None:
        return min(self.most, size + max(8, size // 8)) if size < self.most else None

    def alpha(self, budget: AlphaBudget) -> float:
        return budget.total


SIGNOFF_LOOKS = FixedLooks(SIGNOFF_MIN_RUNS)
