"""The search by a curve, on games whose true win rates are known."""

import numpy as np
import pytest

from balance_lab import open_project, tune
from balance_lab.stats.response_curve import Readings, ResponseCurve, rate_of
from balance_lab.studies.tune.aiming import Aim
from tests.cli.running import balance_lab
from tests.labs import remember_games, seeded
from tests.tuning.test_small_budgets import KNOB, boss, steep
from tests.tuning.toy import BAND, HP, WALL, chance

PAINT = '[knob.paint]\naddress = "levels/{level}.tres::paint"\nrange = [1, 9]\n'


def test_a_cell_played_at_one_place_takes_its_slope_from_another():
    places, cells = np.array([[0.2], [0.4], [0.6], [0.8], [0.5]]), np.array([0, 0, 0, 0, 1])
    rates = rate_of(cells + 3 - 6 * places[:, 0])
    curve = ResponseCurve(Readings(cells, places, rates, np.full(5, 4000.0)), is_rate=True)
    means, errors = curve.at(np.array([[0.5], [0.7]]), 2)
    assert means == pytest.approx(np.array([[0, -1.2], [1, -0.2]]), abs=0.1)
    assert errors[1, 0] == pytest.approx((4000 * 0.731 * 0.269) ** -0.5, rel=0.05)
    assert curve.is_smooth


def test_a_dead_knob_is_dropped_after_its_ends(toy):
    lab, seen = toy(BAND + HP + PAINT, hp=(1.7, 1.0)), []
    play = lab.runner.play

    def watching(data, batch, on_progress=None):
        seen.extend([data.project.value("levels/1.tres::paint")] * len(batch))
        return play(data, batch, on_progress)

    lab.runner.play = watching
    fix = tune(lab, levels=1, rule="sequential")
    assert fix["confirmed"]
    assert len(seen) - seen.count(4) <= 100
    assert "paint@1" in fix["notes"][0]


def test_a_knob_is_not_called_dead_where_every_run_is_lost(toy):
    def rules(game, setup, luck):
        return {"won": luck("win") < (game["hp"] < 1) * game["wall"] / 200}

    fix = tune(toy(BAND + HP + WALL, rules, hp=(1.7, 1.0)), levels=1, rule="sequential")
    assert fix["confirmed"]
    assert len(fix["edits"]) == 2


@pytest.mark.parametrize("rule", ["fixed", "sequential"])
def test_a_window_at_a_cliff_is_found(toy, rule):
    lab = boss(toy, lambda health: {77: 0.62}.get(health, 1.0 if health < 77 else 0.1))
    fix = tune(lab, KNOB, levels=1, rule=rule)
    assert (fix["confirmed"], fix["edits"][0]["new"]) == (True, 77)


@pytest.mark.slow
def test_two_knobs_that_must_move_together_are_placed_in_few_runs(toy):
    lab = toy(BAND + '[[target]]\nmetric = "time"\nband = [80, 86]\n' + HP + WALL)
    remember_games(lab)
    for fix in (tune(one, levels=1, rule="sequential") for one in seeded(lab, 4)):
        hp, wall = (edit["new"] for edit in fix["edits"])
        assert fix["confirmed"]
        assert 0.55 < chance({"hp": hp, "wall": wall, "help": 0}) < 0.7
        assert fix["search_runs"] < 5500


def test_a_level_in_band_is_left_alone_by_the_sequential_rule(toy):
    fixes = [
        tune(one, KNOB, levels=1, rule="sequential") for one in seeded(boss(toy, steep, 62), 10)
    ]
    assert [(fix["confirmed"], fix["edits"]) for fix in fixes] == [(True, [])] * 10


@pytest.mark.slow
def test_a_game_just_outside_its_band_at_every_value_is_seldom_confirmed(toy):
    lab = boss(toy, lambda health: 0.701 if health < 80 else 0.549)
    fixes = [tune(one, KNOB, levels=1, rule="sequential", budget=1000) for one in seeded(lab, 40)]
    assert sum(fix["confirmation"] is not None for fix in fixes) > 20
    assert sum(fix["confirmed"] for fix in fixes) <= 1


@pytest.mark.parametrize("second", [0.1, 0.546], ids=["hopeless", "fails its confirmation"])
def test_a_level_that_is_confirmed_is_written_although_another_is_not(toy, tmp_path, second):
    def rules(game, setup, luck):
        rate = chance(game) if setup.level == "1" else min(second, chance(game))
        return {"won": luck("win") < rate}

    toy(BAND + HP, rules, hp=(1.7, 1.7))
    ran = balance_lab("--json", "tune", "--write", "--budget", 6000, "--rule", "sequential")
    fix, project = ran.document, open_project(tmp_path)
    assert (ran.code, fix["confirmed"], fix["written"]) == (1, False, True)
    assert fix["unconfirmed_levels"] == ["2"]
    assert [edit["file"] for edit in fix["edits"]] == ["res://levels/1.tres"]
    assert 0.84 < project.value("levels/1.tres::hp") < 1.14
    assert project.value("levels/2.tres::hp") == 1.7


def test_a_partial_fix_says_which_level_is_left(toy):
    toy(
        BAND + HP,
        lambda game, setup, luck: {"won": luck("win") < chance(game) * (setup.level == "1")},
        hp=(1.7, 1.7),
    )
    shown = " ".join(balance_lab("tune", "--rule", "sequential").out.split())
    assert "No fix is confirmed for level 2. --write would save 1 change" in shown


def test_no_level_is_named_as_left_out_where_the_others_are_not_confirmed_either(toy):
    def rules(game, setup, luck):
        return {"won": luck("win") < min({"1": 0.546, "2": 0.1}[setup.level], chance(game))}

    fix = tune(toy(BAND + HP, rules, hp=(1.7, 1.7)), budget=6000, rule="sequential")
    assert not fix["confirmation"]["passed"]
    assert "unconfirmed_levels" not in fix


def test_a_search_that_was_saved_in_stages_goes_on_in_stages(toy, tmp_path, monkeypatch):
    lab = toy(hp=(1.7, 1.0))
    with monkeypatch.context() as patch:
        patch.setattr(Aim, "find", lambda aim: None)
        staged = tune(lab, levels=1, out=tmp_path / "out")
    resumed = tune(lab, levels=1, out=tmp_path / "out", resume=True)
    assert resumed["shortlist"] == staged["shortlist"]
    assert resumed["total_runs"] == staged["total_runs"] - staged["search_runs"]
