"""What the runs of one cell showed, in memory that does not grow with their number."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError
from balance_lab.runners.base import Outcomes, Status
from balance_lab.sampling.map_tally import MapTally
from balance_lab.sampling.notable_runs import RunRanking
from balance_lab.sampling.outcome_digest import outcome_digest
from balance_lab.stats.means import Moments
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.ratios import Ratio

TIME = "time"
GRADE = "grade"
CURRENCY = "currency"
CURRENCY_PER_MINUTE = "currency_per_minute"
TAPS_NEEDED = "taps_needed"
LOSS_TAG_PREFIX = "loss_"

OTHER = "(other)"
MAX_LOSS_VALUES = 200  # of one tag; later ones count as OTHER
MAX_GROUPS = 20_000


@dataclass
class Measure:
    """One number of a run, over the finished runs that reported it."""

    moments: Moments = field(default_factory=Moments)
    ranks: Ranks | None = None  # kept only where a quantile is wanted
    is_flag: bool = True  # every value is 0 or 1
    ones: int = 0
    ones_in_losses: int = 0

    def add(self, values: NDArray[np.float64], won: NDArray[np.bool_]) -> None:
        if np.count_nonzero(gaps := np.isnan(values)):
            values, won = values[~gaps], won[~gaps]
        self.moments += Moments.of(values)
        if self.ranks is not None:
            self.ranks.add(values)
        ones = values == 1
        count = int(np.count_nonzero(ones))
        self.is_flag = self.is_flag and int(np.count_nonzero(values)) == count
        if count:
            self.ones += count
            self.ones_in_losses += count - int(np.count_nonzero(ones & won))


class Tally:
    """One subject's sums. All but `n`, `broken`, `timed_out` and `maps` are of finished runs."""

    def __init__(self, ranked: Collection[str] = (), group_by: str | None = None) -> None:
        """`ranked` names the measures whose quantiles will be asked for."""
        self._ranked = {TIME, TAPS_NEEDED, *ranked}
        self._group_by = group_by
        self.n = self.wins = self.broken = self.timed_out = 0
        self.digest = b""  # equal for two, added to in the same steps, only if all runs ended alike
        # The metrics, TIME and GRADE. One that these runs never reported may be here, empty.
        self.measures: dict[str, Measure] = {}
        self.grades: Counter[int] = Counter()
        self._ungraded = 0  # finished runs that wait to learn whether the game has grades
        self._pay = Ratio()
        self._pay_by_run = self._new_measure(CURRENCY_PER_MINUTE)
        self.tag_names: set[str] = set()
        self.losses_by: dict[str, Counter[str]] = {}
        self.group_runs: Counter[str] = Counter()  # by the value of the `group_by` tag
        self.group_wins: Counter[str] = Counter()
        self.group_first_run: dict[str, int] = {}
        self.ranking = RunRanking()
        self.maps = MapTally()
        self.by_player: dict[int, Tally] = {}  # where trained players made the choices

    @property
    def unfinished(self) -> int:
        return self.broken + self.timed_out

    @property
    def finished(self) -> int:
        return self.n - self.unfinished

    @property
    def losses(self) -> int:
        return self.finished - self.wins

    @property
    def win_rate(self) -> float | None:
        return self.wins / self.finished if self.finished else None

    @property
    def pay(self) -> Ratio | None:
        """Currency over minutes, where the game reports both."""
        return self._pay if self.measure(CURRENCY) and self._pay.bottom.total > 0 else None

    def measure(self, name: str) -> Measure | None:
        """None where no finished run reported it."""
        if name == CURRENCY_PER_MINUTE and self.pay:
            return self._pay_by_run
        found = self.measures.get(name)
        return found if found and found.moments.n else None

    def add(self, outcomes: Outcomes, first_run: int) -> None:
        """Count these outcomes, of the runs numbered from `first_run`."""
        self.n += len(outcomes)
        self.timed_out += int(np.count_nonzero(outcomes.status == Status.TIMED_OUT))
        self.broken += int(np.count_nonzero(outcomes.status == Status.BROKEN))
        self.digest = outcome_digest(outcomes, self.digest)
        self.maps.add(outcomes.maps, first_run)
        players = set() if outcomes.players is None else set(np.unique(outcomes.players).tolist())
        for player in sorted(players - {-1}):
            own = self.by_player.setdefault(player, Tally(self._ranked))
            own.add(outcomes.figures_of(outcomes.players == player), first_run)
        rows = np.flatnonzero(outcomes.status == Status.FINISHED)
        if rows.size == 0:
            return
        runs, won = first_run + rows.astype(np.int64), outcomes.won[rows]
        grade = None if outcomes.grade is None else outcomes.grade[rows]
        time = None if outcomes.time is None else outcomes.time[rows]
        self.wins += int(np.count_nonzero(won))
        self.ranking.add(runs, won, grade, time)

        columns = {name: column[rows] for name, column in outcomes.metrics.items()}
        if grade is not None:
            self.grades.update(grade.tolist())
            columns[GRADE] = grade.astype(np.float64)
        if time is not None:
            columns[TIME] = time
        for name, values in columns.items():
            if name not in self.measures:
                self.measures[name] = self._new_measure(name)
            self.measures[name].add(values, won)
        self._add_ungraded(rows.size if grade is None else 0)
        if time is not None:
            self._add_pay(columns.get(CURRENCY, np.zeros(rows.size)), time / 60, won)
        for name, column in outcomes.tags.items():
            self._add_tag(name, column[rows], won, runs)

    def _add_ungraded(self, count: int) -> None:
        """A bot may grade only its wins. The rest are 0, in a batch that has no win too."""
        self._ungraded += count
        if self.grades and self._ungraded:
            self.grades[0] += self._ungraded
            self.measures[GRADE].add(np.zeros(self._ungraded), np.zeros(self._ungraded, np.bool_))
            self._ungraded = 0

    def _add_pay(
        self, currency: NDArray[np.float64], minutes: NDArray[np.float64], won: NDArray[np.bool_]
    ) -> None:
        # A run that reports no pay, as a lost one often does, still took its minutes.
        currency = np.where(np.isnan(currency), 0.0, currency)
        timed = ~np.isnan(minutes)
        self._pay += Ratio.of(currency[timed], minutes[timed])
        lasted = minutes > 0
        self._pay_by_run.add(currency[lasted] / minutes[lasted], won[lasted])

    def _new_measure(self, name: str) -> Measure:
        return Measure(ranks=Ranks() if name in self._ranked else None)

    def _add_tag(
        self,
        name: str,
        values: NDArray[np.object_],
        won: NDArray[np.bool_],
        runs: NDArray[np.int64],
    ) -> None:
        self.tag_names.add(name)
        if name.startswith(LOSS_TAG_PREFIX):
            for value, count in Counter(filter(None, values[~won])).items():
                counts = self.losses_by.setdefault(name, Counter())
                has_room = value in counts or len(counts) < MAX_LOSS_VALUES
                counts[value if has_room else OTHER] += count
        if name == self._group_by:
            self.group_runs.update(filter(None, values))
            self.group_wins.update(filter(None, values[won]))
            for value, run in zip(values, runs.tolist(), strict=True):
                self.group_first_run.setdefault(value, run)
            if len(self.group_runs) > MAX_GROUPS:
                raise BalanceLabError(
                    f"the tag '{name}' has over {MAX_GROUPS:,} values in one cell",
                    hint="Group by a tag whose values come up again, or play fewer runs.",
                )
