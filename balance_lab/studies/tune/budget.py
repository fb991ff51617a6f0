"""A limit on a search's runs and time, which can be shared out."""

from dataclasses import dataclass, field
from math import inf
from time import monotonic


class BudgetExhausted(Exception):
    """The end of a stage whose next step would pass the limit."""


@dataclass
class Budget:
    """The runs and the time that a search, or one stage of it, may use."""

    runs: float = inf
    deadline: float = inf  # by the monotonic clock
    spent: int = 0
    whole: "Budget | None" = None
    started: float = field(default_factory=lambda: monotonic())

    @property
    def is_limited(self) -> bool:
        return min(self.runs, self.deadline) < inf

    @property
    def runs_left(self) -> float:
        """Time counts as the runs that would fit in it, at the pace so far."""
        left, root = self.runs - self.spent, self
        while root.whole:
            root = root.whole
        now = monotonic()
        if root.spent and now > root.started:
            left = min(left, (self.deadline - now) * root.spent / (now - root.started))
        return left

    def portion(self, share: float) -> "Budget":
        """Of what is left. What it spends is spent here too."""
        now = monotonic()
        deadline = now + (self.deadline - now) * share
        return Budget((self.runs - self.spent) * share, deadline, whole=self)

    def check(self, runs: int) -> None:
        if self.spent + runs > self.runs or monotonic() > self.deadline:
            raise BudgetExhausted

    def charge(self, runs: int) -> None:
        self.spent += runs
        if self.whole:
            self.whole.charge(runs)
