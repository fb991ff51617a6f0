"""A baseline and a variant on common random numbers. A difference is variant minus baseline."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, cast

import numpy as np

from balance_lab.notices import Notice, notice
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.runners.base import OnProgress, Outcomes, Status
from balance_lab.sampling.batching import Block
from balance_lab.sampling.sample import Of, Sample
from balance_lab.sampling.subject import Subject
from balance_lab.sampling.tally import CURRENCY, CURRENCY_PER_MINUTE, TIME
from balance_lab.stats.differences import cohens_h, difference_p_value, newcombe
from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.means import MIN_VALUES, Moments, if_enough, t_interval
from balance_lab.stats.paired_bootstrap import MIN_PAIRS, Rows, paired_bootstrap
from balance_lab.stats.paired_means import Pairs, cohens_d, paired_p_value
from balance_lab.stats.paired_rates import mcnemar_p_value, tango

MAX_KEPT_PAIRS = 20_000
LOPSIDED_ALPHA = 0.002  # as for warnings: a matrix makes this test in every cell
LOST, WON, UNFINISHED = range(3)


class Gap(NamedTuple):
    """The difference in one measure, over all the runs that reported it."""

    pairs: int  # in which both did
    interval: Interval
    p_value: float
    effect_size: float
    baseline: float
    variant: float


class PairedRuns:
    """One subject's pairs of runs, in memory that does not grow past MAX_KEPT_PAIRS."""

    def __init__(self, kept: Collection[str] | None = ()) -> None:
        """`kept` names the measures whose values are needed run by run. None is all of them."""
        self.n = self.changed = 0
        self.endings = np.zeros((3, 3), np.int64)  # by the baseline's, then the variant's
        self._names = kept
        self.reported: set[str] = set()  # the measures that some finished run had
        self._pairs: defaultdict[str, Pairs] = defaultdict(Pairs)
        # The baseline's values and the variant's, where the other run finished without one.
        self._alone: defaultdict[str, list[Moments]] = defaultdict(lambda: [Moments()] * 2)
        # A row is the pair's number, then value and seconds of the baseline and of the variant.
        self._kept: defaultdict[str, Rows] = defaultdict(lambda: np.empty((0, 5)))

    def add(self, baseline: Outcomes, variant: Outcomes) -> None:
        old, new = _columns(baseline), _columns(variant)
        blank, numbers = np.full(len(baseline), np.nan), self.n + np.arange(len(baseline))
        differs = baseline.status != variant.status
        finished = (baseline.status == Status.FINISHED) & (variant.status == Status.FINISHED)
        for name in old.keys() | new.keys():
            a, b = old.get(name, blank), new.get(name, blank)
            self._pairs[name] += Pairs.of(b, a)
            lone = finished & (np.isnan(a) != np.isnan(b))
            for side, own in enumerate((a[lone], b[lone])):
                self._alone[name][side] += Moments.of(own[~np.isnan(own)])
            either = ~(np.isnan(a) & np.isnan(b))
            differs |= (a != b) & either
            if either.any():
                self.reported.add(name)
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

    @property
    def unfinished(self) -> tuple[int, int]:
        """The baseline's runs that gave no result, and the variant's."""
        return int(self.endings[UNFINISHED].sum()), int(self.endings[:, UNFINISHED].sum())

    @property
    def unfinished_pairs(self) -> int:
        return self.n - int(self.endings[:UNFINISHED, :UNFINISHED].sum())

    @property
    def is_lopsided(self) -> bool:
        """Whether one side leaves more runs unfinished. The pairs that are left then mislead."""
        neither = int(self.endings[UNFINISHED, UNFINISHED])
        return mcnemar_p_value(*(count - neither for count in self.unfinished)) <= LOPSIDED_ALPHA

    def gap(self, measure: Target, alpha: float = ALPHA) -> Gap:
        if measure.statistic == "rate":
            found = self.rate_gap(measure.metric, alpha)
            unknown = found.interval._replace(estimate=math.nan)
        else:
            found = self._figure_gap(measure, alpha)
            unknown = Interval(math.nan, -math.inf, math.inf)
        if not self.is_lopsided:
            return found
        p_value = found.p_value if measure.statistic == "rate" else 1.0
        return found._replace(interval=unknown, p_value=p_value, effect_size=math.nan)

    def rate_gap(self, name: str, alpha: float) -> Gap:
        """Its interval and its test hold whichever way the unfinished runs would have gone."""
        if any(side.n for side in self._alone[name]):
            return self._unpaired_rate_gap(name, alpha)
        pairs, ended = self._pairs[name], self.endings.tolist()
        sample, may_gain = pairs.differences, self.unfinished_pairs
        n, may_drop = sample.n + may_gain, may_gain
        if name == WIN_RATE:  # where the other run's result closes one of the ways
            may_gain -= ended[UNFINISHED][LOST] + ended[WON][UNFINISHED]
            may_drop -= ended[UNFINISHED][WON] + ended[LOST][UNFINISHED]
        # Each difference is 1, 0 or -1, so two sums give both kinds of disagreement.
        net = round(sample.total)
        disagree = round(sample.squares + sample.total * sample.mean) if sample.n else 0
        gained, dropped = (disagree + net) // 2, (disagree - net) // 2
        worst, best = (gained, dropped + may_drop), (gained + may_gain, dropped)
        low, high = tango(*worst, n, alpha).low, tango(*best, n, alpha).high
        p_value = max(mcnemar_p_value(*worst), mcnemar_p_value(*best))
        variant, baseline = (min(1.0, max(0.0, one.mean)) for one in (pairs.first, pairs.second))
        return Gap(
            sample.n,
            Interval(net / n if sample.n else math.nan, low, high),
            p_value if net > may_drop or -net > may_gain else 1.0,
            cohens_h(variant, baseline) if sample.n else math.nan,
            pairs.second.mean,
            pairs.first.mean,
        )

    def _all_values(self, name: str) -> Pairs:
        """A change may decide which runs report a measure, and pairs alone would not show that."""
        return self._pairs[name].with_unpaired(*reversed(self._alone[name]))

    def _unpaired_rate_gap(self, name: str, alpha: float) -> Gap:
        """Shared seeds make the two move together, so this errs on the quiet side."""
        both, unknown = self._all_values(name), self.unfinished_pairs
        new, old, pairs = both.first, both.second, self._pairs[name].first.n
        if not (new.n and old.n):
            return Gap(pairs, Interval(math.nan, -1, 1), 1.0, math.nan, old.mean, new.mean)
        worst, best = (
            (round(new.total) + more, new.n + unknown, round(old.total) + fewer, old.n + unknown)
            for more, fewer in ((0, unknown), (unknown, 0))
        )
        least, most = newcombe(*worst, alpha), newcombe(*best, alpha)
        p_value = max(difference_p_value(*counts, corrected=True) for counts in (worst, best))
        return Gap(
            pairs,
            Interval(new.mean - old.mean, least.low, most.high),
            p_value if least.estimate * most.estimate > 0 else 1.0,
            cohens_h(*(round(one.total) / one.n for one in (new, old))),
            old.mean,
            new.mean,
        )

    def _figure_gap(self, measure: Target, alpha: float) -> Gap:
        pairs, q = self._all_values(measure.metric), measure.quantile
        is_pay = measure.metric == CURRENCY_PER_MINUTE and {CURRENCY, TIME} <= self._pairs.keys()
        if not (measure.metric in (self._names or ()) and (q is not None or is_pay)):
            n = pairs.differences.n
            interval = if_enough(t_interval(pairs.differences, alpha), n)
            test = (paired_p_value(pairs), cohens_d(pairs)) if n >= MIN_VALUES else (1.0, math.nan)
            whole = self._pairs[measure.metric].first.n
            return Gap(whole, interval, *test, pairs.second.mean, pairs.first.mean)

        def statistic(side: Rows) -> float:
            side = side[~np.isnan(side[:, 0])]
            if not len(side):
                return math.nan
            if q is None:  # all pay over all minutes
                return float(np.average(side[:, 0], weights=side[:, 1]))
            return float(np.quantile(side[:, 0], q, method="inverted_cdf"))

        rows = self._kept[measure.metric]
        baseline, variant, known = rows[:, 1:3], rows[:, 3:], ~np.isnan(rows[:, 1::2])
        whole, before, after = int(known.all(axis=1).sum()), statistic(baseline), statistic(variant)
        if known.sum(axis=0).min() < MIN_PAIRS:
            return Gap(
                whole, Interval(after - before, -math.inf, math.inf), 1.0, math.nan, before, after
            )
        interval, p_value = paired_bootstrap(variant, baseline, statistic, alpha)
        spread = math.sqrt((pairs.first.variance + pairs.second.variance) / 2)
        effect = interval.estimate / spread if spread else math.nan
        return Gap(whole, interval, p_value, effect, before, after)


