"""A run depends on the game and its seed alone."""

import pytest

from balance_lab.errors import RunError
from tests.engine.playing import batch_of, data_of, line_of, table

AT_LAUNCH = {
    "gold": 10,
    "history": 0,
    "readied": 1,
    "children": 1,
    "listeners": 1,
    "clock_was_in_tree": 1,
    "witnessed": 1,
    "witness_index": 0,
    "beats": 10,
    "clock_frames": 42,
    "timer": 0.3,
    "made": 0,
    "names": 0,
    "ogre": 32,
    "troll": 30,
    "visits": 0,
    "waves": 2,
    "radius": 20,
    "strays": 0,
    "saved": 0,
    "width": 320,
    "height": 360,
    "speed": 1,
}


def test_each_run_begins_as_a_launch_does_whatever_the_last_one_left(runner, game):
    batch = batch_of("untidy", range(6))
    reused = runner().play(data_of(game), batch)
    assert reused.failures == {}
    assert {name: set(reused.metrics[name]) for name in AT_LAUNCH} == {
        name: {value} for name, value in AT_LAUNCH.items()
    }
    assert len(set(reused.metrics["omen"])) == 6

    launched = table(runner(isolation="process").play(data_of(game), batch_of("untidy", [4, 5])))
    assert launched == table(reused.rows(4, 6))


def test_an_autoload_that_is_freed_is_there_for_the_next_run(runner, game):
    assert runner().play(data_of(game), batch_of("frees_autoload", [1, 2])).won.all()


def test_neither_order_nor_the_number_of_processes_matters(runner, game):
    forwards = runner(repeat_check=True).play(data_of(game), batch_of("coin", range(60)))
    engine = runner(jobs=2, store_runs=False)
    backwards = engine.play(data_of(game), batch_of("coin", range(59, -1, -1)))
    assert table(forwards) == {name: column[::-1] for name, column in table(backwards).items()}
    # Both the global generator and the autoload's own follow the seed.
    assert len(set(forwards.metrics["global"])) == len(set(forwards.metrics["own"])) == 60


def test_a_generator_without_a_seed_is_found_and_named(runner, game):
    line = line_of(game / "bots/function.gd", "RandomNumberGenerator.new()")
    with pytest.raises(RunError, match="does not repeat") as caught:
        runner(repeat_check=True).play(data_of(game), batch_of("unseeded", range(40)))
    assert f"res://bots/function.gd:{line}" in caught.value.hint


@pytest.mark.parametrize("every", [1, 30])
def test_state_that_outlives_a_run_is_found_early_or_late(runner, game, every):
    with pytest.raises(RunError, match="depend on the runs before it"):
        runner(repeat_check=True).play(data_of(game), batch_of("leaky", range(60), every=every))


def test_state_that_builds_up_is_found_when_the_runs_come_in_small_batches(runner, game):
    engine, data = runner(repeat_check=True), data_of(game)
    with pytest.raises(RunError, match="depend on the runs before it"):
        for first in range(0, 60, 10):
            engine.play(data, batch_of("leaky", range(first, first + 10), every=30))


def test_a_reset_that_always_differs_from_a_launch_is_found(runner, game):
    engine = runner(repeat_check=True)
    with pytest.raises(RunError, match="won was False and then True") as caught:
        engine.play(data_of(game), batch_of("counts_frames", range(3), strict=False))
    assert 'isolation = "process"' in caught.value.hint

    with pytest.raises(RunError, match="not in a game just launched") as caught:
        engine.play(data_of(game), batch_of("counts_frames", range(3), strict=True))
    assert caught.value.line == line_of(game / "bots/function.gd", "# only at a launch")
    assert 'isolation = "process"' in caught.value.hint


@pytest.mark.parametrize("repeat_check", [False, True])
def test_a_save_under_res_is_seen_by_no_other_run(runner, game, repeat_check):
    engine = runner(jobs=2, repeat_check=repeat_check)
    outcomes = engine.play(data_of(game), batch_of("saves_in_res", range(6)))
    assert not outcomes.status.any() and not outcomes.won.any()
    files = {notice["code"]: notice.get("file") for notice in engine.notices(data_of(game))}
    assert files["WRITES_TO_PROJECT"] == "res://progress.cfg"
