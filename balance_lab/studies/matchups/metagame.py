"""What a whole matrix says of each pick: its rating, and how often players would choose it."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from balance_lab.sampling.cell_result import finite
from balance_lab.stats.equilibrium import equilibrium, pick_rates
from balance_lab.stats.interval import Interval
from balance_lab.stats.jackknife import jackknife_interval
from balance_lab.stats.means import MIN_VALUES, if_enough
from balance_lab.stats.ratings import bradley_terry, comparable, expected_scores
from balance_lab.studies.matchups.seed_means import GROUPS, SeedMeans


class Rating(TypedDict):
    """A pick's Bradley-Terry rating on Elo's scale. It is null where it has no bound."""

    pick: str
    rating: float | None
    ci_low: float | None
    ci_high: float | None


class EquilibriumRate(TypedDict):
    """How often a pick is chosen by players who can do no better. The intervals hold together."""

    pick: str
    rate: float
    ci_low: float
    ci_high: float
    score: float  # against those players
    never_picked: bool  # beyond doubt


class Metagame(TypedDict):
    """Each needs every pair to be played, and every run to finish."""

    ratings: NotRequired[list[Rating]]
    rating_misfit: NotRequired[float]  # the most by which the ratings miss a pair's score
    equilibrium: NotRequired[list[EquilibriumRate]]  # of two seats only


def metagame(picks: Sequence[str], means: SeedMeans, seats: int, alpha: float) -> Metagame:
    """`alpha` is shared among the pairs for the equilibrium, which rests on them all."""
    size = len(picks)
    scores, low, high = np.full((3, size, size), 0.5)
    sums, runs = np.zeros((GROUPS, size, size)), means["pair", *picks[:2]][0].n
    for row, column in zip(*np.nonzero(1 - np.eye(size)), strict=True):
        key, at = ("pair", picks[row], picks[column]), (row, column)
        scores[at], low[at], high[at] = means.widest(key, alpha / (size * (size - 1) / 2))
        sums[:, row, column] = means.group_sums[key]
    found = _ratings(picks, sums, runs, alpha)
    if seats == 2:
        mix = equilibrium(scores)
        rows = zip(picks, mix.tolist(), pick_rates(low, high), (scores @ mix).tolist(), strict=True)
        found["equilibrium"] = [
            EquilibriumRate(
                pick=pick,
                rate=rate,
                ci_low=min(least, rate),
                ci_high=max(most, rate),
                score=score,
                never_picked=is_never_picked,
            )
            for pick, rate, (least, most, is_never_picked), score in rows
        ]
    return found


def _ratings(picks: Sequence[str], sums: np.ndarray, runs: int, alpha: float) -> Metagame:
    """The interval is a jackknife over groups of seeds, since all the pairs share their luck."""
    rated = comparable(sums.sum(axis=0))
    intervals = dict.fromkeys(picks, Interval(np.nan, np.nan, np.nan))
    found: Metagame = {}
    if len(rated) > 1:
        sums = sums[:runs, rated][:, :, rated]
        total, sizes = sums.sum(axis=0), np.bincount(np.arange(runs) % GROUPS)
        ratings = bradley_terry(total / runs, runs)
        groups = zip(sums, sizes, strict=True) if runs >= MIN_VALUES else ()
        left_out = np.array([bradley_terry((total - one) / (runs - n), runs) for one, n in groups])
        for place, index in enumerate(rated):
            own = left_out.reshape(-1, len(rated))[:, place]
            intervals[picks[index]] = if_enough(
                jackknife_interval(ratings[place], own, alpha), runs
            )
        misses = np.abs(total / runs - expected_scores(ratings)) * (1 - np.eye(len(rated)))
        found["rating_misfit"] = float(misses.max())
    found["ratings"] = []
    for pick, interval in intervals.items():
        rating, low, high = (finite(float(one)) for one in interval)
        found["ratings"].append(Rating(pick=pick, rating=rating, ci_low=low, ci_high=high))
    return found
