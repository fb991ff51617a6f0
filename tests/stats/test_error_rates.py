"""The verdict rules, and the error rates of single tests. tests/sampling has those of looks."""

import numpy as np
import pytest

from balance_lab.stats.differences import difference_p_value
from balance_lab.stats.holm import holm
from balance_lab.stats.interval import Interval
from balance_lab.stats.pooled_bias import pooled_bias
from balance_lab.stats.verdicts import judge, judge_either_way, rate_either_way, rule_for

BAND = (0.55, 0.90)


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def share(trials, event):
    return sum(bool(event()) for _ in range(trials)) / trials


@pytest.mark.parametrize(
    ("low", "high", "n", "search", "signoff"),
    [
        (0.60, 0.70, 100, "OK", "OK"),
        (0.55, 0.90, 100, "OK", "OK"),
        (0.50, 0.60, 100, "OK", "INCONCLUSIVE"),
        (0.85, 0.95, 99, "INCONCLUSIVE", "INCONCLUSIVE"),
        (0.40, 0.54, 10, "TOO_LOW", "TOO_LOW"),
        (0.91, 0.99, 10, "TOO_HIGH", "TOO_HIGH"),
    ],
)
def test_both_rules(low, high, n, search, signoff):
    interval = Interval((low + high) / 2, low, high)
    assert judge(interval, BAND, "search", n) == search
    assert judge(interval, BAND, "signoff", n) == signoff


def test_signoff_starts_at_1000_runs():
    assert (rule_for(999), rule_for(1000)) == ("search", "signoff")


@pytest.mark.parametrize(
    ("wins", "finished", "verdict"),
    [
        (700, 990, "OK"),
        (500, 700, "INCONCLUSIVE"),  # too hard if the rest lost
        (700, 750, "INCONCLUSIVE"),  # too easy if they won
        (300, 900, "TOO_LOW"),
        (0, 0, "INCONCLUSIVE"),
    ],
)
def test_unfinished_runs_count_either_way(wins, finished, verdict):
    intervals = rate_either_way(wins, finished, 1000 - finished)
    assert judge_either_way(intervals, BAND, "signoff", finished) == verdict


def test_pooled_bias_is_not_raised_by_cells_that_lean_by_chance(rng):
    def cells(up, down, n=400):
        return rng.choice([1.0, -1.0, 0.0], (3, n), p=[up, down, 1 - up - down])

    assert share(500, lambda: abs(np.sign(cells(0.2, 0.2).sum(1)).sum()) == 3) > 0.18
    assert share(2000, lambda: pooled_bias(cells(0.2, 0.2), 0.0).biased) < 0.06
    assert share(100, lambda: pooled_bias(cells(0.06, 0.02), 0.02).biased) > 0.95
    assert not pooled_bias(cells(0.01, 0.0, 20000), 0.02).biased  # certain, but too small


def test_holm_keeps_a_matrix_of_unchanged_cells_quiet(rng):
    def p_values(drop=0.0):
        rates = np.full(40, 0.7)
        rates[0] -= drop
        pairs = zip(rng.binomial(1000, 0.7, 40), rng.binomial(1000, rates), strict=True)
        return [difference_p_value(old, 1000, new, 1000) for old, new in pairs]

    assert share(300, lambda: min(p_values()) < 0.05) > 0.8
    assert share(2000, lambda: min(holm(p_values())) < 0.05) < 0.06
    assert share(100, lambda: holm(p_values(0.12))[0] < 0.05) > 0.95
