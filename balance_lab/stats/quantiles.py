"""A quantile, and its distribution-free interval from order statistics."""

import bisect
import math

from balance_lab.stats.interval import ALPHA, Interval
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.sequential import refutes


def quantile(sample: Ranks, q: float) -> float:
    """The smallest value with a share q of the sample at or below it. NaN for no values."""
    if sample.n == 0:
        return math.nan
    found = sample.at(_rank_of(q, sample.n))
    return found.least + (found.most - found.least) / 2


def quantile_interval(
    sample: Ranks,
    q: float,
    alpha: float = ALPHA,
    *,
    below: int = 0,
    above: int = 0,
    sequential: bool = False,
) -> Interval:
    """The values at the ranks that cut alpha / 2 from each tail of Binomial(n, q).

    `below` and `above` count further values that are known only to lie beyond that end.
    """
    n = below + sample.n + above
    if sample.n == 0:
        return Interval(math.nan, -math.inf, math.inf)

    def bounds(rank: int) -> tuple[float, float]:
        if rank < below:
            return -math.inf, -math.inf
        if rank >= below + sample.n:
            return math.inf, math.inf
        return sample.at(rank - below)[:2]

    least, most = bounds(_rank_of(q, n))
    tail_size = _sequence_tail_size if sequential else _tail_size
    return Interval(
        least if least == most else least + (most - least) / 2,
        bounds(tail_size(n, q, alpha) - 1)[0],
        bounds(n - tail_size(n, 1 - q, alpha))[1],
    )


def _rank_of(q: float, n: int) -> int:
    return max(0, math.ceil(round(q * n, 9)) - 1)  # 0.07 * 100 is a hair over 7


def _sequence_tail_size(n: int, q: float, alpha: float) -> int:
    """The largest r such that any count under r refutes a share of q."""
    counts = range(math.ceil(q * n))
    return bisect.bisect_left(counts, True, key=lambda one: not refutes(n - one, n, 1 - q, alpha))


def _tail_size(n: int, q: float, alpha: float) -> int:
    """The largest r with P(Binomial(n, q) < r) <= alpha / 2."""
    from scipy.special import bdtr

    return bisect.bisect_right(range(n), alpha / 2, key=lambda count: float(bdtr(count, n, q)))
