"""`init`, then `simulate`, with no edit between them."""

import math
import random
import tomllib
from dataclasses import replace

import pytest

from balance_lab.formats.gdscript.parsing import parse_script
from balance_lab.scaffold.drafting import draft, making, starting
from balance_lab.scaffold.drafting.ends import Sign, side_of
from balance_lab.scaffold.drafting.levels import Start
from balance_lab.scaffold.drafting.text import draft_text
from balance_lab.scaffold.drafting.trial import Report
from balance_lab.scaffold.drafting.weighing import Weighed, weigh
from tests.cli.running import balance_lab
from tests.init import games

ONE_BUTTON = games.scene(
    "Main", "Control", "main.gd", games.button("Hit"), games.pressed("Hit", "_strike")
)


@pytest.fixture(autouse=True)
def smallest_budgets(monkeypatch):
    monkeypatch.setattr("balance_lab.scaffold.drafting.trial.REAL_SECONDS", 3600)  # on any machine
    monkeypatch.setattr(draft, "FIRST_VERDICT", 0)
    monkeypatch.setattr(draft, "FEW_RUNS", 0)


def drafted(root, *options):
    ran = balance_lab("--json", "init", "--project", root, *options)
    assert ran.code == 0, ran.out
    result = ran.document
    parse_script((root / "balance/bot.gd").read_text("utf-8"), "bot.gd")
    return result, {one["part"]: one["found"] for one in result["draft"]["guesses"]}


def simulated(root, *options, code=0):
    ran = balance_lab("--json", "simulate", "--project", root, "--jobs", 1, *options)
    assert ran.code == code, ran.out
    return ran.document


def rates(root, runs):
    """Of each level's `pro`, all of whose runs must have ended."""
    result = simulated(root, "--style", "pro", "--rule", "fixed", "--runs", runs)
    assert all(cell["n"] == runs and not cell["timed_out"] for cell in result["cells"])
    return {cell["session_id"]: cell["win_rate"] for cell in result["cells"]}


def near(rate, runs):
    return pytest.approx(rate, abs=3.5 * math.sqrt(rate * (1 - rate) / runs))


def doubts(result):
    return [one["message"] for one in result["notices"] if one["code"] == "BOT_GUESSES"]


def test_the_example_gets_a_verdict_for_each_level(tmp_path, godot):
    balance_lab("init", "--example", "gatehouse", "--project", tmp_path)
    result, _ = drafted(tmp_path)
    assert result["next_command"].startswith("balance_lab simulate")
    plan = tomllib.loads((tmp_path / "balance_lab.toml").read_text())
    assert plan["matrix"]["rule"] == "sequential"
    judged = simulated(tmp_path, "--style", "casual")
    assert [one["session_id"] for one in judged["levels"]] == ["ford", "ridge"]
    assert all(cell["n"] and not cell["timed_out"] for cell in judged["cells"])
    assert result["draft"]["doubts"] == doubts(judged) == []
    told = balance_lab(
        "replay", "--project", tmp_path, "--level=ford", "--style=afk", "--run=0"
    ).out
    assert "drag guard" in told
    assert "Menu" not in told


def test_a_table_in_an_autoload_and_an_end_that_is_only_a_method(write_files, godot):
    root = write_files(games.BOUTS)
    assert "finish_match" in drafted(root)[1]["win"]
    assert rates(root, 100) == {name: near(odds**3, 100) for name, odds in games.ODDS.items()}


def test_levels_that_are_scenes_and_moves_that_are_actions(write_files, godot, monkeypatch):
    monkeypatch.setattr(draft, "FEW_RUNS", 300)
    root = write_files(games.DASH)
    result, guesses = drafted(root)
    assert "hold [back, ahead];" in guesses["moves"]
    assert any("train on 20 runs" in one for one in result["draft"]["doubts"])
    found = rates(root, 40)
    assert found["level_1"] > found["level_2"]
    assert found["level_1"] > 0.2  # which ends in the next level, and in no screen of its own


def test_levels_in_files_rules_in_an_object_and_luck_with_no_seed(write_files, godot):
    root = write_files(games.VAULT)
    drafted(root)
    assert balance_lab("train", "--project", root, "--runs", 200, "--jobs", 1).code == 0
    assert rates(root, 100) == {name: near(0.98 * odds, 100) for name, odds in games.DOORS.items()}


def test_a_win_after_which_play_goes_on_is_a_decoy(write_files, godot):
    script = """extends Control
signal victory
var player_hp := 12
func _strike():
	player_hp -= 1
	if player_hp == 11:
		victory.emit()
	if player_hp == -99:
		add_child(load("res://win_screen.tscn").instantiate())
"""
    files = {
        "main.gd": script,
        "main.tscn": ONE_BUTTON,
        "win_screen.tscn": games.scene("W", "Control"),
    }
    root = write_files({"project.godot": games.project("main.tscn"), **files})
    result, guesses = drafted(root)
    assert guesses["win"] == 'shows("win_screen.tscn")'
    assert "play went on after it" in (root / "balance/bot.gd").read_text()
    (doubt,) = result["draft"]["doubts"]
    assert "No trial run saw a win" in doubt
    assert doubts(simulated(root, "--style", "pro")) == [doubt]


