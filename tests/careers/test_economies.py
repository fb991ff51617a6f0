"""Currencies, consumables, selling, graphs of levels and prestige, worked out on paper."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

from balance_lab import BalanceLabError, career, compare, population, report
from balance_lab.studies.gate.figures import figures_of
from balance_lab.workbench.drawing import result_html
from tests.careers.test_career import SPENDS_ALL, SURE, log, target
from tests.careers.test_population import cohort, daily
from tests.careers.toy import GAME, ToyRunner, every_level
from tests.cli.running import balance_lab

# Each run takes a minute, and a win pays 40.
RULES = {
    "gem": 3,
    "toll": 1,
    "four": 4,
    "charms": {"luck": 5, "grace": 6},
    "relics": {"crown": {"gold": 200, "gems": 2}},
    "potions": {"potion": {"price": 15, "back": 4, "stack": 2}},
    "blades": {
        "iron": {"price": 40, "back": 10, "edge": 0.1},
        "steel": {"price": 80, "back": 20, "edge": 0.2},
    },
}
LINKS = [([], [2, 3]), ([4], [4]), ([], [4]), ([3], [])]
GEMS = """
[career.currency.gems]
first_clear = "param.gem"
[career.shop.charms]
prices = { gems = "item" }
"""
POTIONS = """
[career.shop.potions]
price = "item.price"
ranks = "item.stack"
counts = true
"""
BLADES = """
[career.shop.blades]
price = "item.price"
equips = "blade"
sells_for = "item.back"
adds = { edge = "item.edge" }
"""
PRESTIGE = """
[career.currency.souls]
input = "souls"
[career.prestige]
currency = "souls"
gain = "earned / param.pay"
requires = { cleared = "param.four" }
times = 3
"""


@pytest.fixture
def game(toy):
    def make(more, changes=None, keys="", **options):
        levels = [
            level | {"after": after, "opens": opens}
            for level, (after, opens) in zip(GAME["levels"], LINKS, strict=True)
        ]
        data = GAME | {"levels": levels, "rules": GAME["rules"] | RULES | {"pay": 40}}
        section = f"[career]\nmodes = []\n{keys}\n"
        files = {"game.json": json.dumps(data)}
        return toy(SURE | (changes or {}), more + SPENDS_ALL, section, files, **options)

    return make


@pytest.fixture
def reporting(monkeypatch):
    """Makes runs report more metrics, each from the batch's columns."""

    def patch(**metrics):
        def play(self, data, batch, on_progress=None):
            outcomes = usual(self, data, batch)
            more = {name: np.zeros(len(batch)) + of(batch.columns) for name, of in metrics.items()}
            return dataclasses.replace(outcomes, metrics={**outcomes.metrics, **more})

        monkeypatch.setattr(ToyRunner, "play", play)

    usual = ToyRunner.play
    return patch


def played(lab, runs=12):
    return career(lab, styles="average", runs=runs)


def minutes(result):
    return {row["item_id"]: row["minute_median"] for row in result["purchases"]}


def flags(result, code):
    return [
        (one.get("currency"), one.get("item_id")) for one in result["flags"] if one["code"] == code
    ]


def test_each_currency_is_saved_and_spent_by_itself(game):
    # Gems: 3, 6-5, 4, 7-6.
    result = played(game(GEMS + BLADES))
    assert minutes(result) == {"luck": 2, "grace": 4, "iron": 1, "steel": 3}
    (gems,) = result["players"][0]["currencies"]
    assert (gems["income"]["first_clear"], gems["income"]["frontier"]) == (12, 0)
    assert gems["spending"] == {"shop": 11, "upkeep": 0, "left": 1}
    assert flags(result, "ZERO_GRIND") == [(None, None), ("gems", None)]


def test_a_price_in_two_currencies_takes_both(game):
    relics = '[career.shop.relics]\nprice = "item.gold"\nprices = { gems = "item.gems" }\n'
    result = played(game(GEMS.partition("[career.shop")[0] + relics))
    (player,) = result["players"]
    assert minutes(result) == {"crown": 5}
    assert (player["spending"]["left"], player["currencies"][0]["spending"]["left"]) == (0, 10)


