"""Code that changes a value after it is loaded: the value carries a warning, or is refused."""

import json

import pytest

import balance_lab
from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.lab.model_notices import start_up_notices
from tests.formulas.support import resource
from tests.reading.engine import run

GAME = {
    "project.godot": """config_version=5
[application]
run/main_scene="res://main.tscn"
[autoload]
Data="*res://data.gd"
Setup="*res://setup.gd"
""",
    "data.gd": """extends Node
const OGRE = preload("res://ogre.tres")
var direct = {"hp": 1}
var looped = {"a": {"hp": 1, "cost": 1}}
var passed = [1]
var by_path = [1]
var own = [{"hp": 1}]
var called = 1
var from_main = 1
var copied = {"hp": 1}
var in_play = [1]
var on_signal = 1
var shadowed = 1
var spots = [Vector2(1, 1)]
var built = 0
func _init():
	built = 1
func _ready():
	for row in own:
		row.hp = 2
	var shadowed = 5
	shadowed += 1
func reset():
	called = 2
func direct_hp(): return direct.hp
func looped_hp(): return looped.a.hp
func own_hp(): return own[0].hp
func in_play_hp(): return in_play[0]
func copied_hp(): return copied.hp
""",
    "setup.gd": """extends Node
signal never
func _ready():
	Data.direct["hp"] *= 2
	for row in Data.looped.values():
		row.hp *= 2
	double(Data.passed)
	get_node("/root/Data").by_path[0] = 2
	Data.reset()
	var ogre = Data.OGRE
	ogre.hp = 2
	var mine = Data.copied.duplicate()
	mine.hp = 2
	var spot = Data.spots[0]
	spot.x = 2
	if Engine.is_editor_hint():
		Data.on_signal = 2
	never.connect(func(): Data.on_signal = 2)
func double(items):
	items[0] *= 2
func later():
	Data.in_play[0] = 2
""",
    "unit.gd": "extends Resource\n@export var hp := 1\n@export var speed := 1\n",
    "ogre.tres": resource("unit.gd", ""),
    "rat.tres": resource("unit.gd", ""),
    "main.tscn": """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
""",
}
# Each address starts as 1, beside how the running game reads it.
READ = {
    **{
        f"data.gd::{path}": f"Data.{path}"
        for path in (
            *("direct.hp", "looped.a.hp", "passed[0]", "by_path[0]", "own[0].hp", "called"),
            *("from_main", "copied.hp", "in_play[0]", "on_signal", "shadowed", "spots[0].x"),
            *("built", "looped.a.cost"),
        )
    },
    "ogre.tres::hp": 'load("res://ogre.tres").hp',
    "ogre.tres::speed": 'load("res://ogre.tres").speed',
    "rat.tres::hp": "stats.hp",
    "rat.tres::speed": "stats.speed",
    "main.tscn::.:hp": "hp",
    "main.tscn::.:armor": "armor",
    "main.tscn::.:stats.hp": "stats.hp",
    "main.tscn::.:stats.speed": "stats.speed",
}
GAME["main.gd"] = f"""extends Node
@export var hp := 1
@export var armor := 1
@export var stats: Resource = preload("res://rat.tres")
func _ready():
	hp *= 2
	stats = stats.duplicate()
	stats.hp = 2
	Data.from_main = 2
func _process(_delta):
	var held = [{", ".join(READ.values())}]
	FileAccess.open("res://held.json", FileAccess.WRITE).store_string(JSON.stringify(held))
"""


def test_a_value_has_a_warning_just_where_the_started_game_holds_another(godot, write_files):
    root = write_files(GAME)
    run(godot, root, "--quit-after", "2")
    held = dict(zip(READ, json.loads((root / "held.json").read_bytes()), strict=True))
    project = Project(root)
    assert set(held.values()) == {1, 2}
    for address, in_the_game in held.items():
        found = project.read(address)
        assert found.value == 1
        assert bool(found.warning) == (in_the_game != 1), address


def test_a_formula_takes_no_table_for_a_constant_that_some_script_changes(write_files):
    project = Project(write_files(GAME))
    assert project.formula("data.gd::copied_hp").arguments == ()
    causes = {"direct_hp": "setup.gd:4", "looped_hp": "setup.gd:6", "in_play_hp": "setup.gd:22"}
    for name, cause in (causes | {"own_hp": "'own' can change"}).items():
        with pytest.raises(BalanceLabError, match=cause):
            project.formula(f"data.gd::{name}").compile({})


def test_each_way_of_reading_passes_the_warning_on(write_files):
    plan = '[params]\ntable = "data.gd::direct"\nplain = "data.gd::copied"\n'
    root = write_files({**GAME, "balance_lab.toml": plan})
    warning = "res://setup.gd:4 may change it at start-up"
    with pytest.warns(UserWarning, match=warning):
        assert balance_lab.open_project(root).value("data.gd::direct.hp") == 1
    lab = balance_lab.open_lab(root)
    assert [one.get("warning") for one in balance_lab.inspect(lab)["values"]] == [warning, None]
    assert [one["message"] for one in start_up_notices(lab.data)] == [
        f"the plan reads res://data.gd::direct.hp as loaded, but {warning}"
    ]
    with pytest.warns(UserWarning, match=warning):
        [edit] = balance_lab.set_values(lab, {"data.gd::direct.hp": 5})["edits"]
    assert warning in edit["notes"][0]
