"""On a game whose chance of a win is the sum of its charms, so that every effect is known."""

import json

import pytest

import balance_lab as package
from tests.cli.running import balance_lab

MODEL = """
from balance_lab.model import *

class Charm(Data):
    luck: float
    ends: bool

class Level(Data):
    base: float
    sign: float

class Game(Data):
    charms: Table[Charm]
    levels: Table[Level]

class Toss(Run):
    level: Level = given()
    charms: Pool[Charm] = given(capacity=8)
    coin: Stream

@kernel
def start(game, toss):
    pass

@kernel
def step(game, toss):
    chance, ends = toss.level.base, False
    for charm in toss.charms:
        chance += charm.luck * toss.level.sign
        ends = ends or charm.ends
        toss.coin.randi()  # as with a shuffled deck, one item fewer changes the luck
    if ends:
        toss.finish(toss.coin.randf() < chance)

MODEL = Model(Game, Toss, start=start, step=step, max_steps=3)
"""

LUCK = {"dud": 0.0, "good": 0.1, "bad": -0.1, "edge": 0.03, "key": 0.0}
LEVELS = {"even": (0.5, 1), "upside_down": (0.5, -1), "deaf": (0.5, 0), "easy": (2.0, 1)}


@pytest.fixture
def game(write_files):
    def make(*charms):
        data = {
            "charms": {name: {"luck": luck, "ends": name == "key"} for name, luck in LUCK.items()},
            "levels": {name: {"base": base, "sign": sign} for name, (base, sign) in LEVELS.items()},
        }
        plan = f"""
            [runner]
            model = "model.py"
            [catalog.charms]
            from = "data.json::charms"
            [catalog.levels]
            from = "data.json::levels"
            [matrix]
            styles = ["pro"]
            [loadout.default]
            inputs = {{ charms = {json.dumps(charms)} }}
        """
        files = {"model.py": MODEL, "data.json": json.dumps(data)}
        return write_files({"project.godot": "", "balance_lab.toml": plan, **files})

    return make


def items(root, *arguments):
    ran = balance_lab("ablate", "--project", root, "--json", *arguments)
    assert ran.code == 0, ran.out
    return {item["item"]: item for item in ran.document["items"]}


def verdicts(root, *arguments):
    return {name: item["verdict"] for name, item in items(root, *arguments).items()}


def test_each_item_gets_its_verdict_and_every_copy_goes_together(game):
    found = items(game("key", "dud", "good", "good", "bad"), "--level", "even", "--level", "deaf")
    assert {name: item["verdict"] for name, item in found.items()} == {
        "key": "INCONCLUSIVE",
        "dud": "NO_EFFECT",
        "good": "HELPS",
        "bad": "HURTS",
    }
    good = found["good"]["cells"][0]
    assert good["diff_ci_low"] < 0.2 < good["diff_ci_high"]
    assert good["n"] == 1000 < found["dud"]["cells"][0]["n"]
    # Without the key no run ends, and that is not a loss.
    assert found["key"]["reason"] == "runs timed out"
    assert found["key"]["cells"][0]["win_rate_without"] is None


def test_an_item_that_helps_here_and_hurts_there(game):
    assert verdicts(game("key", "good", "good"))["good"] == "MIXED"


def test_a_level_that_cannot_be_lost_condemns_nothing(game):
    found = items(game("key", "good"), "--level", "easy")["good"]
    assert found["verdict"] == "INCONCLUSIVE"
    assert "always won" in found["reason"]


def test_too_few_runs_condemn_nothing(game):
    assert verdicts(game("key", "dud"), "--level", "even", "--runs", 10)["dud"] == "INCONCLUSIVE"


@pytest.mark.slow
def test_an_item_worth_exactly_the_tolerance_is_seldom_called_dead(game):
    root, called = game("key", "edge"), []
    for seed in range(100):
        with package.open_lab(root, seed=seed, jobs=1) as lab:
            result = package.ablate(lab, levels=["even"], runs=500)
        called.append(result["items"][1]["verdict"])
    assert called.count("NO_EFFECT") <= 5
    assert called.count("HELPS") <= 5


def test_the_view_names_the_dead_item(game):
    out = balance_lab("ablate", "--project", game("key", "dud"), "--level", "even").out
    assert "dud never moves the win rate by 3 points" in out


@pytest.mark.parametrize(
    ("charms", "arguments", "message"),
    [
        ((), (), "has a list with an item"),
        (("key",), ("--list", "charm"), "Did you mean 'charms'"),
        (("key",), ("--tolerance", 3), "as 0.03"),
    ],
)
def test_bad_requests(game, charms, arguments, message):
    ran = balance_lab("ablate", "--project", game(*charms), *arguments)
    assert ran.code == 2
    assert message in ran.err


@pytest.mark.slow
def test_a_list_of_which_no_item_matters_is_warned_of(game):
    with package.open_lab(game("key", "dud", "good")) as lab:
        assert package.ablate(lab, levels="even", runs=10)["notices"] == []
    root = game("dud", "good")
    (root / "model.py").write_text(MODEL.replace("in toss.charms", "in game.charms"))
    with (
        package.open_lab(root) as lab,
        pytest.warns(UserWarning, match="no item of 'charms' changed"),
    ):
        package.ablate(lab, levels="even", runs=10)