def test_a_loss_that_a_likelier_sign_does_not_bear_out_is_doubted(write_files, godot, monkeypatch):
    monkeypatch.setattr("balance_lab.scaffold.drafting.trial.PLAY_SECONDS", 15)
    script = "extends Control\nvar hp := 1\nvar lose_confirm := false\nfunc _strike():\n"
    script += "\tlose_confirm = true\n\thp = 0\n"
    files = {"main.gd": script, "main.tscn": ONE_BUTTON, "defeat.tscn": games.scene("D", "Control")}
    result, guesses = drafted(write_files({"project.godot": games.project("main.tscn"), **files}))
    assert "hp" in guesses["loss"]
    assert any("A likelier sign" in one for one in result["draft"]["doubts"])


def test_a_draft_that_never_sees_an_end_says_so(write_files, godot, monkeypatch):
    monkeypatch.setattr("balance_lab.scaffold.drafting.trial.PLAY_SECONDS", 5)
    files = {"main.gd": "extends Control\n", "main.tscn": games.scene("M", "Control", "main.gd")}
    result, _ = drafted(write_files({"project.godot": games.project("main.tscn"), **files}))
    told = " ".join(result["draft"]["doubts"])
    assert all(one in told for one in ("never saw a run end", "Write has_won()", "found nothing"))


def test_a_game_that_breaks_still_gets_its_files(write_files, godot):
    broken = games.BOUTS["ring.gd"].replace("finished.emit()", "[][rounds].nothing()")
    result, _ = drafted(write_files({**games.BOUTS, "ring.gd": broken}))
    assert "ring.gd:" in result["draft"]["failures"][0]
    assert "every trial run broke" in result["draft"]["doubts"][0]


@pytest.mark.parametrize(
    ("game", "levels", "start", "win"),
    [
        (games.BOUTS, list(games.ODDS), "Session.start_stage", "finish_match"),
        (games.DASH, ["level_1", "level_2"], "the level's scene", "you_win.tscn"),
        (games.VAULT, list(games.DOORS), "sets level", "battle_over"),
    ],
)
def test_with_no_godot_the_files_alone_give_a_draft(
    write_files, monkeypatch, game, levels, start, win
):
    monkeypatch.setattr(making, "locate_godot", lambda named: None)
    result, guesses = drafted(write_files(game))
    assert (result["levels"], start in guesses["start"], win in guesses["win"]) == (levels, 1, 1)
    assert "Godot was not found" in result["draft"]["doubts"][0]


def test_levels_that_the_draft_cannot_choose_are_not_played_under_their_names(write_files):
    script = games.VAULT["vault.gd"].replace("@export var level: Level", "var rules")
    root = write_files({**games.VAULT, "vault.gd": script.replace("level.", "rules.")})
    result, _ = drafted(root, "--no-trial")
    assert "levels" not in tomllib.loads((root / "balance_lab.toml").read_text())["matrix"]
    assert any("cannot choose" in one for one in result["draft"]["doubts"])


@pytest.mark.parametrize(
    ("side", "names"),
    [
        ("won", "player_won VictoryPanel level_completed mapCompleted boss_defeated you_win"),
        ("lost", "player_died DefeatScreen mission_failed base_destroyed _on_lose"),
        ("over", "game_over GameOverMenu finish_match battle_ended"),
        (None, "finished dead enemy_died window wave_cleared check_win snd_victory close win_lose"),
    ],
)
def test_what_names_an_end(side, names):
    assert {name: side_of(name) for name in names.split()} == dict.fromkeys(names.split(), side)


def test_a_name_with_other_words_in_it_gives_way_to_a_plain_one(write_files):
    script = "extends Control\nfunc lose_shield():\n\thide()\nfunc game_over():\n\thide()\n"
    files = {
        "project.godot": games.project("main.tscn"),
        "main.tscn": ONE_BUTTON,
        "main.gd": script,
    }
    guesses = drafted(write_files(files), "--no-trial")[1]
    assert (guesses["loss"], guesses["progress"]) == ('called("main.gd", "game_over")', "time")


def test_an_end_that_came_only_with_a_win_is_not_taken_for_a_loss():
    signs = [Sign("won", "won", 5, ""), Sign("lost", "lost", 5, ""), Sign("over", "over", 4, "")]
    _, losses = weigh(signs, [Report(signs=[[9.0], [], [9.0]])])
    assert [(one.sign.test, one.seen) for one in losses] == [("lost", 0), ("over", 0)]


