"""A shortcut is taken where it changes no run, and nowhere else."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from balance_lab.runners.engine import repeat_check
from balance_lab.runners.engine.shortcut_trial import offered
from balance_lab.runners.engine.stand_ins import as_shipped
from balance_lab.runners.engine.worker import Worker
from tests.engine.playing import batch_of, data_of, table

BOT = """extends Node

func play(run):
	var actor = load("res://actor.tscn").instantiate()
	actor.level = run.level
	run.start_scene(actor)
	await run.wait(0.5)
	var stats = load("res://stats.tres")
	stats.set_meta("hp", stats.get_meta("hp") + 1)
	var metrics = {"hp": stats.get_meta("hp"), "own": run.stream("own").randi()}
	if run.level == "reloads":
		stats = null
		metrics.again = load("res://stats.tres").get_meta("hp")
	if run.level == "saves":
		ResourceSaver.save(stats)
	if run.level == "watches":
		metrics.shade = actor.modulate.a
	return {"won": true, "metrics": metrics}
"""
BASE = "extends Node2D\nfunc _draw():\n\tdraw_circle(Vector2.ZERO, 1, Color.RED)"
ACTOR = """extends "base.gd"
var level := ""
func _draw() -> void:
	super()
	if level == "shakes":
		preload("shaker.gd").shake()
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://actor.gd" id="1"]
[sub_resource type="Animation" id="pulse"]
loop_mode = 1
tracks/0/type = "value"
tracks/0/path = NodePath(".:modulate")
tracks/0/keys = {"times": PackedFloat32Array(0, 0.9), "transitions": PackedFloat32Array(1, 1),
"update": 0, "values": [Color(1, 1, 1, 1), Color(1, 1, 1, 0)]}
[sub_resource type="AnimationLibrary" id="all"]
_data = {"pulse": SubResource("pulse")}
[node name="Actor" type="Node2D"]
script = ExtResource("1")
[node name="Player" type="AnimationPlayer" parent="."]
libraries = {"": SubResource("all")}
autoplay = "pulse"
[node name="Smoke" type="CPUParticles2D" parent="."]
"""
FILES = {
    "project.godot": "",
    "bot.gd": BOT,
    "base.gd": BASE,
    "actor.gd": ACTOR,
    "shaker.gd": "static func shake(): randf()\n",
    "actor.tscn": SCENE,
    "stats.tres": '[gd_resource type="Resource" format=3]\n[resource]\nmetadata/hp = 1\n',
}
ALL = {"drawing", "loading", "animation", "particles"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("shortcuts")
    for name, text in FILES.items():
        (root / name).write_text(text)
    return root


@pytest.fixture
def taken(monkeypatch):
    """The shortcuts that each run has used."""
    used, take = [], Worker._take

    def noting(worker, result, job):
        used.append(set(result.get("shortcuts", ())))
        return take(worker, result, job)

    monkeypatch.setattr(Worker, "_take", noting)
    return used


def news_of(engine):
    news = []
    engine.listener = SimpleNamespace(task=lambda label: nullcontext(), tell=news.append)
    return news


@pytest.mark.parametrize(
    ("level", "harmful", "said"),
    [
        ("plain", "", ""),
        ("saves", "loading", ""),
        ("shakes", "drawing", "skipping _draw"),
        ("reloads", "loading", "keeping files loaded"),
        ("watches", "animation", "stopping looping animations"),
    ],
)
def test_only_what_changes_no_run_is_taken(runner, root, taken, level, harmful, said):
    batch = batch_of(level, range(20))
    engine = runner("bot.gd", repeat_check=True, store_runs=False)
    news = news_of(engine)
    fast = engine.play(data_of(root), batch)
    assert not fast.failures
    assert taken[-1] == ALL - {harmful}
    refusals = [one.partition(": ")[2] for one in news if "not taken" in one]
    assert refusals == [f"{said}."] * bool(said)
    assert any("thinning particles" in one for one in news)

    taken.clear()
    assert table(runner("bot.gd", store_runs=False).play(data_of(root), batch)) == table(fast)
    assert len(taken) >= 20 and not any(taken)


def test_a_slow_game_is_checked_with_two_more_runs_and_only_once(runner, root, taken, monkeypatch):
    monkeypatch.setattr(repeat_check, "SLOW_SECONDS", 0)
    for seeds, played in ((range(8), 8 + 2), (range(12), 4)):
        taken.clear()
        engine = runner("bot.gd", repeat_check=True, shortcuts=["drawing"])
        news = news_of(engine)
        engine.play(data_of(root), batch_of("plain", seeds))
        assert sum("min for each 1,000 with --jobs 1" in one for one in news) == 1
        assert (len(taken), taken[-1]) == (played, {"drawing"})


@pytest.mark.parametrize(
    ("body", "is_skipped"),
    [
        ("var at := 1\n\tat += 1\n\tdraw_line(a, b, c)  # hp = randf()", True),
        ("hp -= 1", False),
        ("if hp: target.hp = 0", False),
        ("draw_circle(jitter(), 1, c)", False),
        ("hit.emit()", False),
        ("bullets.pop_back()", False),
        ("bullets.clear()", False),
        ("queue_free()", False),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_draw_that_leaves_a_trace_gets_no_switch(body, is_skipped, line_end):
    script = f"func _draw():\n\n\t{body}\nfunc jitter():\n\treturn randf_range(0, 1)\n"
    original = script.replace("\n", line_end).encode()
    shipped = as_shipped("a.gd", original)
    assert (shipped != original) == is_skipped
    assert shipped.splitlines()[1 : script.count("\n")] == original.splitlines()[1:]


@pytest.mark.parametrize(
    ("line", "is_offered"),
    [
        ("$Sprite.frame = 2", True),
        ("if $Sprite.frame == 2: hit()", False),
        ("frame_changed", False),
    ],
)
def test_animation_is_left_alone_in_a_game_that_asks_for_frames(write_files, line, is_offered):
    root = write_files({"a.gd": line})
    assert ("animation" in offered(True, root, ["a.gd"])) == is_offered
    assert offered(False, root, ["a.gd"]) == ()