def test_flags_and_targets_name_their_currency(game):
    poor = played(game(GEMS + BLADES, {"rules.gem": 2}, "minutes = 20"))
    assert flags(poor, "UNREACHABLE_SHOP") == [("gems", "grace")]
    assert "(6 gems)" in poor["flags"][0]["message"]
    farmed = GEMS.replace("first_clear", 'pay = "param.toll"\nreplay_pay')
    assert set(flags(played(game(farmed + BLADES)), "DOMINANT_FARM")) == {("gems", None)}
    more = GEMS + target(metric="final_balance", currency="gems", band=[2, 9])
    (row,) = played(game(more), 40)["targets"]
    assert (row["metric"], row["value"], row["verdict"]) == ("final_balance(gems)", 1, "TOO_LOW")


def test_a_wall_is_measured_against_the_gaps_of_its_own_currency(game):
    shelf = '[career.currency.gems]\npay = "param.toll"\n[career.shop.xp]\nprices.gems = "item"\n'
    gaps = {"rules.xp[0]": 10, "rules.xp[1]": 11, "rules.xp[2]": 12}
    quick = '[career.shop.charms]\nprice = "param.pay"\nranks = 5\n'
    assert flags(played(game(shelf + quick, gaps)), "GRIND_WALL") == []
    steep = played(game(shelf + quick, gaps | {"rules.xp[2]": 40}))
    assert flags(steep, "GRIND_WALL") == [("gems", "2")]


def test_each_currency_has_its_own_inflation(game):
    gems = '[career.currency.gems]\nstart_balance = "param.four"\npay = "param.gem"\n'
    more = (
        gems
        + 'upkeep = "param.toll"\n[population]\nchurn = 0\ndays = 3\nplayers = 200\n'
        + cohort()
    )
    more += (
        '[[population.target]]\nmetric = "inflation"\ncurrency = "gems"\nday = 2\nband = [0, 0.2]\n'
    )
    seen = []
    result = population(game(more), on_day=seen.append)
    days = [own for (own,) in daily(result, "currencies")]
    assert [day["inflation"]["value"] for day in days] == pytest.approx([2 / 4, 2 / 6, 2 / 8])
    assert [(day["money_supply"], day["income"]["value"]) for day in days][-1] == (2000, 3)
    assert days[0]["sink_ratio"]["value"] == pytest.approx(1 / 3)
    assert [(one["metric"], one["verdict"]) for one in result["targets"]] == [
        ("inflation_gems_day_2", "TOO_HIGH")
    ]
    assert [seen[1][f"{name}_gems"][7] for name in ("balance", "income", "spending")] == [8, 3, 1]
    cell = compare(game(more, {"rules.gem": 1}), on="population")["cells"][0]
    (row,) = (one for one in cell["measures"] if one["metric"] == "inflation_gems_day_2")
    assert (row["before"]["value"], row["after"]["value"]) == pytest.approx((1 / 3, 0))


def test_a_consumable_is_used_bought_again_and_no_reward(game, reporting):
    # Two are bought after the first run. Each later run uses one, which is replaced.
    reporting(potion_used=lambda given: given.get("potion", 0) > 0)
    lab = game(POTIONS + "consumable = true\n", keys='rewards = ["purchase"]')
    result = played(lab)
    assert [row["bought_mean"] for row in result["purchases"]] == [1, 4]
    (player,) = result["players"]
    assert (player["runs_mean"], player["spending"]["shop"]) == (4, 5 * 15)
    assert (player["reward_wait_p90"]["value"], "owns_all_share" in player) == (4, False)
    stocks = [batch.columns["potion"][0] for batch in lab.runner.batches if batch.columns]
    assert (stocks[0], set(stocks[1:])) == (0, {2})


def test_what_is_found_past_the_stack_is_sold(game, reporting):
    reporting(potion_used=lambda given: 1, potion_found=lambda given: 4)
    result = played(game(POTIONS + 'consumable = true\nsells_for = "item.back"\n'))
    (player,) = result["players"]
    assert (player["income"]["sales"], player["spending"]["shop"]) == (4 * (1 + 3 + 3 + 3), 0)
    assert flags(result, "UNREACHABLE_SHOP") == []


