import json
import random
from fractions import Fraction
from itertools import pairwise

import pytest

from balance_lab import BalanceLabError, inspect, open_lab, set_values
from balance_lab.gamedata.assignments import resolve
from balance_lab.gamedata.project import Project
from balance_lab.studies.knobs.knob import assignments
from balance_lab.studies.knobs.resolving import resolve_knobs
from tests.reading.engine import ask

FOE = """extends Resource
enum Kind { RAT, BAT }
@export_range(1, 100) var hp := 10
@export_range(0, 2, 0.25) var pace := 1.0
@export var luck := 0.1
@export var kind := Kind.BAT
@export var gun: Resource
"""
DATA = """const TOWERS = {"gun": {"cost": 45}, "ray": {"cost": 5}, "wall": {"hp": 3}}
const WAVES = [{count = 3}, {count = 10}]
const CARDS = {"strike": 6, "strike+": 9, "*": 1}
"""


def foe(body):
    return (
        '[gd_resource type="Resource" format=3]\n\n'
        '[ext_resource type="Script" path="res://foe.gd" id="1"]\n'
        + '[ext_resource type="Resource" path="res://gun.tres" id="2"]\n' * ("gun" in body)
        + f'\n[resource]\nscript = ExtResource("1")\n{body}\n'
    )


BASE = """[gd_scene format=3]

[node name="Map" type="Node"]

[node name="Spawns" type="Node" parent="."]

[node name="A" type="Timer" parent="Spawns"]
wait_time = 2.0

[node name="B" type="Timer" parent="."]
wait_time = 3.0
"""
HEIR = """[gd_scene format=3]

[ext_resource type="PackedScene" path="res://maps/base.tscn" id="1"]

[node name="Map" instance=ExtResource("1")]

[node name="B" parent="." index="1"]
wait_time = 5.0
"""
GAME = {
    "project.godot": "config_version=5\n",
    "foe.gd": FOE,
    "data.gd": DATA,
    "gun.tres": foe("hp = 20"),
    "foes/bat.tres": foe('hp = 25\ngun = ExtResource("2")'),
    "foes/ogre.tres": foe('hp = 90\ngun = ExtResource("2")'),
    "foes/rat.tres": foe(""),
    "foes/rat.png": b"\x89",
    "maps/base.tscn": BASE,
    "maps/heir.tscn": HEIR,
    "items.csv": "id,price,weight\naxe,15,1.5\nkey,,2\n",
    "waves.json": '{"a": [{"n": 3, "gap": 1}, {"n": 5, "gap": 0.5}]}',
}


@pytest.fixture
def root(write_files):
    return write_files(GAME)


def values(root, *texts):
    found = resolve(Project(root), texts).values
    return {address.removeprefix("res://"): value for address, value in found.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("foes/*.tres::hp*=0.9", [23, 81, 9]),
        ("foes/*::hp *= 2", [50, 100, 20]),
        ("**/?at.tres::hp=7", [7, 7]),
        ("foes/*.tres::gun.hp*=2", [40]),
        ("foes/*.tres::pace*=1.3", [1.25] * 3),
        ("foes/rat.tres::luck*=3", [0.3]),
        ("foes/rat.tres::luck/=3", [0.0333333333333]),
        ("data.gd::TOWERS.*.cost-=2", [43, 3]),
        ("data.gd::WAVES[*].count*=1.5", [5, 15]),
        ("data.gd::TOWERS.wall.**=2", [6]),
        ("data.gd::TOWERS.wall[*]=2", [2]),
        ("items.csv::*.price*=1.1", [17]),
        ("items.csv::*.weight*=1.1", [1.65, 2.2]),
        ("waves.json::a[*].n*=1.1", [3.0, 6.0]),
        ("waves.json::a[*].gap*=1.1", [1.1, 0.55]),
        ("maps/base.tscn::Spawns/*:wait_time+=1", [3.0]),
        ("maps/*.tscn::**:wait_time*=2", [4.0, 6.0, 10.0]),
    ],
)
def test_each_value_gets_the_edit_once_in_its_own_type(root, text, expected):
    assert repr(list(values(root, text).values())) == repr(expected)


