import warnings

import numpy as np
import pytest

from balance_lab import BalanceLabError, career
from balance_lab.errors import RunError
from balance_lab.plan.career import profile_of
from balance_lab.studies.career.career_log import CareerLog, career_seeds
from balance_lab.studies.career.career_player import CareerPlayer
from balance_lab.studies.career.resampling import Resampler
from balance_lab.studies.career.rules import Rules
from tests.careers.toy import BINDINGS, CAREER, CHANCES, SHOP, every_level
from tests.cli.running import balance_lab

SURE = every_level("chance", 1.0)
SPENDS_ALL = (
    "[style.average]\nspend_share = 1\n[career.style.average]\nafter_loss = { replay = 1 }\n"
)


def log(lab, numbers=range(200), style="average"):
    player = profile_of(lab.plan, style, "touch")
    return CareerLog(CareerPlayer(lab, lab.data), player, career_seeds(lab, player, numbers))


def target(**keys):
    return "[[career.target]]\n" + "".join(f"{key} = {value!r}\n" for key, value in keys.items())


def test_a_career_with_no_luck_goes_as_worked_out_on_paper(toy):
    # Minutes 1 to 4 pay 60 each, and later ones 32. After each, the cheapest on offer is bought:
    # 60-30, 90-40-45, 65-50, 75-55, 52, 84-60.
    result = career(toy(SURE, SPENDS_ALL), styles="average", runs=20)
    bought = {
        row["item_id"]: (row["minute_median"], row["sitting_p90"]) for row in result["purchases"]
    }
    assert bought == {
        "sword:1": (1, 1),
        "sword:2": (2, 1),
        "boots:1": (2, 1),
        "sword:3": (3, 1),
        "boots:2": (4, 1),
        "boots:3": (6, 2),
    }
    (player,) = result["players"]
    assert player["income"] == {
        "start": 0,
        "frontier": 160,
        "first_clear": 80,
        "replay": 64,
        "modes": {"arena": 0},
    }
    assert player["spending"] == {"shop": 280, "upkeep": 0, "left": 24}
    assert result["replay_vs_frontier_ratio"] == pytest.approx(32 / 60)
    balance = {int(point["minute"]): point["median"] for point in player["balance"]}
    assert balance == dict(enumerate([0, 30, 5, 15, 20, 52, 24]))
    assert (player["reward_wait_p90"]["value"], player["dead_sitting_share"]["value"]) == (2, 0)


def test_attempts_are_geometric(toy):
    result = career(toy({"levels[0].wins": 3}), styles="afk", runs=4000)
    expected = [3 / CHANCES[0], *(1 / chance for chance in CHANCES[1:])]
    assert [row["attempts_mean"] for row in result["levels"]] == pytest.approx(expected, rel=0.03)


def test_money_is_conserved(toy):
    for player in career(toy({"rules.start": 100, "rules.fee": 7}))["players"]:
        income = player["income"]
        earned = sum(income.pop("modes").values()) + sum(income.values())
        assert earned == pytest.approx(sum(player["spending"].values()))
        assert player["spending"]["upkeep"] > 0


def test_never_is_a_share_and_not_a_time(toy):
    # Level 2 opens the boots. In 10 minutes it has at most 9 tries, each won 5% of the time.
    changes = {
        "levels[0].chance": 1.0,
        "levels[1].chance": 0.05,
        "shop[1].after": 2,
        "rules.start": 999,
    }
    retries = "[career.style.average]\nafter_loss = { retry = 1 }\n"
    lab = toy(changes, retries, career=CAREER + "minutes = 10\n" + SHOP)
    (row,) = (
        one
        for one in career(lab, styles="average", runs=3000)["purchases"]
        if one["item_id"] == "boots:1"
    )
    assert row["never_share"] == pytest.approx(0.95**9, abs=0.03)
    assert (row["minute_median"], row["minute_p90"]) == (None, None)


def test_a_career_does_not_depend_on_those_beside_it(toy):
    lab = toy()
    assert (log(lab).bought_minute[150:] == log(lab, range(150, 200)).bought_minute).all()
    alone, together = career(lab, styles="average", runs=50), career(lab, runs=50)
    assert alone["players"] == together["players"][1:]
    assert career(toy(seed=1), runs=50)["players"] != together["players"]


def test_choices_after_a_loss_follow_the_weights(toy):
    profile = "[career.style.average]\nafter_loss = { retry = 5, replay = 3, mode = 2 }\n"
    runs = log(toy(every_level("chance", 0.3), profile), range(1000)).runs
    lost = runs["at_frontier"] & ~runs["won"] & (runs["stage"] > 0)
    after = np.flatnonzero(lost[:-1] & (np.diff(runs["career"]) == 0)) + 1
    assert runs["at_frontier"][after].mean() == pytest.approx(0.5, abs=0.025)
    assert (runs["mode"][after] == 1).mean() == pytest.approx(0.2, abs=0.025)
    assert (runs["level"] < runs["stage"])[~runs["at_frontier"]].all()


