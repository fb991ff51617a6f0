"""A script error, a crash or a hang voids one run, and says where."""

import sys

from balance_lab.runners.base import Status
from tests.engine.playing import batch_of, data_of, line_of

BOT = "res://bots/function.gd"
MIDDLE_ONE_BROKEN = [Status.FINISHED, Status.BROKEN, Status.FINISHED]


def place(failure):
    return failure.file, failure.line


def test_an_error_in_a_called_function_voids_that_run_alone(runner, game):
    line = line_of(game / "bots/function.gd", "# error")
    engine = runner()
    outcomes = engine.play(data_of(game), batch_of("faulty", [0, 1, 2]))
    assert outcomes.status.tolist() == MIDDLE_ONE_BROKEN
    assert place(outcomes.failures[1]) == (BOT, line)
    assert "'hp'" in outcomes.failures[1].message
    assert "at faulty" in outcomes.failures[1].traceback
    # A file that was missing at the launch is often the cause.
    assert "res://gone.ogg" in outcomes.failures[1].traceback

    endless = engine.play(data_of(game), batch_of("flood", [0, 1, 2]))
    assert endless.status.tolist() == MIDDLE_ONE_BROKEN
    assert place(endless.failures[1]) == (BOT, line)


def test_errors_in_listed_files_can_be_let_pass(runner, game):
    outcomes = runner(ignore_errors=["bots/*.gd"]).play(data_of(game), batch_of("faulty", [1]))
    assert outcomes.status.tolist() == [Status.FINISHED]


def test_a_script_that_does_not_compile_voids_every_run_that_loads_it(runner, game):
    outcomes = runner().play(data_of(game), batch_of("unparsable", [1, 2]))
    assert [place(why) for why in outcomes.failures.values()] == [("res://broken.gd", 4)] * 2


def test_a_hang_is_ended_and_placed(runner, game):
    outcomes = runner(hang_timeout=2).play(data_of(game), batch_of("hang", [0, 1, 2]))
    assert outcomes.status.tolist() == MIDDLE_ONE_BROKEN
    assert "hung" in outcomes.failures[1].message
    if sys.platform != "win32":
        line = line_of(game / "bots/function.gd", "# hang")
        assert place(outcomes.failures[1]) in [(BOT, line), (BOT, line + 1)]


def test_a_crash_is_placed(runner, game):
    outcomes = runner().play(data_of(game), batch_of("crash", [0, 1, 2]))
    assert outcomes.status.tolist() == MIDDLE_ONE_BROKEN
    assert "crashed" in outcomes.failures[1].message
    assert place(outcomes.failures[1]) == (BOT, line_of(game / "bots/function.gd", "# crash"))


def test_a_game_that_keeps_quitting_is_not_played_on(runner, game, monkeypatch):
    monkeypatch.setattr("balance_lab.runners.engine.pool.MAX_LOST", {"hang": 1, "crash": 1})
    outcomes = runner("bots/scene.gd").play(data_of(game), batch_of("quits", range(100)))
    assert "the game quit" in outcomes.failures[0].message
    assert "not played" in outcomes.failures[99].message