class PairedSample(Generic[Of]):
    """Two samples of the same subjects, which grow together."""

    def __init__(self, baseline: Sample[Of], variant: Sample[Of], keeps_all: bool = False) -> None:
        self.baseline, self.variant, self.lab = baseline, variant, variant.lab
        self.pairs = {
            one: PairedRuns(None if keeps_all else resampled(one.targets)) for one in variant.sizes
        }

    def missing(self, sizes: Mapping[Of, int]) -> int:
        return 2 * self.variant.missing(sizes)

    def play_to(self, sizes: Mapping[Of, int], tell: OnProgress | None = None) -> None:
        for first, second in in_step([self.baseline, self.variant], sizes, tell):
            self.pairs[second.key].add(first.outcomes, second.outcomes)


def in_step(
    samples: Iterable[Sample[Of]], sizes: Mapping[Of, int], tell: OnProgress | None
) -> Iterator[tuple[Block[Of], ...]]:
    """Grows samples of one size together, and gives each one's block of the same runs."""
    streams = []
    for sample in samples:
        own = {one: one for one in sample.sizes}  # another revision's have other targets
        streams.append(sample.blocks_to({own[one]: size for one, size in sizes.items()}, tell))
    return zip(*streams, strict=True)


def lopsided_notices(subject: Subject, paired: PairedRuns, sides: str) -> list[Notice]:
    """`sides` has a place for the baseline's count, then one for the variant's."""
    if not paired.is_lopsided:
        return []
    counts = sides.format(*(f"{count:,}" for count in paired.unfinished))
    message = (
        f"of {paired.n:,} runs, {counts}. The runs that finished are not like for "
        "like, so no change is estimated, and a rate's interval counts the others both ways."
    )
    key = {name: value for name, value in subject.key.items() if name in Notice.__annotations__}
    return [cast(Notice, {**notice("UNFINISHED_RUNS_DIFFER", message), **key})]


def resampled(measures: Iterable[Target]) -> set[str]:
    """Quantiles and ratios, whose differences are bootstrapped."""
    return {one.metric for one in measures if one.quantile or one.metric == CURRENCY_PER_MINUTE}


def _columns(outcomes: Outcomes) -> dict[str, Rows]:
    finished = outcomes.status == Status.FINISHED
    columns = {name: np.where(finished, one, np.nan) for name, one in outcomes.numbers.items()}
    if CURRENCY in columns and TIME in columns:
        minutes = np.where(columns[TIME] > 0, columns[TIME] / 60, np.nan)
        columns[CURRENCY_PER_MINUTE] = np.nan_to_num(columns[CURRENCY]) / minutes
    return columns
