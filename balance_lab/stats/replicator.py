"""Replicator dynamics in whole permille, so that every machine gives the same shares."""

from collections.abc import Sequence
from typing import NamedTuple

WHOLE = 1000


class Generation(NamedTuple):
    """The population shares of one generation, in permille."""

    shares: tuple[int, ...]
    floored: tuple[bool, ...]  # whether the floor lifted each share in this generation


def next_generation(
    shares: Sequence[int], fitness: Sequence[int], kappa: int, floor: int
) -> Generation:
    """Each share grows by `kappa` permille of its lead over the mean fitness.

    Every division rounds down. What that leaves of the 1000 goes to the largest share, and on a
    tie to the first.
    """
    mean = sum(share * fit for share, fit in zip(shares, fitness, strict=True)) // WHOLE
    grown = [
        share * (WHOLE + kappa * (fit - mean) // WHOLE) // WHOLE
        for share, fit in zip(shares, fitness, strict=True)
    ]
    lifted = [max(floor, share) for share in grown]
    total = sum(lifted)
    scaled = [WHOLE * share // total for share in lifted]
    scaled[scaled.index(max(scaled))] += WHOLE - sum(scaled)
    return Generation(tuple(scaled), tuple(share < floor for share in grown))


def evolve(
    shares: Sequence[int], fitness: Sequence[int], kappa: int, floor: int, generations: int
) -> list[Generation]:
    """The starting shares, then those of each generation."""
    history = [Generation(tuple(shares), (False,) * len(shares))]
    for _ in range(generations):
        history.append(next_generation(history[-1].shares, fitness, kappa, floor))
    return history


def distribution_drift(before: Sequence[int], after: Sequence[int]) -> int:
    """The permille of players who changed type: half the sum of the changes in share."""
    return sum(abs(old - new) for old, new in zip(before, after, strict=True)) // 2
