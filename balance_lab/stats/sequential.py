"""Confidence sequences: intervals that all hold at once, so that one may look after every run.

Each end is a one-sided test. Its evidence is a likelihood ratio, averaged over several distances
between the truth and the tested value. Where the tested value is right, that average reaches
2 / alpha with a chance of alpha / 2 at most, however long one plays (Ville's inequality).
"""

import functools
import math
from collections.abc import Callable, Iterable

from balance_lab.stats.interval import ALPHA, Interval, z_value

# In standard deviations of one run. Most weight is on those that a few hundred runs can show: 0.2
# is 10 points of a win rate near 50%. The small ones keep a long sequence narrowing.
_DISTANCES = tuple(0.8 / 2**step for step in range(10))
_SHARES = (1, 6, 10, 5, 1, 0.3, 0.1, 0.05, 0.02, 0.01)
_LOG_WEIGHTS = tuple(math.log(share / sum(_SHARES)) for share in _SHARES)
_HALVINGS = 24


def rate_sequence(successes: int, n: int, alpha: float = ALPHA) -> Interval:
    """The rates that the runs so far do not refute. It is exact for any count."""
    if not 0 <= successes <= n:
        raise ValueError(f"{successes} successes in {n} trials")
    if n == 0:
        return Interval(math.nan, 0.0, 1.0)
    failures = n - successes
    return Interval(successes / n, _least(successes, n, alpha), 1 - _least(failures, n, alpha))


def refutes(successes: int, n: int, rate: float, alpha: float) -> bool:
    """Whether these runs show that the true rate is above this one, which is inside 0 to 1."""
    angle, failures = math.asin(math.sqrt(rate)), n - successes

    def log_ratio(distance: float) -> float:
        # A step in the arcsine of a rate's root is the same distance at any rate.
        higher = math.sin(min(angle + distance / 2, math.pi / 2)) ** 2
        if failures and higher == 1:
            return -math.inf
        lost = failures * math.log((1 - higher) / (1 - rate)) if failures else 0.0
        return successes * math.log(higher / rate) + lost

    return _log_evidence(map(log_ratio, _DISTANCES)) >= math.log(2 / alpha)


@functools.lru_cache(maxsize=4096)
def look_alpha(n: int, alpha: float) -> float:
    """What an ordinary interval of n values is made with, to be part of a sequence.

    It rests on the normal approximation, as those intervals do.
    """
    enough, root = math.log(2 / alpha), math.sqrt(max(n, 1))
    z = 30 - _last_true(lambda under: _normal_evidence(30 - under, root) >= enough, 30)
    return math.erfc(z / math.sqrt(2))


def sequence_p_value(p_value: float, n: int) -> float:
    """An ordinary two-sided one, corrected for looking until it was small."""
    if p_value <= 0:
        return 0.0
    return min(1.0, 2 * math.exp(-max(0.0, _normal_evidence(z_value(p_value), math.sqrt(n)))))


@functools.lru_cache(maxsize=4096)
def _least(successes: int, n: int, alpha: float) -> float:
    if not successes:
        return 0.0
    return _last_true(lambda rate: refutes(successes, n, rate, alpha), successes / n)


def _normal_evidence(z: float, root_n: float) -> float:
    return _log_evidence(one * root_n * (z - one * root_n / 2) for one in _DISTANCES)


def _log_evidence(log_ratios: Iterable[float]) -> float:
    terms = [ratio + weight for ratio, weight in zip(log_ratios, _LOG_WEIGHTS, strict=True)]
    top = max(terms)
    return top + math.log(sum(math.exp(term - top) for term in terms)) if top > -math.inf else top


def _last_true(holds: Callable[[float], bool], high: float) -> float:
    """From 0 up, of a condition that holds up to some point. It errs low."""
    low = 0.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
