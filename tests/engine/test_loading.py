"""What failed to load voids the run and is named. Godot's other errors are told once."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from balance_lab.errors import RunError
from balance_lab.runners.base import Status
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.engine.worker import Worker
from tests.engine.playing import batch_of, contents, data_of, line_of

BOT = Path(__file__).with_name("lacking") / "bot.gd"
SETTINGS = '[application]\nconfig/features=PackedStringArray("4.99", "C#")\n'
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n"
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"/>'
TABLE = f".godot/imported/luck.table-{'0' * 32}"
EXTENSION = '[configuration]\nentry_symbol="start"\ncompatibility_minimum="4.4"\n[libraries]\n'


def scene(node, needs="", kind="Script"):
    external = f'[ext_resource type="{kind}" path="res://{needs}" id="1"]' if needs else ""
    return f'[gd_scene format=3]\n{external}\n[node name="Room" type="Node"]\n{node}\n'


SCRIPTED = '[node name="Foe" type="Node" parent="."]\nscript = ExtResource("1")'
PICTURED = '[node name="Foe" type="Sprite2D" parent="."]\ntexture = ExtResource("1")'
INSTANCED = '[node name="Foe" parent="." instance=ExtResource("1")]'
FILES = {
    "project.godot": SETTINGS,
    "bot.gd": BOT.read_text(),
    "script.tscn": scene(SCRIPTED, "gone foe.gd"),
    "nested.tscn": scene(INSTANCED, "script.tscn", "PackedScene"),
    "instance.tscn": scene(INSTANCED, "gone.tscn", "PackedScene"),
    "sharp.tscn": scene(SCRIPTED, "Trap.cs"),
    "Trap.cs": "public partial class Trap : Node {}",
    "class.tscn": scene('[node name="Foe" type="Gadget" parent="."]'),
    "base.tscn": scene(SCRIPTED, "flat.gd"),
    "flat.gd": "extends Node2D\n",
    "picture.tscn": scene(PICTURED, "gone.png", "Texture2D"),
    "stats.tres": '[gd_resource type="Resource" format=3]\n'
    '[ext_resource type="Script" path="res://gone.gd" id="1"]\n'
    '[resource]\nscript = ExtResource("1")\n',
    "square.svg": SQUARE,
    "corrupt.svg": "<svg",
    "pointer.png": POINTER,
    "waves.json": POINTER,
    "prop.blend": "Only Blender could read this, which once stopped all importing.",
    "luck.table": "2",
    "luck.table.import": f'[remap]\nimporter="tables"\ntype="Resource"\npath="res://{TABLE}.tres"\n',
    f"{TABLE}.tres": '[gd_resource type="Resource" format=3]\n[resource]\nmetadata/least = 2\n',
    f"{TABLE}.md5": f'source_md5="{hashlib.md5(b"2").hexdigest()}"\n',
}


@pytest.fixture(scope="module")
def lacking(tmp_path_factory):
    root = tmp_path_factory.mktemp("lacking")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def play(engine, root, level, file="", runs=3):
    return engine.play(data_of(root), batch_of(level, range(runs), file=file))


def test_every_run_that_lacks_something_is_void_and_names_it(runner, lacking):
    asks = ("res://bot.gd", line_of(BOT, "# asks"))
    expected = {
        "script.tscn": (("res://script.tscn", 5), "node Foe needs res://gone foe.gd, which is mis"),
        "nested.tscn": (("res://script.tscn", 5), "node Foe needs res://gone foe.gd"),
        "instance.tscn": (("res://instance.tscn", 4), "node Foe needs res://gone.tscn"),
        "sharp.tscn": (("res://sharp.tscn", 5), "node Foe needs res://Trap.cs, which is C#"),
        "picture.tscn": (("res://picture.tscn", 5), "node Foe needs res://gone.png"),
        "stats.tres": (("res://stats.tres", 4), "res://gone.gd is missing"),
        "class.tscn": (("res://bot.gd", asks[1] + 2), "Foe of type Gadget"),
        "base.tscn": (("res://bot.gd", asks[1] + 2), "'Node2D'"),
        "gone.gd": (asks, "res://gone.gd is missing"),
        "gone.tres": (asks, "res://gone.tres is missing"),
        "uid://dddddddd": (asks, "uid://dddddddd is missing"),
        "corrupt.svg": (asks, "res://corrupt.svg could not be imported"),
        "pointer.png": (asks, "res://pointer.png is a Git LFS pointer"),
        "prop.blend": (asks, "res://prop.blend must be imported by your editor"),
    }
    engine = runner("bot.gd")
    for file, (place, words) in expected.items():
        outcomes = play(engine, lacking, "loads", file if ":" in file else f"res://{file}")
        assert outcomes.status.tolist() == [Status.BROKEN] * 3, file
        for failure in outcomes.failures.values():
            assert (failure.file, failure.line) == place
            assert words in failure.message
    assert play(engine, lacking, "measures", "res://square.svg").metrics["width"][0] == 32
    assert play(engine, lacking, "reads_table", "res://luck.table").metrics["least"][0] == 2


def test_a_broken_scene_that_stays_in_memory_voids_the_later_runs_too(runner, lacking, monkeypatch):
    monkeypatch.setattr("balance_lab.runners.engine.worker.MAX_RELAUNCHES", 2)
    engine = runner("bot.gd")
    failures = play(engine, lacking, "keeps", "res://script.tscn").failures
    assert [why.file for why in failures.values()] == ["res://script.tscn"] * 2 + [None]
    assert "not played" in failures[2].message
    assert not play(engine, lacking, "keeps", "res://square.svg").status.any()


def test_the_file_its_holder_or_the_script_that_asks_can_be_let_pass(runner, lacking):
    engine = runner("bot.gd", ignore_errors=["*.cs", "script.tscn"])
    for file, is_void in {"sharp": False, "script": False, "instance": True}.items():
        assert play(engine, lacking, "loads", f"res://{file}.tscn").status.all() == is_void
    assert "ENGINE_ERROR" not in [notice["code"] for notice in engine.notices(data_of(lacking))]
    engine = runner("bot.gd", ignore_errors=["bot.gd"])
    assert not play(engine, lacking, "loads", "res://gone.tres").status.any()


@pytest.mark.parametrize("file", ["res://gone.gd", "res://Trap.cs", "uid://dddddddd"])
def test_a_game_that_lacks_an_autoload_is_not_played(runner, lacking, file):
    patches = {"project.godot": f'[autoload]\nRules="*{file}"\n'.encode()}
    with pytest.raises(RunError, match=f"the autoload Rules needs {file}"):
        runner("bot.gd").play(data_of(lacking, patches), batch_of("probes", [1]))


def test_probing_is_silent_and_other_errors_are_told_once_also_from_stored_runs(
    runner, lacking, monkeypatch
):
    engine = runner("bot.gd", repeat_check=True)
    assert not play(engine, lacking, "probes").status.any()
    version, pointer = engine.notices(data_of(lacking))
    assert (version["code"], version["line"]) == ("GODOT_VERSION", 2)
    assert "for Godot 4.99" in version["message"]
    assert (pointer["code"], pointer["file"]) == ("LFS_POINTER", "res://waves.json")

    assert not play(engine, lacking, "complains").status.any()
    notices = engine.notices(data_of(lacking))
    first = line_of(BOT, "# no such node")
    told = [(one["code"], one["line"]) for one in notices[2:]]
    assert told == [("ENGINE_ERROR", first + step) for step in range(3)]
    assert '"Door0"' in notices[2]["message"]
    assert notices[3]["message"].endswith("no gold in <RefCounted#>")

    monkeypatch.delattr(Worker, "play")
    engine = runner("bot.gd", repeat_check=True)
    play(engine, lacking, "complains")
    assert engine.notices(data_of(lacking)) == notices


def test_saves_reach_neither_the_users_folders_nor_the_next_run(
    runner, lacking, tmp_path, monkeypatch
):
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DOCUMENTS_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "my_game_1.txt").write_text("99")
    before = contents(tmp_path)
    assert play(runner("bot.gd"), lacking, "saves").metrics["found"].tolist() == [0] * 3
    assert contents(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="builds a library")
def test_a_later_import_with_repairs_and_extensions(runner, lacking, godot, tmp_path):
    assert play(runner("bot.gd"), lacking, "measures", "res://corrupt.svg").status.all()
    (lacking / "corrupt.svg").write_text(SQUARE)
    (lacking / "square.svg").unlink()
    (lacking / "luck.table").write_text("3")
    dump = [godot, "--headless", "--dump-gdextension-interface"]
    subprocess.run(dump, cwd=tmp_path, check=True, capture_output=True)
    build = ["cc", "-shared", "-fPIC", "-I", tmp_path, Path(__file__).with_name("widget.c")]
    subprocess.run([*build, "-o", lacking / "widget.so"], check=True)
    for name in ("widget", "unbuilt"):
        (lacking / f"{name}.gdextension").write_text(f'{EXTENSION}linux="res://{name}.so"\n')

    with pytest.raises(RunError, match=r"res://unbuilt\.gdextension, which has no library"):
        play(runner("bot.gd"), lacking, "probes")
    engine = runner("bot.gd", ignore_errors=["unbuilt.*"])
    assert play(engine, lacking, "has_class", "Widget").metrics["found"].all()
    assert play(engine, lacking, "measures", "res://corrupt.svg").metrics["width"][0] == 32
    assert (
        "not found" in play(engine, lacking, "measures", "res://square.svg").failures[0].traceback
    )
    outdated = play(engine, lacking, "reads_table", "res://luck.table").failures[0]
    assert "must be imported by your editor" in outdated.message


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_a_self_contained_godot_keeps_its_editor_data(write_files):
    # As the editor does, it keeps its settings beside itself where a mark is there.
    script = """#!/bin/sh
[ "$1" = --version ] && exec echo 4.6.stable
[ -e "${0%/*}/._sc_" ] && mkdir "${0%/*}/editor_data"
mkdir "$3/.godot" && touch "$3/.godot/global_script_class_cache.cfg"
"""
    files = {"game/project.godot": "", "game/bot.gd": "", "bin/godot": script, "bin/._sc_": ""}
    root = write_files(files)
    (root / "bin/godot").chmod(0o755)
    engine = EngineRunner("bot.gd", 1, str(root / "bin/godot"))
    engine.pool_for(data_of(root / "game"))
    engine.close()
    assert not (root / "bin/editor_data").exists()
