"""What `inspect`, `init` and `params export` keep, what they leave out, and that they say so."""

import tomllib

import pytest

from tests.cli.running import balance_lab
from tests.reading.game import external, resource, scene

LOOT = "class_name Loot\nextends Resource\n@export var damage := 1\n@export var cost := 1\n"
ITEMS = """axe club fire_scroll ice_scroll light_mace shadow_dagger sound_bomb spear
theme_park_hammer"""
RULES = """extends Node
const BUILD_COSTS = {"mill": {"wood": 4, "stone": 1}, "wall": {"wood": 0, "stone": 3}}
const BUILD_TIMES = {"mill": 5.0, "wall": 2.0}
const DROPS = {"scroll": 3, "shadow": 1}
"""


def run(root, *arguments):
    ran = balance_lab("--project", root, *arguments)
    assert ran.code == 0, ran.err
    return ran


@pytest.fixture
def exported(write_files):
    """The addresses that a game's sheet has, and those that are said to be left out."""

    def export(files, *targets):
        root = write_files({"project.godot": "", **files})
        result = run(root, "--json", "params", "export", root / ".sheet.csv", *targets).document
        lines = (root / ".sheet.csv").read_text().replace("res://", "").splitlines()[1:]
        left_out = {at.removeprefix("res://"): why for at, why in result["left_out"].items()}
        return [line.rpartition(",")[0] for line in lines], left_out

    return export


def test_no_item_is_dropped_for_its_name(write_files):
    files = {f"items/{name}.tres": resource("loot.gd", "damage = 7") for name in ITEMS.split()}
    root = write_files({"project.godot": "", "loot.gd": LOOT, **files})
    assert run(root, "--json", "init").document["catalogs"] == {"items": 9}


def test_costs_and_build_times_are_in_the_plan(write_files):
    root = write_files({"project.godot": "", "rules.gd": RULES})
    run(root, "init")
    plan = tomllib.loads((root / "balance_lab.toml").read_text())
    assert plan["catalog"] == {"build_costs": {"from": "rules.gd::BUILD_COSTS"}}
    assert plan["params"] == {"build_times": "rules.gd::BUILD_TIMES", "drops": "rules.gd::DROPS"}
    values = [one["value"] for one in run(root, "--json", "inspect").document["values"]]
    assert sorted(values) == [0, 1, 1, 2, 3, 3, 4, 5]


def test_stages_that_need_each_other_take_a_line_each(write_files):
    stage = "extends Resource\n@export var enemy_hp := 1\n@export var needs: Array[Resource] = []\n"
    files = {"project.godot": "", "stage.gd": stage}
    for number in range(11):
        before = [one for one in (number - 1, number - 2) if one >= 0]
        needs = ", ".join(f'ExtResource("p{one}")' for one in before)
        files[f"stages/s{number}.tres"] = resource(
            "stage.gd",
            f"enemy_hp = {20 + number}\nneeds = Array[Resource]([{needs}])\n",
            *(external(f"stages/s{one}.tres", f"p{one}") for one in before),
        )
    root = write_files(files)
    survey = run(root, "inspect").out.splitlines()
    run(root, "init")
    for lines in (survey, run(root, "inspect").out.splitlines()):
        assert len(lines) < 30
        assert ["s10", "30", "s9,", "s8"] in [line.split() for line in lines]
    assert "  enemy_hp" in run(root, "inspect", "--all").out
    fields = run(root, "--json", "inspect").document["catalogs"]["stages"]["s3"]["fields"]
    assert "needs[0].needs[1].enemy_hp" in fields


def test_a_game_of_many_long_tables_fits_two_pages(write_files):
    rows = ", ".join(f'"r{number}": {{"hp": {number}, "cost": 2}}' for number in range(40))
    script = "".join(f"const T{n} = {{{rows}}}\nconst GOLD_{n} = 5\n" for n in range(25))
    root = write_files({"project.godot": "", "data.gd": script})
    brief, whole = (run(root, "inspect", *flags).out for flags in ((), ("--all",)))
    assert len(brief.splitlines()) < 150
    assert "inspect --all" in brief
    assert whole.count("\nr39 ") == 25


def test_tests_are_left_out_and_named_but_stay_in_the_json(exported, tmp_path):
    test = "extends Node\nfunc test_gold():\n\tvar gold := 70\n\tassert(gold - 30 == 40)\n"
    files = {"bank.gd": "const START_GOLD := 50\n", "tests/test_bank.gd": test}
    assert exported(files) == (["bank.gd::START_GOLD"], {"tests/test_bank.gd": "tests"})
    shown = run(tmp_path, "inspect").out
    assert "Left out as tests: 1 file (tests/test_bank.gd)" in shown
    assert "test_gold" not in shown
    assert len(run(tmp_path, "--json", "inspect").document["values"]) == 2
    assert "tests/test_bank.gd::test_gold/gold" in exported({}, "tests")[0]
    assert "Left out as tests" in run(tmp_path, "init").out


def test_a_tool_that_the_game_uses_is_part_of_it(exported):
    files = {f"tools/{name}.gd": "const POWER = 2\n" for name in ("baker", "hoe", "handle")}
    files["tools/hoe.gd"] += 'const Handle = preload("res://tools/handle.gd")\n'
    files["tools/rake.gd"] = "class_name Rake\nconst POWER = 2\n"
    files["farm.gd"] = 'const Hoe = preload("res://tools/hoe.gd")\nvar rake: Rake\n'
    files["tools/axe.tres"], files["loot.gd"] = resource("loot.gd"), LOOT
    files["bake_maps.gd"] = "@tool\nextends EditorScript\nconst LEVELS = 4\n"
    kept, left_out = exported(files)
    assert left_out == {"tools/baker.gd": "tools", "bake_maps.gd": "tools"}
    assert {"tools/handle.gd::POWER", "tools/rake.gd::POWER", "tools/axe.tres::cost"} < set(kept)


