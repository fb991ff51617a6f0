"""Habits of a game that would make its figures mislead, such as the real clock or a fixed seed."""

from contextlib import closing

import pytest

from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.project import Project
from balance_lab.runners.engine.lints import Lints
from balance_lab.runners.engine.runner import EngineRunner
from tests.engine.playing import batch_of, data_of, table

BOT = "res://bot.gd"
# Seconds, for a sound that is one second long.
ENDS = {"plain": 1, "flat": 1, "solid": 1, "from_halfway": 0.5, "high": 0.25}
ENDS |= {"again": 1.5, "paused": 2}


def said(folder, names, code):
    lints = Lints(folder, names, BOT)
    lints.note([{"habits": {"loaded": lints.suspects}}])
    return "".join(one["message"] for one in lints.notices if one["code"] == code)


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
        "shop.gd": "var opens = Time.get_unix_time_from_system() + 60\n",
        "save.gd": "var file := ConfigFile.new()\nvar now = Time.get_unix_time_from_system()\n",
        "addons/meter.gd": "var began = Time.get_ticks_usec()\n",
    }
    (tmp_path / "addons").mkdir()
    for name, text in scripts.items():
        (tmp_path / name).write_text(text)
    assert "real clock, at res://gun.gd:2, res://shop.gd:1. " in said(
        tmp_path, scripts, "REAL_CLOCK"
    )
    assert said(tmp_path, scripts.keys() - {"gun.gd", "shop.gd"}, "REAL_CLOCK") == ""


@pytest.mark.parametrize(
    ("line", "fixed"),
    [
        ("seed(42)", True),
        ("seed(Rules.SEED)  # always", True),
        ("dice.seed = 7\r", True),
        ("dice.set_seed(WORLD)", True),
        ("seed(BASE + round)", False),
        ("dice.seed = world_seed", False),
        ("dice.seed = randi()", False),
        ("plant_seed(3)", False),
        ("var same = dice.seed == 7", False),
        ("# seed(42)", False),
    ],
)
def test_a_seed_of_the_games_own_is_warned_of(tmp_path, line, fixed):
    (tmp_path / "world.gd").write_bytes(f"func _init():\n\t{line}\n".encode())
    assert ("seed, at res://world.gd:2." in said(tmp_path, ["world.gd"], "FIXED_SEED")) == fixed
    for again in ('seed(run.stream_seed("luck"))', "seed(run.seed)", "dice.seed = run.seed"):
        (tmp_path / "bot.gd").write_text(f"func play(run):\n\t{again}\n")
        assert said(tmp_path, ["world.gd", "bot.gd"], "FIXED_SEED") == ""


DECK = """
var cards := []
var gold := 0
func draw(): return cards.pop_back()
func spend(price: int = 1) -> bool:
	if gold >= price: gold -= price
	return true
func buy(card):
	# It costs gold.

	return spend(card.price)
func hurt(foe):
	foe.hp -= 1
func total(start := 0):
	var seen := []
	var sum: int = 0
	for card in cards:
		sum += card.price
		start += 1
		seen.append(card)
	return sum if gold == 0 else total()
"""


@pytest.mark.parametrize(
    ("condition", "has_effect"),
    [
        ("deck.draw() != null", True),
        ("deck.spend(5)", True),
        ("\n\t\tdeck.buy(deck.cards[0])\n\t", True),
        ("deck.hurt(self)", True),
        ("died.connect(mourn) == OK", True),
        ("deck.total() > 0", False),
        ('deck.cards.has(3), "call draw() first"', False),
        ("true)  # (deck.draw()", False),
    ],
)
def test_an_assert_that_does_the_games_work_is_warned_of(tmp_path, condition, has_effect):
    (tmp_path / "deck.gd").write_text(DECK)
    (tmp_path / "turn.gd").write_text(f"func play(deck):\n\tassert({condition})\n\tdeck.draw()\n")
    found = said(tmp_path, ["deck.gd", "turn.gd"], "ASSERT_HAS_EFFECT")
    assert ("at res://turn.gd:2. " in found) == has_effect


@pytest.mark.parametrize(
    ("line", "is_warned_of"),
    [
        ("bullets.multimesh.get_instance_transform_2d(at)", True),
        ("ground.texture.update(dig(ground.texture.get_image()))", True),
        ("mask = ground.texture.get_image()", False),
        ('"--headless" in OS.get_cmdline_args()', True),
        ('foe = "headless"  # DisplayServer.get_name() == "horseman"', False),
    ],
)
def test_asking_for_what_only_a_renderer_has_is_warned_of(tmp_path, line, is_warned_of):
    (tmp_path / "world.gd").write_text(f"func hit():\n\t{line}\n")
    assert ("res://world.gd:2." in said(tmp_path, ["world.gd"], "NOT_RENDERED")) == is_warned_of


def test_slow_motion_is_warned_of_only_where_the_bot_sets_the_speed(tmp_path):
    for name in ("bot.gd", "hit_stop.gd"):
        (tmp_path / name).write_text("func hit():\n\tEngine.time_scale = 0.5\n")
        lints = Lints(tmp_path, [name], BOT)
        lints.note([{"habits": {"loaded": lints.suspects, "time_scale": 0.5}}])
        assert [one["file"] for one in lints.notices] == ([BOT] if name == "bot.gd" else [])


def test_stored_runs_get_the_notices_of_played_ones(godot, game):
    overrides = {"res://rules.gd::clock_was_in_tree": True, "res://rules.gd::BOSS.hp": 41}
    data = GameData(Project(game).edited(overrides), overrides=overrides)
    for _ in ("played", "stored"):
        with closing(EngineRunner("bots/function.gd", 1, godot)) as engine:
            engine.play(data, batch_of("coin", range(3)))
            codes = [one["code"] for one in engine.notices(data)]
            assert codes == ["ENGINE_ERROR"]
            engine.play(data, batch_of("untidy", range(3)))
            clock, seed, at_launch = engine.notices(data)
        assert "res://gone.ogg" in at_launch["message"]
        assert (clock["code"], clock["file"]) == ("REAL_CLOCK", "res://late.gd")
        assert (seed["code"], seed["file"]) == ("FIXED_SEED", "res://late.gd")