def test_a_level_stays_shut_until_its_requirement_is_met(toy):
    runs = log(toy({**SURE, "levels[2].needs": 4, "levels[1].top": 0.0})).runs
    assert runs["level"].max() == 1  # level 2 never gives its second grade, so 3 is the most


def test_purchases_levelling_and_carry_reach_the_runs(toy):
    more = '[career.levelling.rank]\nfrom = "metric.xp"\nneeds = "param.xp[rank - 1]"\nlast = 4\n'
    changes = SURE | every_level("pay", 150) | {"shop[0].edge": 0.25}
    lab = toy(changes, more + SPENDS_ALL, career=CAREER + 'carry = ["streak"]\n' + SHOP)
    log(lab, range(1))
    columns = [{k: v.item() for k, v in batch.columns.items()} for batch in lab.runner.batches]
    assert columns == [
        {"edge": 0, "rank": 1},
        {"edge": 0.75, "rank": 2, "streak": 1},
        {"edge": 0.75, "rank": 3, "streak": 2},
        {"edge": 0.75, "rank": 3, "streak": 3},
    ]


@pytest.mark.parametrize(("buys", "first"), [("cheapest", "boots"), ("in_order", "sword")])
def test_the_dearest_item_bought_is_equipped(toy, buys, first):
    shop = '[career.shop.shop]\nprice = "item.prices[0]"\nequips = "gear"\n'
    changes = SURE | {"shop[0].prices[0]": 50}
    lab = toy(changes, SPENDS_ALL + f'buys = "{buys}"\n', career=CAREER + shop)
    log(lab, range(1))
    held = [batch.setups[0].inputs.get("gear") for batch in lab.runner.batches]
    assert held == [None, first, "sword", "sword"]


def test_a_game_s_formula_keeps_its_own_arithmetic(toy):
    script = "static func price(base: int, owned: int) -> int:\n\treturn base * (3 + owned) / 4\n"
    shop = SHOP.replace("item.prices[owned]", "price(item.prices[0], owned)")
    lab = toy({}, '[formula.price]\nat = "shop.gd::price"\n', CAREER + shop, {"shop.gd": script})
    assert [offer.price for offer in Rules(lab.plan, lab.data).offers] == [22, 30, 37, 33, 45, 56]


def test_a_table_of_bare_prices_is_a_shop_whose_ranks_reach_the_runs(toy):
    script = """const PRICES = {"cape": 10, "ring": 20}
static func cost(id: String, rank: int) -> int:
	return PRICES[id] * rank
static func prize(level: int) -> int:
	return 100 * level
"""
    plan = """
[formula.cost]
at = "shop.gd::cost"
[formula.prize]
at = "shop.gd::prize"
[career]
pay = "0"
first_clear = "prize(level.id)"
[career.shop.prices]
price = "cost(item.id, owned + 1) + item"
ranks = 2
counts = true
"""
    text = BINDINGS.replace("[params]", '[params]\nprices = "shop.gd::PRICES"') + plan + SPENDS_ALL
    lab = toy(SURE, files={"shop.gd": script, "balance_lab.toml": text})
    played = log(lab, range(1))
    assert [offer.price for offer in played.rules.offers] == [20, 30, 40, 60]
    assert played.flow(0)["bonus"].tolist() == [100, 200, 300, 400]
    owned = [[one.item() for one in batch.columns.values()] for batch in lab.runner.batches]
    assert owned == [[0, 0], [2, 1], [2, 2], [2, 2]]


def test_a_carried_value_starts_at_the_default_loadout_s(toy):
    plan = '[career]\ncarry = ["streak"]\npay = "streak"\n[loadout.default]\ninputs.streak = 7\n'
    assert log(toy(SURE, career=plan), range(1)).flow(0)["pay"][0] == 7


def test_an_upgrade_that_the_game_ignores_is_warned_of(toy):
    changes = {"shop[0].edge": 0.125}
    with warnings.catch_warnings(action="error"):
        career(toy(changes), runs=5)
    with pytest.warns(UserWarning, match="'egde' changed none of 60 runs"):
        career(toy(changes, career=CAREER + SHOP.replace("{ edge", "{ egde")), runs=5)


def test_intervals_cover_when_the_runs_of_a_career_are_alike():
    """Each career has a win rate of its own, so its 50 runs tell little more than one would."""
    rng, draws, covered = np.random.default_rng(5), Resampler(150, 1), 0
    for _ in range(400):
        wins = rng.binomial(50, rng.uniform(0, 1, 150))
        found = draws.interval(draws.ratio(wins, np.full(150, 50)))
        covered += found.low <= 0.5 <= found.high
    assert 0.92 <= covered / 400 <= 0.98


