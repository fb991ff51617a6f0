"""Settings files, Pandora databases, and the numbers inside text."""

import json
import random

import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.formats.text_numbers import is_coded, numbers_in_text
from balance_lab.gamedata.extract import extract
from balance_lab.gamedata.new_rows import NewRow, add_rows
from balance_lab.plan.load import load_plan
from tests.reading.game import resource
from tests.reading.homes import (
    changed_lines,
    check_random_edits,
    held,
    inspected,
    open_game,
    values_of,
)

CONFIG = "; units\nlives=3\n[orc]\nhp=30 ; tough\nspeed=1.5\n[imp]\nhp=8\nspeed=3.0\n"
SETTINGS = """config_version=5
[display]
window/size/viewport_width=640
[game]
start_gold=50
start_gold.mobile=80
lives=3
foes/orc/hp=30
foes/imp/hp=8
[kit]
cost=3
"""
ARMS = 'name,damage,mods,text\npick,2d6+1,"CRIT,0.1",Deal 2 damage\nflail,d10 - 2,"SLOW,-2",x\n'


def item(key, name, parent, **overrides):
    given = {name: {"type": kind, "value": value} for name, (kind, value) in overrides.items()}
    own = {"_property_overrides": given} if given else {}
    return {"_category_id": parent, "_id": key, "_name": name, **own}


def declared(name, kind, value, category="1", **more):
    fields = {"_category_id": category, "_default_value": value, "_id": name, "_name": name}
    return {**fields, "_type": kind, **more}


DATABASE = {
    "_categories": [item("1", "Beasts", ""), item("2", "Bosses", "1", hp=("int", 200))],
    "_entities": [
        item("3", "Boar", "1", hp=("int", 45.9), prey=("reference", {"_entity_id": "4"})),
        item("4", "Hare", "1", stale=("int", 1)),
        item("5", "Bear", "2", odds=("array", {"0": {"type": "float", "value": 0.5}})),
        item("6", "Wolf", "2"),
        item("7", "Wolf", "1"),
    ],
    "_properties": [
        declared("hp", "int", 10, _setting_overrides={"Max Value": 500}),
        declared("speed", "float", 2),
        declared("prey", "reference", None),
        declared("odds", "array", {"0": {"type": "int", "value": 3}}, "2"),
    ],
}


def pandora(write_files, indent="\t", **changes):
    text = json.dumps({"_entity_data": DATABASE | changes}, indent=indent)
    return open_game(write_files, {"data.pandora": text})


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_config_file_is_a_table_of_sections(write_files, line_end):
    game = open_game(write_files, {"Units.CFG": CONFIG.replace("\n", line_end)})
    expected = {"lives": 3, "orc.hp": 30, "orc.speed": 1.5, "imp.hp": 8, "imp.speed": 3.0}
    assert held(game, "Units.CFG") == expected
    edited = game.edited({"units.cfg::orc.hp": 31, "units.cfg::imp.speed": 4})
    wanted = CONFIG.replace("30", "31").replace("3.0", "4.0").replace("\n", line_end)
    assert edited.text("Units.CFG") == wanted


def test_what_godot_loses_of_a_config_file_is_reported(write_files):
    files = {
        "bom.cfg": "\ufeff[a]\nhp=1\n",
        "hash.cfg": "[a]\n# note\nhp=1\n",
        "words.ini": "[a]\nname=goblin\n",
        "export_presets.cfg": "[preset.0]\nquality=3\n",
    }
    result = inspected(game := open_game(write_files, files))
    problems = [(one["file"][6:], one["line"]) for one in result["problems"]]
    assert problems == [("bom.cfg", 1), ("hash.cfg", 2), ("words.ini", 2)]
    assert not any("preset" in address for address in values_of(result))
    assert inspected(game, "hash.cfg")["problems"][0]["line"] == 2


def test_a_survey_has_only_the_game_s_own_settings(write_files):
    files = {"project.godot": SETTINGS, "addons/kit/a.gd": "", "override.cfg": "[game]\nlives=9\n"}
    game = open_game(write_files, files)
    assert values_of(inspected(game)) == {
        "project.godot::game/start_gold": 50,
        'project.godot::["game/start_gold.mobile"]': 80,
        "project.godot::game/lives": 3,
        "project.godot::game/foes/orc/hp": 30,
        "project.godot::game/foes/imp/hp": 8,
        "override.cfg::game/lives": 9,
    }
    assert "feature mobile" in game.read("project.godot::game/start_gold").warning
    assert "override.cfg::game/lives" in game.read("project.godot::game/lives").warning
    assert list(game.tree("project.godot::game/foes").children) == ["orc", "imp"]
    edit = {"project.godot::game/foes/imp/hp": 9}
    assert changed_lines(game, edit) == ["-foes/imp/hp=8", "+foes/imp/hp=9"]


