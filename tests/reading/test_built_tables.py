"""Tables that a script builds with assignments and calls."""

import pytest

from balance_lab.errors import BalanceLabError
from tests.reading.homes import (
    changed_lines,
    check_random_edits,
    held,
    inspected,
    open_game,
)

CARD = """class_name Card
extends RefCounted
var cost := 1
var stats := {}
func _init(damage := 0):
\tif damage:
\t\tstats["damage"] = damage
"""
BOOK = """extends Node
var cards := {}
var foes: Array[Dictionary] = []
var starters = [Card.new(6), Card.new(7)]
var grid := []

func _ready() -> void:
\tvar jab := Card.new() # the first
\tjab.stats = {"damage": 4, "hits": 2}
\tcards["jab"] = jab
\tvar nova := Card.new(15)
\tnova.cost = 3
\tnova.stats.hits = 1
\tcards.nova = nova
\tadd_foe("orc", 30)
\tadd_foe("imp", 8, 2.5)
\tadd_foe("rat", 2)
\tfor i in 3:
\t\tgrid.append(0)

func add_foe(id: String, hp: int, speed := 1.0) -> void:
\tfoes.append({"id": id, "hp": hp, "speed": speed, "gold": hp * 2})
"""
AUTOLOAD = 'config_version=5\n[autoload]\nBook="*res://book.gd"\n'
FILES = {"card.gd": CARD, "book.gd": BOOK, "project.godot": AUTOLOAD}


@pytest.fixture
def game(write_files):
    return open_game(write_files, FILES)


def test_a_table_is_read_as_start_up_fills_it(game):
    assert held(game, "book.gd::cards") == {
        "jab.cost": 1, "jab.stats.damage": 4, "jab.stats.hits": 2,
        "nova.cost": 3, "nova.stats.damage": 15, "nova.stats.hits": 1,
    }  # fmt: skip
    found = game.read("book.gd::foes[1].hp")
    assert (found.value, found.line, found.warning) == (8, 16, "")
    assert {"res://book.gd::cards", "res://book.gd::foes"} <= inspected(game)["catalogs"].keys()
    assert held(game, "book.gd::grid") == {}


def test_a_plan_that_reads_the_whole_script_still_gets_it_as_loaded(game):
    game.tree("book.gd::cards")
    assert not game.tree("book.gd").children["cards"].children


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("cards.nova.cost", ["-nova.cost = 3", "+nova.cost = 9"]),
        ("cards.nova.stats.damage", ["-var nova := Card.new(15)", "+var nova := Card.new(9)"]),
        ("cards.jab.cost", ["+jab.cost = 9"]),
        ("foes[1].speed", ['-add_foe("imp", 8, 2.5)', '+add_foe("imp", 8, 9.0)']),
        ("foes[2].hp", ['-add_foe("rat", 2)', '+add_foe("rat", 9)']),
    ],
)
def test_an_edit_goes_to_the_literal(game, path, lines):
    assert changed_lines(game, {f"book.gd::{path}": 9}) == lines


def test_random_edits(write_files):
    game = open_game(write_files, FILES | {"book.gd": BOOK.replace("\n", "\r\n")})
    addresses = [f"book.gd::cards.{name}" for name in held(game, "book.gd::cards")]
    check_random_edits(game, "book.gd::cards", addresses, seed=4)
    edited = game.edited({"book.gd::cards.jab.cost": 2, "book.gd::starters[1].stats.damage": 8})
    assert "# the first\r\n\tjab.cost = 2\r\n" in edited.text("book.gd")
    assert "[Card.new(6), Card.new(8)]" in edited.text("book.gd")


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("foes[0].speed", "other rows: set res://book.gd::add_foe"),
        ("starters[0].cost", "other rows: set res://card.gd::cost"),
        ("foes[0].gold", r"computed: hp \* 2"),
    ],
)
def test_an_edit_that_is_not_one_row_s_own_is_refused(game, path, why):
    with pytest.raises(BalanceLabError, match=why):
        game.edited({f"book.gd::{path}": 9})


def table(write_files, body, head=""):
    lines = "".join(f"\t{line}\n" for line in body.splitlines())
    script = f"extends Node\nvar t := {{}}\n{head}\nfunc _ready():\n\tt.own = 1\n{lines}"
    spawner = "func spawn(one: Thing):\n\tone.level = 5\n"
    return open_game(write_files, {"a.gd": f"class_name Thing\n{script}", "b.gd": spawner})


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("", "t.hp = randi_range(1, 3)"),
        ("", "t.hp = 2\nif $Hard.visible:\n\tt.hp = 4"),
        ("", "t.hp = 2\nawait ready\nt.hp = 4"),
        ("", "t.hp = 2\nif is_inside_tree():\n\tt.hp = 4"),
        ("@export var rank := 1", "t.hp = rank * 10"),
        ("var level := 1", "t.hp = level * 10"),
    ],
)
def test_what_only_the_running_game_knows_is_unknown(write_files, head, body):
    assert table(write_files, body, head).read("a.gd::t.hp").value is None


def test_a_survey_names_a_table_that_it_cannot_work_out(write_files):
    (problem,) = inspected(table(write_files, "t.merge(Mods.extra($Level))"))["problems"]
    assert problem["message"].startswith("code builds t, whose numbers are unknown")


@pytest.mark.parametrize(
    "body",
    [
        "var base = 5\nt.a = base\nt.b = base",
        'for id in ["a", "b"]:\n\tt[id] = 5',
        "t.a = 5\nt.a += 1",
        "for one in [t, {}]:\n\tone.a = 5",
        "var both = [5, 6]\nboth.reverse()\nt.a = both[0]",
    ],
)
def test_a_literal_that_is_not_the_value_s_alone_is_not_set(write_files, body):
    with pytest.raises(BalanceLabError, match=r"other rows|computed"):
        table(write_files, body).edited({"a.gd::t.a": 9})