@pytest.mark.parametrize(
    ("base", "name", "use", "is_kept"),
    [
        ("Node2D", "SHADOW_REACH", "if far < SHADOW_REACH:\n\t\tfoe.hp -= far", True),
        ("Node2D", "SHADOW_REACH", "position.x += SHADOW_REACH", True),
        ("Node2D", "SHADOW_REACH", "draw_circle(position, SHADOW_REACH, Color.RED)", False),
        ("Node2D", "SCROLL_COUNT", "pass", True),
        ("Node2D", "FONT_SIZE", "pass", False),
        ("Node2D", "COLOR_COUNT", "foe.score = far * COLOR_COUNT", True),
        ("Node2D", "WOBBLE", "var half = WOBBLE * far\n\tmodulate.a = half", False),
        ("Node2D", "WOBBLE", "paint(WOBBLE)\nfunc paint(a):\n\tmodulate.a = a", False),
        ("Node2D", "WOBBLE", "modulate.a = WOBBLE\n\tfoe.shape.radius = WOBBLE", True),
        ("Node2D", "WOBBLE", "$Label.text = str(WOBBLE)", True),
        ("Node2D", "HAND", "draw_cards(HAND)\nfunc draw_cards(n):\n\t$Pile.deal(n)", True),
        ("Node2D", "MAX_HP", "modulate.a = far / MAX_HP", True),
        ("Control", "SLIDE", "position.x = SLIDE", False),
        ("Control", "PERIOD", "$Timer.start(PERIOD)", True),
    ],
)
def test_a_constant_goes_by_its_use(exported, base, name, use, is_kept):
    script = f"extends {base}\nconst {name} = 7\nfunc act(foe, far):\n\t{use}\n"
    kept, left_out = exported({"a.gd": script, "b.gd": "const GOLD = 1\n"})
    assert (f"a.gd::{name}" in kept, f"a.gd::{name}" in left_out) == (is_kept, not is_kept)


def test_a_nodes_variable_is_followed_into_the_scripts_that_read_it(exported):
    ring = "extends Node2D\n@export var reach := 3\n@export var width := 2\nfunc _draw():\n"
    files = {
        "ring.gd": ring + "\tdraw_arc(position, reach, 0, TAU, 1, Color.RED, width)\n",
        "foe.gd": "extends Node2D\nvar hp\nfunc burn(ring):\n\thp -= ring.reach\n",
        "ring.tscn": scene(
            '[node name="A" type="Node2D"]\nscript = ExtResource("s")\n', external("ring.gd", "s")
        ),
    }
    kept, left_out = exported(files)
    assert kept == ["ring.tscn::.:reach", "ring.gd::reach"]
    assert left_out == {"ring.gd::width": "looks", "ring.tscn::.:width": "looks"}


def test_the_arms_of_a_match_are_a_table(write_files):
    arms = "".join(f"\t\t{n}:\n\t\t\thp = {n * 10}\n\t\t\tdamage = {n + 4}\n" for n in (1, 2))
    script = f"var hp\nvar damage\nfunc grow(level):\n\tmatch level:\n{arms}"
    lines = run(write_files({"project.godot": "", "a.gd": script}), "inspect").out.splitlines()
    assert ["2", "20", "6"] in [line.split() for line in lines]


@pytest.mark.parametrize(
    "command",
    [("inspect",), ("params", "export", "n.csv"), ("set", "foes.cfg::*.hp*=2", "axe.tres::cost=2")],
)
def test_a_key_that_a_remark_swallows_is_told_of_with_a_plan(write_files, monkeypatch, command):
    root = write_files(
        {
            "project.godot": "",
            "foes.cfg": "[orc]\nhp=30\n[imp]\n# weak\nhp=8\n",
            "loot.gd": LOOT,
            "axe.tres": '[gd_resource type="Resource" format=3]\n'
            '[ext_resource type="Script" path="res://loot.gd" id="1"]\n'
            '[resource]\nscript = ExtResource("1")\n# sharp\ndamage = 9\ncost = 3\n',
            "balance_lab.toml": '[catalog.foes]\nfrom = "foes.cfg"\n[params]\n'
            'damage = "axe.tres::damage"\n',
        }
    )
    monkeypatch.chdir(root)
    notices = run(root, "--json", *command).document["notices"]
    assert {(one["code"], one["file"], one["line"]) for one in notices} == {
        ("KEY_LOST", "res://foes.cfg", 4),
        ("KEY_LOST", "res://axe.tres", 5),
    }


def test_init_binds_a_setting_of_the_project(write_files):
    root = write_files({"project.godot": "[game]\nstart_gold=50\n"})
    assert "C#" not in run(root, "init").out
    plan = tomllib.loads((root / "balance_lab.toml").read_text())
    assert list(plan["params"].values()) == ["project.godot::game/start_gold"]


def test_init_says_what_a_csharp_game_needs(write_files):
    root = write_files({"project.godot": "", "Rules.cs": "class Rules { const int Hp = 3; }"})
    assert "you need a model" in " ".join(run(root, "init").out.split())
