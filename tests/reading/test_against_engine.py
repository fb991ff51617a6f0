"""Odd files, beyond the conformance set. Real Godot says what each of them means."""

import contextlib
import random
import re

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.survey import survey
from balance_lab.gamedata.value import leaves
from tests.reading.engine import LOADS, ask, identical
from tests.reading.game import FILES, external, resource, scene

BODIES = [
    *(f"speed = {text}\nhp = 7" for text in (
        ".5", "+1.0", "5.", "1e", "1.e2", "1_000", "0x10", "1,5", "Infinity", "-nan", "- 1",
        "1.5.2", "null", "true", '"2.5"', '"x"', "[1]", "1 2", "5 ; c", "\n\n4", "#fff",
        "1e999", "007",
    )),
    *(f"hp = {text}" for text in (
        "True", '"12"', '"1x2"', "1e3", "-0.9", "inf", "nan", "9223372036854775808", "9" * 25, "",
        "3 hp = 4", '3 "hp" = 5', "3\nh p = 6", "3\nrubbish", "3\n[resource]", "3\n[node]",
        "3\n= 4",
    )),
    *(f"title = {text}" for text in (
        r'"\u00e9\u4e2d\u00c3\u00a9"', r'"\q\'\b"', r'"\u12"', "'a'", '&"a"', '@"a"',
        'NodePath("a")', "5", '"open', '"a" "b"', '^"a"',
    )),
    *(f"push = {text}" for text in (
        "Vector2(1)", "Vector2(1, 2,)", "Vector2 ( 1 ; c,\n, inf )", "Vector2i(1.9, 5000000000)",
        "Vector3(1, 2, 3)", "Vector2(1, x)", "Vector2()", "Vec(1, 2)",
    )),
    *(f"costs = {text}" for text in (
        "[1.5, true,]", "[1,,2]", "[1 2]", '[1, "x"]', "Array[float]([1.5])",
        'Array[int]([1, "x"])', "PackedInt32Array(4, 5)", "Array([1])", "[]", "null",
        "Array[Nope]([1])",
    )),
    "odds = [1, 0.1]",
    "odds = PackedFloat64Array(0.1)",
    "loose = PackedByteArray(300, -1)",
    'loose = PackedByteArray("!")',
    "loose = PackedVector2Array(1, 2, 3)",
    'loose = PackedStringArray("a",)',
    'loose = {1: 1, 1.5: 2, true: 3, "a": 4, &"a": 5, Vector2i(1, 2): 6,}',
    "loose = Dictionary[float, int]({1: 2.5})",
    "loose = {a: 1}",
    'loose = Resource("res://rat.tres")',
    'loose = Resource("res://gone.tres")',
    'loose = SubResource("nowhere")',
    'loose = ExtResource("nowhere")',
    "flying = 2",
    "hidden = 9",
    'hp = 3\nscript = ExtResource("s")\nspeed = 2.0',
    "größe = 2.0",
]  # fmt: skip

