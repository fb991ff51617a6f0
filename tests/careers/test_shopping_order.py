"""Learned shopping, on an idle game so small that every order can be worked out."""

import itertools
import json
import math
from pathlib import Path

import pytest

from balance_lab import career, compare, population, report, sweep
from tests.careers.test_career import SPENDS_ALL, target
from tests.careers.test_population import cohort, values
from tests.careers.toy import GAME
from tests.cli.running import balance_lab

# A price, and what it adds to the 10 that each minute pays.
MACHINES = {
    "a": (40, 1),
    "b": (50, 0),
    "c": (70, 4),
    "d": (100, 30),
    "e": (160, 12),
    "f": (240, 70),
}
PLAN = """
[career]
modes = []
goal = "own_all"
pay = "param.base + rate"
[career.shop.machines]
price = "item[0]"
adds = { rate = "item[1]" }
"""
LEARNS = SPENDS_ALL + 'buys = "learned"\n'


def minutes_of(order, rate=10):
    minutes = cash = 0
    for price, more in map(MACHINES.get, order):
        wait = max(math.ceil((price - cash) / rate), 0)
        minutes, cash, rate = minutes + wait, cash + wait * rate - price, rate + more
    return minutes


@pytest.fixture
def game(toy):
    def make(more="", changes=None, plan=PLAN, **options):
        data = GAME | {"rules": GAME["rules"] | {"base": 10, "machines": MACHINES}}
        data["levels"] = [level | {"chance": 1.0} for level in GAME["levels"]]
        return toy(changes, LEARNS + more, plan, {"game.json": json.dumps(data)}, **options)

    return make


@pytest.mark.parametrize("seed", range(2))
def test_the_quickest_of_all_720_orders_is_found(game, seed):
    best, cheapest = min(map(minutes_of, itertools.permutations(MACHINES))), minutes_of(MACHINES)
    result = career(game(seed=seed), styles="average", runs=10)
    shopping = result["players"][0]["shopping"]
    assert shopping["minutes"]["value"] == minutes_of(shopping["order"]) == best
    assert shopping["cheapest_minutes"]["value"] == cheapest
    (flag,) = (one for one in result["flags"] if one["code"] == "DOMINANT_ORDER")
    assert (flag["value"], flag["certain"]) == (pytest.approx(cheapest / best), True)


def test_where_no_order_is_quicker_none_is_flagged(game):
    lab = game(changes={f"rules.machines.{name}[1]": 0 for name in MACHINES})
    result = career(lab, styles="average", runs=10)
    assert result["players"][0]["shopping"]["ratio"]["value"] == 1
    assert "DOMINANT_ORDER" not in [flag["code"] for flag in result["flags"]]


def test_among_luck_the_one_item_that_wins_levels_is_bought_first(game):
    # Only d, at minute 10, lifts the chance from 5% to 35%. Four wins then take 4 / 0.35 runs.
    changes = {f"rules.machines.{name}[1]": 0 for name in MACHINES if name != "d"}
    changes |= {f"levels[{n}].chance": 0.05 for n in range(4)} | {"rules.machines.d[1]": 0.3}
    plan = PLAN.replace('goal = "own_all"', "").replace(" + rate", "").replace("rate", "edge")
    lab = game(
        changes=changes,
        plan=plan
        + "[career.style.pro]\nafter_loss = { retry = 1 }\n"
        + 'buys = "learned"\n[style.pro]\nspend_share = 1\n',
    )
    shopping = career(lab, styles="pro", runs=400)["players"][0]["shopping"]
    assert shopping["order"][0] == "d"
    assert shopping["minutes"]["value"] == pytest.approx(10 + (4 - 10 * 0.05) / 0.35, abs=0.8)


def test_populations_and_comparisons_shop_by_it_too(game):
    more = "[population]\nchurn = 0\nstuck_churn = 0\n" + cohort(style="average")
    more += target(metric="minutes_to_own_all", style="average", band=[0, 20])
    best = min(map(minutes_of, itertools.permutations(MACHINES)))
    assert values(population(game(more), players=200, days=best), "power")[-1] == 6
    (cell,) = compare(game(more, {"rules.base": 20}), on="career", styles="average", runs=10)[
        "cells"
    ]
    (row,) = (
        one for one in cell["measures"] if one["metric"] == "minutes_to_own_all" and "band" in one
    )
    quicker = min(minutes_of(order, 20) for order in itertools.permutations(MACHINES))
    assert (row["before"]["value"], row["after"]["value"]) == (best, quicker)
    with pytest.warns(UserWarning, match="learned without this what-if"):
        swept = sweep(
            game(more), ["game.json::rules.base=10:20:10"], on="career", styles="average", runs=10
        )
    assert [one["code"] for one in swept["notices"]] == ["PLAYERS_NOT_ADAPTED"]


def test_it_is_shown(game):
    game(plan=PLAN.replace("modes", "training_careers = 75\nmodes"))
    assert "Learned shopping" in balance_lab("career", "--runs", 10, "--out", "out").out
    report("out")
    assert "times as long" in Path("out/report.html").read_text(encoding="utf-8")