def test_a_win_that_shows_some_seconds_after_the_end_is_a_win(write_files, godot, monkeypatch):
    monkeypatch.setattr("balance_lab.scaffold.drafting.trial.RUNS", 2)
    script = """extends Control
signal game_over
var is_done := false
func _strike():
	if not is_done:
		is_done = true
		game_over.emit()
		await get_tree().create_timer(3.0).timeout
		add_child(load("res://win_screen.tscn").instantiate())
"""
    files = {"main.gd": script, "main.tscn": ONE_BUTTON}
    files["win_screen.tscn"] = games.scene("W", "Control")
    root = write_files({"project.godot": games.project("main.tscn"), **files})
    assert drafted(root)[0]["draft"]["trial_runs"] == {"won": 2}
    assert rates(root, 2) == {"default": 1}


def test_the_next_level_is_waited_for_as_any_win_is():
    _, losses = weigh([Sign("over", "over", 4, "")], [])
    start = Start([], "", {"a": "0", "b": "1"}, next_level="onward")
    assert "a win may end" in draft_text(draft.Draft([start], {}, [], losses, [], {}, False))


def test_a_win_that_the_draft_would_count_as_a_loss_is_doubted():
    signs = [Sign("won", "won", 5, ""), Sign("lost", "lost", 5, "")]
    reports = [Report(signs=[[9.0], []], seconds=9), Report(signs=[[10.0], [9.0]], seconds=10)]
    made = draft.Draft([Start([], "")], {}, *weigh(signs, reports), [], {}, False, None, reports)
    assert [end for end, _ in made.outcomes()] == ["won", "lost"]
    assert any("a win after a loss" in one for one in made.doubts())


WIN = Weighed(Sign("won", "won", 5, ""), [9.0, None], "")
LOSS = Weighed(Sign("lost", "lost", 5, ""), [None, 9.0], "")
ENDED = Report(ending="ended", seconds=9, moves=3)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"starts": [Start([], "", doubt="It skips the menus.")]}, "skips the menus"),
        ({"wins": []}, "lasting 120 seconds counts"),
        ({"wins": [replace(WIN, flaw="play went on")]}, "may be a decoy"),
        ({"wins": [replace(WIN, sign=replace(WIN.sign, score=2))]}, "may mean something else"),
        ({"losses": [replace(LOSS, times=[None, None])]}, "1 of 2 trial runs stalled"),
        ({"controls": {"hold": "[]"}}, "steer without seeing"),
    ],
)
def test_each_known_weakness_of_a_draft_is_a_doubt(change, words):
    sound = draft.Draft([Start([], "")], {}, [WIN], [LOSS], [], {}, False, None, [ENDED] * 2)
    assert not list(sound.doubts())
    assert words in " ".join(replace(sound, **change).doubts())


def test_a_start_that_failed_its_trial_is_doubted(write_files, monkeypatch):
    class InTheMenu:
        def __init__(self, *arguments):
            self.look = lambda *arguments: Report(started=0, scenes=["res://menu.tscn"])
            self.play, self.close = lambda *arguments: [], lambda: None

    monkeypatch.setattr(making, "locate_godot", lambda named: "godot")
    monkeypatch.setattr(making, "Trial", InTheMenu)
    monkeypatch.setattr(
        starting, "walk_menus", lambda source, _, main, names: making.read_route(source, main)
    )
    told = " ".join(drafted(write_files(games.BOUTS))[0]["draft"]["doubts"])
    assert "No way to start a run held up" in told


def test_odd_names_stay_text_in_the_draft(write_files):
    keys = '"a\\"b\\\\": 1, "x\\nOS.kill(1)": 2, "{0}竜": 3'
    script = f"extends Node\nconst MAPS = {{{keys}}}\nvar map\nfunc f():\n\treturn MAPS[map]\n"
    script += 'func go():\n\tget_tree().change_scene_to_file("res://ring.tscn")\n'
    root = write_files({**games.BOUTS, "session.gd": script})
    assert drafted(root, "--no-trial")[0]["levels"] == ['a"b\\', "x\nOS.kill(1)", "{0}竜"]
    tree = parse_script((root / "balance/bot.gd").read_text("utf-8"), "bot.gd")
    assert not any(one.value == "kill" for one in tree.walk())


def test_a_game_with_lines_missing_still_gets_a_draft_that_parses(tmp_path):
    generator = random.Random(1)
    for number in range(12):
        root = tmp_path / str(number)
        for name, text in generator.choice([games.BOUTS, games.DASH, games.VAULT]).items():
            lines = text.splitlines(True)
            if name.endswith(".gd"):
                del lines[generator.randrange(len(lines))]
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("".join(lines))
        assert balance_lab("init", "--no-trial", "--project", root).code == 0
        parse_script((root / "balance/bot.gd").read_text("utf-8"), "bot.gd")
