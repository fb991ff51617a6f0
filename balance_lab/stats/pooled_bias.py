"""Whether several groups' paired differences lean one way by more than chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from balance_lab.stats.interval import ALPHA, Interval, t_value


class Bias(NamedTuple):
    """The mean paired difference over groups, and whether it counts as a bias."""

    interval: Interval  # of the mean difference, each group weighing the same
    biased: bool


def pooled_bias(differences: Sequence[ArrayLike], minimum: float, alpha: float = ALPHA) -> Bias:
    """Biased when the interval leaves out 0 and the mean difference is at least `minimum` in size.

    Each group gives its runs' differences in run order, with NaN for a pair that did not finish.
    Groups may differ in length. They may also share seeds, so the standard error is clustered:
    the i-th runs of all groups count as one observation.
    """
    groups = [np.asarray(group, np.float64) for group in differences]
    groups = [group for group in groups if not np.isnan(group).all()]
    if not groups:
        return Bias(Interval(math.nan, -math.inf, math.inf), False)
    means = [float(np.nanmean(group)) for group in groups]
    sizes = [int(np.count_nonzero(~np.isnan(group))) for group in groups]
    estimate = sum(means) / len(groups)
    if min(sizes) < 2:
        return Bias(Interval(estimate, -math.inf, math.inf), False)
    influence = np.zeros(max(len(group) for group in groups))
    for group, mean, size in zip(groups, means, sizes, strict=True):
        influence[: len(group)] += np.nan_to_num(group - mean) / math.sqrt(size * (size - 1))
    error = math.sqrt(float(np.square(influence).sum())) / len(groups)
    half_width = t_value(alpha, min(sizes) - 1) * error
    return Bias(
        Interval(estimate, estimate - half_width, estimate + half_width),
        abs(estimate) > half_width and abs(estimate) >= minimum,
    )
