import json
import math
import subprocess

import numpy as np
import pytest

from balance_lab import open_project
from balance_lab.lab.workspace import Workspace
from balance_lab.stats.trend import fit_trend
from tests.cli.running import balance_lab
from tests.content.scripted import Scripted

LEVEL_CLASS = """class_name Stage
extends Resource
@export var id := 0
@export var title := ""
@export_range(0, 100) var danger := 10
@export var prize := 0
@export var tint := Color.WHITE
@export var foe: Resource
"""
FOE_CLASS = "extends Resource\n@export var bite := 0\n@export var size := 1.0\n"
BOT = """extends RefCounted
func play(run) -> Dictionary:
	var stage: Stage = load("res://levels/stage_0%s.tres" % run.level)
	return {"won": run.stream("dice").randf() * 100 > stage.danger + stage.foe.bite}
"""
PLAN = """
[runner]
model = "party_battle"
bot = "res://bot.gd"
[catalog.levels]
from = "levels/*.tres"
[catalog.foes]
from = "foes/*.tres"
[matrix]
styles = ["average"]
inputs = ["mouse"]
[[target]]
metric = "win_rate"
level = [2, 3]
band = [0.55, 0.75]
"""


def resource(script, body, extra="", uid=""):
    return (
        f'[gd_resource type="Resource" format=3{uid}]\n\n'
        f'[ext_resource type="Script" path="res://{script}.gd" id="1"]\n{extra}\n'
        f'[resource]\nscript = ExtResource("1")\n{body}\n'
    )


def game_files():
    files = {"project.godot": "config_version=5\n", "balance_lab.toml": PLAN, "bot.gd": BOT}
    files |= {"stage.gd": LEVEL_CLASS, "foe.gd": FOE_CLASS}
    for name, bite, size in (("rat", 0, 1.0), ("bear", 2, 4.0), ("cat", 1, 2.0)):
        files[f"foes/{name}.tres"] = resource("foe", f"bite = {bite}\nsize = {size}")
    for n, foe in ((1, "rat"), (2, "rat"), (3, "bear")):
        files[f"levels/stage_0{n}.tres"] = resource(
            "stage",
            f'id = {n}\ntitle = "Stage {n}"\ndanger = {10 * 2 ** (n - 1)}\nprize = {5 * n}\n'
            f'tint = Color(0.{n}, 0, 0, 1)\nfoe = ExtResource("2")',
            f'[ext_resource type="Resource" path="res://foes/{foe}.tres" id="2"]\n',
            f' uid="uid://bstage{n}"',
        )
    return files


def fight(data, setup, luck, _):
    level = data.catalogs["levels"][setup.level].children
    foe = level["foe"].children["bite"].value if "foe" in level else 0
    return luck * 100 > level["danger"].value + foe, {}


@pytest.fixture
def root(write_files, monkeypatch):
    monkeypatch.setattr(Workspace, "_kernel", lambda lab: Scripted(fight))
    return write_files(game_files())


def generate(root, *arguments):
    return balance_lab("--json", "gen-level", "--project", root, *arguments)


def fields(result):
    return {field["path"]: field for field in result["fields"]}


@pytest.mark.parametrize(
    ("values", "shape", "expected"),
    [
        ([3, 5, 7, 9], "linear", 11),
        ([2, 6, 18, 54], "exponential", 162),
        ([5, 9, 5, 9, 9, 5], "flat", 7),
        ([0, -2], "linear", -4),
    ],
)
def test_the_curve_is_the_one_that_made_the_series(values, shape, expected):
    assert fit_trend(list(enumerate(values)), len(values)) == (shape, pytest.approx(expected))


def test_a_line_is_fitted_by_least_squares():
    values = np.arange(12) * 3 - 10 + np.random.default_rng(0).normal(0, 1, 12)
    expected = np.polyval(np.polyfit(np.arange(12), values, 1), 12)
    assert math.isclose(fit_trend(list(enumerate(values.tolist())), 12)[1], expected)