def test_an_entity_has_the_nearest_override_or_the_default(write_files):
    game = pandora(write_files)
    assert repr(held(game, "data.pandora::Beasts.Boar")) == repr(
        {"hp": 45, "speed": 2.0, "prey": "Hare"}
    )
    assert held(game, "data.pandora::Beasts.Hare") == {"hp": 10, "speed": 2.0}
    assert held(game, "data.pandora::Bosses") == {
        "Bear.hp": 200, "Bear.speed": 2.0, "Bear.odds[0]": 0.5,
        "Wolf (6).hp": 200, "Wolf (6).speed": 2.0, "Wolf (6).odds[0]": 3,
    }  # fmt: skip
    rows = inspected(game)["catalogs"]["res://data.pandora::Beasts"]
    assert list(rows) == ["Boar", "Hare", "Bear", "Wolf (6)", "Wolf (7)"]


@pytest.mark.parametrize("indent", ["\t", None])
def test_an_inherited_value_becomes_an_override(write_files, indent):
    game = pandora(write_files, indent)
    values = {"Wolf (7).hp": 11, "Wolf (7).speed": 0.5, "Boar.speed": 3, "defaults.hp": 12}
    edited = game.edited({f"data.pandora::Beasts.{at}": new for at, new in values.items()})
    saved = json.loads(edited.text("data.pandora"))["_entity_data"]
    assert saved["_entities"][4] == item("7", "Wolf", "1", hp=("int", 11), speed=("float", 0.5))
    assert saved["_entities"][0]["_property_overrides"]["speed"] == {"type": "float", "value": 3}
    assert saved["_properties"][0]["_default_value"] == 12
    assert [edited.value(f"data.pandora::Beasts.{one}.hp") for one in ("Hare", "Bear")] == [12, 200]


def test_random_edits_of_a_database(write_files):
    game = pandora(write_files)
    names = [one for one in held(game, "data.pandora") if one.endswith(("hp", "speed"))]
    check_random_edits(game, "data.pandora", [f"data.pandora::{one}" for one in names], seed=2)


@pytest.mark.parametrize(
    ("path", "value", "why"),
    [
        ("Hare.hp", 501, "at most 500"),
        ("Boar.prey", "Bear", "refers to another entity"),
        ("Wolf (6).odds[0]", 4, "what Bosses hands down"),
    ],
)
def test_refusals_in_a_database(write_files, path, value, why):
    with pytest.raises(BalanceLabError, match=why):
        pandora(write_files).edited({f"data.pandora::Beasts.{path}": value})


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"_categories": [item("1", "A", "2"), item("2", "B", "1")]}, "contain themselves"),
        ({"_entities": [item("3", "A", "9")]}, "no category has the id '9'"),
        ({"_entities": [{"_id": "3"}]}, 'has no "_name"'),
        ({"_properties": 4}, "a list is expected"),
    ],
)
def test_a_broken_database(write_files, changes, why):
    with pytest.raises(BalanceLabError, match=why):
        pandora(write_files, **changes).tree("data.pandora")


@pytest.mark.parametrize(
    ("text", "numbers", "is_listed"),
    [
        ("2d6+1", [2, 6, 1], True),
        ("d20", [1, 20], True),
        ("3D8 - 2", [3, 8, -2], True),
        ("1-3", [1, 3], True),
        ("CRIT,0.1;SLOW,-.5", [0.1, -0.5], True),
        ("15%", [15], True),
        ("goblin-2", [2], False),
        ("Deal 5 damage, draw 1", [5, 1], False),
        ("res://hd2/a.png", [2], False),
        ("2024-01-02", [2024, 1, 2], False),
    ],
)
def test_the_numbers_in_a_text(text, numbers, is_listed):
    assert [one.value for one in numbers_in_text(text)] == numbers
    assert is_coded(text) == is_listed


def test_dice_in_a_table(write_files):
    game = open_game(write_files, {"arms.csv": ARMS})
    fields = inspected(game)["catalogs"]["res://arms.csv"]["pick"]["fields"]
    assert [name for name in fields if "#" in name] == [
        "damage#1",
        "damage#2",
        "damage#3",
        "mods#1",
    ]
    assert values_of(inspected(game, "arms.csv::flail.damage"))["arms.csv::flail.damage#3"] == -2
    values = {"pick.damage#1": 10, "pick.damage#3": -1, "pick.mods#1": 1e-05, "pick.text#1": 3}
    values |= {"flail.damage#1": 2, "flail.damage#3": 4, "flail.mods#1": 2}
    edited = game.edited({f"arms.csv::{at}": new for at, new in values.items()})
    assert edited.text("arms.csv").splitlines()[1:] == [
        'pick,10d6-1,"CRIT,0.00001",Deal 3 damage',
        'flail,2d10 + 4,"SLOW,2",x',
    ]
    check_random_edits(
        game, "arms.csv", [f"arms.csv::{at}" for at in values if "mods" not in at], 3
    )


