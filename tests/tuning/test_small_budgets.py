"""A search with few runs, and the risk that its confirmation takes."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from balance_lab import tune
from balance_lab.runners.seeds import run_seeds
from balance_lab.stats.looks import SIGNOFF_LOOKS, AlphaBudget
from balance_lab.stats.rates import wilson
from balance_lab.studies.subjects import Selection, chosen_subjects
from balance_lab.studies.tune.confirm_best import ATTEMPT_WEIGHTS
from balance_lab.studies.tune.confirmation import ATTEMPT_SPACING, confirm
from tests.cli.running import balance_lab
from tests.labs import remember_games, seeded
from tests.tuning.toy import BAND, HP, WALL

HEALTH = "levels/1.tres::count"
KNOB = f"{HEALTH}=40:120"


def steep(health):
    """Inside 55-70% from 60 to 64."""
    return 1 / (1 + math.exp((health - 66) / 8))


def boss(toy, chance, today=40):
    """Two values of the knob share most of their luck, as they do in a real game."""

    def rules(game, setup, luck):
        roll = np.where(luck("same") < 0.8, luck("win"), luck(f"win {game['count']}"))
        return {"won": roll < chance(game["count"])}

    lab = toy(BAND + "level = 1\n", rules, overrides={HEALTH: today})
    remember_games(lab)
    return lab


@pytest.mark.slow
def test_a_thousand_runs_find_a_narrow_window_and_confirm_it_quickly(toy):
    lab = boss(toy, steep)
    results = [tune(lab, KNOB, levels=1, budget=1000) for lab in seeded(lab, 40)]
    fixes = [result["edits"][0]["new"] for result in results if result["confirmed"]]
    assert len(fixes) >= 38
    assert all(0.55 < steep(health) < 0.7 for health in fixes)
    assert all(result["search_runs"] <= 1000 for result in results)
    confirming = sorted(result["total_runs"] - result["search_runs"] for result in results)
    assert confirming[35] <= 4300


def test_the_last_runs_go_to_the_knob_that_can_reach_the_band(toy):
    lab = toy(BAND + HP + WALL, hp=(1.7, 1.0))  # the best wall gives 37%
    assert all(tune(lab, levels=1, budget=1000)["confirmed"] for lab in seeded(lab, 4))


def test_a_level_in_the_middle_of_its_band_is_seldom_moved(toy):
    lab = boss(toy, steep, today=62)
    results = [tune(lab, KNOB, levels=1, budget=1000) for lab in seeded(lab, 20)]
    assert sum(result["confirmed"] and not result["edits"] for result in results) >= 16


@pytest.mark.slow
def test_further_attempts_seldom_pass_a_game_that_cannot_be_mended(toy):
    lab = boss(toy, lambda health: 0.701 if health < 80 else 0.549)
    results = [tune(lab, KNOB, levels=1, budget=1000) for lab in seeded(lab, 80)]
    assert sum(bool(result["abandoned"]) for result in results) >= 20
    assert sum(result["confirmed"] for result in results) <= 4  # 2.5%, and its chance spread


def false_pass_risk(budget, rate=0.55):
    """The exact chance that some look puts a rate at the band's edge inside the band."""
    undecided, runs = np.ones(1), 0  # the chance of each count of wins
    for size in SIGNOFF_LOOKS.sizes:
        undecided = np.convolve(undecided, binom.pmf(range(size - runs + 1), size - runs, rate))
        alpha, runs = SIGNOFF_LOOKS.alpha(budget), size
        undecided[next(k for k in range(size) if wilson(k, size, alpha).low >= rate) :] = 0
    return 1 - undecided.sum()


@pytest.mark.parametrize("weights", [[1], ATTEMPT_WEIGHTS, [1] * 10])
def test_the_attempts_together_keep_the_risk_and_share_no_seed(weights):
    assert 0.015 < sum(map(false_pass_risk, AlphaBudget().split(*weights))) <= 0.025
    assert SIGNOFF_LOOKS.sizes[-1] <= ATTEMPT_SPACING


@pytest.mark.slow
def test_a_candidate_on_the_edge_is_seldom_confirmed_and_often_dropped_early(toy):
    lab = boss(toy, lambda health: 0.55)
    cells = chosen_subjects(lab, None, Selection(levels=1))
    checks = [confirm(lab, cells, {}) for lab in seeded(lab, 1000)]
    assert sum(check["passed"] for check in checks) <= 25  # 2.5%
    assert sum(check["runs"] <= 4000 for check in checks) >= 450  # half lie under the edge


def test_a_candidate_that_misleads_the_search_is_given_up_in_the_open(toy):
    lab = boss(toy, steep)
    searched, play = run_seeds(lab.seed, "search", "1", 0, 4000), lab.runner.play

    def flattering(data, batch, on_progress=None):
        outcomes = play(data, batch, on_progress)
        outcomes.won[np.isin(batch.seeds, searched) & (batch.seeds % 5 == 0)] = True
        return outcomes

    lab.runner.play = flattering
    asked = ["--knob", KNOB, "--level", 1, "--budget", 1000, "--set", f"{HEALTH}=40"]
    ran = balance_lab("tune", *asked, "--seed", lab.seed)
    assert ran.code == 0
    assert "Gave up on res://levels/1.tres::count=" in ran.out
    assert "99.9%" in ran.out
