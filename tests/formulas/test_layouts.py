"""Ways to lay code out that Godot allows and gdtoolkit's own grammar does not."""

import json
from pathlib import Path

import pytest

import balance_lab
from tests.reading.engine import run
from tests.reading.game import resource

SCRIPT = (Path(__file__).parent / "layouts.txt").read_text(encoding="utf-8")
RESULTS = {
    "after_a_semicolon": 7,
    "remarks_in_a_continued_line": 27,
    "semicolons": 39,
    "idle_lines_in_a_match": 6,
    "patterns": 1,
    "raw_text": 13,
    "set_and_get_as_names": 8,
}


@pytest.mark.parametrize(("name", "result"), RESULTS.items())
def test_each_layout_is_read(write_files, name, result):
    project = balance_lab.open_project(write_files({"project.godot": "", "a.gd": SCRIPT}))
    assert project.formula(f"a.gd::{name}")() == result


def test_godot_gives_those_results(godot, write_files):
    main = (
        "extends SceneTree\nfunc _init():\n"
        f"\tprint({list(RESULTS)}.map(func(name): return load('res://a.gd').call(name)))\n"
    )
    root = write_files({"project.godot": "", "a.gd": SCRIPT, "main.gd": main})
    printed = run(godot, root, "--quit-after", "2", "-s", "main.gd").stdout.splitlines()
    assert json.loads(printed[-1]) == list(RESULTS.values())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_resource_with_such_a_script_has_its_values_and_lines(write_files, line_end):
    script = "extends Resource\n@export var hp := 1 \\\n\t# more\n\t+ 9\nconst LAST = 2 \\\n"
    files = {"foe.gd": script.replace("\n", line_end), "imp.tres": resource("foe.gd")}
    root = write_files({"project.godot": "", **files})
    assert balance_lab.open_project(root).value("imp.tres::hp") == 10
    [last] = balance_lab.inspect(balance_lab.open_lab(root), "foe.gd::LAST")["values"]
    assert (last["value"], last["line"]) == (2, 5)
