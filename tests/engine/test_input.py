"""Real input. What counts as pressed or dropped is always the engine's own word."""

import math
from pathlib import Path

import numpy as np
import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch, Setup
from balance_lab.runners.engine.instruments import instrumented
from balance_lab.runners.engine.runner import EngineRunner
from tests.engine.playing import data_of, line_of

MOUSE = {"reaction_mean": 0.5, "reaction_scale": 1, "tap_rate": 5, "tap_cap": 9, "drag_speed": 1}
FINGER = {**MOUSE, "occlusion": 0.15}


@pytest.fixture(scope="module")
def play(godot):
    runner = EngineRunner("bot.gd", 1, godot, EngineSettings(seed_all=True))

    def play(level, player=MOUSE, runs=1, **inputs):
        setup = Setup(level, "casual", "mouse", player, inputs=inputs)
        batch = Batch.of([(setup, np.arange(runs))])
        return runner.play(data_of(Path(__file__).parent / "hands"), batch)

    play.notices = lambda: runner.notices(data_of(Path(__file__).parent / "hands"))
    yield play
    runner.close()


@pytest.mark.parametrize("player", [MOUSE, FINGER])
def test_a_click_respects_what_disables_hides_or_covers_a_button(play, player):
    counts = play("rules", player).metrics
    for name in ("open", "disabled", "hidden", "covered", "half", "glass", "outside"):
        told = [counts[f"{prefix}{name}"][0] for prefix in ("", "listed ", "landed ")]
        assert told == [name in ("open", "half", "glass")] * 3, name


def test_the_listed_buttons_are_those_that_the_engine_lets_a_click_press(play):
    counts = play("heaps", runs=40).metrics
    assert counts["wrong"].sum() == 0
    assert 2 < counts["listed"].mean() < 8


def test_a_finger_misses_a_small_target_more_and_a_mouse_does_not(play):
    # A round target of 50 pixels is missed at tap_miss, which fixes the spread of a Gaussian.
    spread = 25 / math.sqrt(-2 * math.log(0.06))
    finger, mouse = (play("sizes", {**one, "tap_miss": 0.06}, 4).metrics for one in (FINGER, MOUSE))
    for counts, name, half in ((finger, "small", 10), (finger, "large", 25), (mouse, "small", 25)):
        expected = math.erf(half / spread / math.sqrt(2)) ** 2
        error = math.sqrt(expected * (1 - expected) / 600)
        assert counts[name].sum() / 600 == pytest.approx(expected, abs=4 * error)


def test_each_click_takes_the_players_reaction(play):
    quick, slow = (play("rules", {**MOUSE, "reaction_mean": mean}).time[0] for mean in (0.5, 1.5))
    assert slow - quick == pytest.approx(7, abs=0.1)


@pytest.mark.parametrize("player", [MOUSE, FINGER])
def test_a_drag_carries_a_card_and_a_unit(play, player):
    counts = play("drags", player).metrics
    assert [counts["drops"][0], counts["grabs"][0] > 0, counts["x"][0]] == [1, True, 250]


def test_actions_and_keys_are_held_for_their_time(play):
    counts = play("keys").metrics
    assert [counts["jump"][0], counts["a"][0]] == pytest.approx([30, 15], abs=1)


def test_a_click_by_name_waits_and_a_wrong_name_says_what_there_is(play):
    assert play("by_name", name="Play").metrics["Play"][0] == 1
    assert "On the screen: Play" in play("by_name", name="Go").failures[0].message
    assert "no action 'fly'" in play("bad_action").failures[0].message


def test_moves_leave_out_what_is_no_play_and_a_miss_does_not_press_it(play):
    counts = play("offers", {**FINGER, "tap_miss": 0.06}, 5).metrics
    pressed = {name for name, column in counts.items() if column.sum()}
    assert pressed == {"Attack", "Option1", "Exit"}


def test_signals_and_calls_are_counted_and_all_luck_follows_the_seed(play):
    counts = play("calls", runs=3).metrics
    assert [counts[name][2] for name in ("heard", "called", "kept")] == [2, 1, 1]
    assert len(set(counts["luck"])) == 3
    assert play("calls", runs=3, again=True).metrics["luck"].tolist() == counts["luck"].tolist()
    (doubt,) = play.notices()
    assert (doubt["code"], doubt["message"]) == ("BOT_GUESSES", "this is a guess")
    assert doubt["line"] == line_of(Path(__file__).parent / "hands/bot.gd", "run.doubt")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('"rule.gd", "end"', "'rule.gd' names 0"),
        ('"rules.gd", "ends"', "no such function"),
        ('file, "end"', "written out"),
    ],
)
def test_a_call_that_could_never_be_seen_is_refused(write_files, call, words):
    files = {"bot.gd": f"run.game.called({call})", "rules.gd": "func end():\n\tpass\n"}
    with pytest.raises(BalanceLabError, match=words):
        instrumented(write_files(files), files, {}, "res://bot.gd", False)
