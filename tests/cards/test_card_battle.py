"""The built-in model: on its example, and on a game with other names whose answers are known."""

import json
import shutil

import pytest

from tests.cli.running import balance_lab

pytestmark = pytest.mark.slow  # compiles a whole model

PLAN = """
[runner]
model = "card_battle"
[catalog.cards]
from = "game.json::cards"
fields = { cost = "mana", damage = "attack" }
[catalog.enemies]
from = "game.json::monsters"
fields = { max_health = "hp" }
[catalog.levels]
from = "game.json::rooms"
[params]
from = "game.json::rules"
[style.pro]
blunder_chance = 0
"""


@pytest.fixture
def play(write_files):
    """One hand holds the whole deck, so only the enemy's moves are left to chance."""

    def cell(deck, moves, hp=20, room=None, runs=20, **rules):
        cards = {
            "jab": {"mana": 1, "attack": 5},
            "wall": {"mana": 1, "block": 4},
            "toxin": {"mana": 1, "poison": 4, "exhausts": True},
            "expose": {"mana": 0, "vulnerable": 9, "exhausts": True},
            "flex": {"mana": 0, "strength": 2, "exhausts": True},
        }
        rules = {"max_health": 30, "energy_per_turn": 2, "cards_per_turn": 9, **rules}
        game = {
            "cards": cards,
            "monsters": {"imp": {"hp": hp, "moves": moves}},
            "rooms": {"hall": room or {"enemies": ["imp"]}},
            "rules": {"starting_deck": deck, **rules},
        }
        files = {"project.godot": "", "balance_lab.toml": PLAN, "game.json": json.dumps(game)}
        options = ["--project", write_files(files), "--style", "pro", "--runs", runs, "--json"]
        return balance_lab("simulate", *options).document["cells"][0]

    return cell


def means(cell, *names):
    return tuple(cell["metrics"][name]["mean"] for name in names)


BITE = [{"damage": 6}]


def test_energy_limits_the_cards_played(play):
    assert means(play(["jab"] * 3, BITE), "turns", "cards_played", "health_left") == (2, 4, 24)


def test_block_lasts_one_turn(play):
    assert means(play(["jab", "wall"], BITE), "turns", "health_left") == (4, 30 - 3 * 2)


def test_poison_wanes_and_kills_before_the_enemy_acts(play):
    cell = play(["toxin"], BITE, hp=4 + 3 + 2)
    assert means(cell, "turns", "poison_damage", "health_left") == (3, 9, 30 - 2 * 6)


def test_strength_is_added_before_vulnerable_scales_and_rounds_down(play):
    cell = play(["jab", "flex", "expose"], BITE, vulnerable_scale=1.5)
    assert means(cell, "biggest_hit", "turns") == (10, 2)


def test_wounds_carry_over_between_fights(play):
    room = {"fights": [{"enemies": ["imp"]}] * 3}
    cell = play(["jab"] * 2, BITE, room=room, heal_after_fight=1)
    assert means(cell, "fights_won", "health_left") == (3, 30 - 3 * 6 + 2)


def test_moves_are_picked_by_weight(play):
    # The imp acts twice, and the hero lives only if it blocks both times: (3/4)^2.
    cell = play(["jab"], [{"damage": 30}, {"weight": 3}], hp=15, runs=4000)
    assert cell["win_rate_ci_low"] < 9 / 16 < cell["win_rate_ci_high"]


def test_a_stalemate_times_out(play):
    assert play(["wall"], [{"block": 1}], runs=2)["timed_out"] == 2


def test_a_level_whose_enemies_are_not_bound_is_never_a_win(play):
    assert play(["jab"], BITE, room={"monsters": ["imp"]})["broken"] == 20


@pytest.fixture
def example(repository, tmp_path):
    def run(*arguments, learns=False):
        root = repository / "examples/card_battle"
        if not learns:
            root = shutil.copytree(root, tmp_path / "by_hand", dirs_exist_ok=True)
            plan = root / "balance_lab.toml"
            plan.write_text(plan.read_text().replace("inputs.learns = true", ""))
        ran = balance_lab(*arguments, "--project", root, "--json")
        assert ran.code == 0, ran.out
        return ran.document

    return run


def test_the_example_passes_sign_off_on_the_games_own_numbers(example):
    assert [cell["verdict"] for cell in example("simulate", "--runs", 2000)["cells"]] == ["OK"] * 12
    assert example("inspect")["defaults_used"] == []


def test_the_committed_players_are_of_this_game_and_keep_up_with_the_strategy(example):
    arguments = ("simulate", "--style", "pro", "--runs", 2000)
    learned, by_hand = example(*arguments, learns=True), example(*arguments)
    assert "trained_players" in learned and "trained_players" not in by_hand
    assert "PLAYERS_STALE" not in [one["code"] for one in learned["notices"]]
    for ours, theirs in zip(learned["cells"], by_hand["cells"], strict=True):
        assert ours["win_rate"] > theirs["win_rate"] - 0.03


def test_only_the_card_that_replaces_itself_is_dead(example):
    items = example("ablate", "--style", "casual", "--level", 1)["items"]
    assert [item["item"] for item in items if item["verdict"] == "NO_EFFECT"] == ["glance"]


def test_weaker_venom_costs_the_poisoner_over_4096_decks(example):
    result = example("drift", "--runs", 1, "--value", 5, "--value", 1)
    strong, weak = result["points"]
    assert result["strategies"] == sum(strong["labels"].values()) == 4096
    assert "venom" in strong["best"]["poisoner"]["inputs"]["cards"]
    assert weak["fitness"]["poisoner"] < strong["fitness"]["poisoner"]
    assert weak["final"]["poisoner"] < strong["final"]["poisoner"]