def test_a_key_with_a_sign_or_a_star_keeps_its_address(root):
    assert values(root, "data.gd::CARDS.strike+=3") == {"data.gd::CARDS.strike+": 3}
    assert values(root, "data.gd::CARDS.strike +=3") == {"data.gd::CARDS.strike": 9}
    assert values(root, "data.gd::CARDS.strike++=3") == {"data.gd::CARDS.strike+": 12}
    assert values(root, "data.gd::CARDS.*=3") == {"data.gd::CARDS.*": 3}
    assert list(values(root, "data.gd::CARDS[*]*=2").values()) == [12, 18, 2]


def test_an_exception_wins_by_any_route(root):
    assert values(root, "foes/*.tres::gun.hp*=2", "gun.tres::hp=1") == {"gun.tres::hp": 1}


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["foes/*.tres::hq*=2"], "(?s)matches nothing.*Known: hp"),
        (["*.tscn::B:wait_time=2"], r"(?s)matches nothing.*\*\*/\*.tscn"),
        (["foes/*.tres::kind*=2"], "BAT, which is not a quantity"),
        (["foes/*.tres::hp[=2"], "^cannot read"),
        (["items.csv::*.id+=2"], "not a quantity"),
        (["data.gd::TOWERS.**=2"], "not a single value"),
        (["data.gd::TOWERS.wall.*=2"], r"(?s)or multiply.*TOWERS.wall\[\*\]=2"),
        (["foes/*.tres::hp+=0.5"], "takes a whole number"),
        (["foes/*.tres::hp*=90%"], "takes a number"),
        (["foes/*.tres::hp*=1e999"], "takes a number"),
        (["foes/*.tres::hp/=0"], "divided by 0"),
        (["foes/ogre.tres::hp*=2"], "outside its range"),
        (["foes/*.tres::gun.hp*=2", "gun.tres::hp+=1"], "changed twice"),
    ],
)
def test_what_cannot_be_done_to_all_is_done_to_none(root, texts, words):
    with open_lab(root) as lab, pytest.raises(BalanceLabError, match=words):
        set_values(lab, texts)
    assert all((root / name).read_text() == GAME[name] for name in GAME if ".png" not in name)


def test_a_file_that_cannot_be_read_is_not_passed_over(root):
    (root / "foes/cat.tres").write_text(foe("hp = ]"))
    with pytest.raises(BalanceLabError, match=r"takes in res://foes/cat\.tres"):
        values(root, "foes/*.tres::hp*=2")


def test_a_pattern_is_from_the_working_folder_unless_that_is_in_doubt(root, monkeypatch):
    monkeypatch.chdir(root / "foes")
    assert list(values(root, "r*.tres::hp+=1")) == ["foes/rat.tres::hp"]
    with pytest.raises(BalanceLabError, match="from this folder"):
        values(root, "*.tres::hp+=1")


def test_values_that_could_not_follow_are_named(root):
    asked = {"foes/*.tres::hp*=": 2, "data.gd::TOWERS.*.cost*=": 1.05}
    with open_lab(root, overrides=asked) as lab, pytest.warns(UserWarning):
        result = inspect(lab, "foes/*.tres::hp")
    assert [one["value"] for one in result["values"]] == [50, 100, 20]
    stopped, stuck = (one["message"] for one in result["notices"])
    assert stopped.endswith("ogre.tres::hp is 100 and not 180")
    assert stuck.endswith("=1.05, res://data.gd::TOWERS.ray.cost is 5 and not 5.25")


def test_godot_holds_what_a_group_was_given(root, godot):
    with open_lab(root) as lab, pytest.warns(UserWarning, match="overrides it"):
        set_values(lab, ["foes/*.tres::gun.hp*=2", "maps/*.tscn::**:wait_time*=2"])
    expected = {f"res://foes/{name}.tres::gun.hp": 40 for name in ("bat", "ogre")}
    expected |= {"res://maps/heir.tscn::Spawns/A:wait_time": 4.0}
    expected |= {"res://maps/heir.tscn::B:wait_time": 10.0}
    assert ask(godot, root, list(expected)) == expected
    assert (root / "maps/heir.tscn").read_text() == HEIR.replace("5.0", "10.0")


@pytest.mark.parametrize("seed", range(10))
def test_a_column_is_multiplied_as_by_exact_fractions(write_files, seed):
    rng = random.Random(seed)
    rows = [{"n": rng.randint(-300, 300), "x": rng.randrange(1, 999) / 8} for _ in range(40)]
    root, percent = write_files({"t.json": json.dumps(rows)}), rng.randrange(5, 300, 5)
    project = Project(root)
    texts = [f"t.json::[*].{name}*={percent / 100}" for name in "nx"]
    project.edited(resolve(project, texts).values).write()
    for old, new in zip(rows, json.loads((root / "t.json").read_text()), strict=True):
        size = (abs(old["n"]) * percent + 50) // 100
        assert new["n"] == (size if old["n"] > 0 else -size)
        assert new["x"] == float(Fraction(old["x"]) * percent / 100)


