"""Career and population metrics under `compare`, `sweep` and `tune`."""

import pytest

import balance_lab as api
from tests.careers.toy import every_level
from tests.cli.running import balance_lab

SURE = every_level("chance", 1.0)
SOLO = '[population]\ndays = 7\n[population.cohort.solo]\nshare = 1\nplays = 1\nstyle = "afk"\n'


def measures(result):
    return {row["metric"]: row for row in result["cells"][0]["measures"]}


def test_compare_gives_the_change_in_retention_and_inflation(toy):
    found = measures(api.compare(toy({"levels[0].chance": 0.0}, SOLO), on="population"))
    # Nobody wins, so all are stuck from day 2.
    retention = found["retention_day_7"]
    assert retention["after"]["value"] == pytest.approx(0.997 * 0.95**5, abs=0.015)
    assert retention["diff_ci_high"] < 0 and retention["significant"]
    same = measures(api.compare(toy({"rules.cash_use": 0.1}, SOLO), on="population"))
    assert same["inflation_day_7"]["before"]["value"] > 0 == same["inflation_day_7"]["difference"]


def test_sweep_follows_a_career_metric(toy):
    target = '[[career.target]]\nmetric = "minutes_to_finish"\nband = [0, 5]\n'
    lab = toy(SURE, target)
    knob = "game.json::levels[0].seconds=60:180:60"
    swept = api.sweep(lab, knob, on="career", styles=["afk"], runs=100)
    assert [point["verdict"] for point in swept["points"]][:3] == ["OK", "OK", "TOO_HIGH"]


def test_tune_meets_a_population_target(toy):
    target = '[[population.target]]\nmetric = "sink_ratio"\nday = 1\nband = [0.3, 0.4]\n'
    lab = toy(SURE, SOLO.replace("days = 7", "days = 1") + target)
    fix = api.tune(lab, knobs=["game.json::rules.fee=0:60"], on="population")
    assert fix["confirmed"] and 18 <= fix["edits"][0]["new"] <= 24  # of the day's 60


def test_tune_says_when_its_fix_breaks_a_career_target(toy):
    targets = '[[target]]\nmetric = "win_rate"\nlevel = 4\nband = [0.1, 0.2]\n'
    targets += '[[career.target]]\nmetric = "attempts"\nlevel = 4\nstyle = "afk"\nband = [1, 2]\n'
    lab = toy({}, targets)
    before = (lab.plan.root / "game.json").read_text()
    knob = "game.json::levels[3].chance=0.05:0.9:0.01"
    ran = balance_lab("tune", "--level", 4, "--knob", knob, "--budget", 20_000, "--write")
    assert ran.code == 1 and "careers: afk, touch" in ran.out and "attempts(4)" in ran.out
    assert (lab.plan.root / "game.json").read_text() == before


def test_tune_meets_a_mode_s_target(toy):
    target = (
        '[[target]]\nmode = "arena"\nlevel = 2\nmetric = "currency_per_minute"\nband = [50, 60]\n'
    )
    knob = "game.json::levels[1].pay=10:100"
    fix = api.tune(toy(SURE, target), knobs=[knob], levels=[2], on="modes", budget=20_000)
    assert fix["confirmed"] and 50 <= fix["edits"][0]["new"] <= 60


@pytest.mark.parametrize(("more", "written"), [("", False), ("interest_drop = 0.6", True)])
def test_tune_does_not_write_a_fix_that_raises_a_career_flag(toy, more, written):
    plan = '[[target]]\nmetric = "win_rate"\nlevel = 4\nband = [0.35, 0.45]\n'
    lab = toy({}, f"{plan}[career.limits]\n{more}\n")
    before = (lab.plan.root / "game.json").read_text()
    asked = ["tune", "--level", 4, "--knob", "game.json::levels[3].chance=0.3:0.9:0.05"]
    assert ("career flag INTEREST_CURVE" in balance_lab(*asked).out) != written
    result = balance_lab("--json", *asked, "--write").document
    flags = [(one["code"], one["session_id"]) for one in result["confirmation"]["new_flags"]]
    assert flags == [("INTEREST_CURVE", "4")] * (not written)
    assert result["written"] == ((lab.plan.root / "game.json").read_text() != before) == written


def test_a_flag_that_the_game_had_before_does_not_hold_a_fix_back(toy):
    plan = '[[target]]\nmetric = "win_rate"\nlevel = 4\nband = [0.35, 0.45]\n'
    lab = toy({"levels[3].chance": 0.25}, plan)
    assert api.tune(lab, "game.json::levels[3].chance=0.2:0.9:0.05", levels=4)["confirmed"]
