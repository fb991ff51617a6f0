"""Code that runs while a file loads. A value is the engine's, or it is unknown."""

import json
import shutil
from pathlib import Path

import pytest

from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from tests.reading.engine import identical, run

# After "=== NAME" comes a whole file if the name has a dot. Otherwise it is a script, then "---"
# and the properties of a resource or root node with that script. Sub-resources end at "+++".
CASES = (Path(__file__).parent / "loading_code.txt").read_text(encoding="utf-8")
WORKED_OUT = (
    "notif_harmless", "local_plain", "mutate_stats", "elem_setter", "packed_alias", "dup",
    "dup_order", "own_emit", "own_connect", "noderef_order", "conn", "await_caller",
    "hears_a_child", "child_is_quiet",
)  # fmt: skip


def case_files():
    for block in f"\n{CASES}".split("\n=== ")[1:]:
        name, _, body = block.partition("\n")
        if "." in name:
            yield name, body
            continue
        script, _, lines = body.partition("\n---\n")
        inner, _, lines = lines.rpartition("\n+++\n")
        base = "" if script.startswith("extends") else "extends Resource\n"
        yield f"s/{name}.gd", f"{base}{script}\n"
        suffix, head, section = "tres", 'gd_resource type="Resource"', "resource"
        if script.startswith("extends Node"):
            suffix, head, section = "tscn", "gd_scene", 'node name="R" type="Node2D"'
        text = (
            f'[{head} format=3]\n[ext_resource type="Script" path="res://s/{name}.gd" id="1"]\n'
            f'[ext_resource type="Script" path="res://s/leaf.gd" id="L"]\n{inner}\n'
            f'[{section}]\nscript = ExtResource("1")\n{lines}\n'
        )
        yield f"cases/{name}.{suffix}", text


def test_no_value_differs_from_the_engines(godot, repository, tmp_path):
    for name, text in [("project.godot", "config_version=5\n"), *case_files()]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    shutil.copy(repository / "golden/conformance/resources/oracle.gd", tmp_path)
    run(godot, tmp_path, "--quit-after", "1", "-s", "oracle.gd")
    engine = json.loads((tmp_path / "expected.json").read_bytes())
    assert not engine.pop("refused")
    project = Project(tmp_path)
    assert engine.pop("res://cases/init_required.tres") == {}
    with pytest.raises(BalanceLabError, match="needs arguments"):
        project.value("cases/init_required.tres::mp")
    for file, values in engine.items():
        assert values, file
        for path, expected in values.items():
            ours = project.read(f"{file}::{path}").value
            may_be_unknown = Path(file).stem not in WORKED_OUT
            assert identical(ours, expected) or (ours is None and may_be_unknown), (file, path)
