"""Input that would take for ever to read is refused. A regression here shows as a hang."""

import pytest

from balance_lab import BalanceLabError
from balance_lab.gamedata.project import Project
from tests.formulas.support import resource


def doubling(keyword, step, first="[1, 2]"):
    lines = [f"{keyword} A{n + 1} = {step.replace('X', f'A{n}')}\n" for n in range(60)]
    return f"{keyword} A0 = {first}\n{''.join(lines)}"


def in_init(*lines):
    return "var hp = 1\nfunc _init():\n" + "".join(f"\t{line}\n" for line in lines)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (doubling("const", "[X, X]") + "var hp = A18[0]", "more than 500,000"),
        (doubling("const", "{a = X, b = X}") + "var hp = A18.a", "more than 500,000"),
        (doubling("const", "X + X", '"ab"') + "var hp = A60", "longer than 100,000"),
        (doubling("var", "[X, X]") + "var hp = A60", "over 500,000"),
        (doubling("var", "[X, X]") + "var hp = A60 == A60", "more than 500,000"),
        (in_init("var a = []", "for i in 60: a = [a, a]", "hp = {}.erase(a)"), "more than 500,000"),
        (in_init("var a = []", "a.append(a)", "hp = a == a"), "holds itself"),
        (in_init("while true: hp = range(100000)"), "does not finish"),
        ("class_name A\nvar hp = 3\nvar a = A.new()\nvar b = A.new()\n", "nested too deeply"),
    ],
    ids=range(9),
)
@pytest.mark.slow
def test_a_script_that_grows_without_end(write_files, script, cause):
    with pytest.raises(BalanceLabError, match=cause):
        Project(write_files({"a.gd": script + "\n"})).value("a.gd::hp")


def test_a_static_variable_is_worked_out_once(write_files):
    project = Project(write_files({"a.gd": doubling("static var", "X + X", "1")}))
    assert project.value("a.gd::A60") == 2**60


@pytest.mark.slow
def test_scenes_that_double_and_resources_in_a_long_chain(write_files):
    files = {"0.tscn": '[gd_scene format=3]\n[node name="R" type="Node"]\n'}
    files |= {"a.gd": "extends Resource\n@export var hp = 3\n@export var next: Resource\n"}
    files |= {"0.tres": resource("a.gd", "")}
    for n in range(70):
        child = '[node name="{}" parent="." instance=ExtResource("1")]\n'
        files[f"{n + 1}.tscn"] = (
            f'[gd_scene format=3]\n[ext_resource type="PackedScene" path="{n}.tscn" id="1"]\n'
            f'[node name="R" type="Node"]\n{child.format("A")}{child.format("B")}'
        )
        files[f"{n + 1}.tres"] = resource("a.gd", f'next = Resource("res://{n}.tres")')
    root = write_files(files)
    assert Project(root).value("60.tres::" + "next." * 60 + "hp") == 3
    for file, cause in (("25.tscn", "more than 200,000 nodes"), ("70.tres", "more than 64")):
        with pytest.raises(BalanceLabError, match=cause):
            Project(root).tree(file)
