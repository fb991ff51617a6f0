"""The dock in the real editor. An editor is slow to start, so each test tells a long story."""

import sys
from contextlib import closing

import psutil
import pytest

import balance_lab as api
from balance_lab.runners.sources import scan
from balance_lab.scaffold.dock import PROGRAM_NOTE
from tests.cli.running import balance_lab
from tests.dock.editor import Editor
from tests.jobs.asking import edit, is_alive, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the editor's home is moved by XDG")

LEVEL_2 = 'resource("res://levels/2.tres")'
SWITCH = 'editor.set_plugin_enabled("balance_lab", {})'


def family(editor):
    """The server, and all that it has started."""
    server = psutil.Process(int(editor.do("dock().server.process_id")))
    return [server, *server.children(recursive=True)]


def wins(game, runner):
    words = ("simulate", "--level", 2, "--project", game, "--runner", runner, "--jobs", 1, "--json")
    (cell,) = balance_lab(*words).document["cells"]
    rate, low, high = (100 * cell[f"win_rate{end}"] for end in ("", "_ci_low", "_ci_high"))
    return f"{rate:.1f}% ({low:.1f}-{high:.1f}%), band 60-80%"


def break_and_fix(editor, game, runner):
    editor.do(f'change({LEVEL_2}, "odds", 0.2)')
    editor.do("save()")
    assert wins_shown(editor, "Level 2 is too hard") == wins(game, runner)
    broken = (game / "levels/2.tres").read_text()
    editor.click("Find a fix")
    seen = editor.shows("[Apply]", "-odds = 0.2\n+odds = ", f"{runner} runner")
    new = seen.partition("+odds = ")[2].split()[0]
    assert 0.6 < float(new) < 0.8
    assert (game / "levels/2.tres").read_text() == broken

    editor.do(f'change({LEVEL_2}, "pay", 21)')
    editor.click("Apply")
    editor.shows("First save your changes in res://levels/2.tres")
    assert (game / "levels/2.tres").read_text() == broken
    editor.do(f'change({LEVEL_2}, "pay", 20)')

    editor.click("Apply")
    assert wins_shown(editor, "Wrote 1 change", "Level 2 is OK") == wins(game, runner)
    assert (game / "levels/2.tres").read_text() == broken.replace("odds = 0.2", f"odds = {new}")
    assert editor.do(f"{LEVEL_2}.odds") == float(new)


def wins_shown(editor, *texts):
    seen = editor.shows(*texts, without=["[Stop]", "has changed"])
    return next(line for line in seen.splitlines() if ", band " in line)


def test_a_level_is_broken_seen_fixed_and_applied_on_both_runners(godot, screen, game, tmp_path):
    edit(game / "balance_lab.toml", '[career]\nfirst_clear = "level.pay"', "")
    with closing(Editor(godot, game, tmp_path / "home")) as editor:
        assert "balance_lab" in editor.do("listed()")
        editor.do("settings.save()")
        before = scan(game).source_hash({})
        editor.do(SWITCH.format("true"))
        editor.shows("Level 1 is OK")
        until(lambda: "balance_lab" in (game / "project.godot").read_text())
        assert scan(game).source_hash({}) == before

        editor.do(f"editor.edit_resource({LEVEL_2})")
        editor.shows("[Level 2]", "Level 2 is OK", without=["[Find a fix]"])
        break_and_fix(editor, game, "kernel")
        edit(game / "balance_lab.toml", 'model = "model.py"', "[b]")
        editor.shows("balance_lab.toml:2", without=["Level 2 is"])
        edit(game / "balance_lab.toml", "[b]", "")
        editor.shows("engine runner")
        break_and_fix(editor, game, "engine")

        editor.click("Workbench")
        opened = editor.scratch / "opened"
        until(lambda: opened.exists() and opened.read_text() == editor.do("dock().server.url"))

        started = family(editor)
        for one in started:
            one.suspend()
        try:  # a server that hangs does not hold up the editor
            editor.click("Check")
            assert [editor.do(f"{n} + 1") for n in range(5)] == [1, 2, 3, 4, 5]
        finally:
            for one in started:
                one.resume()
        editor.do(SWITCH.format("false"))
        until(lambda: not any(map(is_alive, started)))
        assert not editor.script_errors()


