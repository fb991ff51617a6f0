"""The difference in any statistic between samples that share seeds: the first minus the second."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from balance_lab.stats.interval import ALPHA, Interval

RESAMPLES = 400
MIN_PAIRS = 20

Rows = NDArray[np.float64]


def paired_bootstrap(
    first: Rows, second: Rows, statistic: Callable[[Rows], float], alpha: float = ALPHA
) -> tuple[Interval, float]:
    """The percentile interval from resampling whole pairs, and a two-sided p-value.

    Resamples alone cannot give the small p-values that a correction for many tests asks for, so it
    is the larger of theirs and the normal approximation's.
    """
    n = len(first)
    estimate = statistic(first) - statistic(second) if n else math.nan
    if n < MIN_PAIRS:
        return Interval(estimate, -math.inf, math.inf), 1.0
    generator = np.random.default_rng(0)
    draws = (generator.integers(n, size=n) for _ in range(RESAMPLES))
    found = np.array([statistic(first[rows]) - statistic(second[rows]) for rows in draws])
    low, high = np.quantile(found, [alpha / 2, 1 - alpha / 2]).tolist()
    counted = 2 * min(float(np.mean(found <= 0)), float(np.mean(found >= 0)))
    spread = float(found.std())
    normal = math.erfc(abs(estimate) / spread / math.sqrt(2)) if spread else 0.0
    return Interval(estimate, min(low, estimate), max(high, estimate)), min(1, max(counted, normal))
