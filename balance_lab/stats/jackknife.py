"""The delete-a-group jackknife: an interval for any smooth figure of a sample."""

import math

import numpy as np
from numpy.typing import NDArray

from balance_lab.stats.interval import ALPHA, Interval, t_value


def jackknife_interval(
    estimate: float, left_out: NDArray[np.float64], alpha: float = ALPHA
) -> Interval:
    """`left_out` is the figure without each of some equal, independent groups in turn."""
    groups = len(left_out)
    if groups < 2:
        return Interval(estimate, -math.inf, math.inf)
    reach = t_value(alpha, groups - 1) * math.sqrt((groups - 1) * float(np.var(left_out)))
    return Interval(estimate, estimate - reach, estimate + reach)