@pytest.mark.parametrize(
    "values",
    [
        {"pick.damage#2": -6},
        {"pick.damage#4": 1},
        {"pick.damage#1": 2.5},
        {"pick.damage": "3d8", "pick.damage#1": 4},
    ],
)
def test_an_edit_that_the_text_would_not_hold_is_refused(write_files, values):
    game = open_game(write_files, {"arms.csv": ARMS})
    with pytest.raises(BalanceLabError):
        game.edited({f"arms.csv::{at}": new for at, new in values.items()})


@pytest.mark.parametrize(
    ("address", "line"),
    [
        ("a.gd::ROLL#2", 'const ROLL := "\\u00e9 2d7"'),
        ("a.gd::ALL.x[0]#1", 'const ALL := {"x": [&"7d4"]}'),
        ("a.tres::roll#2", 'roll = "1d7"'),
        ('a.json::["Card#1"]#1', '{"Card#1": "\\t7|1"}'),
        ("A.cs::Roll#1", 'class A { const string Roll = "7d4"; }'),
    ],
)
def test_a_number_in_text_can_be_set_in_every_kind_of_file(write_files, address, line):
    files = {
        "a.gd": 'extends Resource\nconst ROLL := "\\u00e9 2d6"\nconst ALL := {"x": [&"1d4"]}\n'
        '@export var roll := "1d8"\n',
        "a.tres": resource("a.gd"),
        "a.json": '{"Card#1": "\\t5|1"}',
        "A.cs": 'class A { const string Roll = "1d4"; }',
    }
    assert changed_lines(open_game(write_files, files), {address: 7})[-1] == f"+{line}"


def test_any_number_in_any_text_is_set_alone_or_refused(write_files):
    draw, pieces = (
        random.Random(5),
        ["d", "2", "10", "0.5", "-", "+", " ", ",", ".", "x", "é", "\n"],
    )
    texts = ["".join(draw.choices(pieces, k=7)) for _ in range(150)]
    game, made = open_game(write_files, {"a.json": json.dumps(texts)}), 0
    for row, text in enumerate(texts):
        numbers = [one.value for one in numbers_in_text(text)]
        if numbers:
            index = draw.randrange(len(numbers))
            numbers[index] = type(numbers[index])(draw.randint(-3, 12))
            edited, refused = game.try_edits({f"a.json::[{row}]#{index + 1}": numbers[index]})
            if not refused:
                made += 1
                after = numbers_in_text(json.loads(edited.text("a.json"))[row])
                assert [one.value for one in after] == numbers, text
    assert made > 90


def test_a_plan_reads_each_home_and_a_what_if_changes_it(write_files):
    plan = """
    params = { gold = "project.godot::game/lives" }
    [catalog]
    arms = { from = "arms.csv", fields = { sides = "damage#2" } }
    beasts = { from = "data.pandora::Bosses" }
    units = { from = "units.cfg" }
    spells = { from = "*.tres" }
    """
    files = {"arms.csv": ARMS, "units.cfg": "[orc]\nhp=30\n", "project.godot": SETTINGS}
    files |= {"Spell.cs": "class Spell : Resource { [Export] int Cost = 5; }"}
    files |= {"frost.tres": resource("Spell.cs"), "balance_lab.toml": plan}
    pandora(write_files)
    game = open_game(write_files, files)
    values = {"arms.csv::flail.damage#2": 12, "data.pandora::Bosses.Bear.hp": 99}
    values |= {"units.cfg::orc.hp": 31, "frost.tres::Cost": 6, "project.godot::game/lives": 4}
    data = extract(game, load_plan(game.root).extraction, values)
    assert data.catalogs["arms"]["flail"].children["sides"].value == 12
    assert values.items() <= {one.address[6:]: one.value for one in data.values()}.items()


def test_a_number_behind_an_escape_and_a_new_section_are_refused(write_files):
    game = open_game(write_files, {"a.json": '["\\u0031 and 6 and 2"]', "a.cfg": "[orc]\nhp=3\n"})
    with pytest.raises(BalanceLabError, match="set all of"):
        game.edited({"a.json::[0]#2": 8})
    with pytest.raises(BalanceLabError, match="rows are not added to"):
        add_rows(game, [NewRow("a.cfg::orc", "imp")])


def test_a_data_file_that_is_passed_over_is_named(write_files):
    files = dict.fromkeys(["items.db", "data/foes.yaml", "waves.xml", "LICENSE.txt", "ci.yml"], "1")
    game = open_game(write_files, files | {"a.gd": 'const WAVES = "res://waves.xml"\n'})
    named = [one["file"].removeprefix("res://") for one in inspected(game)["problems"]]
    assert named == ["data/foes.yaml", "items.db", "waves.xml"]