UNIT = """extends Node
@export var hp := 10
@export var gun: Resource
@export var reach := Vector2i(3, 5)
"""
UNIT_SCENE = """[gd_scene format=3]

[ext_resource type="Script" path="res://unit.gd" id="1"]
[ext_resource type="Script" path="res://foe.gd" id="2"]

[sub_resource type="Resource" id="gun"]
script = ExtResource("2")

[node name="Unit" type="Node"]
script = ExtResource("1")
gun = SubResource("gun")
"""


def units(write_files, own=""):
    """A base scene, and `kid`, which inherits it and has the lines `own`."""
    kid = HEIR.replace("maps/base", "units/base").partition('\n[node name="B"')[0]
    scenes = {"units/base.tscn": UNIT_SCENE + own, "units/kid.tscn": kid}
    return Project(write_files({**GAME, "unit.gd": UNIT, **scenes}))


@pytest.mark.parametrize(("path", "new"), [("hp", 20), ("reach.x", 6), ("gun.hp", 20)])
def test_a_scene_follows_its_base_where_both_leave_the_value_to_a_default(write_files, path, new):
    project = units(write_files)
    edited = project.edited(resolve(project, f"units/*.tscn::.:{path}*=2").values)
    assert list(edited.patched_files) == ["units/base.tscn"]
    assert edited.value(f"units/kid.tscn::.:{path}") == new


@pytest.mark.parametrize("own", ["", "reach = Vector2i(3, 5)\n"])
def test_an_edit_of_another_part_does_not_take_a_scene_out_of_its_group(write_files, own):
    project = units(write_files, own)
    asked = ["units/*.tscn::.:reach.x*=2", "units/kid.tscn::.:reach.y=7"]
    edited = project.edited(resolve(project, asked).values)
    assert [edited.value(f"units/kid.tscn::.:reach.{axis}") for axis in "xy"] == [6, 7]


@pytest.mark.parametrize("own", ["", "reach = Vector2i(3, 5)\n"])
def test_a_knob_on_another_part_does_not_take_a_scene_out_of_a_group_knob(write_files, godot, own):
    root = units(write_files, own).root
    (root / "balance_lab.toml").write_text('[runner]\nbot = "res://unit.gd"\n')
    with open_lab(root) as lab:
        knobs = resolve_knobs(lab, ["units/kid.tscn::.:reach.y", "units/*.tscn::.:reach.x"], [])
        lab.project.edited(assignments(knobs, (7, 2))).write()
    expected = {"res://units/kid.tscn::.:reach.x": 6, "res://units/kid.tscn::.:reach.y": 7}
    assert ask(godot, root, list(expected)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_edits_made_together_leave_each_part_to_the_nearest_base_that_was_given_it(
    write_files, seed
):
    rng = random.Random(seed)
    root = units(write_files).root
    line = ["base", "kid", *(f"kid{depth}" for depth in range(2, 7))]
    for base, heir in pairwise(line[1:]):
        text = (root / "units/kid.tscn").read_text().replace("units/base", f"units/{base}")
        (root / f"units/{heir}.tscn").write_text(text)
    held = {"reach.x": 3, "reach.y": 5, "gun.hp": 10, "gun.luck": 0.1}
    asked, expected = {}, {}
    for number, scene in enumerate(line):
        for part in rng.sample(list(held), 2):
            held[part] = asked[f"units/{scene}.tscn::.:{part}"] = 20 + number
        expected |= {f"units/{scene}.tscn::.:{part}": value for part, value in held.items()}
    edited = Project(root).edited(dict(rng.sample(list(asked.items()), len(asked))))
    assert {address: edited.value(address) for address in expected} == expected


def test_settings_are_grouped_by_the_steps_of_their_names(write_files):
    settings = "[game]\nfoes/rat/hp=3\nfoes/rat/xp=1\nfoes/bat/hp=4\n"
    project = Project(write_files({"project.godot": settings}))
    assert resolve(project, "project.godot::game/foes/*/hp*=2").values == {
        "res://project.godot::game/foes/rat/hp": 6,
        "res://project.godot::game/foes/bat/hp": 8,
    }
