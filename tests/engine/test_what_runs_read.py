"""A stored run outlives edits to files that it did not read, and none to a file that it did."""

import struct
import zlib

import pytest

import balance_lab
from balance_lab.runners.engine.process import GodotProcess
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import touched
from tests.engine.playing import batch_of, data_of

LEVEL = """[gd_resource type="Resource" format=3]
[sub_resource type="CircleShape2D" id="reach"]
radius = {0}.0
[resource]
metadata/hp = {0}
metadata/reach = SubResource("reach")
"""
OUTER = """[gd_resource type="Resource" format=3]
[ext_resource type="Resource" path="res://nested.tres" id="1"]
[resource]
metadata/inner = ExtResource("1")
"""
BOT = """extends RefCounted
static var early: int = load("res://early.tres").get_meta("hp")
const HELD = preload("res://held.tres")

func play(run):
	return {"won": true, "metrics": {"hp": hp(run.level), "luck": randi()}}

func hp(level):
	match level:
		"early": return early
		"held": return HELD.get_meta("hp")
		"nested": return load("res://outer.tres").get_meta("inner").get_meta("hp")
		"json": return int(FileAccess.open("res://./json.json", FileAccess.READ).get_as_text())
		"leaked":
			var orphan := CollisionShape2D.new()
			orphan.shape = load("res://leaked.tres").get_meta("reach")
			return orphan.shape.radius
	if ResourceLoader.exists("res://%s.gd" % level):
		return load("res://%s.gd" % level).hp()
	return load("res://%s.tres" % level).get_meta("hp")
"""
FOLDED = 'const HP = preload("res://folded.json").data\nstatic func hp(): return HP\n'
COPIED = """static func hp():
	DirAccess.copy_absolute("res://copied.json", "user://save")
	return int(FileAccess.get_file_as_string("user://save"))
"""
READ = 'int(FileAccess.get_file_as_string("res://hp.json"))'
IN_METADATA = f"""static func hp():
	if not {{0}}.has_meta("hp"): {{0}}.set_meta("hp", {READ})
	return {{0}}.get_meta("hp")
"""
READ_ONCE = {
    "node": f"""extends Node
static var only = new()
var known := 0
static func hp():
	if not only.known: only.known = {READ}
	return only.known
""",
    "graph": f"""static var graph := AStar2D.new()
static func hp():
	if not graph.has_point(0): graph.add_point(0, Vector2.ZERO, {READ})
	return graph.get_point_weight_scale(0)
""",
    "engine": IN_METADATA.format("Engine"),
    "root": IN_METADATA.format("Engine.get_main_loop().root"),
    "setting": f"""static func hp():
	if not ProjectSettings.has_setting("a/hp"): ProjectSettings.set_setting("a/hp", {READ})
	return ProjectSettings.get_setting("a/hp")
""",
    "named": 'const PATH = "res://hp.json"\nstatic func hp(): return preload(PATH).data\n',
}
PACKED = 'static func hp(): return FileAccess.open_compressed("res://hp.json", 1, 1).get_8()\n'
PLAN = """[runner]
bot = "bot.gd"
[matrix]
levels = ["one", "two"]
styles = ["casual", "pro"]
inputs = ["mouse"]
[engine]
repeat_check = false
"""
RESOURCES = ("one", "two", "early", "held", "nested", "leaked")
TABLES = ("json", "folded", "copied")


def file_of(level, hp):
    is_table = level in TABLES
    return {f"{level}.json": str(hp)} if is_table else {f"{level}.tres": LEVEL.format(hp)}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("reads")
    files = {"project.godot": "", "bot.gd": BOT, "outer.tres": OUTER, "balance_lab.toml": PLAN}
    files |= {"folded.gd": FOLDED, "copied.gd": COPIED, "packed.gd": PACKED, "hp.json": "1"}
    files |= {f"{way}.gd": script for way, script in READ_ONCE.items()}
    for level in RESOURCES + TABLES:
        files |= file_of(level, 1)
    for name, text in files.items():
        (root / name).write_text(text)
    return root


@pytest.fixture
def launches(monkeypatch):
    made, connect = [], GodotProcess.connect
    monkeypatch.setattr(GodotProcess, "connect", lambda own: made.append(1) or connect(own))
    return made


def hp_of(engine, root, level, edit=None, seeds=(0, 1)):
    patches = {name: text.encode() for name, text in (edit or {}).items()}
    outcomes = engine.play(data_of(root, patches), batch_of(level, seeds))
    assert not outcomes.failures
    return set(outcomes.metrics["hp"].tolist())


def test_an_edit_reaches_each_run_that_read_the_file_by_any_way(runner, root):
    engine = runner("bot.gd")
    for level in RESOURCES[1:] + TABLES:
        assert hp_of(engine, root, level) == {1}, level
        assert hp_of(engine, root, level, file_of(level, 2)) == {2}, level


@pytest.mark.parametrize("way", READ_ONCE)
def test_an_edit_reaches_the_runs_that_found_the_value_already_read(runner, root, way):
    engine = runner("bot.gd")
    assert hp_of(engine, root, way, seeds=range(4)) == {1}
    assert hp_of(engine, root, way, {"hp.json": "2"}, seeds=range(4)) == {2}


def test_a_compressed_file_counts_as_read(runner, root):
    engine = runner("bot.gd")
    for hp in (1, 2):
        block = zlib.compress(bytes([hp]))
        content = b"GCPF" + struct.pack("<4I", 1, 4096, 1, len(block)) + block + b"GCPF"
        outcomes = engine.play(data_of(root, {"hp.json": content}), batch_of("packed", [0]))
        assert outcomes.metrics["hp"].tolist() == [hp]


def test_an_edit_to_one_level_keeps_the_runs_of_another(runner, root, played):
    engine = runner("bot.gd")
    for level in ("two", "one", "json"):
        hp_of(engine, root, level, seeds=[5, 6])
    played.clear()
    (root / "two.tres").write_text(LEVEL.format(3))
    try:
        engine = runner("bot.gd")
        found = [hp_of(engine, root, level, seeds=[5, 6]) for level in ("one", "json", "two")]
    finally:
        (root / "two.tres").write_text(LEVEL.format(1))
    assert (found, played) == ([{1}, {1}, {3}], [5, 6])


def test_a_process_that_holds_nothing_of_a_file_plays_its_candidates(runner, root, launches):
    engine = runner("bot.gd", store_runs=False)
    for hp in (2, 3, 4):
        assert hp_of(engine, root, "one", file_of("one", hp)) == {hp}
    assert hp_of(engine, root, "one") == {1}
    assert len(launches) == 1


def test_a_level_whose_runs_never_read_the_file_needs_few_runs_and_then_none(godot, root, played):
    with balance_lab.open_lab(root, jobs=1, godot=godot) as lab:
        cells = [CellSubject.of(lab.plan, cell) for cell in lab.plan.cells(lab.data)]
        games = [{}, {"two.tres::metadata/hp": 7}]
        assert touched(lab, cells, games, "confirm", (20, 80), "") == cells[2:]
        assert len(played) == 2 * 40 + 2 * 2 * 2
        played.clear()
        assert touched(lab, cells[:2], games, "search", (20, 80), "") == []
        assert not played
