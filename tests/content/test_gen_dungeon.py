import itertools
import json
import math

import numpy as np
import pytest
from scipy import ndimage

from balance_lab import generate_map, open_lab
from balance_lab.formulas.runtime.rng import Generator
from balance_lab.lab.workspace import Workspace
from balance_lab.studies.gen_dungeon.layout import Layout, Rect, explore, find_main_path, lay_out
from tests.cli.running import balance_lab
from tests.content.scripted import Scripted

FOES = {"rats": {"weight": 2, "harm": 0.1}, "troll": {"weight": 1, "harm": 0.3}}
PLAN = """
[runner]
model = "party_battle"
[dungeon.cave]
encounters = "foes.json::foes"
loot = "foes.json::loot"
"""
BAND = "win_rate = { average = [0.55, 0.75] }\n"


def fight(data, setup, rng, columns):
    """It is won with a chance equal to the health that it starts with."""
    health = columns.get("health", np.ones(len(rng)))
    return rng < health, {"health": health - FOES[setup.inputs.get("encounter", "rats")]["harm"]}


@pytest.fixture
def generate(write_files, monkeypatch):
    monkeypatch.setattr(Workspace, "_kernel", lambda lab: Scripted(fight))

    def run(*arguments, plan=BAND, as_json=True):
        loot = [{"id": "key", "guaranteed": True}, {"id": "coin", "weight": 1}]
        run.root = write_files(
            {
                "project.godot": "config_version=5\n",
                "foes.json": json.dumps({"foes": FOES, "loot": loot}),
                "thin.gd": "extends Resource\n@export var rooms: Array\n",
                "balance_lab.toml": PLAN + plan,
            }
        )
        return balance_lab(*["--json"] * as_json, "gen-dungeon", "--project", run.root, *arguments)

    return run


@pytest.mark.parametrize("seed", range(25))
def test_rooms_stay_apart_and_the_floor_is_one_piece(seed):
    layout = lay_out(Generator(seed), (40 + seed, 30), (3, 8), 2 + seed % 12)
    rooms = np.zeros((40 + seed, 30), bool)
    for x, y, width, height in layout.rooms:
        rooms[x : x + width, y : y + height] = True
    assert ndimage.label(rooms)[1] == len(layout.rooms) == 2 + seed % 12
    for x, y, width, height in layout.corridors:
        rooms[x : x + width, y : y + height] = True
    assert ndimage.label(rooms)[1] == 1
    path = find_main_path(layout, 0).path
    assert all(rooms[tile] for tile in path)
    assert all(math.dist(*pair) == 1 for pair in itertools.pairwise(path))


def test_a_room_with_no_corridor_is_found():
    assert find_main_path(Layout([Rect(1, 1, 3, 3), Rect(6, 1, 3, 3)], []), 0) is None


@pytest.mark.parametrize("rule", ["fixed", "sequential"])
def test_health_is_carried_and_the_win_rate_is_the_exact_one(generate, rule):
    dungeon = generate("deep", "--rule", rule).document["dungeon"]
    health = chance = 1.0
    for room in dungeon["route"]:
        if foe := dungeon["rooms"][room]["encounter"]:
            chance, health = chance * health, health - FOES[foe]["harm"]
    (cell,) = dungeon["cells"]
    assert 0.55 <= cell["win_rate_ci_low"] <= chance <= cell["win_rate_ci_high"] <= 0.75
    assert cell["rooms"][-1]["carry"]["health"] == pytest.approx(health)


def test_budgets_hold_and_rejections_add_up(generate):
    budgets = "rooms = [8, 9]\nenemies = [4, 5]\nitems = [3, 3]\npath_length = [60, 70]\n"
    budgets += "attempts = 3000"
    result = generate(7, plan=BAND + budgets).document
    rooms = result["dungeon"]["rooms"]
    assert len(rooms) in (8, 9) and sum(room["enemies"] for room in rooms) in (4, 5)
    assert sorted(item for room in rooms for item in room["items"]) == ["coin", "coin", "key"]
    assert 61 <= len(result["dungeon"]["path"]) <= 71
    assert sum(one["count"] for one in result["rejections"]) == result["attempts"] - 1 > 0


def test_a_seed_always_gives_the_same_dungeon(generate):
    first = generate("a")
    assert first.out == generate("a").out
    assert first.document["dungeon"] != generate("b").document["dungeon"]


def test_it_writes_only_when_asked_and_never_replaces(generate):
    assert "Nothing was written" in generate("a", as_json=False).out
    assert not (generate.root / "dungeons").exists()
    text = generate("a", "--write").document["file"]["text"]
    assert generate("a").document["file"]["text"] == text
    again = generate("b", "--name", "cave_a", "--write")
    assert again.code == 2 and "never replaced" in again.out
    assert (generate.root / "dungeons/cave_a.tres").read_text() == text


