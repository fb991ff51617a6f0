"""Ratings and equilibria, against games whose answers are known."""

import math

import numpy as np
import pytest

from balance_lab.stats.equilibrium import equilibrium, pick_rates
from balance_lab.stats.ratings import bradley_terry
from tests.matchups.test_standings import standings

# The fourth is a rock that loses to a real one, and beats scissors only four times in five.
WITH_A_PEBBLE = [[0.5, 0, 1, 0.7], [1, 0.5, 0, 1], [0, 1, 0.5, 0.2], [0.3, 0, 0.8, 0.5]]


def column(rows, name):
    return [row[name] for row in rows]


def test_rock_paper_scissors_is_played_evenly_and_a_dominated_pick_never():
    result = standings(WITH_A_PEBBLE, 2000, rated=True)
    rates = result["equilibrium"]
    assert column(rates, "rate") == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])
    assert column(rates, "never_picked") == [False, False, False, True]
    assert column(rates, "score") == pytest.approx([0.5, 0.5, 0.5, 1.1 / 3], abs=0.01)
    assert all(0.3 < row["ci_low"] <= 1 / 3 <= row["ci_high"] < 0.36 for row in rates[:3])
    assert result["rating_misfit"] > 0.4


def test_each_of_three_is_picked_by_the_margin_between_the_other_two():
    scores = 0.5 + np.array([[0, 0.1, -0.2], [-0.1, 0, 0.3], [0.2, -0.3, 0]])
    assert equilibrium(scores) == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_bounds_hold_the_equilibrium_of_every_game_within_them():
    random = np.random.default_rng(1)
    for size in (2, 3, 5, 8):
        margins = np.triu(random.uniform(-0.4, 0.4, (size, size)), 1)
        scores, slack = 0.5 + margins - margins.T, 0.02 * (1 - np.eye(size))
        bounds = pick_rates(scores - slack, scores + slack)
        for _ in range(15):
            noise = np.triu(random.choice([-0.02, 0.02], (size, size)), 1)
            mix = equilibrium(game := scores + noise - noise.T)
            assert (game @ mix).max() < 0.5 + 1e-6
            assert all(
                one.least - 1e-6 <= p <= one.most + 1e-6 for one, p in zip(bounds, mix, strict=True)
            )


def test_noise_among_even_picks_rules_none_out():
    results = [standings(np.full((4, 4), 0.5), 300, seed, rated=True) for seed in range(20)]
    assert any(0 in column(one["equilibrium"], "rate") for one in results)
    assert sum(any(column(one["equilibrium"], "never_picked")) for one in results) <= 1


def test_ratings_are_those_that_made_the_scores():
    ratings = np.array([600.0, 100, 0, -250, -450])
    scores = 1 / (1 + 10 ** ((ratings - ratings[:, None]) / 400))
    assert bradley_terry(scores, 1e12) == pytest.approx(ratings, abs=1e-4)


@pytest.mark.parametrize("shared_luck", [False, True])
def test_a_ratings_interval_covers_it(shared_luck, monkeypatch):
    monkeypatch.setattr("balance_lab.stats.equilibrium._best", lambda worth, scores: worth)
    strengths = np.array([4, 2, 1])
    odds, truth = strengths[:, None] / (strengths[:, None] + strengths), 400 * math.log10(2)
    rows = [
        standings(odds, 130, seed, shared_luck=shared_luck, rated=True)["ratings"][0]
        for seed in range(120)
    ]
    covered = sum(row["ci_low"] <= truth <= row["ci_high"] for row in rows)
    assert 108 <= covered < 120  # 95%, less 2.5 of this test's standard errors


def test_a_pick_that_never_scores_has_no_rating_and_moves_no_other():
    result = standings([[0.5, 0, 0], [1, 0.5, 0.75], [1, 0.25, 0.5]], 4000, rated=True)
    gap = pytest.approx(200 * math.log10(3), abs=6)
    assert column(result["ratings"], "rating") == [None, gap, pytest.approx(-gap.expected, abs=6)]
    assert (
        column(standings([[0.5, 1], [0, 0.5]], 50, rated=True)["ratings"], "rating") == [None] * 2
    )


def test_few_runs_give_no_interval_and_unfinished_ones_no_rating():
    assert column(standings(np.full((3, 3), 0.5), 5, rated=True)["ratings"], "ci_low") == [None] * 3
    result = standings(WITH_A_PEBBLE, 100, unfinished=0.01, rated=True)
    assert not {"ratings", "equilibrium"} & result.keys()