ROOT = '[node name="A" type="Node2D"]\nscript = ExtResource("a")\n'
HEIR = '[node name="A" instance=ExtResource("b")]\n'
ACTOR, BASE, GONE = (
    external("actor.gd", "a"),
    external("soldier.tscn", "b"),
    external("g.tres", "g"),
)
ODD = {f"odd_{index}.tres": resource("unit.gd", body) for index, body in enumerate(BODIES)} | {
    "unused_missing.tres": resource("unit.gd", "", GONE),
    "missing_in_dictionary.tres": resource(
        "unit.gd", 'loose = {"a": ExtResource("g"), "b": 2}', GONE
    ),
    "missing_in_array.tres": resource("unit.gd", 'loose = [ExtResource("g")]', GONE),
    "needs_broken.tres": resource(
        "unit.gd", 'loose = ExtResource("x")', external("odd_0.tres", "x")
    ),
    "itself.tres": resource("unit.gd", 'loose = ExtResource("x")', external("itself.tres", "x")),
    "future.tres": resource("unit.gd").replace("format=3", "format=5"),
    "no_class.tres": resource("unit.gd").replace('type="Resource"', 'type="Nope"'),
    "headless.tres": "[resource]\n",
    "empty.tres": "",
    "empty.tscn": scene(""),
    "missing_in_node.tscn": scene(ROOT + 'stats = ExtResource("g")\nhp = 3', ACTOR, GONE),
    "derailed.tscn": scene(
        ROOT + 'extras = Array[Resource]([ExtResource("g")])\nhp = 3\nspeed = 2.0\n', ACTOR, GONE
    ),
    "derailed_node.tscn": scene(
        ROOT + 'extras = [ExtResource("g")]\n\n[node name="B" type="Timer" parent="."]\n'
        "wait_time = 2.0\nhp = 4\n",
        ACTOR,
        GONE,
    ),
    "reaching.gd": "extends Node2D\n@export var gap := 1.0:\n\tset(value):\n\t\tgap = value\n"
    "\t\t$Timer.wait_time = value\n",
    "reaching.tscn": scene(
        ROOT + '[node name="Timer" type="Timer" parent="."]\nwait_time = 2.0\n',
        external("reaching.gd", "a"),
    ),
    "reached.tscn": scene(HEIR + "gap = 5.0\n", external("reaching.tscn", "b")),
    "missing_base.tscn": scene(HEIR, external("gone.tscn", "b")),
    "own_base.tscn": scene(HEIR, external("own_base.tscn", "b")),
    "two_roots.tscn": scene(ROOT + ROOT, ACTOR),
    "vanished.tscn": scene(HEIR + '[node name="Lost" parent="."]\nhp = 1\n', BASE),
    "veteran.gd": 'extends "res://actor.gd"\n@export var rank := 2\n'
    "func _init():\n\thp = 99\n\tspeed = 1.0\n\trank = 5\n",
    "new_script.tscn": scene(
        HEIR + 'script = ExtResource("v")\n', BASE, external("veteran.gd", "v")
    ),
    "no_script.tscn": scene(HEIR + "script = null\nhp = 2\n", BASE),
    "quick.gd": "extends Timer\nfunc _init():\n\twait_time = 3.0\n",
    "quick.tscn": scene(
        '[node name="A" type="Timer"]\nwait_time = 2.0\nscript = ExtResource("q")\n',
        external("quick.gd", "q"),
    ),
    "no_wait.tscn": scene('[node name="A" type="Timer"]\nwait_time = -1.0\nspeed = 2\n'),
    "catch_all.gd": "extends Resource\n@export var hp := 1\n"
    'func _set(key, value):\n\tif key == "health":\n\t\thp = value\n\treturn key == "health"\n',
    "catch_all.tres": resource("catch_all.gd", "health = 70"),
    "loose.json": '\ufeff{"a": [1, 2,], "a": [3, 1.,], "b": "\\u00e9\\ud83d\\udc09\n", "c": 007,}',
    "commented.json": '{"a": 1 // one\n}',
    "two.json": "1 2",
}


def test_no_value_differs_and_the_same_files_are_refused(godot, write_files):
    root = write_files(FILES | ODD)
    project = Project(root)
    values, refused = [], set()
    files = [path for path in project.glob("*") if not path.endswith((".gd", ".godot"))]
    for path in files:
        try:
            values += leaves(project.tree(path))
        except BalanceLabError:
            refused.add(path)
    values += map(project.read, ["soldier.tscn::Idle:wait_time", "level.tres::curve@0.3"])
    engine = ask(godot, root, [*files, *(value.address for value in values)])
    disputed = [path for path in files if (path in refused) == (engine[path] is LOADS)]
    assert [(path, project.text(path)[-50:]) for path in disputed] == []
    known = [value for value in values if value.value is not None]
    wrong = [value for value in known if not identical(value.value, engine[value.address])]
    assert [
        (project.text(one.address.split("::")[0])[-40:], one, engine[one.address]) for one in wrong
    ] == []
    assert len(known) > 0.98 * len(values) > 1000
    assert len(refused) > 30


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("wolf.tres::hpp", "Did you mean 'hp'"),
        ("wolff.tres::hp", "Did you mean 'res://wolf.tres'"),
        ("wolf.tres::costs[3]", "It has 3 items"),
        ("wolf.tres::costs", "not a single value"),
        ("wolf.tres::costs[", "cannot read"),
        ("wolf.tres::hp@0.5", "Only a Curve"),
        ("level.tres::units[2].hp", "It is null"),
        ("soldier.tscn::hp", r"soldier.tscn::\.:hp"),
        ("soldier.tscn::Soldier:hp", "goes by a dot"),
        ("soldier.tscn::Timr:wait_time", "Did you mean 'Timer'"),
        ("no_wait.tscn::.:wait_time", "may refuse or clamp"),
        ("no_wait.tscn::.:speed", "Godot ignores that line"),
        ("missing_in_node.tscn::.:stats.hp", "g.tres, which is missing"),
        ("sharp.tres::hp", "no class in it has the file's name"),
        ("packed.res::hp", "Godot"),
        ("misfit.tres::hp", "extends Node2D, not Resource"),
        ("../outside.tres::hp", "not inside the Godot project"),
    ],
)
def test_what_cannot_be_read_says_why(write_files, address, message):
    extra = {"Unit.cs": "", "sharp.tres": resource("Unit.cs", "hp = 3"), "packed.res": b"RSRC\xff"}
    project = Project(write_files(FILES | ODD | extra | {"misfit.tres": resource("actor.gd")}))
    with pytest.raises(BalanceLabError, match=message):
        project.value(address)


