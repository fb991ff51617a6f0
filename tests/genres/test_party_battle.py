"""The party battle model against exact odds, on a game with JSON data and no skills."""

import json

import numpy as np
import pytest
from scipy.stats import nbinom

from balance_lab import open_lab
from tests.genres.playing import play

pytestmark = pytest.mark.slow  # compiles a whole model

DATA = {
    "party": ["squire"],
    "units": {
        "squire": {"life": 30, "attack": 12, "defense": 1, "speed": 5, "evasion": 0.5},
        "rat": {"life": 40, "attack": 11, "defense": 2, "speed": 5, "evasion": 0.3, "xp": 7},
    },
    "fights": {"cellar": {"enemies": ["rat"]}, "empty": {"title": "nobody"}},
}
COMBAT = "static func damage(attack: int, defense: int) -> int:\n\treturn attack - defense\n"
PLAN = """
[runner]
model = "party_battle"
[catalog.levels]
from = "fights.json::fights"
[catalog.units]
from = "fights.json::units"
fields = { hp = "life" }
[params]
party = "fights.json::party"
[formula.damage]
at = "combat.gd::damage"
"""
RUNS = 100_000


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("party")
    files = {"fights.json": json.dumps(DATA), "combat.gd": COMBAT, "balance_lab.toml": PLAN}
    for name, text in {**files, "project.godot": "config_version=5\n"}.items():
        (root / name).write_text(text)
    with open_lab(root, jobs=1) as lab:
        yield lab


def odds(hits_to_win, hits_to_lose, moves_first):
    """A race of two negative binomials: the squire hits 70% of the time, and the rat 50%."""
    turns = np.arange(200)
    wins_on_turn = nbinom.pmf(turns - hits_to_win, hits_to_win, 0.7)
    return wins_on_turn @ nbinom.sf(turns - moves_first - hits_to_lose, hits_to_lose, 0.5)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, odds(4, 3, True)),
        ({"what_if": {"fights.json::units.rat.speed": 6}}, odds(4, 3, False)),
        ({"inputs": {"attack_bonus": 10}}, odds(2, 3, True)),
        ({"inputs": {"defense_bonus": 4, "hp_bonus": 6}}, odds(4, 6, True)),
        ({"columns": {"health_1": np.full(RUNS, 2 / 3)}}, odds(4, 2, True)),
        ({"inputs": {"health_1": 0}}, 0),
    ],
)
def test_a_duel_is_won_as_often_as_the_race_says(lab, changes, expected):
    outcomes = play(lab, "cellar", "casual", RUNS, **changes)
    assert not outcomes.status.any()
    assert outcomes.won.mean() == pytest.approx(expected, abs=0.005)  # three standard errors
    assert (outcomes.metrics["xp"] == 7 * outcomes.won).all()
    assert ((outcomes.carry["health_1"] > 0) == outcomes.won).all()


def test_wounds_add_up_from_one_battle_to_the_next(lab):
    first = play(lab, "cellar", "pro", 1000)
    second = play(lab, "cellar", "pro", 1000, columns=first.carry)  # the same luck again
    wounds = 30 - 30 * first.carry["health_1"]
    assert 30 * second.carry["health_1"] == pytest.approx(np.maximum(0, 30 - 2 * wounds))


def test_a_level_with_no_enemies_is_no_free_win(lab):
    assert "a side has nobody" in play(lab, "empty", "pro", 1).failures[0].message
