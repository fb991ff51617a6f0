"""Two games played on the same seeds, and their differences: after minus before."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.plan.targets import WIN_RATE, Target
from balance_lab.runners.base import OnProgress, Outcomes, Status
from balance_lab.sampling.sample import Sample, Sizes
from balance_lab.sampling.subject import Group
from balance_lab.sampling.tally import CURRENCY, CURRENCY_PER_MINUTE, GRADE, TIME
from balance_lab.stats.differences import cohens_h
from balance_lab.stats.interval import Interval
from balance_lab.stats.paired_bootstrap import Rows, paired_bootstrap
from balance_lab.stats.paired_means import Pairs, cohens_d, paired_difference, paired_p_value
from balance_lab.stats.paired_rates import mcnemar_p_value, tango

MAX_KEPT_PAIRS = 20_000  # of a quantile or a ratio, which are resampled


class Gap(NamedTuple):
    pairs: int
    interval: Interval
    p_value: float
    effect_size: float


class Paired:
    """One group's pairs of runs. A pair counts for a measure when both runs reported it."""

    def __init__(self, resampled: set[str]) -> None:
        self.changed = 0
        self._pairs: defaultdict[str, Pairs] = defaultdict(Pairs)
        self._kept = {name: np.empty((0, 4)) for name in resampled}  # value and minutes, twice

    def add(self, before: Outcomes, after: Outcomes) -> None:
        old, new = _columns(before), _columns(after)
        blank = np.full(len(before), np.nan)
        differs = before.status != after.status
        for name in old.keys() | new.keys():
            a, b = new.get(name, blank), old.get(name, blank)
            self._pairs[name] += Pairs.of(a, b)
            differs |= (a != b) & ~(np.isnan(a) & np.isnan(b))
            if name in self._kept:
                rows = np.column_stack([a, new.get(TIME, blank), b, old.get(TIME, blank)])
                rows = rows[~(np.isnan(a) | np.isnan(b))]
                self._kept[name] = np.concatenate([self._kept[name], rows])[:MAX_KEPT_PAIRS]
        self.changed += int(np.count_nonzero(differs))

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
        rows, q = self._kept.get(measure.metric), measure.quantile
        is_pay = measure.metric == CURRENCY_PER_MINUTE and {CURRENCY, TIME} <= self._pairs.keys()
        if rows is None or (q is None and not is_pay):
            return Gap(sample.n, paired_difference(pairs), paired_p_value(pairs), cohens_d(pairs))

        def statistic(side: Rows) -> float:
            if q is None:  # all pay over all minutes
                return float(np.average(side[:, 0], weights=side[:, 1]))
            return float(np.quantile(side[:, 0], q, method="inverted_cdf"))

        interval, p_value = paired_bootstrap(rows[:, :2], rows[:, 2:], statistic)
        spread = math.sqrt((pairs.first.variance + pairs.second.variance) / 2)
        return Gap(len(rows), interval, p_value, interval.estimate / spread if spread else math.nan)


def play_paired(
    before: tuple[Sample, GameData],
    after: tuple[Sample, GameData],
    sizes: Sizes,
    on_progress: OnProgress | None = None,
) -> dict[Group, Paired]:
    """Fills two fresh samples."""
    targets = after[0].bench.targets
    paired = {
        group: Paired(
            {t.metric for t in targets[group] if t.quantile or t.metric == CURRENCY_PER_MINUTE}
        )
        for group in sizes
    }
    streams = (sample.blocks_to(data, sizes, on_progress) for sample, data in (before, after))
    for old, new in zip(*streams, strict=True):
        paired[new.key].add(old.outcomes, new.outcomes)
    return paired


def _columns(outcomes: Outcomes) -> dict[str, Rows]:
    named = [(WIN_RATE, outcomes.won), (GRADE, outcomes.grade), (TIME, outcomes.time)]
    finished = outcomes.status == Status.FINISHED
    columns = {
        name: np.where(finished, column, np.nan)
        for name, column in (*outcomes.metrics.items(), *named)
        if column is not None
    }
    if CURRENCY in columns and TIME in columns:
        minutes = np.where(columns[TIME] > 0, columns[TIME] / 60, np.nan)
        columns[CURRENCY_PER_MINUTE] = np.nan_to_num(columns[CURRENCY]) / minutes
    return columns
