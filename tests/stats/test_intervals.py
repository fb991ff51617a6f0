"""Intervals and tests against published answers, statsmodels and scipy."""

import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats import contingency_tables, multitest, proportion

from balance_lab.stats.differences import cohens_h, difference_p_value, newcombe
from balance_lab.stats.holm import holm
from balance_lab.stats.means import Moments, t_interval
from balance_lab.stats.paired_means import Pairs, cohens_d, paired_p_value
from balance_lab.stats.paired_rates import mcnemar_p_value, tango
from balance_lab.stats.pooled_bias import pooled_bias
from balance_lab.stats.quantiles import quantile, quantile_interval
from balance_lab.stats.ranks import MAX_BINS, Ranks
from balance_lab.stats.rates import wilson
from balance_lab.stats.ratios import Ratio, ratio_interval

ALPHAS = (0.1, 0.05, 0.01, 0.001)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    ("successes", "n", "ends"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_wilson_gives_newcombes_published_examples(successes, n, ends):
    assert wilson(successes, n)[1:] == pytest.approx(ends, abs=5e-5)


def test_wilson_ends_exactly_at_0_and_1():
    for n in range(1, 2000):
        assert (wilson(0, n).low, wilson(n, n).high) == (0, 1)


def test_newcombe_gives_his_published_example():
    assert newcombe(56, 70, 48, 80)[1:] == pytest.approx((0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_rates_agree_with_statsmodels(rng, alpha):
    for _ in range(50):
        n, m = map(int, rng.integers(2, 3000, 2))
        a, b = int(rng.integers(1, n)), int(rng.integers(1, m))
        assert wilson(a, n, alpha)[1:] == pytest.approx(
            proportion.proportion_confint(a, n, alpha, "wilson")
        )
        assert newcombe(a, n, b, m, alpha)[1:] == pytest.approx(
            proportion.confint_proportions_2indep(a, n, b, m, "newcomb", alpha=alpha)
        )
        assert difference_p_value(a, n, b, m) == pytest.approx(
            proportion.proportions_ztest([a, b], [n, m])[1]
        )
        assert cohens_h(a / n, b / m) == pytest.approx(
            proportion.proportion_effectsize(a / n, b / m)
        )


@pytest.mark.parametrize("alpha", ALPHAS)
@pytest.mark.parametrize("n", [1, 50, 3200])
def test_tango_when_all_pairs_agree(n, alpha):
    squared = stats.norm.isf(alpha / 2) ** 2
    reach = squared / (n + squared)
    assert tango(0, 0, n, alpha) == pytest.approx((0, -reach, reach))


@pytest.mark.parametrize(("b", "c", "n"), [(12, 2, 50), (3, 30, 200), (7, 7, 20), (40, 1, 45)])
def test_tango_ends_where_the_score_is_z_under_a_numerical_likelihood_fit(b, c, n):
    def score(d):
        def misfit(q):
            return -(b * np.log(q + d) + c * np.log(q) + (n - b - c) * np.log(1 - 2 * q - d))

        bounds = (max(0, -d), (1 - d) / 2)
        q = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
        return (b - c - n * d) / math.sqrt(n * (2 * q + d - d * d))

    _, low, high = tango(b, c, n)
    assert (score(low), score(high)) == pytest.approx((1.959964, -1.959964), abs=1e-5)
    expected = contingency_tables.mcnemar([[0, b], [c, 0]], exact=False, correction=False)
    assert mcnemar_p_value(b, c) == pytest.approx(expected.pvalue)


def test_tango_when_all_pairs_disagree():
    assert tango(30, 0, 30).high == 1
    assert tango(0, 30, 30)[1:] == pytest.approx((-1, -tango(30, 0, 30).low))


@pytest.mark.parametrize("alpha", ALPHAS)
def test_a_mean_added_in_parts_has_scipys_t_interval(rng, alpha):
    values = 1e9 + rng.normal(size=40)
    sample = sum(map(Moments.of, np.split(values, [0, 1, 7, 30])), Moments())
    expected = stats.ttest_1samp(values - 1e9, 0).confidence_interval(1 - alpha)
    assert np.array(t_interval(sample, alpha)[1:]) - 1e9 == pytest.approx(expected, abs=1e-5)
    assert (sample.least, sample.most) == (values.min(), values.max())


def test_a_constant_has_exactly_its_own_mean():
    assert t_interval(Moments.of([0.1] * 300) + Moments.of([0.1] * 7)) == (0.1, 0.1, 0.1)


def test_too_little_data_bounds_nothing():
    assert t_interval(Moments.of([3])) == (3, -math.inf, math.inf)
    assert quantile_interval(Ranks.of([1, 2, 3]), 0.5) == (2, -math.inf, math.inf)
    for empty in (wilson(0, 0), tango(0, 0, 0), newcombe(0, 0, 1, 2), t_interval(Moments())):
        assert math.isnan(empty.estimate)


def test_paired_means_agree_with_scipy(rng):
    first = rng.normal(10, 4, 60)
    second = first + rng.normal(0.2, 1, 60)
    pairs = Pairs.of(first[:9], second[:9]) + Pairs.of([*first[9:], 1], [*second[9:], np.nan])
    expected = stats.ttest_rel(first, second)
    assert t_interval(pairs.differences)[1:] == pytest.approx(expected.confidence_interval())
    assert paired_p_value(pairs) == pytest.approx(expected.pvalue)
    # For two samples of n, d is the unpaired t times sqrt(2 / n).
    unpaired = stats.ttest_ind(first, second).statistic
    assert cohens_d(pairs) == pytest.approx(unpaired * math.sqrt(2 / 60))


def test_the_pooled_bias_of_copies_of_one_group_is_its_t_interval(rng):
    group = rng.normal(0.3, 1, 80)
    expected = stats.ttest_1samp(group, 0).confidence_interval()
    assert pooled_bias([group] * 3, 0).interval[1:] == pytest.approx(expected)
    assert pooled_bias([[*group, np.nan], [np.nan]], 0).interval[1:] == pytest.approx(expected)


def test_a_ratio_covers_the_truth_95_times_in_100(rng):
    covered = 0
    for _ in range(1000):
        minutes = rng.uniform(1, 3, 200)
        pay = 10 + 5 * minutes + rng.normal(0, 2, 200)
        sample = Ratio.of(pay[:50], minutes[:50]) + Ratio.of(pay[50:], minutes[50:])
        estimate, low, high = ratio_interval(sample)
        assert estimate == pytest.approx(pay.sum() / minutes.sum())
        covered += low <= 10 <= high
    assert 930 <= covered <= 970


@pytest.mark.parametrize("q", [0.07, 0.5, 0.9])
@pytest.mark.parametrize("alpha", ALPHAS)
def test_quantiles_agree_with_scipy(rng, q, alpha):
    values = rng.normal(size=301)
    estimate, *ends = quantile_interval(Ranks.of(values), q, alpha)
    assert estimate == np.quantile(values, q, method="inverted_cdf")
    assert tuple(ends) == tuple(stats.quantile_test(values, p=q).confidence_interval(1 - alpha))


def test_values_beyond_an_end_move_a_quantile(rng):
    values = rng.normal(size=200)
    padded = Ranks.of([*values, *[99] * 20])
    assert quantile_interval(Ranks.of(values), 0.5, above=20) == quantile_interval(padded, 0.5)
    assert quantile_interval(Ranks.of(values), 0.95, above=20).high == math.inf


def test_binned_ranks_hold_the_exact_interval_whatever_the_order(rng):
    values = rng.normal(50, 40, 20 * MAX_BINS)
    whole, in_parts = Ranks.of(values), Ranks()
    for part in np.array_split(rng.permutation(values), 13):
        in_parts.add(part)
    for q in (0.01, 0.5, 0.9):
        exact = stats.quantile_test(values, p=q).confidence_interval()
        found = quantile_interval(in_parts, q)
        assert found == quantile_interval(whole, q)
        assert found.low <= exact.low and exact.high <= found.high
        assert quantile(whole, q) == pytest.approx(np.quantile(values, q), rel=0.005)


def test_ranks_remember_where_a_value_came_from():
    ranks = Ranks()
    ranks.add([5, -2, 5], np.array([10, 11, 12]))
    ranks.add([5, 9], np.array([3, 4]))
    assert [ranks.at(rank).label for rank in range(5)] == [11, 3, 3, 3, 4]


def test_holm_agrees_with_statsmodels(rng):
    p_values = [*rng.uniform(size=20) ** 4, 0.01, 0.01]
    assert holm(p_values) == pytest.approx(multitest.multipletests(p_values, method="holm")[1])


def test_no_interval_needs_scipy_stats(repository):
    code = (
        "import sys; from balance_lab.stats import means, quantiles, ranks\n"
        "means.t_interval(means.Moments.of([1, 2]))\n"
        "quantiles.quantile_interval(ranks.Ranks.of([1, 2]), 0.5)\n"
        "sys.exit('scipy.stats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=repository).returncode == 0


@pytest.mark.parametrize("freedom", [5, 98, 99, 299, 10**6])
@pytest.mark.parametrize("alpha", [0.5, 0.05, 0.002, 1e-4, 1e-7])
def test_the_critical_t_is_scipys(freedom, alpha):
    from scipy.stats import t

    from balance_lab.stats.interval import t_value

    assert t_value(alpha, freedom) == pytest.approx(t.isf(alpha / 2, freedom), rel=2e-8)
