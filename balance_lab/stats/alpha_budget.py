"""Alpha spending across retries. Each retry is one more chance to pass by luck."""

from dataclasses import dataclass

from balance_lab.stats.interval import ALPHA


@dataclass(frozen=True)
class AlphaBudget:
    """The chance that a command's intervals may miss. Half of it is the chance of a false pass."""

    total: float = ALPHA

    def split(self, *weights: float) -> list["AlphaBudget"]:
        """One for each attempt that may be made, settled before the first (Bonferroni)."""
        return [AlphaBudget(self.total * weight / sum(weights)) for weight in weights]