def test_a_script_on_a_3d_model_is_read_and_edited(write_files):
    body = (
        '[node name="Orc" instance=ExtResource("m")]\nscript = ExtResource("a")\nhp = 3\n\n'
        '[node name="Reload" type="Timer" parent="Rig/Hand"]\nwait_time = 2.0\n'
    )
    files = {"orc.glb": b"glTF", "orc.gd": "extends Node3D\n@export var hp := 1\n"}
    files["orc.tscn"] = scene(body, external("orc.glb", "m"), external("orc.gd", "a"))
    project = Project(write_files(files)).edited({"orc.tscn::Rig/Hand/Reload:wait_time": 4})
    assert [value.value for value in leaves(project.tree("orc.tscn"))] == [3, 4.0]


def test_glob_sees_what_the_editor_sees_in_natural_order(write_files):
    names = ["l_10", "l_2", "a/l_1", ".godot/x", "skip/x", "addons/p/x", "nested/x"]
    files = {f"{name}.tres": "" for name in names}
    project = Project(write_files(files | {"skip/.gdignore": "", "nested/project.godot": ""}))
    assert project.glob("**/*.tres") == ["res://a/l_1.tres", "res://l_2.tres", "res://l_10.tres"]
    assert project.glob("res://addons/**") == ["res://addons/p/x.tres"]


def test_what_is_too_large_or_too_deep_is_refused(write_files):
    def doubling(index):
        body = 'loose = [ExtResource("x"), ExtResource("x")]' if index else ""
        return resource("unit.gd", body, external(f"chain_{index - 1}.tres", "x"))

    root = write_files(FILES | {f"chain_{index}.tres": doubling(index) for index in range(300)})
    with (root / "huge.json").open("wb") as file:
        file.truncate(65 * 2**20)
    project = Project(root)
    for file, cause in [
        ("huge.json", "over 64 MB"),
        ("chain_299.tres", "lead one to the next"),
        ("chain_40.tres", "over 500,000 values"),
    ]:
        with pytest.raises(BalanceLabError, match=cause):
            project.tree(file)
    assert project.value("chain_40.tres::loose[1].loose[0].hp") == 10


def test_a_damaged_project_yields_only_clean_errors(write_files):
    rng = random.Random(11)
    root = write_files(FILES)
    words = re.compile(r'"[^"\n]*"|[\w.]+')
    names = [name for name in FILES if not name.endswith(".gd")]
    pool = [word for name in names for word in words.findall(FILES[name])]
    pool += ['""', '".."', '"/"', "[]", "{}", "null", "nan", 'SubResource("a")', "Vector2(1, 2)"]
    edits = 0
    for _ in range(250):
        name = rng.choice(names)
        text = FILES[name]
        for _ in range(rng.randint(1, 2)):
            word = rng.choice(list(words.finditer(text)))
            alike = [one for one in pool if one[0] == word[0][0] == '"']
            text = text[: word.start()] + rng.choice(alike or pool) + text[word.end() :]
        (root / name).write_bytes(text.encode())
        project = Project(root)
        survey(project, [f"res://{name}"])
        with contextlib.suppress(BalanceLabError):
            values = list(leaves(project.tree(name)))
            for value in rng.sample(values, min(2, len(values))):
                edits += len(project.edited({value.address: 2}).patched_files)
        (root / name).write_bytes(FILES[name].encode())
    assert edits > 20
