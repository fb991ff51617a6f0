"""Each flag, provoked by a change of game data in a game that raises none."""

import pytest

from balance_lab import career
from tests.careers.toy import CAREER, SHOP, every_level

DEAR = {f"shop[{item}].prices[{rank}]": 900 + rank for item in (0, 1) for rank in range(3)}
CHEAP = dict.fromkeys(DEAR, 5)


def flags(lab, code, **options):
    return [flag for flag in career(lab, **options)["flags"] if flag["code"] == code]


def test_the_toy_game_raises_no_flag(toy):
    result = career(toy())
    assert (result["flags"], result["passed"]) == ([], True)
    assert result["not_checked"] == {"DOMINANT_ORDER": 'none of these styles has buys = "learned"'}


@pytest.mark.parametrize(
    ("code", "changes", "about"),
    [
        ("UNREACHABLE_SHOP", {"shop[1].prices[2]": 50_000}, {"item_id": "boots:3", "value": 1}),
        ("ZERO_GRIND", CHEAP, {"style": "average"}),
        ("GRIND_WALL", {"shop[1].prices[2]": 400}, {"item_id": "boots:3"}),
        ("DOMINANT_FARM", {"levels[0].pay": 200}, {"session_id": "1"}),
        ("DOMINANT_FARM", {"rules.arena_scale": 3.0}, {"mode": "arena"}),
        ("SESSION_OVERFLOW", {"levels[2].seconds": 330}, {"session_id": "3", "value": 5.5}),
        ("DEAD_SESSION", DEAR, {"kind": "cadence"}),
        ("REWARD_DROUGHT", DEAR, {"limit": 15}),
        ("UNSPENT_CASH", {"rules.cash_use": 0.125}, {"value": 0.875}),
        ("GRADE_FLAT", {"levels[1].top": 0.995}, {"session_id": "2"}),
        ("INTEREST_CURVE", {"levels[3].chance": 0.35}, {"session_id": "4", "limit": 0.2}),
        ("INTEREST_CURVE", {"levels[3].chance": 0.98}, {"session_id": "4", "limit": 0.05}),
        ("INTEREST_CURVE", every_level("chance", 1.0), {"limit": 0.01, "value": 0}),
    ],
)
def test_a_change_of_data_raises_its_flag(toy, code, changes, about):
    result = career(toy(changes))
    raised = [flag for flag in result["flags"] if flag["code"] == code]
    assert raised and not result["passed"]
    assert all(about.items() <= flag.items() for flag in raised), raised
    assert any(flag["certain"] for flag in raised)
    assert code == "SESSION_OVERFLOW" or all(flag.get("style") != "afk" for flag in raised)


def test_a_farm_is_found_though_no_habit_leads_to_it(toy):
    profile = '[career.style.average]\nreplays = "latest"\nafter_loss = { retry = 1 }\n'
    raised = flags(toy({"levels[0].pay": 200}, profile), "DOMINANT_FARM")
    assert {flag["session_id"] for flag in raised} == {"1"}


def test_a_shop_that_replays_paid_for_is_no_zero_grind(toy):
    lab = toy({"levels[3].chance": 0.03, "shop[0].prices[2]": 100})
    result = career(lab, styles="average")
    (player,) = result["players"]
    assert player["minutes_to_own_all"]["value"] < player["minutes_to_finish"]["value"]
    assert "ZERO_GRIND" not in [flag["code"] for flag in result["flags"]]


def test_limits_are_plan_settings(toy):
    assert flags(toy({}, "[career.limits]\nunspent_cash = 0.4\n"), "UNSPENT_CASH")


def test_what_cannot_be_checked_is_said(toy):
    assert set(career(toy(career=CAREER))["not_checked"]) == {
        *("UNREACHABLE_SHOP", "ZERO_GRIND", "GRIND_WALL", "DOMINANT_ORDER")
    }
    assert len(career(toy(), styles="afk")["not_checked"]) == 10


def test_a_shop_that_lost_attempts_paid_for_is_no_zero_grind(toy):
    """As in a roguelite: every run pays 20, and the first win takes about 30 of them."""
    career_table = '[career]\npay = "level.bonus"\n' + SHOP.replace("requires", "# ")
    result = career(toy({"levels[0].chance": 0.03}, career=career_table), styles="average")
    (player,) = result["players"]
    assert player["minutes_to_own_all"]["value"] < player["minutes_to_finish"]["value"]
    assert "ZERO_GRIND" not in [flag["code"] for flag in result["flags"]]


def test_levels_that_careers_never_reach_are_named(toy):
    result = career(toy(career=CAREER + "minutes = 2\n"), runs=20)
    assert "level 3" in result["not_checked"]["INTEREST_CURVE"]


def test_growing_stronger_does_not_make_the_last_level_a_farm(toy):
    # Clearing it opens the boots, with which it is won every time and not three times in ten.
    changes = every_level("pay", 5) | {"levels[3].pay": 100, "levels[3].chance": 0.3}
    changes |= {"rules.start": 999, "shop[1].after": 4, "shop[1].edge": 0.25}
    plan = '[career]\nstart_balance = "param.start"\n' + SHOP
    assert not flags(toy(changes, career=plan), "DOMINANT_FARM", styles="average")
    richer = toy(changes | {"rules.arena_scale": 2.0}, career=plan)
    assert flags(richer, "DOMINANT_FARM", styles="average")
