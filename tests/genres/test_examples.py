"""The party battle and idle examples: their verdicts, and their models against real Godot."""

import dataclasses
import shutil

import numpy as np
import pytest

import balance_lab as api
from balance_lab.lab.lab import Lab
from balance_lab.lab.workspace import Workspace
from tests.cli.running import balance_lab
from tests.genres.playing import play

pytestmark = pytest.mark.slow  # compiles a whole model

RUNNERS = ("kernel", "engine")
# Keeps pressing one of the enabled buttons, until a label matches a pattern.
PRESSER = """extends Node

var scene: Node


func setup(run) -> void:
	scene = run.start_scene("res://scenes/main.tscn")


func tick(run) -> void:
	for label: Label in scene.find_children("*", "Label", true, false):
		if RegEx.create_from_string(run.inputs.until).search(label.text):
			run.finish({"won": true})
	var buttons := scene.find_children("*", "Button", true, false).filter(
		func(button): return not button.disabled and not button.is_queued_for_deletion()
	)
	if buttons:
		buttons[run.inputs.button].pressed.emit()
"""


@pytest.fixture(scope="module")
def examples(tmp_path_factory, repository):
    """Copies, as `calibrate` writes its record beside the plan."""
    root = tmp_path_factory.mktemp("examples")
    for name in ("party_battle", "idle"):
        ignore = shutil.ignore_patterns(".godot")
        shutil.copytree(repository / "examples" / name, root / name, ignore=ignore)
        (root / name / "presser.gd").write_text(PRESSER)
    return root


@pytest.mark.parametrize("name", ["party_battle", "idle"])
def test_every_cell_is_signed_off_with_no_number_from_the_model(examples, name):
    with api.open_lab(examples / name) as lab:
        result = api.simulate(lab, runs=1000)
        assert [cell["verdict"] for cell in result["cells"]] == ["OK"] * 20
        assert result["notices"] == []  # though the idle game's first level has no luck
        assert lab.runner.fallbacks(lab.data) == []


def test_the_arena_is_fair_until_a_hero_is_changed(examples):
    def arena(*overrides):
        with api.open_lab(examples / "party_battle", overrides=overrides) as lab:
            (cell,) = api.matchups(lab)["cells"]
        return cell["verdict"], [(flag["flag"], *flag.get("picks", ())) for flag in cell["flags"]]

    assert arena() == ("OK", [])
    assert ("DOMINANT", "cutthroats") in arena("data/units/rogue.tres::attack=50")[1]
    assert ("USELESS", "cutthroats") in arena("data/units/rogue.tres::attack=20")[1]
    assert ("STALEMATE", "coven", "vanguard") in arena("rules/combat.gd::MAX_ROUNDS=2")[1]


def test_players_who_never_finish_are_shown_as_losses(examples):
    ran = balance_lab(
        *("simulate", "--project", examples / "idle", "--level", 5, "--style", "afk"),
        *("--set", "rules/apiary.gd::OFFLINE_SHARE=0.02"),
    )
    assert "never_reached" in ran.out and "TOO_HARD" in ran.out


@pytest.mark.parametrize(("name", "metric"), [("party_battle", "currency"), ("idle", "minutes")])
def test_the_model_calibrates_against_the_game(examples, godot, name, metric):
    ran = balance_lab("calibrate", "--json", "--project", examples / name, "--godot", godot)
    assert (ran.code, ran.document["passed"], len(ran.document["cells"])) == (0, True, 4)
    for cell in ran.document["cells"]:
        assert {row["metric"]: row["verdict"] for row in cell["metrics"]}[metric] == "PASS"


def test_the_party_model_is_the_game_run_for_run(examples, godot):
    wounds = {"health_1": np.linspace(0, 1, 60), "health_3": np.linspace(1, 0.2, 60)}
    changes = {"inputs": {"encounter": "quarry", "party": "cutthroats"}, "columns": wounds}
    changes["inputs"]["found"] = ["Scraps", "A bone charm"]
    overrides = ["rules/combat.gd::MAX_ROUNDS=4"]
    with api.open_lab(examples / "party_battle", godot=godot, jobs=1, overrides=overrides) as lab:
        model, game = (play(lab, 4, "casual", 60, runner=name, **changes) for name in RUNNERS)
    assert 0 < game.won.sum() < 60 and game.metrics["draw"].any() and game.carry["charm"].all()
    assert (list(model.won), list(model.time)) == (list(game.won), list(game.time))
    for part in ("metrics", "tags", "carry"):
        assert getattr(game, part)
        for name, column in getattr(game, part).items():
            assert list(getattr(model, part)[name]) == list(column), name


def test_matchups_are_the_same_on_both_runners(examples, godot):
    results = []
    for runner in RUNNERS:
        with api.open_lab(examples / "party_battle", godot=godot, jobs=1, runner=runner) as lab:
            results.append(api.matchups(lab, runs=10, seat_styles=["pro", "afk"])["cells"])
    assert results[0] == results[1]
    assert results[0][0]["styles"][0]["ci_low"] > 0.5


def test_the_idle_model_takes_the_keeper_s_bonuses_as_the_game_does(examples, godot):
    with api.open_lab(examples / "idle", godot=godot, jobs=1) as lab:
        inputs = {"income_bonus": 1.5, "extra_cash": 60.0}
        model, game = (play(lab, 2, "pro", 10, runner=name, inputs=inputs) for name in RUNNERS)
        plain = play(lab, 2, "pro", 10)
    assert model.time.mean() == pytest.approx(game.time.mean(), rel=0.02)
    assert model.time.mean() < 0.6 * plain.time.mean()


@pytest.mark.parametrize(
    ("name", "button", "until"),
    [
        ("party_battle", 0, "Victory|The party falls"),
        ("party_battle", -1, "Player . wins"),
        ("idle", -1, "Next badge: Beekeeper"),
    ],
)
def test_the_scene_can_be_played_by_its_buttons(examples, godot, name, button, until):
    plan = dataclasses.replace(api.open_lab(examples / name).plan, bot="res://presser.gd")
    with Lab(Workspace(plan, godot=godot, jobs=1), asked_runner="engine") as lab:
        outcomes = play(lab, 1, "pro", 1, inputs={"button": button, "until": until})
    assert (outcomes.failures, list(outcomes.status), list(outcomes.won)) == ({}, [0], [True])
