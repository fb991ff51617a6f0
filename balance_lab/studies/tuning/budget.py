"""A limit on a search's runs and time, which can be shared out."""

from dataclasses import dataclass
from math import inf
from time import monotonic


class Spent(Exception):
    """The next step would pass the limit."""


@dataclass
class Budget:
    runs: float = inf
    deadline: float = inf  # by the monotonic clock
    spent: int = 0
    whole: "Budget | None" = None

    @property
    def is_limited(self) -> bool:
        return min(self.runs, self.deadline) < inf

    def portion(self, share: float) -> "Budget":
        """Of what is left. What it spends is spent here too."""
        now = monotonic()
        return Budget(
            (self.runs - self.spent) * share, now + (self.deadline - now) * share, 0, self
        )

    def check(self, runs: int) -> None:
        if self.spent + runs > self.runs or monotonic() > self.deadline:
            raise Spent

    def charge(self, runs: int) -> None:
        self.spent += runs
        if self.whole:
            self.whole.charge(runs)