def test_targets_are_judged(toy):
    targets = target(metric="minutes_to_buy", item="boots:3", band=[5, 7])
    targets += target(metric="minutes_to_finish", band=[0, 3], style="average")
    targets += target(metric="cleared", level=4, band=[0.9, 1], style="afk")
    result = career(toy(SURE, SPENDS_ALL + targets))
    assert [
        (row["style"], row["metric"], row["value"], row["verdict"]) for row in result["targets"]
    ] == [
        ("afk", "cleared(4)", 1, "OK"),
        ("average", "minutes_to_buy(boots:3)", 6, "OK"),
        ("average", "minutes_to_finish", 4, "TOO_HIGH"),
    ]


def test_a_target_that_is_never_reached_is_missed(toy):
    lab = toy({"shop[1].after": 9}, target(metric="minutes_to_own_all", band=[0, 170]))
    (row,) = career(lab, runs=100)["targets"]
    assert (row["value"], row["verdict"]) == (None, "TOO_HIGH")


def test_a_broken_run_is_reported_and_is_no_loss(toy):
    toy({}, target(metric="finished", band=[0.99, 1], style="afk"))
    sets = [f"--set=game.json::{path}={value}" for path, value in SURE.items()]
    ran = balance_lab("career", "--json", "--set", "game.json::levels[1].fault=0.2", *sets)
    (fault,) = ran.document["unfinished"]
    assert (ran.code, fault["line"], fault["session_id"]) == (3, 12, "2")
    assert {row["win_rate"]["value"] for row in ran.document["levels"]} == {1}
    assert ran.document["targets"][0]["verdict"] == "INCONCLUSIVE"
    assert (
        "res://rules.gd:12" in balance_lab("career", "--set", "game.json::levels[1].fault=0.2").out
    )


@pytest.mark.parametrize("careers", [1, 300])
def test_a_game_that_always_breaks_stops_at_once(toy, careers):
    with pytest.raises(RunError, match="index 9 is out of range"):
        career(toy({"levels[0].fault": 1.0}), runs=careers)


@pytest.mark.parametrize("runs", [1, 40])
@pytest.mark.parametrize(
    "change", ["levels[0].chance=0", "shop[1].prices[2]=9999", "rules.start=0"]
)
def test_the_command_shows_and_validates(toy, runs, change):
    toy({}, target(metric="dead_sitting_share", band=[0, 0.2]))
    words = ("career", "--runs", runs, "--set", f"game.json::{change}")
    assert balance_lab(*words, "--json").document["careers"] == runs
    shown = balance_lab(*words)
    assert shown.code == 0 and "boots:3" in shown.out and "Attempts to clear" in shown.out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"level.bonus"', '"level.bonos"', "asks for 'bonos'"),
        ('"level.bonus"', '"level.bonus * 2"', "holds the number 2"),
        ('"level.bonus"', '"bonus"', "names 'bonus'"),
        ('"level.bonus"', '"level.bonus +"', "cannot be read"),
        ('"level.bonus"', '"twice(level.bonus)"', "no [formula.twice]"),
        ('"level.bonus"', '"level.bonus / param.fee"', "cannot be worked out"),
        ('"level.bonus"', '"metric.curency"', "no run reported the metric 'curency'"),
        ('"param.start"', '"param.xp"', "needs a number"),
        ('"param.start"', '"metric.currency"', "names 'metric'"),
        ('"item.prices[owned]"', '"item.prices[owned + 1]"', "asks for '3'"),
        ('"item.prices[owned]"', '"item.id"', "not a finite number"),
        ("{ grades =", "{ stars =", "unknown milestone 'stars'"),
        ("career.shop.shop", "career.shop.store", "no [catalog.store]"),
        ('upkeep = "param.fee"', 'carry = ["wounds"]', "did not carry 'wounds'"),
        ('upkeep = "param.fee"', 'modes = ["raid"]', "unknown mode 'raid'"),
        ('upkeep = "param.fee"', 'rewards = ["stars"]', "unknown event 'stars'"),
        ("band = [0, 9]", "band = [0, 500]", "followed only until"),
        ("item = 'boots:1'", "item = 'boots'", "unknown item 'boots'"),
        ("hard = true", "statistic = 'mean'", "has no mean"),
    ],
)
def test_a_fault_in_the_plan_names_its_line(toy, old, new, message):
    text = (
        CAREER + SHOP + target(metric="minutes_to_buy", item="boots:1", band=[0, 9]) + "hard = true"
    )
    lab = toy(career=text.replace(old, new))
    with pytest.raises(BalanceLabError) as raised:
        career(lab, runs=5)
    lines = (lab.plan.root / "balance_lab.toml").read_text().split("\n")
    assert message in raised.value.message and new in lines[raised.value.line - 1]


def test_a_game_with_no_time_or_no_career_is_told_so(toy):
    with pytest.raises(BalanceLabError, match="report no time"):
        career(toy(every_level("seconds", 0)))
    timed = toy(SURE | every_level("seconds", 0), career="[career]\noverhead_seconds = 30\n")
    assert career(timed)["players"][0]["minutes_to_finish"]["value"] == 2
    with pytest.raises(BalanceLabError, match=r"no \[career\]"):
        career(toy(career=""))
