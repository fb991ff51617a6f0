"""Bradley-Terry ratings: one number for each contestant, whose differences give the scores."""

import math

import numpy as np
from numpy.typing import NDArray

POINTS = 400 / math.log(10)  # Elo's scale, on which a lead of 400 gives odds of 10 to 1
_STEPS = 200

Floats = NDArray[np.float64]


def comparable(scores: Floats) -> NDArray[np.intp]:
    """The largest group in which each has scored against each, if only by way of others.

    Between two such groups all points went one way, so the gap in ratings has no bound.
    """
    from scipy.sparse.csgraph import connected_components

    _, groups = connected_components(scores > 0, connection="strong")
    return np.flatnonzero(groups == np.bincount(groups).argmax())


def expected_scores(ratings: Floats) -> Floats:
    expected: Floats = (1 + np.tanh((ratings[:, None] - ratings) / POINTS / 2)) / 2
    return expected


def bradley_terry(scores: Floats, games: float) -> Floats:
    """The likeliest ratings, with a mean of 0. `scores[i, j]` is i's mean in `games` against j.

    Each pair is given one more game, a draw, which keeps every rating finite.
    """
    size = len(scores)
    scores = (scores * games + 0.5) / (games + 1)
    np.fill_diagonal(scores, 0.5)
    ratings = np.zeros(size)
    for _ in range(_STEPS):  # Newton's method
        expected = expected_scores(ratings)
        weights = expected * (1 - expected)
        curvature = np.diag(weights.sum(axis=1)) - weights + 1 / size
        step = np.linalg.solve(curvature, (scores - expected).sum(axis=1))
        longest = float(np.abs(step).max())
        ratings += POINTS * step / max(longest, 1)
        if longest < 1e-10:
            break
    return ratings
