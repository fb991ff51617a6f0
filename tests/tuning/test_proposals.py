import json

import jsonschema
import pytest

from balance_lab import BalanceLabError, open_lab, tune
from balance_lab.results.schema import shipped_schema
from balance_lab.studies.knobs.candidates import candidates
from tests.cli.running import balance_lab
from tests.tuning.test_group_knobs import true_rates
from tests.tuning.toy import BAND, usual


def test_the_strongest_numbers_are_named_and_then_tuned(toy):
    lab = toy(BAND, hp=(1.5, 1.0))
    fix = tune(lab, levels=[1], budget=10_000, write=True)
    jsonschema.validate(json.loads(json.dumps(fix, allow_nan=False)), shipped_schema("tune"))
    hp, wall = fix["proposals"]["moving"]
    assert (hp["address"], wall["name"]) == ("res://levels/1.tres::hp", "wall")
    assert hp["ci_low"] < -0.5 * (hp["high"] - hp["low"]) < hp["ci_high"] and hp["chosen"]
    assert wall["ci_low"] < 0.002 * (wall["high"] - wall["low"]) < wall["ci_high"]
    assert set(fix["proposals"]["idle"]) == {"count", "paint", "lives"}
    assert fix["written"] and {edit["file"] for edit in fix["edits"]} == {"res://levels/1.tres"}
    assert fix["total_runs"] == sum(map(len, lab.runner.seeds))


def test_each_level_gets_its_own_knob_within_the_budget(toy):
    lab = toy(BAND, hp=(1.5, 0.7))
    fix = tune(lab, budget=8000, write=True)
    assert {"hp@1", "hp@2"} <= {knob["name"] for knob in fix["knobs"]}
    assert fix["search_runs"] <= 8000 and fix["written"]
    assert all(0.55 < rate < 0.7 for rate in true_rates(lab.plan.root))


def test_a_number_that_breaks_the_game_is_named_and_left_out(toy):
    def rules(game, setup, luck):
        return usual(game, setup, luck) | {"broken": game["count"] != 3}

    toy(BAND, rules, hp=(1.5, 1.0))
    ran = balance_lab("tune", "--level", 1, "--budget", 5000)
    assert ran.code == 0 and "Runs broke at other values of count." in ran.out
    assert "res://levels/1.tres::hp  (searched)" in ran.out


def test_a_level_far_out_of_band_is_tried_with_wider_steps(toy):
    def rules(game, setup, luck):
        return {"won": luck("win") < (0.62 if game["hp"] < 0.7 else 0)}

    (moving,) = tune(toy(BAND, rules), levels=[1], budget=5000)["proposals"]["moving"]
    assert (moving["name"], moving["low"], moving["high"]) == ("hp", 0.5, 2)


def test_numbers_that_move_nothing_are_an_error(toy):
    with pytest.raises(BalanceLabError, match="no number that was tried moves a target: hp"):
        tune(toy(BAND, lambda game, setup, luck: {"won": luck("win") < 0.1}))


def test_with_a_bot_a_surveyed_table_gives_a_group_of_its_rows_alone(write_files):
    def unit(script, hp):
        return (
            f'[gd_resource type="Resource" format=3]\n\n[ext_resource type="Script" '
            f'path="res://{script}.gd" id="1"]\n\n[resource]\nscript = ExtResource("1")\n'
            f"hp = {hp}\n"
        )

    files = {"project.godot": "", "balance_lab.toml": '[runner]\nbot = "res://bot.gd"\n'}
    files |= {f"{n}.gd": f"class_name {n}\nextends Resource\n@export var hp := 1\n" for n in "AB"}
    files |= {"foes/bat/a.tres": unit("A", 8), "foes/rat/a.tres": unit("A", 9)}
    files |= {"us/1.tres": unit("B", 20), "us/2.tres": unit("B", 30), "us/pet/1.tres": unit("B", 5)}
    files |= {"us/pet/tame.tres": unit("A", 3), "waves.json": '[{"count": 3}, {"count": 4}]'}
    files["bot.gd"] = "extends Node\nconst DAMAGE = 77\nfunc play(run):\n\treturn run.hp - DAMAGE\n"
    with open_lab(write_files(files)) as lab:
        moved = [[*knob.olds.values()] for one in candidates(lab, []) for knob in one.knobs]
    assert [3, 4] in moved
    assert all({*hps} <= {8, 9, 3, 4} or {*hps} <= {20, 30, 5} or hps == [1] for hps in moved)
    assert {hp for hps in moved for hp in hps} >= {8, 9, 20, 30, 5}
