"""A value is the one that the game plays with, or is marked, and the mark names the live one."""

import json

import pytest

import balance_lab
from balance_lab.gamedata.overwrites.tracer import Tracer
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.survey import survey
from tests.formulas.support import resource
from tests.reading.engine import run
from tests.reading.overwritten_game import (
    GAME,
    READ,
    animation,
    instance,
    node,
    player,
    scene,
    tracks,
)

NEST = {
    "nest.gd": "class_name Nest\nextends Node\n@export var count := 1\n",
    "nest.tscn": scene("nest.gd", node(".", "nest.gd", "count = 30")),
    "level.tscn": scene("nest.tscn", node("."), instance("Nest", "nest.tscn", "count = 12")),
}


def held_by_the_game(godot, root):
    (root / "held.json").unlink(missing_ok=True)
    output = run(godot, root, "--fixed-fps", "60", "--quit-after", "5")
    assert b"SCRIPT ERROR" not in output.stderr, output.stderr.decode()
    return dict(zip(READ, json.loads((root / "held.json").read_bytes()), strict=True))


def test_a_mark_is_where_an_edit_is_lost_and_its_live_address_reaches_the_game(godot, write_files):
    root = write_files(GAME)
    project = Project(root)
    marks = {address: project.read(address).overwrite for address in READ}
    assert {project.value(address) for address in READ} == {1}
    held = held_by_the_game(godot, root)
    assert {address: 2 if mark else 1 for address, mark in marks.items()} == held
    certain = [address for address, mark in marks.items() if mark and mark.is_certain]
    assert certain == [
        f"nest.{at}{name}" for at in ("tscn::.:", "gd::") for name in ("count", "size")
    ]

    lost = [address for address, mark in marks.items() if mark]
    live = [one for address in lost for one in marks[address].live]
    project.edited(dict.fromkeys(lost, 5) | dict.fromkeys(live, 7)).write()
    held = held_by_the_game(godot, root)
    assert {address: held[address] for address in lost} == dict.fromkeys(lost, 7)


def test_a_formula_is_marked_by_the_resource_that_it_reads(write_files):
    project = Project(write_files(GAME))
    for address in ("game.gd::ogre_power", "game.gd::ogre_power/return"):
        assert list(project.formula(address).overwritten) == ["res://ogre.tres::hp"]
    assert not project.formula("game.gd::ogre_pace").overwritten


@pytest.mark.parametrize(
    "more",
    [
        {"spawner.gd": 'const NEST = preload("res://nest.tscn")'},
        {"spawner.gd": 'const NEST = preload("nest.tscn")'},
        {"balance_lab.toml": '[matrix]\nlevels = ["res://nest.tscn"]'},
        {"talk.dialogue": 'do spawn("res://nest.tscn")'},
        {"waves.json": '["res://nest.tscn"]'},
        {"project.godot": '[application]\nrun/main_scene="res://nest.tscn"'},
        {"project.godot": '[autoload]\nNests="*res://nest.tscn"'},
        {"cave.tscn": scene("nest.tscn", node("."), instance("Nest", "nest.tscn"))},
        {"cave.tscn": scene("nest.tscn", node(".", "", 'spawns = [ExtResource("nest.tscn")]'))},
    ],
)
def test_one_user_that_keeps_the_value_keeps_it_alive(write_files, more):
    project = Project(write_files(NEST | more))
    assert not project.read("nest.tscn::.:count").warning
    [edit] = project.edited({"nest.tscn::.:count": 3}).edits
    assert edit.notes == (
        "This is overridden in res://level.tscn, where the edit changes nothing.",
    )


@pytest.mark.parametrize(
    ("more", "is_certain"),
    [
        ({}, True),
        ({"bot.gd": 'func f(at): load("res://levels/%s.tscn" % at)'}, True),
        ({"out/set.json": '{"game_data_hash": "0", "file": "res://nest.tscn"}'}, True),
        ({"bot.gd": 'func f(at): load("res://%s.tscn" % at)'}, False),
        ({"bot.gd": 'func f(at): load("%s.tscn" % at)'}, False),
        ({"slime.gd": "func split(): return load(scene_file_path).instantiate()"}, False),
        ({"Spawner.cs": "class Spawner {}"}, False),
        ({"cave.scn": b"RSRC"}, False),
        ({"nest.gd": NEST["nest.gd"][:-1] + ":\n\tset(more): count += more\n"}, False),
    ],
)
def test_a_value_is_known_dead_only_where_no_user_can_be_hidden(write_files, more, is_certain):
    overwrite = Project(write_files(NEST | more)).read("nest.tscn::.:count").overwrite
    assert (overwrite.file, overwrite.line) == ("res://level.tscn", 5)
    assert overwrite.live == ("res://level.tscn::Nest:count",)
    assert overwrite.is_certain == is_certain


