import json
import random
import shlex
import tomllib
from pathlib import Path

import pytest

from balance_lab import open_lab
from balance_lab.scaffold.examples import REFERENCE_PARTS
from balance_lab.scaffold.quoting import code_span, comment, toml_key, toml_string
from tests.cli.running import balance_lab

UNIT = "class_name UnitData\nextends Resource\n@export var hp := 5\n@export var id := ''\n"


def resource(script, **values):
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
    return (
        f'[gd_resource type="Resource" format=3]\n[ext_resource type="Script" path="res://{script}"'
        f' id="1"]\n[resource]\nscript = ExtResource("1")\n{lines}'
    )


GAME = {
    "project.godot": '[application]\nconfig/name="Keep"\n[autoload]\nData="*res://data.gd"\n',
    "unit.gd": UNIT,
    "enemies/rat.tres": resource("unit.gd", hp=3),
    "enemies/ogre.tres": resource("unit.gd", hp=30),
    "data.gd": (
        "extends Node\nconst START_GOLD = 50\nconst FONT_SIZE = 12\n"
        'const MAPS = {"moor": {"waves": 3, "gold": 9}, "pass": {"waves": 5, "gold": 7}}\n'
        "func upgrade_cost(level):\n\treturn 10 * pow(1.5, level)\n"
        "func fade_alpha(time):\n\treturn time * 0.5\n"
    ),
    "items.csv": "name,price\nsword,5\nbow,7\n",
    "addons/kit/a.tres": resource("unit.gd", hp=1),
}


def snapshot(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def init(root, *arguments):
    ran = balance_lab("--json", "init", "--no-trial", "--project", root, *arguments)
    assert ran.code == 0, ran.out
    return ran.document


def example(root, name, without=()):
    init(root, "--example", name)
    for file in without:
        (root / file).unlink()
    return root


def test_the_plan_reads_what_is_about_play_and_the_next_command_works(write_files):
    root = write_files({f"my game/{name}": text for name, text in GAME.items()}) / "my game"
    result = init(root)
    assert result["written"] == ["BALANCE_PLAN.md", "balance/bot.gd", "balance_lab.toml"]
    assert balance_lab(*shlex.split(result["next_command"])[1:]).code == 0
    plan = tomllib.loads((root / "balance_lab.toml").read_text())
    assert plan["catalog"] == {
        "maps": {"from": "data.gd::MAPS"},
        "enemies": {"from": "enemies/*.tres", "id": False},
        "items": {"from": "items.csv"},
    }
    assert plan["params"] == {"start_gold": "data.gd::START_GOLD"}
    assert plan["formula"] == {"upgrade_cost": {"at": "data.gd::upgrade_cost"}}
    with open_lab(root) as lab:
        assert lab.plan.levels(lab.data) == result["levels"] == ["moor", "pass"]
    threat = next(one for one in (root / "BALANCE_PLAN.md").open() if one.startswith("| Threat"))
    assert "`enemies/*.tres`" in threat


def test_levels_can_be_scenes_and_a_card_can_keep_its_numbers_in_its_script(write_files):
    scene = '[gd_scene format=3]\n[node name="A" type="Node2D"]\n'
    files = {"project.godot": "", "level_2.tscn": scene, "level_10.tscn": scene, "a.tscn": scene}
    files["card.gd"] = "class_name Card\nextends Resource\n@export var cost := 1\n"
    for name, damage in (("jab", 3), ("slam", 9)):
        files[f"cards/{name}.gd"] = f"extends Card\nvar damage := {damage}\n"
        files[f"cards/{name}.tres"] = resource(f"cards/{name}.gd")
    root = write_files(files)
    assert init(root)["levels"] == ["level_2", "level_10"]
    with open_lab(root) as lab:
        assert [row.children["damage"].value for row in lab.data.catalogs["cards"].values()] == [
            3,
            9,
        ]


@pytest.mark.parametrize("files", [{}, {"bad.gd": "func (", "bad.tres": "[", "bad.json": "{"}])
def test_an_empty_or_broken_game_still_gets_a_plan(write_files, files):
    root = write_files({"project.godot": "", **files})
    assert sorted(init(root)["unreadable"]) == sorted(f"res://{name}" for name in files)
    assert balance_lab("inspect", "--project", root).code == 0


def test_nothing_is_overwritten(write_files):
    root = write_files({**GAME, "balance/bot.gd": "mine", "BALANCE_PLAN.md": "mine"})
    result = init(root)
    assert (result["written"], len(result["kept"])) == (["balance_lab.toml"], 2)
    assert (root / "balance/bot.gd").read_text() == (root / "BALANCE_PLAN.md").read_text() == "mine"
    before = snapshot(root)
    for arguments in ((), ("--example", "idle")):
        ran = balance_lab("init", "--project", root, *arguments)
        assert (ran.code, snapshot(root)) == (2, before)
        assert "nothing was written" in ran.err


def test_a_plan_above_the_game_counts_as_its_plan(tmp_path):
    ran = balance_lab("init", "--project", example(tmp_path, "lane_defense") / "godot_project")
    assert ran.code == 2
    assert "has a plan already" in ran.err


def test_a_file_that_cannot_be_made_leaves_nothing_behind(write_files):
    root = write_files({**GAME, "balance": "a file where the folder would go"})
    before = snapshot(root)
    ran = balance_lab("init", "--project", root)
    assert (ran.code, snapshot(root)) == (2, before)
    assert "cannot be created" in ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "idel"], "Did you mean 'idle'?"),
        (["--example", "dice-duel"], "Did you mean 'dice_duel'?"),
        (["--example", "idle", "--model", "idle"], "cannot go with"),
        ([], "--example dice_duel"),
    ],
)
def test_bad_usage(tmp_path, arguments, words):
    ran = balance_lab("init", "--project", tmp_path, *arguments)
    assert (ran.code, snapshot(tmp_path)) == (2, {})
    assert words in ran.err


