"""Who sits where: every order of the picks, with the styles moved round the seats."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.plan.matchups import MAX_PICKS

MAX_SEATINGS = MAX_PICKS**2


class Seating(NamedTuple):
    """The pick and the style in each seat."""

    picks: tuple[str, ...]
    styles: tuple[str, ...]


def seatings_of(
    picks: Sequence[str], styles: Sequence[str], only: str | None = None
) -> list[Seating]:
    """`styles` has one for each seat. With `only`, just the seatings that have that pick."""
    seats = len(styles)
    turns = dict.fromkeys((*styles[first:], *styles[:first]) for first in range(seats))
    count = len(picks) ** seats - (0 if only is None else (len(picks) - 1) ** seats)
    if (count := count * len(turns)) > MAX_SEATINGS:
        raise BalanceLabError(
            f"{len(picks)} picks in {seats} seats make {count:,} seatings, "
            f"and {MAX_SEATINGS:,} is the most",
            hint="List fewer picks" + (", or play one with --pick." if only is None else "."),
        )
    orders: Any = itertools.product(range(len(picks)), repeat=seats)
    if only is not None:
        index = picks.index(only)
        orders = (order for order in orders if index in order)
    # The orders of one table come together, so that few sums are open at a time.
    return [
        Seating(tuple(picks[one] for one in order), turn)
        for order in sorted(orders, key=sorted)
        for turn in turns
    ]
