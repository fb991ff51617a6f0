import pytest

from balance_lab.gamedata.value import Value
from balance_lab.lab.model_notices import model_notices


def resource(script, body, extra=""):
    return (
        '[gd_resource type="Resource" format=3]\n\n'
        f'[ext_resource type="Script" path="res://{script}" id="1"]\n{extra}\n'
        f'[resource]\nscript = ExtResource("1")\n{body}\n'
    )


def level(number, enemy):
    reference = f'[ext_resource type="Resource" path="res://enemies/{enemy}.tres" id="2"]\n'
    body = f'id = {number}\nboss = ExtResource("2")\nwaves = [{{"amount": 3}}, {{"amount": 5}}]'
    return resource("level.gd", body, reference)


GAME = {
    "enemy.gd": "extends Resource\n@export var max_hp := 10\n@export var speed := 1.5\n",
    "enemies/rat.tres": resource("enemy.gd", "max_hp = 4\nspeed = 2.0"),
    "enemies/twin.tres": resource("enemy.gd", "max_hp = 4\nspeed = 2.0"),
    "enemies/wolf.tres": resource("enemy.gd", ""),
    "level.gd": "extends Resource\n@export var id := 1\n@export var boss: Resource\n"
    "@export var waves := []\n",
    "levels/level_2.tres": level(2, "rat"),
    "levels/level_10.tres": level(10, "wolf"),
    "tower.gd": "extends Node\n@export var cost := 1\n",
    "towers/gun.tscn": '[gd_scene format=3]\n[ext_resource type="Script" path="res://tower.gd" '
    'id="1"]\n[node name="Gun" type="Node"]\nscript = ExtResource("1")\ncost = 70\n',
    "rules.gd": "extends Node\nconst WALL = 100\nconst TWICE = WALL * 2\n"
    'const SHOP = {"axe": {"cost": 5}, "bow": {"cost": 8, "range": 3}}\n'
    "func spawn(wave: int) -> void:\n\tvar growth := 1.0 + 0.25 * wave\n\tprint(growth)\n",
    "unread.gd": "const SCORE = 5\n",
    "waves.json": '{"waves": [{"id": 7, "count": 2}, {"id": 9, "count": 4}]}',
    "items.csv": "name,damage\nsword,6\nclub,2\n",
}
PLAN = """[runner]
model = "lane_defense"
[catalog.enemies]
from = "enemies/*.tres"
fields = { hp = "max_hp" }
[catalog.levels]
from = "levels/*.tres"
fields = { rounds = "waves", "rounds.count" = "amount", boss_hp = "boss.max_hp" }
[params]
twice = "rules.gd::TWICE"
[formula.growth]
at = "rules.gd::spawn/growth"
shape = "1.0 + {rate} * wave"
args = { wave = "wave" }
"""


def plain(tree):
    if tree is None or isinstance(tree, Value):
        return tree and tree.value
    return {key: plain(child) for key, child in tree.children.items()}


def edited(file, old, new):
    assert old in GAME[file]
    return GAME | {file: GAME[file].replace(old, new)}


def test_rows_renames_parameters_and_formulas(lab_of):
    lab = lab_of(PLAN, GAME)
    data = lab.data
    assert lab.plan.levels(data) == ["2", "10"]
    assert plain(data.catalogs["enemies"]["wolf"]) == {"hp": 10, "speed": 1.5}
    second = data.catalogs["levels"]["2"]
    assert plain(second.children["rounds"]) == {0: {"count": 3}, 1: {"count": 5}}
    assert plain(second.children["boss_hp"]) == 4
    assert second.children["boss"].identity == data.catalogs["enemies"]["rat"].identity
    assert plain(data.params["twice"]) == 200
    assert data.formulas["growth"](4) == 2.0
    for value in data.values():
        assert data.project.value(value.address) == value.value


@pytest.mark.parametrize(
    ("keys", "field", "expected"),
    [
        ('from = "towers/*.tscn"', "cost", {"gun": 70}),
        ('from = "rules.gd::SHOP"', "cost", {"axe": 5, "bow": 8}),
        ('from = "waves.json::waves"', "count", {"7": 2, "9": 4}),
        ('from = "waves.json::waves"\nid = false', "count", {"0": 2, "1": 4}),
        ('from = "waves.json::waves"\nid = "count"', "id", {"2": 7, "4": 9}),
        ('from = "items.csv"', "damage", {"sword": 6, "club": 2}),
        ('from = "levels/*.tres::boss"', "max_hp", {"level_2": 4, "level_10": 10}),
        ('from = ["enemies/wolf.tres", "enemies/r*"]', "max_hp", {"wolf": 10, "rat": 4}),
        (
            'from = "enemies/rat.tres"\nfields = { speed = "max_hp", max_hp = "speed" }',
            "max_hp",
            {"rat": 2},
        ),
    ],
)
def test_each_kind_of_source(lab_of, keys, field, expected):
    rows = lab_of(f"[catalog.things]\n{keys}", GAME).data.catalogs["things"]
    assert [(name, plain(row)[field]) for name, row in rows.items()] == list(expected.items())


