"""When to look at a growing sample, and how much alpha each look may spend."""

from dataclasses import dataclass
from typing import Protocol

from balance_lab.stats.alpha_budget import AlphaBudget
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS

MOST_LOOKS = 5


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
