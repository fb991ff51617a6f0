import json
import statistics
import sys
from dataclasses import replace

import pytest

from balance_lab import BalanceLabError, recommend, sweep
from tests.cli.running import balance_lab
from tests.tuning.toy import BAND, HELP, HP, WALL

PAINT = "levels/1.tres::paint"


def test_a_grid_judges_each_point_against_hard_and_soft_targets(toy):
    toy(BAND + HP + '[[target]]\nmetric = "time"\nband = [0, 80]\nhard = false\n')
    ran = balance_lab("--json", "sweep", "--knob", "hp@1=0.5:1.5", "--points", 3)
    found = [(p["values"], p["verdict"], p["soft_misses"]) for p in ran.document["points"]]
    assert found == [([0.5], "TOO_EASY", 0), ([1.0], "OK", 0), ([1.5], "TOO_HARD", 1)]
    assert {series["session_id"] for series in ran.document["series"]} == {"1"}


def test_a_latin_hypercube_takes_each_slice_once_and_follows_the_seed(toy):
    lab = toy()
    knobs = ["hp@1=1:1.99", "levels/1.tres::count=0:9"]

    def points(method):
        return [p["values"] for p in sweep(lab, knobs, method=method, points=10, runs=5)["points"]]

    hps, counts = zip(*points("lhs"), strict=True)
    assert sorted(round(hp * 100) // 10 for hp in hps) == list(range(10, 20))
    assert sorted(counts) == list(range(10))
    first = points("random")
    assert first == points("random")
    lab = replace(lab, seed=lab.seed + 1)
    assert first != points("random")


@pytest.mark.slow
def test_ranges_and_elasticities_match_the_rules_whichever_way_they_slope(toy):
    result = sweep(
        toy(BAND + HP + WALL), ["hp", "wall=10:200", PAINT], levels=1, points=2, runs=8000
    )
    falling, rising, dead = recommend(result)["knobs"]
    # The interval reaches 1.05 points, so rates from 56.1% to 69% pass.
    assert falling["range"] == pytest.approx([0.86, 1.118], abs=0.025)
    assert rising["range"] == pytest.approx([70.5, 135], abs=6)
    assert [falling["confidence"], rising["confidence"]] == ["High", "High"]
    for advice, truth in ((falling, -0.5 / 0.62), (rising, 0.2 / 0.62)):
        (found,) = advice["elasticities"]
        assert found["significant"]
        assert found["ci_low"] - 0.02 < truth < found["ci_high"] + 0.02
    assert [one["dead"] for one in (falling, rising, dead)] == [False, False, True]
    assert not dead["elasticities"][0]["significant"]
    assert dead["confidence"] == "Medium"


def test_the_stretch_nearest_today_is_chosen_when_the_response_turns(toy):
    def rules(game, setup, luck):
        return {"won": luck("win") < 1 - abs(game["hp"] - 1)}

    for today, expected in ((0.3, 0.625), (1.9, 1.375)):
        lab = toy(rules=rules, hp=(today, 1.0))
        (advice,) = recommend(sweep(lab, levels=1, runs=4000, points=19))["knobs"]
        assert sum(advice["range"]) / 2 == pytest.approx(expected, abs=0.02)
        assert advice["range"][0] < advice["suggested"] < advice["range"][1]


def test_a_range_away_from_today_gives_a_slope_and_no_elasticity(toy):
    (advice,) = recommend(sweep(toy(), "hp@1=1.5:2", points=2, runs=4000))["knobs"]
    (found,) = advice["elasticities"]
    assert (found["value"], found["slope"]) == (None, pytest.approx(-0.5, abs=0.15))


def test_a_knob_that_acts_only_far_from_today_is_not_dead(toy):
    lab = toy(rules=lambda game, setup, luck: {"won": luck("win") < 0.62 * (game["hp"] < 1.9)})
    (advice,) = recommend(sweep(lab, levels=1, points=5))["knobs"]
    assert not advice["dead"]
    assert not advice["elasticities"][0]["significant"]


def test_targets_that_do_not_overlap_leave_no_range(toy):
    lab = toy(BAND + HP + '[[target]]\nmetric = "time"\nband = [100, 120]\n')
    (advice,) = recommend(sweep(lab, levels=1))["knobs"]
    assert (advice["range"], advice["confidence"]) == (None, "Low")
    assert sorted(advice["limited_by"]) == [0, 1]


@pytest.mark.slow
def test_the_surrogate_ranks_knobs_and_predicts_from_a_saved_sweep(toy):
    lab = toy(BAND + HP + HELP)
    knobs = ["--knob", "hp@1=0.6:1.6", "--knob", "help=-0.1:0.1", "--knob", PAINT]
    shown = balance_lab("sweep", *knobs, "--level", 1, "--method", "lhs", "--out", "saved")
    assert "paint is dead" in shown.out
    played = len(lab.runner.batch_sizes)
    asked = ["recommend", "saved", "--predict", "hp=1.3, help=0.02"]
    forest = balance_lab("--json", *asked).document["surrogate"]
    hp, help_, paint = forest["importances"]
    assert hp > help_ > paint
    assert forest["fits"][0]["held_out_error"] < forest["fits"][0]["baseline_error"] / 2
    assert forest["predictions"][0]["predicted"] == pytest.approx([0.49], abs=0.07)
    assert "held-out error" in balance_lab(*asked).out
    assert "cannot predict beyond" in balance_lab("recommend", "saved", "--predict", "hp=9").err
    assert len(lab.runner.batch_sizes) == played


@pytest.mark.slow
def test_the_surrogates_error_is_that_at_new_points(toy):
    def rules(game, setup, luck):  # flat along each knob alone, and wild where both have moved
        return {"won": luck("win") < 0.62, "time": (game["count"] - 3) * (game["paint"] - 4) % 7.0}

    knobs = ["levels/1.tres::count=0:99", f"{PAINT}=0:99"]
    lab = toy("", rules)
    result = sweep(lab, knobs, method="lhs", points=25, metrics="time", levels=1, runs=2)
    fit = recommend(result, surrogate=True)["surrogate"]["fits"][-1]
    spread = statistics.pstdev(point["readings"][-1]["value"] for point in result["points"])
    assert fit["held_out_error"] > 0.95 * spread  # nothing can be learnt there


def test_a_missing_extra_names_its_install_command(toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    with pytest.raises(BalanceLabError, match=r"\.\[surrogate\]"):
        recommend(sweep(toy(), levels=1, points=2, runs=5), surrogate=True)


def test_a_damaged_sweep_is_refused(toy, tmp_path):
    good = sweep(toy(), levels=1, points=2, runs=5)
    assert "sweep.json: cannot be read" in balance_lab("recommend", tmp_path).err
    for text in ("{", "[]", json.dumps({**good, "probes": []}), json.dumps({**good, "runs": ""})):
        (tmp_path / "sweep.json").write_text(text)
        ran = balance_lab("recommend", tmp_path)
        assert ran.code == 2
        assert "sweep" in ran.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"points": 180}, "over 10,000 points"),
        ({"method": "latin"}, "unknown method"),
        ({"metrics": "tiem"}, "no run reported the metric"),
    ],
)
def test_bad_options_are_refused(toy, options, cause):
    with pytest.raises(BalanceLabError, match=cause):
        sweep(toy(), **options)


def test_a_shift_in_pay_is_of_all_pay_over_all_minutes_with_or_without_a_target(toy):
    def rules(game, setup, luck):
        is_long = luck("long") < 0.5
        return {"won": is_long, "time": 6 + 108 * is_long, "currency": game["wall"] + 0 * is_long}

    result = sweep(toy(BAND + WALL, rules), "wall@1", points=2, metrics="currency_per_minute")
    (probe,) = result["probes"]
    # Runs last a minute on average. The mean of each run's own ratio would be over five times this.
    assert probe["shifts"][-1]["difference"] == pytest.approx(probe["high"] - probe["low"], rel=0.2)