def test_the_next_level_starts_on_the_curve_and_is_tuned_into_its_band(root):
    result = generate(root, "--write", "--field", "title=The end").document
    found = fields(result)
    assert {path: one["proposed"] for path, one in found.items()} == {
        "danger": 80,
        "prize": 20,
        "title": "The end",
    }
    project = open_project(root)
    assert project.value("levels/stage_04.tres::id") == 4
    assert project.value("levels/stage_04.tres::title") == "The end"
    assert 55 < 100 - project.value("levels/stage_04.tres::danger") - 2 < 75
    assert "uid" not in result["file"]["text"]
    assert "targets of level 3" in result["notes"][0]
    assert all((root / name).read_text() == text for name, text in game_files().items())


def test_a_level_between_two_lies_between_them_and_is_only_shown(root):
    result = generate(root, "--after", 2).document
    assert fields(result)["danger"]["proposed"] == round(20 * math.sqrt(2))
    assert result["confirmed"] and not (root / "levels/stage_04.tres").exists()
    shown = balance_lab("gen-level", "--project", root, "--after", 2).out
    assert "+++ b/levels/stage_04.tres" in shown and "Nothing was written" in shown


def test_only_the_chosen_styles_are_held_to_their_bands(root):
    beyond_reach = '[[target]]\nmetric = "win_rate"\nlevel = 3\nstyle = "pro"\nband = [0.95, 1]\n'
    plan = PLAN.replace('["average"]', '["average", "pro"]') + beyond_reach
    (root / "balance_lab.toml").write_text(plan)
    assert generate(root, "--style", "average", "--knob", "danger=10:90").code == 0


def test_nothing_is_emitted_unless_confirmed(root):
    ran = generate(root, "--write", "--knob", "danger=70:90", "--attempts", 2)
    assert (ran.code, ran.document["file"], len(ran.document["attempts"])) == (1, None, 2)
    assert not (root / "levels/stage_04.tres").exists()


@pytest.mark.parametrize(("attempts", "confidence"), [(1, 0.992), (10, 0.9992)])
def test_the_attempts_share_the_risk_of_a_false_pass(root, attempts, confidence):
    result = generate(root, "--knob", "danger=10:90", "--attempts", attempts).document
    assert [cell["confidence"] for cell in result["confirmation"]["cells"]] == [confidence]


def test_the_sequential_rule_confirms_a_level_in_fewer_runs(root):
    fixed, sequential = (
        generate(root, "--rule", rule).document for rule in ("fixed", "sequential")
    )
    assert fixed["confirmed"] and sequential["confirmed"]
    assert sequential["total_runs"] < fixed["total_runs"]


def test_an_enemy_is_played_where_its_template_is(root):
    result = generate(
        root, "--catalog", "foes", "--by", "size", "--id", "dragon", "--write"
    ).document
    assert (result["template"], result["played_levels"]) == ("bear", ["3"])
    assert open_project(root).value("foes/dragon.tres::size") == 8
    assert (root / "foes/bear.tres").read_text() == game_files()["foes/bear.tres"]


@pytest.mark.parametrize(
    ("source", "text", "address"),
    [
        ("all.json", json.dumps({n: {"danger": 20 * n} for n in (1, 2, 3)}), "all.json::4"),
        ("all.csv", "id,danger\n1,20\n2,40\n3,60\n", "all.csv::4"),
        (
            "all.gd::ALL",
            "const ALL = [{id = 1, danger = 20}, {id = 2, danger = 40}, {id = 3, danger = 60}]\n",
            "all.gd::ALL[3]",
        ),
    ],
)
def test_a_table_gains_the_confirmed_row(root, source, text, address):
    file = root / source.partition("::")[0]
    file.write_text(text)
    (root / "balance_lab.toml").write_text(PLAN.replace("levels/*.tres", source))
    shown = generate(root, "--knob", "danger=10:90").document
    assert shown["played_levels"] == ["4"] and file.read_text() == text
    assert generate(root, "--knob", "danger=10:90", "--write").document["written"]
    assert file.read_text() == shown["file"]["text"]
    assert 25 < open_project(root).value(f"{address}.danger") < 45


