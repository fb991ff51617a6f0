import pytest

from balance_lab import BalanceLabError, open_lab
from balance_lab.studies.knobs.resolving import resolve_knobs
from tests.tuning.toy import HELP, HP

LEVELS = ["1", "2"]


def values(lab, text):
    (knob,) = resolve_knobs(lab, text, LEVELS)
    return [knob.at(index) for index in range(knob.last + 1)]


def test_a_template_gives_each_chosen_level_a_knob(toy):
    lab = toy(HP + HELP)
    assert [k.name for k in resolve_knobs(lab, None, LEVELS)] == ["hp@1", "hp@2", "help"]
    assert [k.address for k in resolve_knobs(lab, "HP", ["2"])] == ["res://levels/2.tres::hp"]
    assert [k.level for k in resolve_knobs(lab, "hp@2", LEVELS)] == ["2"]


def test_two_knobs_never_share_a_name(toy):
    knobs = resolve_knobs(toy(), ["levels/1.tres::hp", "levels/2.tres::hp"], LEVELS)
    assert [knob.name for knob in knobs] == ["res://levels/1.tres::hp", "res://levels/2.tres::hp"]


def test_levels_that_reach_one_resource_share_the_knob(toy):
    text = 'levels/{level}.tres::["metadata/gun"]["metadata/damage"]'
    with pytest.warns(UserWarning, match="cannot see"):
        (knob,) = resolve_knobs(toy(), text, LEVELS)
    assert (knob.level, knob.today) == (None, 8)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hp@1=0.1:0.5:0.1", [0.1, 0.2, 0.3, 0.4, 0.5]),  # not 0.30000000000000004
        ("hp@1 = 2.5 : 9 : 0.25", [2.5, 2.75, 3.0]),  # cut to the @export_range
        ("levels/1.tres::wall=3:27", [10, 15, 20, 25]),  # on the @export_range's steps
        ("levels/1.tres::count", [2, 3, 4, 5, 6]),  # half to double
        ("levels/1.tres::count=1:9:4", [1, 5, 9]),
        ("levels/1.tres::count=0.5:4:2", [1, 3]),
        ("rules.json::lives=1:4", [1.0, 2.0, 3.0, 4.0]),  # a float that is written whole
    ],
)
def test_a_knob_takes_round_values_of_its_own_type(toy, text, expected):
    assert repr(values(toy(), text)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hq", "unknown knob"),
        ("hp@9", "unknown level"),
        ("help@1", "is shared"),
        ("hp=2:1", "the lower first"),
        ("hp=1:nan", "finite"),
        ("hp=0,5:2", "cannot read the range"),
        ("hp=1:2:0", "above 0"),
        ("hp=1:2:5", "fewer than two"),
        ("hp=1:2:0.015", "@export_range moves by 0.01"),
        ("hp=4:5", "outside its @export_range"),
        ("levels/1.tres::count=1:5:0.5", "whole number"),
        ("levels/1.tres::kind", "RAT"),
        ("levels/1.tres::title", "quantity"),
        ("level.gd::doubled", "computed"),
        ("rules.json::help", "needs a range"),
        (["hp", "levels/1.tres::hp"], "the same value"),
    ],
)
def test_a_bad_knob_is_refused_with_its_cause(toy, text, cause):
    with pytest.raises(BalanceLabError, match=cause):
        resolve_knobs(toy(HP + HELP), text, LEVELS)


def test_a_bad_knob_in_the_plan_is_blamed_on_its_line(toy):
    with pytest.raises(BalanceLabError, match=r"balance_lab.toml:11"):
        resolve_knobs(toy(HP.replace("::hp", "::health")), None, LEVELS)


def test_the_reference_knobs_resolve_and_name_a_coefficient(repository):
    with open_lab(repository) as lab:
        *own, shared = resolve_knobs(lab, None, ["3"])
        assert [knob.name for knob in own] == ["enemy_hp@3", "barricade@3"]
        assert shared.address == "res://rules/battle.gd::_spawn/growth#3"
