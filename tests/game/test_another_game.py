"""lane_defense on a game with other names and few of its mechanics, against closed forms."""

import pytest

import balance_lab
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch
from balance_lab.runners.seeds import run_seeds

pytestmark = pytest.mark.slow  # compiles a whole model

TABLES = """extends Node

const FPS = 64
const ROAD = 320.0
const MONSTERS = {
	"slime": {"hp": 30, "speed": 64.0, "bite": 10, "bite_delay": 1.0},
	"golem": {"hp": 9000, "speed": 64.0, "bite": 10, "bite_delay": 1.0},
}
const BOWS = {"short": {"damage": 10, "cooldown": 0.5, "arrow_speed": 256.0}}
const STAGES = {
	"meadow": {"wall": 50, "waves": [{"monster": "slime", "amount": 1, "gap": 1.0}]},
	"cave": {"wall": 50, "waves": [{"monster": "golem", "amount": 1, "gap": 1.0}]},
}
"""

PLAN = """
[runner]
model = "lane_defense"

[params]
tick_rate = "tables.gd::FPS"
field_length = "tables.gd::ROAD"

[catalog.enemies]
from = "tables.gd::MONSTERS"
fields = { max_hp = "hp", damage = "bite", attack_interval = "bite_delay" }

[catalog.weapons]
from = "tables.gd::BOWS"
fields = { fire_interval = "cooldown", shot_speed = "arrow_speed" }

[catalog.levels]
from = "tables.gd::STAGES"

[catalog.levels.fields]
barricade_health = "wall"
"waves.enemy" = "monster"
"waves.count" = "amount"
"waves.spawn_interval" = "gap"
"""

TICK = 1 / 64


@pytest.fixture
def lab(write_files):
    files = {"project.godot": "config_version=5\n", "tables.gd": TABLES, "balance_lab.toml": PLAN}
    with balance_lab.open_lab(write_files(files), jobs=1) as lab:
        yield lab


def play(lab, level):
    setup = lab.setup(Cell(level, "average", "mouse"))
    return lab.runner.play(lab.data, Batch.of([(setup, run_seeds(1, "search", level, 0, 5))]))


def test_an_arrow_takes_time_to_arrive(lab):
    outcomes = play(lab, "meadow")
    # The third arrow leaves after 1 s, and closes the 256 left at 320 a second.
    assert outcomes.won.all()
    assert outcomes.time == pytest.approx(TICK + 1.0 + 256 / 320, abs=TICK)


def test_a_wall_falls_to_the_fifth_bite(lab):
    outcomes = play(lab, "cave")
    # The walk takes 5 s, and the first bite comes at once.
    assert not outcomes.won.any()
    assert outcomes.time == pytest.approx(TICK + 5.0 + 4.0)
    assert set(outcomes.tags["loss_enemy"]) == {"golem"}
    assert set(outcomes.tags["loss_cause"]) == {"overrun"}


def test_what_the_game_lacks_is_listed(lab):
    supplied = {value.address for value in lab.runner.fallbacks(lab.data)}
    assert {"lanes", "res://tables.gd::BOWS.short.jam_chance"} <= supplied
