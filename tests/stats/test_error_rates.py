"""The verdict rules, and for each statistical trap its error rate with and without the fix."""

import functools

import numpy as np
import pytest

from balance_lab.stats.differences import difference_p_value
from balance_lab.stats.equivalence import EQUIVALENCE_ALPHA, equivalence
from balance_lab.stats.holm import holm
from balance_lab.stats.interval import Interval
from balance_lab.stats.looks import CALIBRATION_LOOKS, SIGNOFF_LOOKS
from balance_lab.stats.paired_rates import tango
from balance_lab.stats.pooled_bias import pooled_bias
from balance_lab.stats.rates import wilson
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


@functools.cache
def signoff(wins, n, alpha):
    return judge(wilson(wins, n, alpha), BAND, "signoff", n)


def passes(rng, rate, sizes, alpha):
    wins = played = 0
    for size in sizes:
        wins, played = wins + int(rng.binomial(size - played, rate)), size
        if (verdict := signoff(wins, size, alpha)) != "INCONCLUSIVE":
            return verdict == "OK"
    return False


def test_adding_runs_to_undecided_cells_passes_a_good_matrix(rng):
    def matrix_passes(sizes, alpha):
        return all(passes(rng, 0.60, sizes, alpha) for _ in range(40))

    assert share(200, lambda: matrix_passes([1000], 0.05)) < 0.15
    assert share(200, lambda: matrix_passes(SIGNOFF_LOOKS.sizes, SIGNOFF_LOOKS.alpha)) > 0.99


def test_fixed_looks_keep_false_passes_under_2_5_percent(rng):
    assert SIGNOFF_LOOKS.sizes == (1000, 2000, 4000, 8000, 16000)
    assert share(3000, lambda: passes(rng, 0.5499, range(1000, 16001, 1000), 0.05)) > 0.08
    looks = SIGNOFF_LOOKS
    assert share(10000, lambda: passes(rng, 0.5499, looks.sizes, looks.alpha)) < 0.025


def test_the_luckiest_candidate_fails_on_fresh_runs(rng):
    def luckiest():
        return int(rng.binomial(1000, 0.545, 200).max())

    assert share(300, lambda: signoff(luckiest(), 1000, 0.05) == "OK") > 0.8
    assert share(3000, lambda: passes(rng, 0.545, [1000], 0.05)) < 0.025


@functools.cache
def equivalent(first_only, second_only, n, alpha):
    return equivalence(tango(first_only, second_only, n, alpha), 0.05)


def calibrated(rng, chances, sizes=CALIBRATION_LOOKS.sizes, alpha=CALIBRATION_LOOKS.alpha):
    counts, played = np.zeros(3, int), 0
    for size in sizes:
        counts, played = counts + rng.multinomial(size - played, [*chances, 0]), size
        if (verdict := equivalent(*map(int, counts[:2]), size, alpha)) != "INCONCLUSIVE":
            return verdict
    return verdict


def test_equivalence_passes_a_perfect_model_that_point_estimates_fail(rng):
    def points_differ():
        return (abs(rng.binomial(300, 0.5, 5) - rng.binomial(300, 0.5, 5)) > 15).any()

    assert share(500, points_differ) > 0.6
    # Seeds that pair no runs at all are the hardest case.
    verdicts = [calibrated(rng, (0.25, 0.25)) for _ in range(300)]
    assert verdicts.count("FAIL") <= 1
    assert verdicts.count("PASS") > 0.88 * 300
    assert share(100, lambda: calibrated(rng, (0.02, 0.02)) == "PASS") == 1


def test_fixed_looks_rarely_pass_a_model_that_is_5_points_off(rng):
    off = (0.0701, 0.02)
    peeks = range(200, 3201, 200)
    assert share(250, lambda: calibrated(rng, off, peeks, EQUIVALENCE_ALPHA) == "PASS") > 0.12
    assert share(1500, lambda: calibrated(rng, off) == "PASS") < 0.05
    assert share(100, lambda: calibrated(rng, (0.14, 0.02)) == "FAIL") == 1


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
