"""Settings, tables in code and binary files, against what Godot itself reads."""

import json
import subprocess
from pathlib import Path

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.row_paths import follow_path
from balance_lab.gamedata.value import Branch
from balance_lab.godot import private_environment
from tests.reading.game import external, resource, scene
from tests.reading.homes import inspected, values_of
from tests.reading.test_built_tables import BOOK, CARD
from tests.reading.test_data_homes import SETTINGS

ODD = """[ a b ]
x=1
y=0.30000000000000004
x=null
[c\\]d]
max hp=2
[e]
[f]
q=1
q=null
[ a b ]
z=1,5
w={"k": [1, 2.5]}
# note
v=3
"""
STATS = """extends Resource
@export var hp := 1
@export var speed := 1.0
@export var armor := 2
@export var drops := {}
@export var pet: Resource
@export var boss: Resource
@export var icon: Texture2D

static func _static_init():
\tif path_of_mark():
\t\tFileAccess.open(path_of_mark(), FileAccess.WRITE)

static func path_of_mark():
\treturn OS.get_environment("SCRIPT_HAS_RUN")
"""
NODE = '[node name="{}" type="Node2D"]\nscript = ExtResource("s")\nsize = {}\n'
FILES = {
    "project.godot": SETTINGS,
    "odd.cfg": ODD,
    "card.gd": CARD.replace("class_name Card\n", ""),
    "book.gd": BOOK.replace("var cards", 'const Card = preload("res://card.gd")\nvar cards'),
    "stats.gd": STATS,
    "place.gd": "extends Node2D\n@export var size := 1\n",
    "icon.tres": '[gd_resource type="GradientTexture1D" format=3]\n[resource]\n',
    "text.tres": resource("stats.gd", 'boss = ExtResource("b")\n', external("orc.res", "b")),
    "tent.tscn": scene(
        NODE.format("Tent", 3) + '[node name="Timer" type="Timer" parent="."]\nwait_time = 2.5\n',
        external("place.gd", "s"),
    ),
    "camp.tscn": scene(
        NODE.format("Camp", 7)
        + '[node name="Tent" parent="." instance=ExtResource("t")]\nsize = 4',
        external("place.gd", "s"),
        '[ext_resource type="PackedScene" path="res://tent.scn" id="t"]',
    ),
    "other_homes.gd": Path(__file__).with_name("other_homes.gd").read_text("utf-8"),
}


def run(godot, root, *arguments):
    command = [godot, "--headless", "--path", root, "-s", "other_homes.gd", "--", *arguments]
    environment = private_environment(root / ".home")
    return subprocess.run(command, capture_output=True, env=environment, timeout=60).stdout


@pytest.fixture(scope="module")
def root(godot, tmp_path_factory):
    root = tmp_path_factory.mktemp("homes")
    for name, text in FILES.items():
        (root / name).write_bytes(text.encode())
    run(godot, root, "save")
    (root / "cut.res").write_bytes((root / "king.res").read_bytes()[:90])
    return root


def plain(tree):
    if not isinstance(tree, Branch):
        return tree.value
    inner = {key: plain(child) for key, child in tree.children.items()}
    return list(inner.values()) if tree.kind == "array" else inner


def test_godot_reads_the_same_after_edits_and_no_script_of_the_game_is_run(
    godot, root, monkeypatch
):
    edits = {'odd.cfg::["c]d"].maxhp': 5, "project.godot::game/lives": 4}
    edits |= {"book.gd::cards.jab.cost": 2, "book.gd::foes[1].hp": 9}
    Project(root).edited(edits).write()
    read = json.loads(run(godot, root).partition(b"READ ")[2].splitlines()[0])
    monkeypatch.setenv("SCRIPT_HAS_RUN", str(root / "mark"))
    game = Project(root)
    assert repr({address: plain(game.tree(address)) for address in read}) == repr(read)
    assert (read["odd.cfg"]["c]d"], read["book.gd::cards.jab.cost"]) == ({"maxhp": 5}, 2)
    assert not (root / "mark").exists()


def test_a_survey_lists_binary_files_and_names_those_that_it_cannot_read(root):
    result = inspected(Project(root))
    assert list(result["catalogs"]["res://stats.gd"]) == ["king.res", "orc.res", "text.tres"]
    assert values_of(result)["camp.scn::Tent:size"] == 4
    problems = {one["file"]: one["message"] for one in result["problems"]}
    assert "built-in script" in problems["res://inline.res"]
    assert "Godot" in problems["res://cut.res"] and "res://box.res" not in problems


def test_text_reads_the_same_with_godot_at_hand(root):
    game = Project(root)
    assert game.read("text.tres::boss").origin == "unknown"
    assert follow_path(game, game.tree("text.tres"), ("boss", "pet", "hp")).value == 4


@pytest.mark.parametrize("address", ["orc.res::armor", "text.tres::boss.hp", "camp.scn::.:size"])
def test_a_binary_file_is_never_written(root, address):
    with pytest.raises(BalanceLabError, match="binary file cannot be edited"):
        Project(root).edited({address: 9})


def test_without_godot_the_message_says_so(write_files, monkeypatch):
    monkeypatch.setenv("GODOT", "no-such-godot")
    with pytest.raises(BalanceLabError, match="a binary file is read through Godot"):
        Project(write_files({"a.res": b"RSRC"})).tree("a.res")
