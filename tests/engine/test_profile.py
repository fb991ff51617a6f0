"""`profile` finds what a run spends its time on, and what it leaks."""

import jsonschema
import pytest

from balance_lab.results.schema import shipped_schema
from tests.cli.running import balance_lab

BOT = """extends Node2D
var frames := 0

func tick(run):
	if run.level == "breaks":
		return run.nothing
	for one in 2:
		add_child(load("res://bullet.tscn").instantiate())
	queue_redraw()
	if run.ticks == 600 and run.level == "leaks":
		dawdle()
		run.finish({"won": true})

func dawdle():
	OS.delay_msec(Time.get_ticks_msec())

func _draw():
	draw_circle(Vector2.ZERO, 1, Color.RED)
"""
PLAN = '[runner]\nbot = "bot.gd"\n[matrix]\nlevels = ["leaks", "endless", "breaks"]\n'


@pytest.fixture(scope="module")
def profile(tmp_path_factory, godot):
    root = tmp_path_factory.mktemp("profile")
    bullet = '[gd_scene format=3]\n[node name="Bullet" type="Node"]\n'
    files = {"project.godot": "", "balance_lab.toml": PLAN, "bot.gd": BOT, "bullet.tscn": bullet}
    for name, text in files.items():
        (root / name).write_text(text)
    return lambda *words: balance_lab("--project", root, "profile", "--godot", godot, *words)


def test_the_slow_function_and_the_leak_are_named(profile):
    result = profile("--json").document
    jsonschema.validate(result, shipped_schema("profile"))
    found = [(one["function"], one["calls"]) for one in result["functions"]]
    assert found[0] == ("dawdle", 1)
    assert {("tick", 600)} < set(found)
    assert [name for name, _ in found if "draw" in name] == ["_draw"]
    assert max(result["parts"], key=lambda one: one["seconds"])["part"] == "ticks"
    first, *_, last = result["node_counts"]
    assert last["nodes"] - first["nodes"] == 1200
    leak, slow, *others = result["advice"]
    assert "keep growing" in leak and "res://bullet.tscn" in leak
    assert "`dawdle` at res://bot.gd:15" in slow
    assert any("1,200 times" in one for one in others)


def test_an_endless_run_is_stopped_and_a_broken_one_is_told(profile):
    ran = profile("--level", "endless", "--max-seconds", 1)
    assert ran.code == 0 and "was stopped there" in " ".join(ran.out.split())
    ran = profile("--level", "breaks")
    assert ran.code == 3 and "res://bot.gd:6" in ran.err
