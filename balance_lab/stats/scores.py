"""The mean of scores that lie between 0 and 1, such as wins with draws as halves."""

import math

from balance_lab.stats.interval import ALPHA, Interval, z_value
from balance_lab.stats.means import Moments


def score_interval(scores: Moments, alpha: float = ALPHA) -> Interval:
    """The normal interval after adding z²/2 zeros and z²/2 ones to the sample.

    For wins and losses alone this is Agresti and Coull's interval. Unlike the t interval, it does
    not shrink to a point when every score so far is the same.
    """
    if not scores.n:
        return Interval(math.nan, 0.0, 1.0)
    z = z_value(alpha)
    n = scores.n + z * z
    centre = (scores.total + z * z / 2) / n
    added = z * z / 2 * (centre**2 + (1 - centre) ** 2)
    squares = scores.squares + scores.n * (scores.mean - centre) ** 2 + added
    half_width = z * math.sqrt(squares) / n
    return Interval(scores.mean, max(0.0, centre - half_width), min(1.0, centre + half_width))