def test_a_run_cannot_use_what_it_does_not_have_or_never_say(game, reporting):
    with pytest.raises(BalanceLabError, match="potion_used"):
        played(game(POTIONS + "consumable = true\n"))
    reporting(potion_used=lambda given: 1)
    with pytest.raises(BalanceLabError, match="began with 0 of 'potion'"):
        played(game(POTIONS + "consumable = true\n"))


def test_a_boost_wears_out(game):
    shelf = '[career.shop.relics]\nprice = "item.gold"\nlasts = 2\ncounts = true\n'
    lab = game(
        shelf,
        every_level("wins", 3) | {"rules.start": 200},
        'wins_to_clear = "level.wins"\nstart_balance = "param.start"',
    )
    log(lab, range(1))
    held = [int(batch.columns["crown"][0]) for batch in lab.runner.batches]
    assert held == [1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1]


def test_an_item_is_sold_when_a_dearer_one_takes_its_place(game):
    lab = game(BLADES)
    careers = log(lab, range(1))
    assert careers.flow(0)["sales"].tolist() == [0, 0, 10, 0]
    assert careers.runs["balance/0"].tolist() == [0, 40, 10, 50]
    given = [
        (one.setups[0].inputs.get("blade"), one.columns["edge"][0]) for one in lab.runner.batches
    ]
    assert given == [(None, 0), ("iron", 0.1), ("iron", 0.1), ("steel", 0.2)]
    assert flags(played(lab), "MONEY_PUMP") == []
    unequipped = log(game(BLADES.replace('equips = "blade"', "")), range(1))
    assert unequipped.runs["balance/0"].tolist() == [0, 40, 10, 50]
    pump = played(game(BLADES, {"rules.blades.iron.back": 41}))
    assert flags(pump, "MONEY_PUMP") == [(None, "iron")]


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ('after = "level.after"', [1, 3, 4, 2]),
        ("after = { 1 = [3, 4], 4 = 2 }", [2, 3, 4, 1]),
        ('unlocks = "level.opens"', [1, 2, 3, 4]),
        ("unlocks = { 4 = [1, 2], 3 = 1 }", [3, 1, 4, 2]),
    ],
)
def test_levels_open_by_their_graph(game, keys, order):
    result = played(game("", keys=keys))
    assert [row["minute_median"] for row in result["levels"]] == [
        order.index(n) + 1 for n in (1, 2, 3, 4)
    ]
    assert result["players"][0]["minutes_to_finish"]["value"] == 4


def test_each_level_is_shown_with_those_that_lead_to_it(game):
    result = played(game("", keys="after = { 2 = [1], 4 = [2, 3] }"))
    assert [row["follows"] for row in result["levels"]] == [[], ["1"], [], ["2", "3"]]
    assert "Level 4 (after 2 and 3)" in result_html(result)


def test_a_random_route_takes_each_open_level_equally_often(toy, game):
    # After 1, either 2 or 3 opens 4. So 4 is third in half of the careers, and else last.
    lab = game('[career.style.afk]\nroute = "random"\n', keys='unlocks = "level.opens"')
    cleared = log(lab, range(2000), "afk").cleared_minute
    assert cleared.mean(axis=0) == pytest.approx([1, 2.75, 2.75, 3.5], abs=0.06)


def test_only_cleared_levels_are_replayed_and_the_curve_follows_the_graph(game):
    chances = {"levels[1].chance": 0.5, "levels[2].chance": 0.9, "levels[3].chance": 0.8}
    lab = game("", chances, "after = { 2 = 4, 3 = 1, 4 = 3 }")
    careers = log(lab)
    runs = careers.runs
    old = careers.cleared_minute[runs["career"], runs["level"]] < runs["clock"]
    assert (old == ~runs["at_frontier"]).all() and old.sum() > 100
    found = [one["message"] for one in played(lab, 300)["flags"] if one["code"] == "INTEREST_CURVE"]
    assert [message.partition(" from ")[2] for message in found] == ["level 4 to level 2"]


def test_after_the_end_a_farm_is_measured_against_the_level_that_opens_last(game):
    # Level 2 opens last and pays most, which makes it no farm beside level 4.
    result = played(game("", {"levels[1].pay": 200}, 'after = "level.after"'))
    assert flags(result, "DOMINANT_FARM") == []
    assert {farm["frontier"] for farm in result["players"][0]["farms"]} == {"2", "3", "4"}