def test_a_fallback_fills_only_what_the_game_lacks(lab_of):
    plan = (
        '[catalog.shop]\nfrom = "rules.gd::SHOP"\nfields = { reach = "range" }\n'
        "fallbacks = { reach = 1 }\n"
        '[catalog.levels]\nfrom = "levels/level_2.tres"\nfallbacks.waves.gap = 0.5\n'
        '[params]\nfrom = "rules.gd"\nfallbacks = { WALL = 1, GRAVITY = 9.8 }\n'
    )
    data = lab_of(plan, GAME).data
    assert [plain(row)["reach"] for row in data.catalogs["shop"].values()] == [1, 3]
    assert plain(data.params["WALL"]) == 100
    used = [(one.address, one.line) for one in data.values() if one.origin == "fallback"]
    assert used == [
        ("shop.axe.reach", 4),
        ("levels.2.waves[0].gap", 7),
        ("levels.2.waves[1].gap", 7),
        ("params.GRAVITY", 10),
    ]


@pytest.mark.parametrize(
    ("plan", "line", "words"),
    [
        ('[catalog.a]\nfrom = "foes/*.tres"', 2, "matches no file"),
        ('[catalog.a]\nfrom = "rules.gd"', 2, "cannot be a row"),
        ('[catalog.a]\nfrom = "enemies/*"\nfields.hp = "maxhp"', 3, "Did you mean 'max_hp'?"),
        ('[catalog.a]\nfrom = "levels/*"\nfields.wave.n = "amount"', 3, "Did you mean 'waves'?"),
        ('[catalog.a]\nfrom = "enemies/*"\nid = "max_hp"', 3, "two rows have the id '4'"),
        ('[catalog.a]\nfrom = "enemies/*"\nid = "name"', 3, "no id field 'name'"),
        ('[params]\nfrom = "rules.gd"\nWALL = "unread.gd::SCORE"', 3, "defined twice"),
        ('[params]\nwall = "rules.gd::WAL"', 2, "WALL"),
        ('[formula.f]\nat = "rules.gd::spawn/growth"\nshape = "{a} * wave"', 1, "0.25"),
    ],
)
def test_a_bad_binding_names_its_line_of_the_plan(refusal, plan, line, words):
    message = refusal(plan, GAME)
    assert f"balance_lab.toml:{line}" in message
    assert words in message


@pytest.mark.parametrize(
    "files",
    [
        edited("enemies/rat.tres", "max_hp = 4", "max_hp = 5"),
        edited("enemy.gd", ":= 10", ":= 11"),
        edited("rules.gd", "0.25", "0.26"),
        edited("rules.gd", "WALL = 100", "WALL = 100.0"),
        edited("levels/level_2.tres", "rat.tres", "twin.tres"),
        edited("levels/level_2.tres", '3}, {"amount": 5', '5}, {"amount": 3'),
        GAME | {"enemy.gd": "extends Resource\n@export var speed = 1.5\n@export var max_hp = 10"},
    ],
    ids=["value", "default", "coefficient", "type", "reference", "order", "field order"],
)
def test_the_hash_follows_what_a_model_can_see(lab_of, files):
    assert lab_of(PLAN, GAME).data.hash != lab_of(PLAN, files).data.hash


@pytest.mark.parametrize(
    "files",
    [
        {name: text.replace("\n", "\r\n") for name, text in GAME.items()},
        edited("rules.gd", "\tvar growth := 1.0 + ", "\t# why\n\tvar growth := 1.0+"),
        edited("enemies/rat.tres", "max_hp = 4\nspeed = 2.0", "speed = 2.00\n; a note\nmax_hp = 4"),
        edited("enemies/wolf.tres", 'ExtResource("1")\n', 'ExtResource("1")\nmax_hp = 10\n'),
    ],
    ids=["crlf", "comment", "layout", "default written out"],
)
def test_the_hash_ignores_how_files_are_written(lab_of, files):
    assert lab_of(PLAN, GAME).data.hash == lab_of(PLAN, files).data.hash


def test_a_what_if_equals_the_same_edit_on_disk(lab_of):
    lab = lab_of(PLAN, GAME, overrides=["enemies/rat.tres::max_hp=9", "rules.gd::WALL=1"])
    assert lab.header("x")["overrides"]["res://enemies/rat.tres::max_hp"] == 9
    supposed = lab.what_if({"rules.gd::WALL": 7})
    assert plain(supposed.params["twice"]) == 14
    assert plain(lab.data.params["twice"]) == 2
    assert lab_of(PLAN, GAME).data.hash != supposed.hash
    files = edited("rules.gd", "WALL = 100", "WALL = 7")
    files["enemies/rat.tres"] = GAME["enemies/rat.tres"].replace("= 4", "= 9")
    assert lab_of(PLAN, files).data.hash == supposed.hash


def test_a_what_if_that_the_model_cannot_see_is_warned_of(lab_of):
    overrides = {"rules.gd::WALL": 1, "unread.gd::SCORE": 6, "enemies/rat.tres::max_hp": 9}
    with lab_of(PLAN, GAME, overrides=overrides) as lab:
        (unseen,) = model_notices(lab.workspace, lab.data)
    assert (unseen["code"], unseen["file"]) == ("EDIT_NOT_READ", "res://unread.gd")
