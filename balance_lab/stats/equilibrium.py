"""The mix of picks that no pick beats, in a fair game of two: von Neumann's linear program."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_SLACK = 1e-7  # the solver's own


class PickRate(NamedTuple):
    """What holds of one pick in every equilibrium of every game within some bounds."""

    least: float
    most: float
    is_never_picked: bool = False


def equilibrium(scores: Floats) -> Floats:
    """`scores[i, j]` is i's against j, and 1 less j's against i. Of several, it gives one."""
    return _best(np.zeros(len(scores)), scores)


def pick_rates(low: Floats, high: Floats) -> list[PickRate]:
    """Where each score is known to lie between `low` and `high`.

    No pick scores over a half against an equilibrium, and one that is in it scores just that. So
    a pick that stays under a half against every mix that could be one is never picked.
    """
    rates = []
    for own, best_scores in zip(np.eye(len(low)), high, strict=True):
        if best_scores @ _best(best_scores, low) < 0.5 - _SLACK:
            rates.append(PickRate(0.0, 0.0, True))
        else:
            least, most = (float(own @ _best(sign * own, low)) for sign in (-1, 1))
            rates.append(PickRate(least, most))
    return rates


def _best(worth: Floats, scores: Floats) -> Floats:
    """Of the mixes against which no pick scores over a half, the one of most worth."""
    from scipy.optimize import linprog

    size = len(scores)
    found = linprog(-worth, scores - 0.5, np.zeros(size), np.ones((1, size)), [1])
    if not found.success:
        raise ArithmeticError(f"no equilibrium was found: {found.message}")
    mix: Floats = np.clip(found.x, 0, 1) + 0.0  # which has no -0
    return mix
