import random

import numpy as np
import pytest

from balance_lab.errors import BalanceLabError
from balance_lab.model.loot import _alias_table
from tests.kernel.support import batch, game_data, runner_for

RUNS = 200_000
CHEST = """
class Drop(Data):
    weight: float
    guaranteed: bool = False

class Game(Data):
    drops: Weighted[Drop]
    odds: Weighted[float]

class Chest(Run):
    dice: Stream
    hard: Pity
    soft: Pity
    loot: Pool[Drop] = capacity(8)
    drawn: Drop = tag()
    always: Drop = tag()
    second: Drop = tag()
    index: int = metric()
    distinct: int = metric()
    hard_pulls: int = metric()
    soft_pulls: int = metric()

@kernel
def start(game, run):
    game.drops.roll(run.dice, 1, run.loot)
    run.always, run.drawn = run.loot[0], run.loot[1]
    run.loot.clear()
    game.drops.draw_distinct(run.dice, 5, run.loot)
    run.second, run.distinct = run.loot[1], len(run.loot)
    run.index = game.odds.draw_index(run.dice)

@kernel
def step(game, run):
    run.hard_pulls = run.soft_pulls = 1
    while not run.hard.pull(run.dice, 0.02, 50):
        run.hard_pulls += 1
    while not run.soft.pull(run.dice, 0.006, guarantee_at=90, soft_from=74, soft_step=0.06):
        run.soft_pulls += 1
    run.finish(True)

MODEL = Model(Game, Chest, start=start, step=step)
"""
DROPS = {
    "coin": {"weight": 6},
    "key": {"weight": 50, "guaranteed": True},
    "gem": {"weight": 3},
    "nothing": {"weight": 0},
    "crown": {"weight": 1},
}


@pytest.fixture(scope="module")
def chest(tmp_path_factory):
    return runner_for(tmp_path_factory.mktemp("chest"), CHEST)


@pytest.fixture(scope="module")
def opened(chest):
    return chest.play(game_data({"drops": DROPS}, odds=[1, 0, 3]), batch(RUNS))


def assert_share(column, value, exact):
    assert abs(np.mean(column == value) - exact) <= 4 * np.sqrt(exact * (1 - exact) / RUNS)


@pytest.mark.slow
def test_draws_follow_the_weights_and_skip_guaranteed_rows(opened):
    for name, exact in {"coin": 0.6, "gem": 0.3, "crown": 0.1, "key": 0, "nothing": 0}.items():
        assert_share(opened.tags["drawn"], name, exact)
    assert set(opened.tags["always"]) == {"key"}
    assert_share(opened.metrics["index"], 2, 0.75)


@pytest.mark.slow
def test_draws_without_replacement_renormalise(opened):
    assert set(opened.metrics["distinct"]) == {3}
    assert_share(opened.tags["second"], "crown", 0.6 * 1 / 4 + 0.3 * 1 / 7)
    assert_share(opened.tags["second"], "coin", 0.3 * 6 / 7 + 0.1 * 6 / 9)


@pytest.mark.parametrize(
    ("metric", "exact", "longest"), [("hard_pulls", 31.791516, 50), ("soft_pulls", 62.297332, 90)]
)
@pytest.mark.slow
def test_pity_gives_the_exact_mean(opened, metric, exact, longest):
    pulls = opened.metrics[metric]
    assert abs(pulls.mean() - exact) < 3.5 * pulls.std() / np.sqrt(RUNS)
    assert pulls.max() <= longest


def test_a_negative_weight_is_refused(chest):
    with pytest.raises(BalanceLabError, match=r"odds has a weight of -1\.0 at index 1"):
        chest.play(game_data({"drops": DROPS}, odds=[1, -1]), batch())


def test_the_alias_table_holds_each_weight_exactly():
    chance = random.Random(1)
    for _ in range(300):
        weights = [
            chance.choice([0, 1, chance.random() * 100]) for _ in range(chance.randrange(12))
        ]
        weights.append(0.5)
        held = np.zeros(len(weights))
        for slot, (share, alias) in enumerate(zip(*_alias_table(weights), strict=True)):
            held[slot] += min(share, 1)
            held[alias] += 1 - min(share, 1)
        assert held / len(weights) == pytest.approx(np.array(weights) / sum(weights), abs=1e-12)
