"""Paths in `fields` that leave a row's exported properties."""

import pytest

import balance_lab
from balance_lab.errors import BalanceLabError

FILES = {
    "project.godot": "",
    "foe.gd": "extends Resource\n@export var ai: PackedScene\nvar rage := 3\n",
    "move.gd": "extends Node\n@export var damage := 1\nvar uses := 2\n",
    "foes/imp.tres": """[gd_resource type="Resource" format=3]
[ext_resource type="Script" path="res://foe.gd" id="1"]
[ext_resource type="PackedScene" path="res://ai/imp.tscn" id="2"]
[resource]
script = ExtResource("1")
ai = ExtResource("2")
""",
    "ai/imp.tscn": """[gd_scene format=3]
[ext_resource type="Script" path="res://move.gd" id="1"]
[node name="Imp" type="Node"]
script = ExtResource("1")
damage = 9
[node name="Claw" type="Node" parent="."]
script = ExtResource("1")
damage = 4
[node name="Spark" type="Node" parent="Claw"]
[node name="Bite" type="Node" parent="."]
script = ExtResource("1")
""",
}


@pytest.fixture
def read(write_files):
    def data(fields, source="foes/*.tres", **options):
        plan = f'[catalog.foes]\nfrom = "{source}"\nfields = {{ {fields} }}\n'
        root = write_files({**FILES, "balance_lab.toml": plan})
        with balance_lab.open_lab(root, **options) as lab:
            return lab.data

    return data


def imp(data):
    return data.catalogs["foes"]["imp"].children


def test_a_variable_that_is_not_exported(read):
    assert imp(read('fury = "rage"'))["fury"].value == 3
    assert imp(read('fury = "rage"', overrides=["foe.gd::rage=8"]))["fury"].value == 8


def test_a_property_of_a_scenes_root(read):
    found = imp(read('power = "ai.damage"'))["power"]
    assert (found.value, found.address) == (9, "res://ai/imp.tscn::.:damage")


@pytest.mark.parametrize(
    ("source", "path"), [("foes/*.tres", "ai.children"), ("ai/*.tscn", "children")]
)
def test_the_direct_child_nodes_in_order(read, source, path):
    moves = imp(read(f'moves = "{path}", "moves.left" = "uses"', source))["moves"].children
    found = [
        (move.children["damage"].value, move.children["left"].value) for move in moves.values()
    ]
    assert found == [(4, 2), (1, 2)]


def test_the_hash_covers_what_was_reached(read):
    changed = read('moves = "ai.children"', overrides=["ai/imp.tscn::Bite:damage=2"])
    assert changed.hash != read('moves = "ai.children"').hash


@pytest.mark.parametrize("path", ["ai.damge", "children", "rage.children"])
def test_a_path_that_leads_nowhere(read, path):
    with pytest.raises(BalanceLabError, match="no row has the field"):
        read(f'x = "{path}"')