@pytest.mark.parametrize(
    ("code", "is_dead"),
    [
        ("var nest: Nest\nfunc f(x): return x is Nest", True),
        ("func f(): return Nest.new()", False),
        ("func f(x): x.set_script(Nest)", False),
        ('const Made = preload("res://nest.gd")', False),
        ("class Inner extends Nest:\n\tpass", False),
        ("extends Nest\nstatic func make(): return new()", False),
    ],
)
def test_a_default_lives_if_code_may_make_an_object_of_the_script(write_files, code, is_dead):
    project = Project(write_files(NEST | {"other.gd": f"{code}\n"}))
    assert bool(project.read("nest.gd::count").warning) == is_dead


def test_reset_counts_only_where_the_editor_applies_it(write_files):
    def warning(*settings):
        lines = ('libraries/ = SubResource("RESETs")', *settings)
        sections = (
            animation("RESET", tracks(".:count")),
            node(".", "nest.gd"),
            player("A", *lines),
        )
        root = write_files({**NEST, "axe.tscn": scene("nest.gd", *sections)})
        return Project(root).read("axe.tscn::.:count").warning

    assert warning().endswith("res://axe.tscn:6 sets it whenever the editor saves the scene")
    assert not warning("reset_on_save = false")
    assert "from the start" in warning("reset_on_save = false", 'autoplay = "RESET"')


@pytest.mark.parametrize(
    ("sound", "odd"),
    [
        ('groups=["heroes"]', "groups=[[1]]"),
        ('NodePath("Unit:v_animated")', '[":"]'),
        ('"values": [2]', '"values": 3, [1]: 2'),
    ],
)
def test_a_scene_with_odd_values_is_read_all_the_same(write_files, sound, odd):
    root = write_files({**GAME, "level.tscn": GAME["level.tscn"].replace(sound, odd)})
    assert Project(root).read("level.tscn::Unit:v_dollar").warning


@pytest.mark.parametrize(
    ("condition", "replaces"),
    [
        ("randf() < 0.5", True),
        ("count <= 0", False),
        ("count == 0", False),
        ("OS.is_debug_build()", None),
        ('count and OS.has_feature("editor")', None),
    ],
)
def test_a_fallback_leaves_the_value_its_say_and_a_cheat_is_no_cause(
    write_files, condition, replaces
):
    code = f"{NEST['nest.gd']}func _ready():\n\tif {condition}:\n\t\tcount = 9999\n"
    mark = Project(write_files(NEST | {"nest.gd": code})).read("level.tscn::Nest:count").overwrite
    assert (mark and mark.replaces) == replaces
    assert bool(mark and mark.live) == bool(replaces)


def test_keeping_score_in_an_autoload_is_play(write_files):
    code = "extends Node\nfunc _ready():\n\tGame.units += 1\n\tGame.gold = 5\n"
    project = Project(write_files({**GAME, "level.gd": "extends Node\n", "shot.gd": code}))
    assert not project.read("game.gd::units").warning
    assert project.read("game.gd::gold").overwrite.live == ("res://shot.gd::_ready/Game.gold#1",)


def test_a_crowd_that_each_goes_over_the_crowd_takes_linear_work(write_files, monkeypatch):
    code = "func _ready():\n\tfor other in get_parent().get_children():\n\t\tother.count = 2\n"
    crowd = [node(f"N{n}", "nest.gd") for n in range(200)]
    files = {"nest.gd": NEST["nest.gd"] + code, "level.tscn": scene("nest.gd", node("."), *crowd)}
    holders, original = [], Tracer._set

    def counting(tracer, these, *rest):
        holders.extend(these)
        original(tracer, these, *rest)

    monkeypatch.setattr(Tracer, "_set", counting)
    found = survey(Project(write_files(files)), ["res://level.tscn"]).values()
    assert [bool(value.warning) for value in found] == [True] * 200
    assert len(holders) == 200


def test_a_uid_that_two_files_have_is_a_problem_that_names_both(write_files):
    def foe(hp):
        return resource("foe.gd", f"hp = {hp}").replace("format=3", 'format=3 uid="uid://c3d5"')

    wave = (
        '[gd_resource type="Resource" format=3]\n'
        '[ext_resource type="Script" path="res://foe.gd" id="1"]\n'
        '[ext_resource type="Resource" uid="uid://c3d5" path="res://imp.tres" id="2"]\n'
        '[resource]\nscript = ExtResource("1")\nfoe = ExtResource("2")\n'
    )
    files = {
        "project.godot": "config_version=5\n",
        "foe.gd": "extends Resource\n@export var hp := 1\n@export var foe: Resource\n",
        "rules.gd": 'const IMP = preload("uid://c3d5")\n',
    }
    root = write_files({**files, "imp.tres": foe(12), "king.tres": foe(300), "wave.tres": wave})
    both = "res://imp.tres and res://king.tres have the same uid://c3d5"
    addresses = ("wave.tres::foe.hp", "rules.gd::IMP.hp", "imp.tres::hp")
    result = balance_lab.inspect(balance_lab.open_lab(root), *addresses)
    by_file, by_script, own = result["values"]
    assert by_file["value"] is by_script["value"] is None
    assert both in by_file["reason"]
    assert both in by_script["reason"]
    assert own["value"] == 12
    assert "res://king.tres has the same uid" in own["warning"]
    [problem] = result["problems"]
    assert (problem["file"], problem["line"]) == ("res://wave.tres", 3)
    assert both in problem["message"]