def test_nothing_is_emitted_unless_confirmed(generate):
    ran = generate("--write", plan="win_rate = { average = [0.96, 0.98] }\nattempts = 30")
    result = ran.document
    assert (ran.code, result["file"], result["rejection_rate"]) == (1, None, 1)
    assert not (generate.root / "dungeons").exists()


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ('script = "thin.gd"', "@export var generator_version: int"),
        ("rooms = [9, 3]", "least first"),
        ("win_rate = { averge = [0, 1] }", "Did you mean 'average'"),
        ('encounter_input = "foe"', "seems to be ignored"),
        ('item_input = "found"', "no item changes a fight"),
        ('item_input = "health"', "would hide the items found"),
        ('layout = "caves"', "cave"),
        ('layout_settings = "a.tres"', "say their kind"),
        ('layout = "cave"\nlayout_settings = "a.tres"\nsize = [9, 9]', "left to a.tres"),
        ('folder = "../outside"', "not inside the Godot project"),
    ],
)
def test_faults_are_named(generate, plan, words):
    ran = generate(plan=plan)
    assert ran.code == 2 and words in ran.out


@pytest.mark.parametrize("three", [3, ["a", "b", "c"], {"rat": 2, "bat": 1}])
def test_enemies_are_counted_however_a_row_gives_them(generate, monkeypatch, three):
    for row in FOES.values():
        monkeypatch.setitem(row, "enemies", three)
    dungeon = generate().document["dungeon"]
    assert dungeon["enemies"] == 3 * sum(bool(room["encounter"]) for room in dungeon["rooms"])


def fight_with_coins(data, setup, rng, columns):
    """Each coin heals, but never beyond full health."""
    coins = setup.inputs.get("found", []).count("coin")
    health = np.minimum(1, columns.get("health", np.ones(len(rng))) + 0.1 * coins)
    return fight(data, setup, rng, {"health": health})


@pytest.mark.parametrize("seed", range(3))
def test_the_whole_dungeon_is_played_with_its_items(generate, monkeypatch, seed):
    monkeypatch.setattr(Workspace, "_kernel", lambda lab: Scripted(fight_with_coins))
    plan = BAND + 'route = "explore"\nitem_input = "found"\nitems = [6, 8]'
    dungeon = generate(seed, plan=plan).document["dungeon"]
    assert sorted(dungeon["explored"]) == list(range(len(dungeon["rooms"])))
    health = chance = 1.0
    left = []
    for room in (dungeon["rooms"][number] for number in dungeon["explored"]):
        if room["encounter"]:
            chance, health = chance * health, health - FOES[room["encounter"]]["harm"]
            left.append(health)
        health = min(1, health + 0.1 * room["items"].count("coin"))
    (cell,) = dungeon["cells"]
    assert cell["win_rate_ci_low"] <= chance <= cell["win_rate_ci_high"]
    assert [one["carry"]["health"] for one in cell["rooms"]] == pytest.approx(left)
    assert "Every room was played, and with" in generate(seed, plan=plan, as_json=False).out


def test_exploring_takes_the_nearest_room_and_the_exit_last():
    rooms = [Rect(x, 0, 3, 3) for x in (0, 8, 12, 30)] + [Rect(12, 9, 3, 3)]
    layout = Layout(rooms, [Rect(1, 1, 30, 1), Rect(13, 1, 1, 9)])
    assert explore(layout, find_main_path(layout, 1)) == [1, 2, 4, 0, 3]


@pytest.mark.parametrize("kind", ["rooms", "cave", "terrain", "wfc", "roads"])
def test_any_generator_lays_a_dungeon_out(godot, generate, kind):
    dungeon = generate("a", plan=BAND + f'layout = "{kind}"\nroom_size = [3, 6]').document[
        "dungeon"
    ]
    fields = ["width=48", "height=32"]
    if kind == "rooms":
        fields += ["room_size_min=3", "room_size_max=6", "rooms_min=6", "rooms_max=10"]
    with open_lab(generate.root) as lab:
        made = generate_map(lab, kind, f"a/{dungeon['attempt']}", fields=fields)
    covered = np.zeros((32, 48), int)
    for one in dungeon["rooms"] + dungeon["corridors"]:
        covered[one["y"] : one["y"] + one["height"], one["x"] : one["x"] + one["width"]] += 1
    assert covered.tolist() == [[int(tile == ".") for tile in row] for row in made["walkable"]]
    assert 6 <= len(dungeon["rooms"]) <= 10 and dungeon["cells"][0]["verdict"] == "OK"
    assert all(3 <= room[side] <= 6 for room in dungeon["rooms"] for side in ("width", "height"))


def test_a_layout_that_cannot_be_made_names_the_plans_line(godot, generate):
    error = generate(plan=BAND + 'layout = "wfc"\nsize = [30, 30]').document["error"]
    assert "multiples of 4" in error["message"] and error["line"] == 8
