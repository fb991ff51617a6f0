"""A baseline and a variant on common random numbers. A difference is variant minus baseline."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Generic, NamedTuple

import numpy as np

from balance_lab.plan.targets import Target
from balance_lab.runners.base import OnProgress, Outcomes, Status
from balance_lab.sampling.sample import Of, Sample
from balance_lab.sampling.tally import CURRENCY, CURRENCY_PER_MINUTE, TIME
from balance_lab.stats.differences import cohens_h
from balance_lab.stats.interval import Interval
from balance_lab.stats.means import t_interval
from balance_lab.stats.paired_bootstrap import Rows, paired_bootstrap
from balance_lab.stats.paired_means import Pairs, cohens_d, paired_p_value
from balance_lab.stats.paired_rates import mcnemar_p_value, tango

MAX_KEPT_PAIRS = 20_000
LOST, WON, UNFINISHED = range(3)


class Gap(NamedTuple):
    """The difference in one measure, over the pairs in which both runs reported it."""

    pairs: int
    interval: Interval
    p_value: float
    effect_size: float


class PairedRuns:
    """One subject's pairs of runs, in memory that does not grow past MAX_KEPT_PAIRS."""

    def __init__(self, kept: Collection[str] | None = ()) -> None:
        """`kept` names the measures whose values are needed run by run. None is all of them."""
        self.n = self.changed = 0
        self.endings = np.zeros((3, 3), np.int64)  # by the baseline's, then the variant's
        self._names = kept
        self._pairs: defaultdict[str, Pairs] = defaultdict(Pairs)
        # A row is the pair's number, then value and seconds of the baseline and of the variant.
        self._kept: defaultdict[str, Rows] = defaultdict(lambda: np.empty((0, 5)))

    def add(self, baseline: Outcomes, variant: Outcomes) -> None:
        old, new = _columns(baseline), _columns(variant)
        blank, numbers = np.full(len(baseline), np.nan), self.n + np.arange(len(baseline))
        differs = baseline.status != variant.status
        for name in old.keys() | new.keys():
            a, b = old.get(name, blank), new.get(name, blank)
            self._pairs[name] += Pairs.of(b, a)
            either = ~(np.isnan(a) & np.isnan(b))
            differs |= (a != b) & either
            if self._names is None or name in self._names:
                rows = np.column_stack([numbers, a, old.get(TIME, blank), b, new.get(TIME, blank)])
                self._kept[name] = np.concatenate([self._kept[name], rows[either]])[:MAX_KEPT_PAIRS]
        first, second = (np.where(one.status, UNFINISHED, one.won) for one in (baseline, variant))
        self.endings += np.bincount(3 * first + second, minlength=9).reshape(3, 3)
        self.n += len(baseline)
        self.changed += int(np.count_nonzero(differs))

    def values(self, name: str) -> Rows:
        """The baseline's and the variant's, by run. NaN where one is unfinished or unreported."""
        values, rows = np.full((2, self.n), np.nan), self._kept[name]
        values[:, rows[:, 0].astype(np.intp)] = rows[:, 1::2].T
        return values

    def win_difference(self, alpha: float) -> Interval:
        """Over all pairs. Its ends hold whichever way the unfinished runs would have gone."""
        ended = self.endings.tolist()
        gained, dropped, neither = ended[LOST][WON], ended[WON][LOST], ended[UNFINISHED][UNFINISHED]
        may_gain = ended[UNFINISHED][WON] + ended[LOST][UNFINISHED] + neither
        may_drop = ended[UNFINISHED][LOST] + ended[WON][UNFINISHED] + neither
        return Interval(
            (gained - dropped) / self.n,
            tango(gained, dropped + may_drop, self.n, alpha).low,
            tango(gained + may_gain, dropped, self.n, alpha).high,
        )

    def gap(self, measure: Target) -> Gap:
        pairs = self._pairs[measure.metric]
        sample = pairs.differences
        if measure.statistic == "rate":
            # Each difference is 1, 0 or -1, so two sums give both kinds of disagreement.
            net = round(sample.total)
            disagree = round(sample.squares + sample.total * sample.mean) if sample.n else 0
            gained, lost = (disagree + net) // 2, (disagree - net) // 2
            rates = (min(1.0, max(0.0, side.mean)) for side in (pairs.first, pairs.second))
            effect = cohens_h(*rates) if sample.n else math.nan
            return Gap(
                sample.n, tango(gained, lost, sample.n), mcnemar_p_value(gained, lost), effect
            )
        q = measure.quantile
        is_pay = measure.metric == CURRENCY_PER_MINUTE and {CURRENCY, TIME} <= self._pairs.keys()
        if not (measure.metric in (self._names or ()) and (q is not None or is_pay)):
            return Gap(sample.n, t_interval(sample), paired_p_value(pairs), cohens_d(pairs))

        def statistic(side: Rows) -> float:
            if q is None:  # all pay over all minutes
                return float(np.average(side[:, 0], weights=side[:, 1]))
            return float(np.quantile(side[:, 0], q, method="inverted_cdf"))

        rows = self._kept[measure.metric]
        rows = rows[~np.isnan(rows[:, 1] + rows[:, 3])]
        interval, p_value = paired_bootstrap(rows[:, 3:], rows[:, 1:3], statistic)
        spread = math.sqrt((pairs.first.variance + pairs.second.variance) / 2)
        return Gap(len(rows), interval, p_value, interval.estimate / spread if spread else math.nan)


class PairedSample(Generic[Of]):
    """Two samples of the same subjects, which grow together."""

    def __init__(
        self, baseline: Sample[Of], variant: Sample[Of], measures: Iterable[Target] | None = ()
    ) -> None:
        """`measures` are those besides the targets whose gaps are wanted. None keeps every run."""
        self.baseline, self.variant, self.lab = baseline, variant, variant.lab
        more = None if measures is None else _resampled(measures)
        self.pairs = {
            one: PairedRuns(None if more is None else more | _resampled(one.targets))
            for one in variant.sizes
        }

    def missing(self, sizes: Mapping[Of, int]) -> int:
        return 2 * self.variant.missing(sizes)

    def play_to(self, sizes: Mapping[Of, int], tell: OnProgress | None = None) -> None:
        own = {one: one for one in self.baseline.sizes}  # another revision's have other targets
        old = self.baseline.blocks_to({own[one]: size for one, size in sizes.items()}, tell)
        for first, second in zip(old, self.variant.blocks_to(sizes, tell), strict=True):
            self.pairs[second.key].add(first.outcomes, second.outcomes)


def _resampled(measures: Iterable[Target]) -> set[str]:
    """Quantiles and ratios, whose differences are bootstrapped."""
    return {one.metric for one in measures if one.quantile or one.metric == CURRENCY_PER_MINUTE}


def _columns(outcomes: Outcomes) -> dict[str, Rows]:
    finished = outcomes.status == Status.FINISHED
    columns = {name: np.where(finished, one, np.nan) for name, one in outcomes.numbers.items()}
    if CURRENCY in columns and TIME in columns:
        minutes = np.where(columns[TIME] > 0, columns[TIME] / 60, np.nan)
        columns[CURRENCY_PER_MINUTE] = np.nan_to_num(columns[CURRENCY]) / minutes
    return columns
