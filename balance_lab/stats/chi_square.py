"""Pearson's test of counts against declared shares, and what it is able to detect."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

MIN_EXPECTED = 5.0  # below this the chi-square curve is a poor guide
POWER = 0.9


class GoodnessOfFit(NamedTuple):
    """The result of Pearson's chi-square test."""

    statistic: float
    degrees_of_freedom: int
    p_value: float


def merge_small(expected: Sequence[float], *, ordered: bool) -> list[list[int]]:
    """Groups of bucket numbers that each expect enough. Ordered buckets join their neighbours."""
    if not ordered:
        heap = [(count, [index]) for index, count in enumerate(expected)]
        heapq.heapify(heap)
        while len(heap) > 1 and heap[0][0] < MIN_EXPECTED:
            first, second = heapq.heappop(heap), heapq.heappop(heap)
            heapq.heappush(heap, (first[0] + second[0], first[1] + second[1]))
        return sorted(sorted(group) for _, group in heap)
    groups: list[list[int]] = []
    waiting: list[int] = []
    total = 0.0
    for index, count in enumerate(expected):
        if groups and count >= MIN_EXPECTED:
            # Small ones join what came before, so that a spike such as a guarantee stays alone.
            groups[-1] += waiting
            waiting = []
        waiting.append(index)
        total += count
        if total >= MIN_EXPECTED:
            groups.append(waiting)
            waiting, total = [], 0.0
    return [*groups[:-1], groups[-1] + waiting] if groups else [waiting]


def chi_square(observed: Sequence[int], expected: Sequence[float]) -> GoodnessOfFit:
    """It needs two buckets or more."""
    from scipy.special import chdtrc

    pairs = zip(observed, expected, strict=True)
    statistic = math.fsum((count - mean) ** 2 / mean for count, mean in pairs)
    return GoodnessOfFit(statistic, len(expected) - 1, float(chdtrc(len(expected) - 1, statistic)))


def draws_to_catch(shares: Sequence[float], error: float, alpha: float) -> int:
    """The sample size that detects any one weight `1 + error` times too great, at POWER."""
    gains = (error**2 * share * (1 - share) / (1 + error * share) ** 2 for share in shares)
    return math.ceil(min(_noncentrality(len(shares) - 1, alpha) / max(min(gains), 1e-300), 2**53))


def _noncentrality(degrees_of_freedom: int, alpha: float) -> float:
    from scipy.special import chdtri, chndtrinc

    return float(chndtrinc(chdtri(degrees_of_freedom, alpha), degrees_of_freedom, 1 - POWER))