ODD = ['a"b\\', "x\n[runner]\nmodel = 'y'", "`|<b>{0}", "竜\u2028\x7f\r"]


def test_odd_names_stay_text_and_the_skeleton_gives_no_verdict(write_files, godot):
    levels = json.dumps({name: {"gold": 1 + index} for index, name in enumerate(ODD)})
    settings = '[application]\nconfig/name="one\ntwo`"\n'
    root = write_files({"project.godot": settings, "it's #1/levels.json": levels})
    assert init(root)["levels"] == ODD
    assert tomllib.loads((root / "balance_lab.toml").read_text("utf-8"))["runner"].keys() == {"bot"}
    assert (root / "BALANCE_PLAN.md").read_text().startswith("# Balance plan: `` one\\ntwo` ``\n")
    ran = balance_lab("simulate", "--project", root, "--style", "pro", "--runs", 2, "--jobs", 1)
    assert ran.code == 3
    assert "the bot is not written yet" in ran.out + ran.err
    assert "TOO_" not in ran.out
    assert "0 of 4 levels OK" in ran.out


def test_any_text_survives_quoting():
    generator = random.Random(1)
    for _ in range(300):
        text = "".join(generator.choices("a \"'\\\n\r\t\x00\x7f#.=[]`|é\u2028😀", k=8))
        lines = [*comment(text), f"{toml_key(text)} = {toml_string(text)}"]
        assert tomllib.loads("\n".join(lines)) == {text: text}
        assert code_span(text).isprintable()
        assert "|" not in code_span(text).replace("\\|", "")


def test_a_game_with_the_models_own_names_is_bound_as_its_author_bound_it(tmp_path, repository):
    root = example(tmp_path, "card_battle", without=["balance_lab.toml"])
    result = init(root, "--model", "card_battle")
    assert {one["match"] for one in result["bindings"]} <= {"same_name", "default"}
    copy, original = root / "balance/model.py", repository / "balance_lab/models/card_battle.py"
    assert copy.read_text() == original.read_text()
    with open_lab(root) as lab, open_lab(repository / "examples/card_battle") as authors:
        assert lab.plan.model == copy
        assert lab.data.params == authors.data.params
        assert lab.data.catalogs == authors.data.catalogs
    assert balance_lab("inspect", "--project", root).code == 0


