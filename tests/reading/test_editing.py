import difflib
import random
import shutil

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.machine import f32
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import leaves
from tests.reading.engine import ask, identical
from tests.reading.game import FILES, external, resource

CLAMPED = "extends Resource\n@export var armor := 5:\n\tset(value):\n\t\tarmor = mini(value, 50)\n"


@pytest.fixture
def project(write_files):
    return Project(write_files(FILES | {"c.gd": CLAMPED, "c.tres": resource("c.gd")}))


def changed_lines(project):
    lines = project.diff().splitlines()
    return [line for line in lines if line[:1] in "+-" and line[:3] not in ("+++", "---")]


def everything(project):
    files = [f"res://{name}" for name in FILES if not name.endswith((".godot", ".gd"))]
    return [value for file in [*files, "rules.gd"] for value in leaves(project.tree(file))]


def editable(project):
    """Not what is computed, a row's key, an enum's member or the mode of a Curve's point."""
    fixed = (
        "BOSS",
        "Tier.",
        "_data[3]",
        "_data[4]",
        "_data[8]",
        "_data[9]",
        "_data[0]",
        "_data[5]",
    )
    return [
        value
        for value in everything(project)
        if not any(part in value.address for part in fixed)
        and not (value.file.endswith("sv") and value.address.endswith(".id"))
    ]


def another(rng, value):
    old = value.value
    if isinstance(old, bool):
        return not old
    if isinstance(old, str):
        return rng.choice(["new", 'a "b", c', "é\\ 🐉", "x; y = 1"]) + str(rng.random())
    if value.label:
        return 5 if old != 5 else 4
    if isinstance(old, int):
        return old + rng.randint(1, 99)
    return abs(old) + rng.choice([1.0, 0.125, round(rng.uniform(0.01, 99), 6)])


def test_godot_reads_back_random_edits_and_nothing_else_moves(godot, tmp_path, write_files):
    root = write_files({f"game/{name}": text for name, text in FILES.items()}) / "game"
    rng = random.Random(3)
    for turn in range(8):
        copy = shutil.copytree(root, tmp_path / str(turn))
        before = Project(copy)
        # One resource has several addresses. Those that lead into another file are left to it.
        own = [
            v for v in editable(before) if "extras" not in v.address and "units[1]" not in v.address
        ]
        # What inherits from an edited scene moves with it, so each turn edits one of the three.
        scenes = ["soldier", "sniper", "squad"]
        scenes.pop(turn % 3)
        own = [value for value in own if not any(name in value.address for name in scenes)]
        wanted = {value.address: another(rng, value) for value in rng.sample(own, 70)}
        before.edited(wanted).write()
        engine = ask(godot, copy, [value.address for value in own])
        for value in own:
            expected, held = wanted.get(value.address, value.value), engine[value.address]
            if isinstance(expected, float) and value.file.endswith("sv"):
                held = float(held)
            narrowed = isinstance(expected, float) and identical(f32(expected), held)
            assert identical(expected, held) or narrowed, (value, expected, held)


def test_one_edit_changes_one_span_or_only_adds_lines(project):
    rng = random.Random(5)
    for value in editable(project):
        edited = project.edited({value.address: another(rng, value)})
        ((name, content),) = edited.patched_files.items()
        old, new = FILES[name], content.decode()
        if "\r\n" in old:
            assert new.count("\n") == new.count("\r\n")
        if value.origin == "file":
            assert f"res://{name}" == value.file
            head = len(
                next(old[:n] for n in range(len(old) + 1) if old[n : n + 1] != new[n : n + 1])
            )
            tail = next(
                n for n in range(len(old) + 1) if old[::-1][n : n + 1] != new[::-1][n : n + 1]
            )
            removed = old[head : max(head, len(old) - tail)]
            assert len(removed) <= len(str(value.value)) + 4, (value, removed)
            assert old[:head].count("\n") + 1 == value.line
        else:
            matcher = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines())
            assert {tag for tag, *_ in matcher.get_opcodes()} == {"equal", "insert"}, value
            assert name != "soldier.tscn" or "soldier.tscn" in value.address