BASE = """[gd_scene format=3]

[node name="Base" type="Timer"]
wait_time = 2.0
"""
FIELD = """[gd_scene format=3]

[ext_resource type="PackedScene" path="res://base.tscn" id="1"]

[node name="Field" type="Node"]

[node name="Clock" parent="." instance=ExtResource("1")]
"""
NESTED = """[gd_resource type="Resource" format=3]

[ext_resource type="Script" path="res://level.gd" id="1"]

[sub_resource type="Resource" id="inner"]
script = ExtResource("1")
odds = 0.25

[resource]
metadata/inner = [SubResource("inner")]
"""
INNER = 'resource("res://nested.tres").get_meta("inner")[0]'
CHOOSERS = 'dock().find_children("", "EditorFileDialog", true, false)'
CLOCK = 'editor.get_edited_scene_root().get_node("Clock")'


def test_it_starts_and_ends_the_tool_and_reloads_each_kind_of_file(godot, screen, game, tmp_path):
    program = (game / PROGRAM_NOTE).read_text()
    (game / PROGRAM_NOTE).unlink()
    for name, text in {"base.tscn": BASE, "field.tscn": FIELD, "nested.tres": NESTED}.items():
        (game / name).write_text(text)
    with (game / "project.godot").open("a") as settings:
        settings.write("\n[game]\n\nlives=3\n")
    with closing(Editor(godot, game, tmp_path / "home")) as editor:
        editor.do(SWITCH.format("true"))
        editor.shows("was not found", "pip install", "[Locate...]")
        (game / PROGRAM_NOTE).write_text(str(stub := tmp_path / "old"))
        stub.write_text("#!/bin/sh\necho '[b]serve[/b] needs an extra' >&2\n")
        stub.chmod(0o755)
        editor.click("Try again")
        editor.shows("has stopped", "[b]serve[/b] needs an extra", "pip install")
        editor.click("Locate...")
        until(lambda: editor.do(f"{CHOOSERS}.size()"))
        editor.do(f'{CHOOSERS}[0].emit_signal("file_selected", "{program}")')
        editor.shows("[Level 1]")
        editor.click("Auto")
        family(editor)[0].kill()
        editor.shows("has stopped", without=["pip install"])
        editor.click("Try again")
        editor.shows("not checked yet")

        files = ["base.tscn", "nested.tres", "rules.gd", "foes.json", "project.godot"]
        unsaved = f"Array(hold({[f'res://{name}' for name in files]}).unsaved())"
        editor.do('editor.edit_resource(resource("res://foes.json"))')
        editor.do('editor.edit_script(resource("res://bot.gd"))')
        editor.do('editor.open_scene_from_path("res://base.tscn")')
        editor.do('editor.open_scene_from_path("res://field.tscn")')
        editor.do('editor.edit_script(resource("res://rules.gd"))')
        editor.do('editor.inspect_object(resource("res://nested.tres"))')
        assert editor.do(unsaved) == []
        editor.do(f'change({CLOCK}, "one_shot", true)')
        editor.do(f'change({INNER}, "pay", 11)')
        editor.do('text_editor().insert_line_at(0, "# Ours.")')
        assert editor.do(unsaved) == ["res://field.tscn", "res://nested.tres", "res://rules.gd"]
        editor.do("editor.save_scene()")
        until(lambda: editor.do(unsaved) == [])

        new = {"base.tscn::.:wait_time": 5.0, "rules.gd::BOSS_HP": 77, "foes.json::[0].hp": 12}
        new |= {"nested.tres::metadata/inner[0].odds": 0.75, "project.godot::game/lives": 4}
        with api.open_lab(game) as lab:
            api.set_values(lab, new)
        editor.do("reload_held()")
        held = [f"{CLOCK}.wait_time", f"{INNER}.odds", 'settings.get_setting("game/lives")']
        assert [editor.do(one) for one in held] == [5.0, 0.75, 4]
        assert editor.do("editor.get_open_scene_roots()[0].wait_time") == 5.0
        assert "BOSS_HP := 77" in editor.do("text_editor().text")
        assert editor.do(unsaved) == []
        editor.do(f'change({CLOCK}, "one_shot", false)')
        editor.do('text_editor().insert_line_at(0, "# Later.")')
        editor.do("editor.save_scene()")
        until(lambda: "# Later." in (game / "rules.gd").read_text())
        editor.do("come_back()")
        editor.do('editor.edit_resource(resource("res://foes.json"))')
        assert editor.do("text_editor().text") == (game / "foes.json").read_text()
        assert editor.do("asked_about()") == ["project.godot"]  # either answer keeps the value
        assert "wait_time" not in (game / "field.tscn").read_text()
        assert {address: api.open_project(game).value(address) for address in new} == new
        assert not editor.script_errors()

        started = family(editor)
    until(lambda: not any(map(is_alive, started)))  # the editor was killed, as by a crash
