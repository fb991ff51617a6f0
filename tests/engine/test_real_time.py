"""What goes by the real clock, which a run outpaces."""

import pytest

from balance_lab.runners.engine.repeat_check import clock_warning
from balance_lab.runners.engine.runner import EngineRunner
from tests.engine.playing import batch_of, data_of, table

# Seconds, for a sound that is one second long.
ENDS = {"plain": 1, "flat": 1, "solid": 1, "from_halfway": 0.5, "high": 0.25}
ENDS |= {"again": 1.5, "paused": 2}


def test_a_sound_ends_after_its_length_of_play_however_fast_the_machine(runner, game):
    engine = runner("bots/sounds.gd")
    quick = engine.play(data_of(game), batch_of("any", [1], delay=0))
    assert quick.won.all()
    ends = {name: quick.metrics[name][0] for name in quick.metrics if "interrupt" not in name}
    assert ends == pytest.approx(ENDS, abs=2.5 / 60)
    assert table(engine.play(data_of(game), batch_of("any", [1], delay=700))) == table(quick)


def test_only_the_games_own_readings_of_the_clock_are_warned_of(tmp_path):
    scripts = {
        "gun.gd": "func fire():\n\tif Time.get_ticks_msec() > ready_at:\n\t\tpass\n",
        "log.gd": "func say():\n\tprint(Time.get_ticks_msec())\n\t# Time.get_ticks_usec()\n",
        "date.gd": "var day = Time.get_unix_time_from_datetime_dict({})\n",
        "addons/meter.gd": "var began = Time.get_ticks_usec()\n",
    }
    (tmp_path / "addons").mkdir()
    for name, text in scripts.items():
        (tmp_path / name).write_text(text)
    assert "real clock, at res://gun.gd:2. " in clock_warning(tmp_path, scripts)
    assert clock_warning(tmp_path, scripts.keys() - {"gun.gd"}) == ""


def test_a_game_that_reads_the_clock_is_warned_of_once(godot, game):
    warnings = []
    engine = EngineRunner("bots/function.gd", 1, godot, {}, warnings.append)
    try:
        for seeds in (range(3), range(3, 6)):
            engine.play(data_of(game), batch_of("coin", seeds))
    finally:
        engine.close()
    assert ["res://late.gd:" in warning for warning in warnings] == [True]