def test_guesses_are_comments_that_work_once_uncommented(tmp_path):
    root = example(tmp_path, "party_battle", without=["balance_lab.toml"])
    bindings = init(root, "--model", "party_battle")["bindings"]
    assert {"name": "units.hp", "match": "guess", "source": "max_hp"} in bindings
    with open_lab(root) as lab:
        assert lab.plan.model is None
        assert "levels" not in lab.data.catalogs
        assert "hp" not in lab.data.catalogs["units"]["goblin"].children
    plan = root / "balance_lab.toml"
    chosen = ("# model =", "# [catalog.levels]", '# from = "data/tiers')
    lines = [
        line[2:] if line.startswith(chosen) or line.endswith("# GUESS") else line
        for line in plan.read_text().splitlines()
    ]
    plan.write_text("\n".join(lines))
    assert balance_lab("inspect", "--project", root).code == 0
    with open_lab(root) as lab:
        assert lab.plan.model is not None


def test_a_model_added_later_leaves_the_plan_alone(write_files):
    root = write_files(GAME)
    init(root)
    plan = (root / "balance_lab.toml").read_bytes()
    assert init(root, "--model", "idle")["written"] == ["balance/bindings.toml", "balance/model.py"]
    assert (root / "balance_lab.toml").read_bytes() == plan
    assert "GUESS" in (root / "balance/bindings.toml").read_text()


def test_every_example_can_be_laid_out_and_read(tmp_path, repository, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["lane_defense", *(one.name for one in (repository / "examples").glob("*/"))]:
        written = balance_lab("--json", "init", "--example", name).document["written"]
        assert any(file.endswith("project.godot") for file in written)
        assert not any(".godot/" in file for file in written)
        assert balance_lab("inspect", "--project", name).code == 0
        assert f"`{name}`" in (repository / "docs/init.md").read_text()
        assert not any("](../" in page.read_text() for page in Path(name).glob("*.md"))


def test_a_wheel_packs_the_parts_of_the_reference_game(repository):
    build = tomllib.loads((repository / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    assert build["targets"]["wheel"]["force-include"] == {
        "examples": "balance_lab/examples",
        **{part: f"balance_lab/examples/lane_defense/{part}" for part in REFERENCE_PARTS},
    }


def test_a_deck_builder_as_games_lay_one_out(write_files):
    files = {
        "project.godot": "",
        "card.gd": "class_name Card\nextends Resource\n@export var cost := 1\n",
        "curse.gd": "class_name Curse\nextends Card\n@export var turns := 2\n",
        "axe.gd": "extends Card\nvar base_damage := 6\n",
        "hero.gd": "class_name Hero\nextends Resource\n@export var max_health := 30\n",
        "cards/axe.tres": resource("axe.gd"),
        "cards/wait.tres": resource("card.gd"),
        "cards/rot.tres": resource("curse.gd"),
        "cards/doubt.tres": resource("curse.gd"),
        "heroes/monk/stats.tres": resource("hero.gd"),
        "heroes/witch/stats.tres": resource("hero.gd", max_health=20),
    }
    root = write_files(files)
    result = init(root, "--model", "card_battle")
    assert result["catalogs"] == {"cards": 4, "heroes": 2}
    assert list(open_lab(root).data.catalogs["heroes"]) == ["monk/stats", "witch/stats"]
    guesses = {one["name"]: one["source"] for one in result["bindings"] if one["match"] == "guess"}
    assert guesses == {
        "cards.damage": "base_damage",
        "max_health": "res://heroes/monk/stats.tres::max_health",
    }


def test_the_bot_is_not_read_as_part_of_the_game(tmp_path):
    rule = "extends Node\n\nfunc damage(attack, level):\n\treturn attack * 2 + level\n"
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "balance").mkdir()
    (tmp_path / "balance" / "bot.gd").write_text(rule)
    (tmp_path / "balance" / "rules.gd").write_text(rule)
    assert init(tmp_path)["formulas"] == ["damage"]
    assert "bot.gd::" not in (tmp_path / "balance_lab.toml").read_text()
