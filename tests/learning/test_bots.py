"""`run.choose` in real Godot: what it refuses, how it names options, and finding no players."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from balance_lab.lab.training import BUDGETS
from balance_lab.learning.players import policy_of
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch, Setup, Status
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.kernel.options import number_key, number_name
from tests.cli.running import balance_lab
from tests.engine.playing import data_of, line_of

# One line of a bot, and what the error says.
REFUSED = {
    'run.choose("card", [])': "no options for 'card'",
    'run.choose("card", range(100000))': "100000 options for 'card', and takes 1000",
    'run.choose("card", [1.0, NAN])': "nan as 'value'",
    'run.choose("card", ["a"], {"hp": NAN})': "nan as 'hp' in the state of 'card'",
    'run.choose("card", [{"name": "a", "hint": -INF}])': "-inf as 'hint' in the option 'a'",
    'run.choose("card", [Move.new("a", NAN)])': "nan as 'power' in the option 'a'",
    'for key in ["hp", "mp"]: run.choose("card", ["a"], {key: 1})': "the state of 'card' change",
    'for key in ["x", "y"]: run.choose("card", [{"name": "a", key: 1}])': "'a' of 'card' change",
    'for turn in 99: run.choose("turn %d" % turn, ["a"])': "over 64 names of decisions",
    'run.choose(["a", "b"], {})': "the decision's name first",
    'run.choose("card", {"a": 1})': "an Array of options",
    'run.choose("card", ["a"], [1])': "a Dictionary of the state",
    'run.choose("card", ["a", null])': "cannot take null as an option of 'card'",
    'run.choose("card", ["a", ""])': "an empty name",
    'run.choose("card", [Vector2i(1, 2)])': "cannot take Vector2i(1, 2)",
    'run.choose("card", freed())': "an Object that has been freed",
    'run.choose("card", [{"cost": 1}])': "a 'name' in each Dictionary",
    'run.choose("card", [{"name": "a", "hint": "high"}])': "'hint' in the option 'a' to be",
    'run.choose("card", ["a"], {"at": Vector2.ONE})': "'at' in the state to be a number",
    'run.choose("card", [wide()])': "takes 64 numbers in the option 'a', and was given 65",
}
NUMBERS = [0, 7, -3, 100, 2.0, 0.25, 1 / 3, -0.0, -1e-9, 1234567.891, 10**12]
NAMED = {
    'Move.new("jab", 1)': "jab",
    "Move.new(12, 1)": "12",
    'load("res://slash.tres")': "slash",
    'load("res://slash.tres").duplicate()': "card",
    '{"name": load("res://slash.tres"), "kills": true, "target": field}': "slash",
    '&"pass"': "pass",
    # Copies of one scene that the designer placed and named, and one that is made in play.
    'field.get_node("North")': "North",
    'field.get_node("South")': "South",
    "field.get_child(2)": "pad",
}
LINES = [
    *REFUSED,
    'for turn in 301: run.choose("tile" if turn < 300 else "boss", range(200))',
    f'run.choose("number", {json.dumps(NUMBERS)})',
    f'run.choose("object", [{", ".join(NAMED)}])',
    'while true: run.choose("card", ["a"])',
]
CROWDED_LINE, NUMBERS_LINE, OBJECTS_LINE, ENDLESS_LINE = LINES[-4:]
BOT = """extends Node
class Move:
	var id
	var power: float
	func _init(its_id, its_power):
		id = its_id
		power = its_power
func freed():
	var nodes = [Node.new()]
	nodes[0].free()
	return nodes
func wide():
	var option = {"name": "a"}
	for number in 65: option[number] = 1
	return option
func play(run):
	var field = run.start_scene("res://field.tscn")
	field.add_child(load("res://pad.tscn").instantiate())
	await run.ticked
	match int(run.level):