def test_prestige_follows_its_closed_form(game):
    # Pay is 40 x (1 + souls), so four wins give 4 x (1 + souls): 1 + souls is 5 to the resets.
    lab = game(
        PRESTIGE + target(metric="resets", band=[3, 3]),
        keys='pay = "metric.currency * (1 + souls)"',
    )
    result = played(lab, 40)
    (player,) = result["players"]
    assert [(one["minute_median"]["value"], one["gain_mean"]) for one in player["resets"]] == [
        (4, 4),
        (8, 20),
        (12, 100),
    ]
    assert player["spending"] == {"shop": 0, "upkeep": 0, "resets": 40 * 124, "left": 0}
    assert player["currencies"][0]["spending"]["left"] == 5**3 - 1
    assert [(row["minute_median"], row["attempts_mean"]) for row in result["levels"]][-1] == (4, 1)
    assert result["targets"][0]["value"] == 3
    assert lab.runner.batches[-1].columns["souls"][0] == 24


@pytest.mark.parametrize(
    ("old", "new", "is_flagged"),
    [
        ("times = 3", "times = 50", False),  # the later ones are only the plan's assumption
        ("param.four", "param.pay", True),  # 40 levels, of four
        ("earned / param.pay", "0", True),
    ],
)
def test_a_reset_that_nobody_makes_is_flagged(game, old, new, is_flagged):
    result = played(game(PRESTIGE.replace(old, new)))
    found = [one for one in result["flags"] if one["code"] == "UNREACHABLE_RESET"]
    assert [(one["value"], one["certain"]) for one in found] == [(1, True)] * is_flagged


def test_buying_back_after_a_reset_is_no_wall_and_no_first_pass(game):
    # A rank is bought each minute, three in each pass, and the fourth at minute 16.
    shelf = '[career.shop.relics]\nprice = "param.pay"\nranks = 4\n'
    result = played(game(shelf + PRESTIGE))
    assert list(minutes(result).values()) == [1, 2, 3, 16]
    assert flags(result, "GRIND_WALL") == flags(result, "ZERO_GRIND") == []


def test_a_player_may_wait_until_a_reset_doubles_what_they_have(game):
    (player,) = played(game(PRESTIGE + "growth = 2\n"))["players"]
    assert [one["minutes_taken_median"] for one in player["resets"]] == [4, 8, 24]


@pytest.mark.parametrize(
    ("keeps", "blade", "edge", "rank", "streak", "level"),
    [
        ("[]", None, 0, 1, None, "1"),
        ('["blades", "rank", "carry", "levels"]', "steel", 0.2, 2, 4, None),
    ],
)
def test_a_reset_takes_all_that_it_does_not_keep(game, keeps, blade, edge, rank, streak, level):
    ranks = '[career.levelling.rank]\nfrom = "metric.xp"\nneeds = "param.xp[0]"\nlast = 3\n'
    lab = game(BLADES + ranks + PRESTIGE + f"keeps = {keeps}\n", keys='carry = ["streak"]')
    careers, fifth = log(lab, range(1)), lab.runner.batches[4]
    given = {name: column[0] for name, column in fifth.columns.items()}
    assert (fifth.setups[0].inputs.get("blade"), given.get("streak")) == (blade, streak)
    assert (given["edge"], given["rank"]) == (edge, rank)
    assert careers.runs["at_frontier"][4] == bool(level)


def everything(game, reporting, seed=0):
    reporting(
        potion_used=lambda given: given.get("potion", 0) > 0,
        potion_found=lambda given: given.get("potion", 0) > 1,
    )
    more = GEMS + BLADES + POTIONS + 'consumable = true\nsells_for = "item.back"\n' + PRESTIGE
    changes = every_level("chance", 0.5) | {"rules.start": 130, "rules.fee": 9}
    keys = 'start_balance = "param.start"\nupkeep = "param.fee"\nunlocks = "level.opens"'
    return game(more + '[career.style.casual]\nroute = "random"\n', changes, keys, seed=seed)


