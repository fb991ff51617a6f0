"""Sample sizes fixed beforehand, for a test that adds runs until it can decide.

Looking again whenever one likes gives chance many tries. Each look here spends an equal share of
alpha (Bonferroni), so the chance of a wrong decision at any of them stays under the whole.
"""

from dataclasses import dataclass

from balance_lab.stats.equivalence import EQUIVALENCE_ALPHA
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.verdicts import SIGNOFF_MIN_RUNS


@dataclass(frozen=True)
class Looks:
    first: int
    count: int
    total_alpha: float

    @property
    def sizes(self) -> tuple[int, ...]:
        """The runs in all at each look. Each is twice the one before."""
        return tuple(self.first << look for look in range(self.count))

    @property
    def alpha(self) -> float:
        """What each look's interval is made with."""
        return self.total_alpha / self.count


SIGNOFF_LOOKS = Looks(SIGNOFF_MIN_RUNS, 5, ALPHA)
CALIBRATION_LOOKS = Looks(200, 5, EQUIVALENCE_ALPHA)
