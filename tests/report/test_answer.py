"""What the page says, of games whose faults are known."""

from pathlib import Path

import numpy as np
import pytest

from tests.matrix.scripted import matrix_of, target, wins
from tests.report.pages import NAMES, Page, run, sample, save
from tests.tuning.toy import BAND, HP

BOTH = matrix_of(3, inputs=("mouse", "touch"))
WAIVER = '[gate]\ncalibration_waiver = "it is scripted"\n'


def hard_on_touch(setup):
    return 0.3 if (setup.level, setup.input_model) == ("2", "touch") else 0.8


def test_it_names_the_level_and_the_input_that_miss(game):
    game(wins(hard_on_touch), matrix=BOTH)
    (missed,) = [cell for cell in run("simulate")["cells"] if cell["verdict"] != "OK"]
    page = Page()
    assert page.answer == "Level 2 is too hard on touch."
    said = page.text("answer")
    assert f"average, touch: wins {missed['wins'] / 300:.1%}, for a band of 65-92%" in said
    assert "No saved result says which value to change." in said
    assert "Levels 1 and 3 are in band." in said
    assert "They do not predict real players." in said


def test_good_news_from_few_runs_is_called_no_sign_off(game):
    game(wins(0.8), matrix=BOTH)
    run("simulate")
    assert Page().answer == "All 3 levels played are in band."
    assert "no sign-off" in Page().text("answer")
    run("simulate", "--runs", 1000)
    assert "no sign-off" not in Page().text("answer")


@pytest.mark.parametrize(
    ("rules", "plan", "answer", "advice"),
    [
        (wins(0.7), "", "Level 1 is undecided.", "More --runs"),
        (wins(0.8, broken=lambda luck: luck("b") < 0.01), "", "did not finish.", "index 9"),
        (wins(0.8), "default_bands = false", "not judged, for want of a hard target.", ""),
        (wins(0.8, time=90.0), target("time", [10, 60]), "Level 1 is over target.", "time 90"),
    ],
)
def test_a_doubt_or_a_fault_is_never_good_news(game, rules, plan, answer, advice):
    game(rules, plan)
    run("simulate", "--runs", 1000)
    page = Page()
    assert page.answer.endswith(answer)
    assert advice in page.text("answer")


def test_a_what_if_is_not_taken_for_the_game(game):
    game(wins(0.2))
    run("simulate", "--set", "data.json::hp=99", out="out/harder")
    assert Page().answer == "In this what-if: Level 1 is too hard."
    game(wins(0.8))
    run("simulate")
    page = Page()
    assert page.answer == "Level 1 is in band."
    assert "What if res://data.json::hp = 99.0 ✕ Level 1 is too hard." in page.text("answer")
    assert not page.result["mixed_games"]


def test_a_fix_is_told_and_then_makes_the_rest_out_of_date(toy):
    toy(BAND + HP, hp=(1.8, 1.0))
    run("simulate")
    (edit,) = run("tune", "--level", 1)["edits"]
    page = Page()
    assert page.answer == "Level 1 is too hard."
    assert f"Change hp on level 1 from 1.8 to {edit['new']}: confirmed" in page.text("answer")
    assert "No saved result says" not in page.text("answer")
    assert not page.result["mixed_games"]

    run("bruteforce", "--level", 1, "--write")
    assert "run them again: simulate.json, tune.json." in Page().text("answer")
    run("simulate")
    page = Page()
    assert page.result["mixed_games"]
    assert "2 different versions of the game" in page.text("answer")


def test_a_sweep_and_its_recommendation_are_told_once(toy):
    toy(BAND + HP, hp=(1.8, 1.0))
    run("sweep", "--level", 1)
    (knob,) = run("recommend", "out")["knobs"]
    page = Page()
    assert page.answer.startswith(f"Try hp on level 1 at {knob['suggested']}, not 1.8")
    assert page.text("answer").count("Try hp on level 1") == 1
    assert set(page.statuses.values()) == {"shown"}


def test_a_fix_that_was_not_confirmed_is_not_advised(toy):
    toy(BAND + HP.replace("0.2, 2.0", "1.7, 2.0"), hp=(1.8, 1.0))
    assert not run("bruteforce", "--level", 1)["confirmed"]
    page = Page()
    assert "found no change that it could confirm" in page.answer
    assert "What to change" not in page.text("answer")


def test_the_gate_and_a_diff(game):
    game(wins(0.8), WAIVER, BOTH)
    run("gate", "--update", out="old")
    assert Page("old").answer == "The game passes the sign-off gate."
    game(wins(hard_on_touch), WAIVER, BOTH)
    run("gate")
    run("diff", "old", "out")
    page = Page()
    assert page.answer == "Level 2 is too hard on touch."
    assert "The game does not pass the sign-off gate." in page.text("answer")
    assert "99% interval" in page.text("matrix")
    for section in ("gate", "comparisons"):
        assert "level 2, average, touch wins" in page.text(section)


def test_a_mode_is_named(game):
    plan = "[mode.endless]\n" + target("time", [10, 60], mode='"endless"')
    game(wins(0.8, time=5.0), plan)
    run("mode", "endless")
    assert Page().answer == "Level 1 is under target in endless mode."


@pytest.mark.parametrize("chance", [0.8, 0.2])
def test_a_model_that_differs_from_the_game_outranks_what_it_found(game, chance):
    game(wins(chance))
    run("simulate")
    failed = sample("calibrate") | {"verdict": "FAIL", "passed": False}
    page = Page(save(Path("out"), calibrate=failed))
    assert page.answer == "The model does not play as the game does."
    assert "Mend the model" in page.text("answer")


def test_a_world_that_nobody_won_and_a_verdict_that_rests_on_reactions(game):
    def rules(setup, luck):
        world = (luck("world") * 12).astype(int)
        chance = np.where(world == 7, 0, 1.5 - setup.player["reaction_mean"])
        return {"won": luck("win") < chance, "world": world.astype(str)}

    game(rules)
    run("simulate", "--runs", 2000, "--group-by", "world", "--robustness")
    page = Page()
    assert page.answer.startswith("No simulated player won 1 of 12 groups by world")
    assert "Level 1, world 7 average, mouse 0.0%" in page.text("matrix")
    assert "OK becomes too hard with slower reactions" in page.text("answer")


def test_a_gate_that_passes_tells_its_waiver_and_each_warning_once(game):
    game(wins(0.8, time=90.0), WAIVER + target("time", [0, 60], hard="false"))
    run("gate", "--update")
    said = Page().text("answer")
    assert "Calibration is waived by the plan: it is scripted" in said
    assert "1 warning beyond the verdicts" in said


@pytest.mark.parametrize("name", [name for name in NAMES if "defaults_used" in sample(name)])
def test_a_fallback_is_told_whatever_was_played(tmp_path, name):
    page = Page(save(tmp_path, result=sample(name) | {"defaults_used": ["params.armor"]}))
    assert "1 value came from the plan or model, not the game." in page.text("answer")


def test_the_curve_shows_what_the_game_is_judged_by(game):
    game(wins(0.8, minutes=30.0), target("minutes", [10, 60]), matrix_of(2))
    run("simulate")
    assert "mean minutes on mouse" in Page().text("curve")
