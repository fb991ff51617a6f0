"""What a bot is handed, and what comes back."""

import math
from dataclasses import replace

import numpy as np
import pytest

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.formulas.runtime import rng
from balance_lab.runners.base import Batch, Status
from balance_lab.runners.engine.records import outcomes_of
from balance_lab.runners.seeds import stream_seed
from tests.engine.playing import batch_of, data_of, table


def test_a_function_bot_draws_from_the_streams_that_a_model_has(runner, game):
    seeds = [1, -5, 2**63 - 1]
    engine = runner()
    outcomes = engine.play(data_of(game), batch_of("coin", seeds))
    rolls = [rng.randf(rng.Generator(stream_seed(seed, "coin"))) for seed in seeds]
    # This bot also prints what looks like a result, and what looks like an error.
    assert outcomes.status.tolist() == [Status.FINISHED] * 3
    assert outcomes.metrics["roll"].tolist() == rolls
    assert outcomes.won.tolist() == [roll < 0.5 for roll in rolls]
    assert outcomes.grade.tolist() == [2, 2, 2]
    assert outcomes.time.tolist() == [3.0, 3.0, 3.0]
    assert outcomes.metrics["interruptions"].tolist() == [0, 0, 0]

    story = engine.tell(data_of(game), batch_of("coin", [-5]))
    assert story.notes == [(1.5, "rolled")]
    assert table(story.outcomes) == table(outcomes.rows(1, 2))


def test_ints_and_every_digit_survive_the_trip_and_carry_feeds_the_next_batch(runner, game):
    exact = np.random.default_rng(1).standard_normal(50) * 10.0 ** np.arange(-25, 25)
    batch = batch_of("echo", range(2**62, 2**62 + 50), name="龍 'x'", count=3, items=[1, 2])
    engine = runner()
    first = engine.play(data_of(game), replace(batch, columns={"exact": exact}))
    assert first.metrics["exact"].tolist() == exact.tolist()
    assert first.metrics["tap_rate"][0] == 5.0
    assert {name: column[1] for name, column in first.tags.items()} == {
        "cell": "casual/touch/default/campaign",
        "name": "龍 'x'",
        "seed": str(2**62 + 1),
        "type": "int",
    }
    assert first.grade is None
    assert first.time is None

    second = engine.play(data_of(game), replace(batch, columns={"exact": exact, **first.carry}))
    assert second.carry["count"].dtype == np.int64
    assert second.carry["count"].tolist() == [5] * 50
    assert second.carry["items"].tolist() == [[3, 4]] * 50


def test_a_run_without_the_time_that_others_give_did_not_last_no_time():
    def played(ticks):
        records = [{"status": 0, "won": True, "ticks": ticks, "time": 9.0}]
        return outcomes_of([*records, {"status": 0, "won": False, "ticks": 0}], "res://bot.gd")

    assert "needs 'time'" in played(ticks=0).failures[1].message
    assert played(ticks=540).time.tolist() == [9, 0]  # the harness kept it, and no tick passed


def test_a_malformed_outcome_voids_its_run(runner, game):
    cases = [
        (None, "must be a Dictionary"),
        ({"win": True}, "Did you mean 'won'?"),
        ({"time": 1}, "needs 'won'"),
        ({"won": True, "grade": 1.5}, "'grade' to be a whole number"),
        ({"won": True, "time": math.inf}, "'time' to be seconds"),
        ({"won": True, "metrics": {"hp": math.nan}}, "'hp' in 'metrics' to be a finite number"),
        ({"won": True, "metrics": {"hp": "3"}}, "'hp' in 'metrics'"),
        ({"won": True, "tags": []}, "'tags' to be a Dictionary"),
    ]
    outcomes = [outcome for outcome, _ in cases] + [{"timed_out": True}]
    rows = [batch_of("returns", [1], outcome=outcome) for outcome in outcomes]
    played = runner().play(data_of(game), Batch.of([(row.setups[0], row.seeds) for row in rows]))
    assert played.status.tolist() == [Status.BROKEN] * len(cases) + [Status.TIMED_OUT]
    for row, (_, words) in enumerate(cases):
        assert words in played.failures[row].message
        assert played.failures[row].file == "res://bots/function.gd"


def test_a_scene_bot_acts_on_each_tick_even_in_a_pause_but_not_while_it_awaits(runner, game):
    engine = runner("res://bots/scene.gd", max_time=5)

    def play(level):
        return engine.play(data_of(game), batch_of(level, [1, 2]))

    plain = play("plain")
    assert plain.won.all()
    assert plain.time.tolist() == pytest.approx([2.0, 2.0])
    assert plain.metrics["calls"].tolist() == [91, 91]  # ticks 30 to 120
    assert plain.metrics["frames"].tolist() == plain.metrics["ticks"].tolist() == [120, 120]
    paused = play("paused")
    assert paused.metrics["calls"].tolist() == [91, 91]
    assert paused.metrics["ticks"].tolist() == [30, 30]
    assert play("slow").metrics["calls"].tolist() == [7, 7]  # one in 15 ticks
    assert play("endless").status.tolist() == [Status.TIMED_OUT] * 2


def test_frames_come_at_the_plans_rate_and_physics_at_the_games(runner, game):
    outcomes = runner("bots/scene.gd", fps=144).play(data_of(game), batch_of("plain", range(7)))
    assert set(outcomes.metrics["ticks"]) == {120}
    assert set(outcomes.metrics["frames"]) == {288}


def test_a_bot_that_cannot_play_is_refused_before_any_run(runner, game):
    with pytest.raises(BalanceLabError, match=r"Did you mean 'res://bots/scene\.gd'"):
        runner("bots/scena.gd").play(data_of(game), batch_of("plain", [1]))
    with pytest.raises(BalanceLabError, match="none of the functions"):
        runner("bots/empty.gd").play(data_of(game), batch_of("plain", [1]))
    with pytest.raises(RunError, match=r"res://broken\.gd:4: .*nothing_of_that_name"):
        runner("broken.gd").play(data_of(game), batch_of("plain", [1]))