@pytest.mark.parametrize("seed", range(3))
def test_every_currency_is_conserved(game, reporting, seed):
    lab, days = everything(game, reporting, seed), []
    for player in career(lab, styles=["casual", "average"], runs=20)["players"]:
        for money in (player, *player["currencies"]):
            earned = sum(one for name, one in money["income"].items() if name != "modes")
            assert earned == pytest.approx(sum(money["spending"].values()))
        assert min(player["income"]["sales"], player["spending"]["resets"]) > 0
    population(lab, players=200, days=8, on_day=days.append)
    for name, start in (("", 130), ("_gems", 0), ("_souls", 0)):
        net = np.cumsum([day[f"income{name}"] - day[f"spending{name}"] for day in days], axis=0)
        assert start + net == pytest.approx(np.array([day[f"balance{name}"] for day in days]))
        assert (start + net).min() >= 0
    assert (log(lab, range(20)).reset_minute[15:] == log(lab, range(15, 20)).reset_minute).all()


def test_the_terminal_and_the_report_show_it_all(game, reporting):
    everything(game, reporting)
    shown = balance_lab("career", "--runs", 12, "--out", "out").out
    shown += balance_lab("population", "--players", 200, "--days", 3, "--out", "out").out
    assert [one["status"] for one in report("out")["sources"]] == ["shown"] * 2
    for text in (shown, Path("out/report.html").read_text(encoding="utf-8")):
        assert (text.count("In gems"), text.count("Prestige resets")) == (2, 1)
        assert "luck (5 gems)" in text and "sales" in text


@pytest.mark.parametrize(
    ("more", "keys", "message"),
    [
        ('[career.currency.grades]\npay = "1"', "", "cannot be called 'grades'"),
        ('[career.currency."old gold"]\npay = "1"', "", "cannot be called 'old gold'"),
        (GEMS.replace("{ gems", "{ gem"), "", "unknown currency 'gem'"),
        (BLADES + '[career.currency.gems]\ninput = "edge"', "", "two things give the input"),
        ("[career.shop.blades]\ncounts = true", "", "needs a price"),
        (BLADES + "consumable = true", "", "cannot be equipped"),
        (POTIONS + 'sells_for = "item.back"', "", "only a consumable is ever sold"),
        (POTIONS + 'lasts = "0"', "", "has the lasts 0"),
        ("", "after = { 2 = 3, 3 = 2 }", "can never open.*2, 3"),
        ("", "after = { 2 = 5 }", "names '5', which is no level"),
        ("", 'after = "level.aftr"', "Did you mean 'after'"),
        ("", 'goal = "own_all"', "nothing that lasts"),
        (PRESTIGE.replace('cy = "souls"', 'cy = "balance"'), "", "unknown currency 'balance'"),
        (PRESTIGE + 'keeps = ["level"]', "", "Did you mean 'levels'"),
        (GEMS + target(metric="finished", currency="gems", band=[0, 1]), "", "takes no currency"),
    ],
)
def test_a_fault_in_the_plan_is_refused_at_its_line(game, more, keys, message):
    with pytest.raises(BalanceLabError, match=f"(?s){message}") as caught:
        played(game(more + "\n", keys=keys))
    assert caught.value.line


def test_the_snapshot_keeps_the_share_that_makes_each_reset(game):
    def kept(lab):
        figures = figures_of({"career": played(lab), "alpha": 0.05})
        return [one["value"] for one in figures if one["measure"] == "share that makes reset 3"]

    plan = PRESTIGE.replace('input = "souls"', "")
    assert kept(game(plan)) == [1]
    assert kept(game(plan, {"rules.four": 5}, "minutes = 20")) == [0]


def test_an_item_may_last_any_number_of_runs(game):
    result = played(game(POTIONS.replace("counts = true", "lasts = 9999999999")))
    assert [one["bought_mean"] for one in result["purchases"]] == [1, 1]


@pytest.mark.parametrize("name", ["blade", "hard"])
def test_a_balance_cannot_take_the_input_of_a_slot_or_a_mode(toy, name):
    more = f'[career.currency.gems]\ninput = "{name}"\n[mode.iron]\ninputs.hard = true\n'
    shop = '[career.shop.xp]\nprice = "item"\nequips = "blade"\n'
    with pytest.raises(BalanceLabError, match=f"two things give the input '{name}'"):
        played(toy(more=more + shop))
