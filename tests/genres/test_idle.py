"""The idle model against closed forms, on a game that keeps its numbers in constants."""

import math

import pytest

from balance_lab import career, open_lab
from tests.genres.playing import play

pytestmark = pytest.mark.slow  # compiles a whole model

GAME = """extends Node
const START := 10.0
const CLICK := 0.0
const AWAY_SHARE := 0.5
const AWAY_SECONDS := 3600
const SHOP := {"mine": {"price": 10.0, "ramp": 1.15, "gold": 2.0}}
const GOALS := {
	"hundred": {"generator": "mine", "count": 100},
	"rich": {"earned": 20000.0},
	"empty": {"title": "nothing to do"},
}
"""
PLAN = """
[runner]
model = "idle"
[catalog.levels]
from = "data.gd::GOALS"
[catalog.generators]
from = "data.gd::SHOP"
fields = { base_cost = "price", growth = "ramp", rate = "gold" }
[params]
starting_cash = "data.gd::START"
tap_value = "data.gd::CLICK"
offline_share = "data.gd::AWAY_SHARE"
offline_limit = "data.gd::AWAY_SECONDS"
[style.pro.figures]
visit_minutes = 1e9
gap_minutes = 0
gap_spread = 0
tap_share = 1
patience_days = 1e6
"""
FIRST_HUNDRED = 7_828_749.6713  # times the base cost, at 15% more each
ONE_MINE_ONLY = {"data.gd::SHOP.mine.ramp": 1e9}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("idle")
    files = {"project.godot": "config_version=5\n", "data.gd": GAME, "balance_lab.toml": PLAN}
    for name, text in files.items():
        (root / name).write_text(text)
    with open_lab(root, jobs=1) as lab:
        yield lab


def test_each_purchase_waits_for_its_price_over_the_income_so_far(lab):
    outcomes = play(lab, "hundred", "pro", 5)
    seconds = math.fsum(10 * 1.15**owned / (2 * owned) for owned in range(1, 100))
    assert outcomes.won.all()
    assert outcomes.metrics["minutes"] == pytest.approx(seconds / 60, rel=1e-12)
    assert (outcomes.metrics["purchases"][0], outcomes.metrics["income"][0]) == (100, 200)


def test_the_first_hundred_cost_what_the_geometric_series_says(lab):
    # With mines that make next to nothing, one tap a second is the whole income.
    what_if = {"data.gd::START": 0.0, "data.gd::CLICK": 10.0, "data.gd::SHOP.mine.gold": 1e-18}
    player = {"tap_rate": 1, "tap_miss": 0}
    outcomes = play(lab, "hundred", "pro", 1, what_if=what_if, player=player)
    assert outcomes.metrics["minutes"][0] * 60 == pytest.approx(FIRST_HUNDRED, abs=5e-5)


# A visit makes 600. A short gap makes 1,800 and a long one 3,600, as only an hour of it pays.
@pytest.mark.parametrize(("gap", "pays"), [(30, 1800), (600, 3600)])
def test_check_ins_earn_the_offline_share_up_to_its_limit(lab, gap, pays):
    check_ins = 1 + math.ceil(20000 / (600 + pays))
    player = {"visit_minutes": 5, "gap_minutes": gap}
    outcomes = play(lab, "rich", "pro", 1, what_if=ONE_MINE_ONLY, player=player)
    assert outcomes.metrics["check_ins"][0] == check_ins
    assert outcomes.metrics["minutes"][0] == pytest.approx((check_ins - 1) * (5 + gap))
    assert outcomes.time[0] == pytest.approx((check_ins - 1) * 300)


def test_gaps_are_uniform_about_their_mean(lab):
    what_if = {**ONE_MINE_ONLY, "data.gd::GOALS.rich.earned": 601.0}
    player = {"visit_minutes": 5, "gap_minutes": 100, "gap_spread": 0.5}
    gaps = play(lab, "rich", "pro", 20000, what_if=what_if, player=player).metrics["minutes"] - 5
    assert (gaps.min(), gaps.mean(), gaps.max()) == pytest.approx((50, 100, 150), abs=0.7)


@pytest.mark.parametrize("what_if", [{}, {"data.gd::START": 0.0}], ids=["too slow", "no income"])
@pytest.mark.parametrize("gap", [0, 500])
def test_a_milestone_never_reached_is_a_loss_that_took_all_the_patience(lab, what_if, gap):
    player = {"visit_minutes": 7, "gap_minutes": gap, "patience_days": 2}
    outcomes = play(lab, "hundred", "pro", 3, what_if=what_if, player=player)
    assert not outcomes.status.any() and not outcomes.won.any()
    assert list(outcomes.metrics["minutes"]) == [2880] * 3
    assert set(outcomes.tags["loss_cause"]) == {"no_income" if what_if else "never_reached"}


def test_a_milestone_with_no_condition_is_not_reached_at_once(lab):
    assert "asks for nothing" in play(lab, "empty", "pro", 1).failures[0].message


def test_the_example_s_long_game_follows_its_closed_forms(repository):
    with open_lab(repository / "examples/idle", jobs=1) as lab:
        result = career(lab, styles=["afk", "casual", "pro"], runs=20)
    idler, casual, pro = result["players"]
    assert (result["flags"], result["defaults_used"]) == ([], [])
    # Four badges pay 900 wax, and a tenth more for each jelly held. Each swarm gives 3 jelly.
    passes = [900 * (1 + 0.1 * jelly) for jelly in (0, 3, 6)]
    gains = [math.floor(math.sqrt(wax / 100)) for wax in passes]
    assert [one["gain_mean"] for one in idler["resets"]] == gains
    assert idler["spending"]["resets"] == pytest.approx(sum(passes))
    assert idler["spending"]["left"] == pytest.approx(1600 * (1 + 0.1 * sum(gains)))
    # After the last swarm 1 jelly is left, and all is bought: two geometric series, two smokers
    # less the resale of one, and syrup after each of the five badges.
    ranks = (60 + 30) * (1.15**5 - 1) / 0.15
    assert casual["currencies"][0]["spending"] == {"shop": 8, "upkeep": 0, "resets": 0, "left": 1}
    assert casual["spending"]["left"] == pytest.approx(1600 * 1.1 - ranks - 300 + 50 - 5 * 20)
    assert pro["shopping"]["ratio"]["ci_low"] > 1.05