@pytest.mark.parametrize(
    ("assignment", "lines"),
    [
        ("wolf.tres::hp=30", ["-hp = 22 ; was 20", "+hp = 30 ; was 20"]),
        ("wolf.tres::hp=22", []),
        ("wolf.tres::speed=4", ["-speed = 3", "+speed = 4"]),
        ("rat.tres::speed=4", ["+speed = 4.0"]),
        ("rat.tres::hp=4.0", ["+hp = 4"]),
        ("rat.tres::kind=ranged", ["+kind = 4"]),
        ("rat.tres::id=12", ['+id = &"12"']),
        ("rat.tres::costs[1]=11", ["+costs = Array[int]([5, 11])"]),
        ("rat.tres::push.y=3", ["+push = Vector2(0.1, 3)"]),
        ("soldier.tscn::Idle:wait_time=2", ["+wait_time = 2.0"]),
        ("trap.tscn::code::BASE=5", ["-const BASE := 4", "+const BASE := 5"]),
        (
            "rules.gd::damage/raw#1=3",
            ["-\tvar raw = attack * 2 - armor", "+\tvar raw = attack * 3 - armor"],
        ),
        ("items.csv::axe.weight=4.5", ['-axe,"14",4,TRUE,heavy', '+axe,"14",4.5,TRUE,heavy']),
        ("items.csv::axe.rare=false", ['-axe,"14",4,TRUE,heavy', '+axe,"14",4,FALSE,heavy']),
    ],
)
def test_the_text_of_an_edit(project, assignment, lines):
    assert changed_lines(project.edited(dict([project.parse_assignment(assignment)]))) == lines


def test_an_override_inside_an_instance_survives_the_editor(project):
    edited = project.edited({"squad.tscn::A/Left Arm/Gun:hp": 1})
    assert edited.text("squad.tscn").endswith(
        '[node name="Gun" parent="A/Left Arm"]\nhp = 1\n\n[editable path="A"]'
    )
    assert edited.value("squad.tscn::B/Left Arm/Gun:hp") == 20


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"wolf.tres::hp": 2.5}, "whole number"),
        ({"wolf.tres::hp": True}, "takes a number"),
        ({"wolf.tres::hp": "many"}, "takes a number"),
        ({"wolf.tres::flying": 1}, "true or false"),
        ({"wolf.tres::title": 1}, "takes text"),
        ({"wolf.tres::speed": float("nan")}, "not a number that it can hold"),
        ({"wolf.tres::loose": 2**70}, "not a number that it can hold"),
        ({"wolf.tres::hp": 501}, "at least 1 and at most 500"),
        ({"wolf.tres::kind": 2}, "not a member of its enum"),
        ({"wolf.tres::hidden": 2}, "set res://unit.gd::hidden"),
        ({"wolf.tres::costs": 2}, "not a single value"),
        ({"soldier.tscn::Timer:wait_time": 0}, "outside its range"),
        ({"soldier.tscn::Timer:process_callback": 2}, "outside its range"),
        ({"rules.gd::BOSS": 2}, "computed"),
        ({"level.tres::curve@0.5": 0.2}, "follows from its points"),
        ({"c.tres::armor": 80}, "would hold 50"),
        ({"wolf.tres::hp": 5, "level.tres::units[1].hp": 6}, "another of these edits"),
    ],
)
def test_refusals(project, values, message):
    with pytest.raises(BalanceLabError, match=message):
        project.edited(values)


def test_a_what_if_reaches_what_depends_on_it_and_leaves_the_original(project):
    edited = project.edited({"rules.gd::BASE": 2}).edited({"unit.gd::hp": 11})
    assert (edited.value("rules.gd::BOSS"), edited.value("rat.tres::hp")) == (24, 11)
    assert (project.value("rules.gd::BOSS"), project.value("rat.tres::hp")) == (480, 10)
    assert [(edit.old, edit.new) for edit in edited.edits] == [(40, 2), (10, 11)]
    assert edited.edited({"rules.gd::BASE": 40}).patched_files.keys() == {"unit.gd"}


def test_an_edit_says_when_its_resource_is_shared(write_files):
    project = Project(write_files(FILES | {"other.tres": FILES["level.tres"]}))
    shared, own = project.edited({"level.tres::units[1].hp": 5, "level.tres::units[0].hp": 5}).edits
    assert "res://wolf.tres is used by res://level.tres, res://other.tres" in shared.notes[0]
    assert own.notes == ()


def test_a_stale_file_stops_every_write(project):
    edited = project.edited({"bat.tres::hp": 5, "wolf.tres::hp": 5})
    (project.root / "wolf.tres").write_text("newer")
    with pytest.raises(BalanceLabError, match="changed after it was read"):
        edited.write()
    assert (project.root / "bat.tres").read_bytes() == FILES["bat.tres"].encode()
    assert (project.root / "wolf.tres").read_text() == "newer"


def test_a_setters_copy_is_traced_to_the_line_that_assigns_it(write_files):
    script = "extends Resource\n@export var stats: Resource:\n\tset(value):\n"
    script += "\t\tstats = value.duplicate()\n"
    holder = resource("own.gd", 'stats = ExtResource("w")', external("wolf.tres", "w"))
    project = Project(write_files(FILES | {"own.gd": script, "own.tres": holder}))
    found = project.read("own.tres::stats.hp")
    assert (found.value, found.origin, found.file, found.line) == (22, "file", "res://own.tres", 8)
    with pytest.raises(BalanceLabError, match="the resource that it is made from"):
        project.edited({"own.tres::stats.hp": 5})
