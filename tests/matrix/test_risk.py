"""Battles of the game Risk, through the plan, the kernel and the matrix, against exact odds."""

import functools
import itertools
import json
from collections import Counter

import pytest
from scipy.stats import binom

from balance_lab import open_lab, simulate

MODEL = """
from balance_lab.model import Data, Model, Run, Stream, Table, given, kernel


class Level(Data):
    attackers: int
    defenders: int


class Game(Data):
    levels: Table[Level]


class Battle(Run):
    level: Level = given()
    dice: Stream
    attackers: int
    defenders: int


@kernel
def best_two(dice, count):
    best = second = 0
    for _ in range(count):
        roll = dice.randi_range(1, 6)
        best, second = max(best, roll), max(second, min(best, roll))
    return best, second


@kernel
def start(game, battle):
    battle.attackers = battle.level.attackers
    battle.defenders = battle.level.defenders


@kernel
def step(game, battle):
    attack = best_two(battle.dice, min(3, battle.attackers))
    defence = best_two(battle.dice, min(2, battle.defenders))
    for pair in range(min(2, battle.attackers, battle.defenders)):
        if attack[pair] > defence[pair]:
            battle.defenders -= 1
        else:
            battle.attackers -= 1
    if battle.attackers == 0 or battle.defenders == 0:
        battle.finish(battle.defenders == 0)


MODEL = Model(Game, Battle, start=start, step=step)
"""
BAND = (0.365, 0.655)  # the odds of 2v2 and of 3v2 lie just outside it
PLAN = f"""
[runner]
model = "risk.py"
[catalog.levels]
from = "battles.json::battles"
[matrix]
levels = "levels"
styles = ["average"]
inputs = ["mouse"]
[[target]]
metric = "win_rate"
band = {list(BAND)}
"""
BATTLES = {f"{a}v{d}": (a, d) for a in range(1, 11) for d in range(1, 11)}


@functools.cache
def defender_losses(attack_dice, defence_dice):
    """How many of all the rolls cost the defender 0, 1 and 2 armies."""
    counts = Counter()
    for roll in itertools.product(range(6), repeat=attack_dice + defence_dice):
        attack, defence = sorted(roll[:attack_dice]), sorted(roll[attack_dice:])
        counts[sum(a > d for a, d in zip(attack[::-1], defence[::-1], strict=False))] += 1
    return counts


@functools.cache
def exact_odds(attackers, defenders):
    if not (attackers and defenders):
        return float(attackers > 0)
    counts = defender_losses(min(3, attackers), min(2, defenders))
    fallen = min(2, attackers, defenders)
    ways = (n * exact_odds(attackers - fallen + k, defenders - k) for k, n in counts.items())
    return sum(ways) / counts.total()


@pytest.fixture(scope="module")
def risk(tmp_path_factory):
    root = tmp_path_factory.mktemp("risk")
    battles = {name: {"attackers": a, "defenders": d} for name, (a, d) in BATTLES.items()}
    (root / "project.godot").write_text("config_version=5\n")
    (root / "battles.json").write_text(json.dumps({"battles": battles}))
    (root / "risk.py").write_text(MODEL)
    (root / "balance_lab.toml").write_text(PLAN)

    def play(seed=42, **choices):
        with open_lab(root, seed=seed) as lab:
            cells = simulate(lab, **choices)["cells"]
        return [(cell, exact_odds(*BATTLES[cell["session_id"]])) for cell in cells]

    return play


def test_the_markov_chain_gives_osbornes_published_odds():
    assert defender_losses(3, 2) == {2: 2890, 1: 2611, 0: 2275}
    published = {
        "1v1": 417,
        "2v2": 363,
        "3v2": 656,
        "5v5": 506,
        "8v6": 730,
        "4v9": 86,
        "10v10": 568,
    }
    assert {name: round(1000 * exact_odds(*BATTLES[name])) for name in published} == published


@pytest.mark.slow
def test_every_battle_matches_its_exact_odds(risk):
    played = risk(runs=10_000)
    assert len(played) == 100
    for cell, odds in played:
        assert abs(cell["win_rate"] - odds) <= 4 * (odds * (1 - odds) / 10_000) ** 0.5 + 1e-4


@pytest.mark.slow
def test_about_95_percent_of_intervals_hold_the_exact_odds(risk):
    played = [pair for seed in range(15) for pair in risk(seed, runs=1000)]
    held = sum(cell["win_rate_ci_low"] <= odds <= cell["win_rate_ci_high"] for cell, odds in played)
    assert 0.935 <= held / len(played) <= 0.965


@pytest.mark.slow
def test_a_battle_just_out_of_band_seldom_passes_sign_off(risk):
    played = [pair for seed in range(100) for pair in risk(seed, levels=["2v2", "3v2"], runs=1000)]
    assert not any(BAND[0] <= odds <= BAND[1] for _, odds in played)
    passed = sum(cell["verdict"] == "OK" for cell, _ in played)
    assert passed <= binom.ppf(0.99, len(played), 0.025)
