"""Intervals over careers. The runs of one career are not independent, so it is drawn whole."""

import math
from typing import TypedDict

import numpy as np

from balance_lab.runners.seeds import mix_many
from balance_lab.sampling.cell_result import finite
from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.studies.career.amounts import Floats, Indexes

RESAMPLES = 400
MIN_CAREERS = 10  # with fewer, resampling says little, and the interval has no ends
_MAX_CELLS = 4_000_000


class Figure(TypedDict):
    """An estimate and its 95% interval. A null is a figure or an end that the data cannot give."""

    value: float | None
    ci_low: float | None
    ci_high: float | None


def figure(interval: Interval) -> Figure:
    value, low, high = (finite(float(one)) for one in interval)
    return Figure(value=value, ci_low=low, ci_high=high)


class Resampler:
    """A bootstrap of careers. A method gives the sample's figure, then each resample's."""

    def __init__(self, size: int, seed: int) -> None:
        self.size = size
        draws = mix_many(seed, np.arange(RESAMPLES * size)).view(np.uint64) % np.uint64(size)
        rows = draws.astype(np.intp).reshape(-1, size)
        counts = [np.bincount(row, minlength=size) for row in rows]
        self._counts = np.array([np.ones(size), *counts], np.float64)

    def total(self, by_career: Floats) -> Floats:
        # Not a matrix product, whose last digits depend on the machine's threads.
        totals: Floats = np.einsum("rc,c...->r...", self._counts, by_career * 1.0)
        return totals

    def ratio(self, top: Floats, bottom: Floats) -> Floats:
        return divide(self.total(top), self.total(bottom))

    def quantile(self, careers: Indexes, values: Floats, q: float) -> Floats:
        """Of values of which a career may have any number."""
        if not len(values):
            return np.full(RESAMPLES + 1, math.nan)
        order = np.argsort(values, kind="stable")
        careers, values, found = careers[order], values[order], []
        parts = min(RESAMPLES, 1 + RESAMPLES * len(values) // _MAX_CELLS)
        for counts in np.array_split(self._counts, parts):
            so_far = np.cumsum(counts[:, careers], axis=1)
            rank = (so_far < np.round(q * so_far[:, -1:], 9)).sum(axis=1)
            found.append(np.where(so_far[:, -1] > 0, values[rank], math.nan))
        return np.concatenate(found)

    def interval(self, figures: Floats) -> Interval:
        """The percentile interval. A resample that has no figure counts against both ends."""
        own, others = float(figures[0]), figures[1:]
        if math.isnan(own) or self.size < MIN_CAREERS:
            return Interval(own, -math.inf, math.inf)
        tail = int(RESAMPLES * ALPHA / 2) - 1
        low = np.sort(np.where(np.isnan(others), -math.inf, others))[tail]
        high = np.sort(np.where(np.isnan(others), math.inf, others))[-1 - tail]
        return Interval(own, float(low), float(high))


def divide(top: Floats, bottom: Floats) -> Floats:
    quotient = np.full(np.shape(top), math.nan)
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def quantile_of(values: Floats, q: float) -> float:
    """The smallest value with a share q at or below it. It may be infinite."""
    return float(np.quantile(values, q, method="inverted_cdf")) if len(values) else math.nan