def test_a_table_that_cannot_take_a_row_gets_confirmed_values_and_no_file(root):
    rows = ", ".join(f"Stage.{name}: {{danger = {20 * n}}}" for n, name in enumerate("ABC", 1))
    (root / "all.gd").write_text(f"enum Stage {{A = 1, B, C}}\nconst ALL = {{{rows}}}\n")
    (root / "balance_lab.toml").write_text(PLAN.replace("levels/*.tres", "all.gd::ALL"))
    result = generate(root).document
    assert result["confirmed"] and result["file"] is None
    danger = fields(result)["danger"]["value"]
    assert 25 < danger < 45
    assert f"row 3 at res://all.gd:2 as 4, and set danger = {danger} (" in result["notes"][0]
    refused = generate(root, "--write")
    assert refused.code == 2 and "such as Stage.C" in refused.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--name", "stage_01", "--write"], "never replaced"),
        (["--name", "../stage_09"], "cannot be a file's name"),
        (["--id", "2"], "already has a row"),
        (["--knob", "prize"], "could not confirm it"),
        (["--knob", "foe.bite"], "not a field of 3"),
        (["--field", "titel=x"], "Did you mean 'title'"),
        (["--catalog", "foes"], "--id"),
        (["--catalog", "foes", "--after", "cat", "--id", "lynx"], "could not confirm it"),
        (["--write", "--set", "foes/rat.tres::bite=3"], "what-if"),
    ],
)
def test_faults_are_named(root, arguments, words):
    ran = generate(root, *arguments)
    assert ran.code == 2 and words in ran.out, ran.out


LOADER = """extends SceneTree
func _init():
	var stage = load("res://levels/stage_04.tres")
	var typed = load("res://dungeons/typed.tres")
	var plain = load("res://dungeons/plain.tres")
	var rects = typed.rooms.map(func(r): return [r.position.x, r.position.y, r.size.x, r.size.y])
	var bites = typed.encounters.map(func(foe): return foe.bite if foe else null)
	var facts = [stage.id, stage.danger, stage.foe.bite, typed.generator_seed, rects, bites]
	print(JSON.stringify(facts + [typed.route, plain.get_meta("route")]))
	quit()
"""


def test_godot_tunes_a_level_and_loads_it_and_a_dungeon(root, godot, repository, monkeypatch):
    options = ["--runner", "engine", "--godot", godot, "--jobs", 1]
    level = generate(root, "--write", "--knob", "danger=33:93:30", *options).document
    assert level["confirmed"] and fields(level)["danger"]["value"] == 33

    def three_in_four(data, setup, luck, _):
        return luck < 0.75 + len(setup.inputs["encounter"]) / 50, {"health": luck}

    monkeypatch.setattr(Workspace, "_kernel", lambda lab: Scripted(three_in_four))
    script = (repository / "examples/party_battle/resources/dungeon_data.gd").read_text()
    (root / "dungeon.gd").write_text(script.replace("EncounterData", "Resource"))
    kind = 'level = 2\nencounters = "foes"\nweight = "size"\n'
    sections = f'[dungeon.plain]\n{kind}[dungeon.typed]\n{kind}script = "dungeon.gd"\n'
    (root / "balance_lab.toml").write_text(PLAN + sections)
    seed = 'höhle "1" \\n'
    for name in ("plain", "typed"):
        arguments = ["--project", root, "--kind", name, "--name", name, "--write"]
        dungeon = balance_lab("--json", "gen-dungeon", seed, *arguments).document["dungeon"]

    (root / "loader.gd").write_text(LOADER)
    command = [godot, "--headless", "--path", root, "-s", "loader.gd"]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    rects = [[room[key] for key in ("x", "y", "width", "height")] for room in dungeon["rooms"]]
    bites = [{"rat": 0, "cat": 1, "bear": 2}.get(room["encounter"]) for room in dungeon["rooms"]]
    expected = [4, 33, 2, seed, rects, bites, dungeon["route"], dungeon["route"]]
    assert json.loads(ran.stdout.splitlines()[-1]) == expected, ran.stderr