""" + "".join(f"\t\t{number}:\n\t\t\t{line}\n" for number, line in enumerate(LINES))
BOT += '\treturn {"won": true}\n'
GAME = {
    "project.godot": "config_version=5\n",
    "bot.gd": BOT,
    "card.gd": "extends Resource\n@export var cost := 1\nvar uses := INF\nvar _cached := 5\n",
    "slash.tres": '[gd_resource type="Resource" format=3]\n'
    '[ext_resource type="Script" path="res://card.gd" id="1"]\n'
    '[resource]\nscript = ExtResource("1")\ncost = 2\n',
    "pad.tscn": '[gd_scene format=3]\n[node name="Spot" type="Node"]\n',
    "field.tscn": "[gd_scene format=3]\n"
    '[ext_resource type="PackedScene" path="res://pad.tscn" id="1"]\n'
    '[node name="Field" type="Node"]\n'
    '[node name="North" parent="." instance=ExtResource("1")]\n'
    '[node name="South" parent="." instance=ExtResource("1")]\n',
}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    root = tmp_path_factory.mktemp("choosing")
    for name, text in GAME.items():
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def play(godot, game):
    """Plays one line of the bot, by default with a player that has learned nothing."""
    runner = EngineRunner("bot.gd", 1, godot, EngineSettings(repeat_check=False))

    def play_line(line, has_player=True):
        setup = Setup(str(LINES.index(line)), "pro", "mouse", {"tap_rate": 5.0})
        if has_player:
            setup = replace(setup, policy=policy_of({}, setup.level, logs=True))
        return runner.play(data_of(game), Batch.of([(setup, np.array([1]))]))

    yield play_line
    runner.close()


@pytest.mark.parametrize("line", REFUSED)
def test_bad_input_voids_the_run_at_the_line_of_the_call(play, game, line):
    outcomes = play(line)
    failure = outcomes.failures[0]
    assert outcomes.status[0] == Status.BROKEN
    assert REFUSED[line] in failure.message
    assert (failure.file, failure.line) == ("res://bot.gd", line_of(game / "bot.gd", line))


def test_a_late_decision_is_logged_however_many_came_before(play):
    *tiles, last = play(CROWDED_LINE).choices[0].choices()
    assert last.decision == "boss" and len(tiles) < 300


def test_a_number_is_named_as_in_a_model(play):
    (choice,) = play(NUMBERS_LINE).choices[0].choices()
    assert choice.options == [number_name(number_key(number)) for number in NUMBERS]


def test_an_object_is_named_by_its_id_or_place_and_gives_its_public_finite_numbers(play):
    log = play(OBJECTS_LINE).choices[0]
    (choice,) = log.choices()
    assert choice.options == list(NAMED.values())
    numbers = set(log.texts) - {"object", "(count)", "(repeats)", *choice.options}
    assert numbers == {"power", "cost", "kills"}


def test_a_bot_that_chooses_for_ever_is_stopped_at_its_line(play, game):
    failure = play(ENDLESS_LINE, has_player=False).failures[0]
    assert "the run did not end" in failure.message
    assert failure.line == line_of(game / "bot.gd", ENDLESS_LINE)


# The run is won by the one right door, which is chosen some ticks into a scene.
DOORS = {
    "project.godot": "config_version=5\n",
    "balance_lab.toml": '[runner]\nbot = "res://bot.gd"\n[matrix]\nstyles = ["best"]\n'
    "[style.best]\nlike = 'pro'\nblunder_chance = 0\n[loadout.keys]\ninputs.keys = 1\n",
    "bot.gd": """extends Node
func setup(run):
	run.start_scene(Node.new())
func tick(run):
	if run.ticks == 2:
		var door: int = run.choose("door", ["red", "green", "blue"])
		await run.ticked
		run.finish({"won": door == 1})
""",
}


@pytest.fixture
def doors(godot, tmp_path_factory, monkeypatch):
    """Made anew in one place, so that Godot imports it once."""
    shutil.rmtree(root := tmp_path_factory.getbasetemp() / "doors", ignore_errors=True)
    root.mkdir()
    for name, text in DOORS.items():
        (root / name).write_text(text)
    monkeypatch.setitem(BUDGETS, "engine", 120)
    monkeypatch.chdir(root)
    return root


def test_a_command_that_finds_no_players_trains_them_once_and_says_so(doors):
    first, again = (balance_lab("--json", "simulate", "--runs=20", "--jobs=1") for _ in range(2))
    assert "are being trained" in first.err and "trained" not in again.err
    assert first.document == again.document
    assert (first.document["total_runs"], first.document["cells"][0]["win_rate"]) == (20, 1)
    assert [one for one in first.document["notices"] if "PLAYERS" in one["code"]] == []
    assert (doors / "balance/players.json").exists()


def test_a_choice_that_training_never_meets_is_an_error_and_saves_no_players(doors):
    bot = DOORS["bot.gd"].replace("= run.choose(", "= 0 if not run.inputs else run.choose(")
    (doors / "bot.gd").write_text(bot)
    ran = balance_lab("simulate", "--loadout=keys", "--runs=5", "--jobs=1")
    assert (ran.code, "own loadout" in ran.err) == (2, True)
    assert not (doors / "balance/players.json").exists()


def test_options_that_cannot_be_told_apart_get_a_notice(doors):
    bot = DOORS["bot.gd"].replace('"red", "green", "blue"', "RefCounted.new(), RefCounted.new()")
    (doors / "bot.gd").write_text(bot)
    for command in ("train", "simulate"):
        ran = balance_lab("--json", command, "--runs=40", "--jobs=1")
        assert any("told apart" in one["message"] for one in ran.document["notices"]), ran.out


def test_training_does_not_replace_the_players_of_a_newer_release(doors):
    (doors / "balance").mkdir()
    (doors / "balance/players.json").write_text(newer := '{"schema_version": 2}')
    ran = balance_lab("train", "--runs=20", "--jobs=1")
    assert (ran.code, "newer" in ran.err) == (2, True)
    assert (doors / "balance/players.json").read_text() == newer
