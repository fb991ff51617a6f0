"""The parts of the planner, against distributions and chances that are known."""

from dataclasses import replace

import numpy as np
import pytest

from balance_lab.learning.basis import Basis
from balance_lab.learning.network import Network
from balance_lab.learning.scorer import Scorer
from balance_lab.learning.transitions import other_outcomes


def redrawn(before, picks, after, random):
    """Each step as a run of its own. Gives the draws of `after`."""
    state = np.stack([before, after], 1).reshape(-1, before.shape[1]).astype(float)
    picks = np.repeat(picks[:, None], 2, 0).astype(float)
    draws = other_outcomes(state, picks, np.arange(0, len(state), 2), random)
    assert (draws[:, ::2] == before).all()
    return draws[:, 1::2]


@pytest.mark.parametrize("seed", range(3))
def test_two_picks_that_differ_only_in_their_spread_are_kept_apart(seed):
    random = np.random.default_rng(seed)
    foe, gambles = random.integers(10, 90, (2000, 1)), random.integers(2, size=2000)
    damage = np.where(gambles, 9 * (random.random(2000) < 1 / 3), 3)
    drawn = (foe - redrawn(foe, gambles, foe - damage[:, None], random))[..., 0]
    assert set(drawn[:, gambles == 0].flat) == {3}
    assert set(drawn[:, gambles == 1].flat) == {0, 9}
    # Whatever the luck of the step itself.
    for luck in (0, 9):
        assert drawn[:, damage == luck].mean() == pytest.approx(3, abs=0.4)


@pytest.mark.parametrize("seed", range(3))
def test_numbers_that_move_together_are_drawn_together(seed):
    """A roll adds to the points, but a 1 sets them to 0 and ends the turn."""
    random = np.random.default_rng(seed)
    before, die = random.integers(1, 30, (3000, 2)), random.integers(1, 7, 3000)
    after = np.column_stack([before[:, 0] + (die == 1), (before[:, 1] + die) * (die > 1)])
    turns, points = np.moveaxis(redrawn(before, 0 * die, after, random), 2, 0)
    is_lost = turns > before[:, 0]
    assert is_lost.mean() == pytest.approx(1 / 6, abs=0.02)
    assert set(points[is_lost]) == {0}
    assert set((points - before[:, 1])[~is_lost]) == {2, 3, 4, 5, 6}


def test_a_step_is_never_drawn_to_where_its_run_would_have_ended():
    random = np.random.default_rng(0)
    hp = random.integers(1, 200, (600, 1))
    left = hp - random.integers(1, 9, hp.shape)
    lives = left[:, 0] > 0
    assert redrawn(hp[lives], np.zeros(lives.sum()), left[lives], random).min() >= 1


def test_numbers_that_are_not_whole_or_never_change_are_drawn_too():
    random = np.random.default_rng(0)
    before = np.column_stack([random.uniform(0, 1000, 2000), np.full(2000, 7)])
    after = before + np.column_stack([random.normal(2, 1, 2000), np.zeros(2000)])
    changes = redrawn(before, np.zeros(2000), after, random) - before
    assert (changes[..., 0].mean(), changes[..., 0].std()) == pytest.approx((2, 1), abs=0.1)
    assert not changes[..., 1].any()


def chances(network, inputs, features):
    return 1 / (1 + np.exp(-(network.units(inputs) * (features @ network.layers[-1])).sum(1)))


def test_the_network_finds_chances_that_turn_on_three_things_at_once_and_keeps_them():
    random = np.random.default_rng(0)
    signs = random.choice([-1, 1], (4000, 3)).astype(np.float32)
    inputs, features = (np.insert(part, 0, 1, 1) for part in (signs[:, :2], signs[:, 2:]))
    truth = np.where(signs.prod(1) > 0, 0.8, 0.3)
    network = Network([None, "a", "b"], [None, "option"], random, None)
    for rate in np.geomspace(0.02, 0.002, 12):
        won = (random.random(4000) < truth).astype(np.float32)
        network.fit(inputs, features, won, float(rate))
    assert chances(network, inputs, features) == pytest.approx(truth, abs=0.05)

    wider = Network([None, "new", "a", "b"], [None, "new", "option"], random, network)
    more = (np.insert(part, 1, 5, 1) for part in (inputs, features))
    assert chances(wider, *more) == pytest.approx(chances(network, inputs, features), abs=1e-5)


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_a_blend_scores_as_its_parts_do_in_their_shares(share):
    random = np.random.default_rng(0)
    state, levels = random.normal(size=(50, 2)), np.eye(2, dtype=bool)[random.integers(2, size=50)]
    folds = Basis.over(("1", "2"), ("a", "b"), state, 5, 0)
    layers = random.normal(size=(5, 4)), random.normal(size=(5, 3))
    units = Basis(folds.levels, folds.state, folds.scaling, folds.terms[:0], *layers)
    parts = [
        Scorer(basis, {"x": random.normal(size=len(basis.groups)), "y": np.ones(1)}, {}, 1, 1)
        for basis in (folds, units)
    ]

    def scores(scorer, name):
        row = scorer.names[name]
        return scorer.basis.values(levels, state)[:, : len(row)] @ row

    for name in "xy":
        expected = (1 - share) * scores(parts[0], name) + share * scores(parts[1], name)
        assert scores(parts[0].blended(parts[1], share), name) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_a_scorer_that_is_widened_to_new_levels_and_numbers_scores_as_before(seed):
    random = np.random.default_rng(seed)
    state, levels = random.normal(size=(50, 4)), np.eye(3, dtype=bool)[random.integers(3, size=50)]
    layers = {"hidden": random.normal(size=(6, 4)), "units": random.normal(size=(5, 3))}
    old_state = state[:, :3] * [1, 0, 1]  # its "b" never varied
    basis = replace(Basis.over(("1", "2"), ("a", "b", "c"), old_state, 5, 0), **layers)
    rows = {str(width): random.normal(size=width) for width in range(1, len(basis.groups) + 1)}
    wider = Scorer(basis, rows, {}, 1, 1).covering(["3", "1"], "abcd", state, 3)
    assert (wider.basis.levels, wider.basis.state) == (("1", "2", "3"), ("a", "b", "c", "d"))
    before, after = basis.values(levels[:, :2], old_state), wider.basis.values(levels, state)
    for name, row in rows.items():
        now = after[:, : len(wider.names[name])] @ wider.names[name]
        assert now == pytest.approx(before[:, : len(row)] @ row, abs=1e-4)
