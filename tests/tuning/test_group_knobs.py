import pytest

from balance_lab import BalanceLabError, bruteforce, open_lab, recommend, simulate, sweep, tune
from balance_lab.studies.knobs.resolving import resolve_knobs
from balance_lab.views.present import present
from tests.cli.running import balance_lab
from tests.tuning.toy import BAND, chance

ALL_HP = "levels/*.tres::hp"


def true_rates(root):
    with open_lab(root) as lab:
        games = [
            {name: lab.project.value(f"levels/{level}.tres::{name}") for name in ("hp", "wall")}
            for level in (1, 2)
        ]
    return [chance(game | {"help": 0}) for game in games]


@pytest.mark.parametrize("search", [tune, bruteforce])
def test_one_multiplier_brings_every_level_into_band(toy, search):
    lab = toy(BAND + f'[knob.hp]\naddress = "{ALL_HP}"\n', hp=(1.5, 1.6))
    fix = search(lab, write=True)
    factor = fix["multipliers"][f"res://{ALL_HP}"]
    assert fix["written"] and all(0.55 < rate < 0.7 for rate in true_rates(lab.plan.root))
    assert [edit["new"] for edit in fix["edits"]] == pytest.approx(
        [1.5 * factor, 1.6 * factor], abs=0.00501
    )
    assert f"Multiply res://{ALL_HP} by {factor}" in present(fix).findings[0].text


def test_the_shortlist_is_written_as_set_takes_it(toy):
    toy(BAND, hp=(1.5, 1.6))
    shown = balance_lab("bruteforce", "--knob", f"{ALL_HP}*=0.25:1:0.2").out
    assert f"res://{ALL_HP}*=0.65" in shown and "1.tres::hp=" not in shown


def test_a_sweep_plays_the_game_that_set_gives(toy):
    lab = toy(BAND, hp=(1.5, 1.6))
    swept = sweep(lab, f"{ALL_HP}=0.5:1:0.05", runs=400)
    (advice,) = recommend(swept)["knobs"]
    assert len(advice["members"]) == 2 and advice["today"] == 1
    # Both levels are in band from 0.84 / 1.5 to 1.14 / 1.6.
    assert advice["range"] == pytest.approx([0.56, 0.7125], abs=0.06)
    with open_lab(lab.plan.root, overrides=f"{ALL_HP}*=0.65") as other:
        (knob,) = resolve_knobs(lab, ALL_HP, [])
        assert simulate(other, runs=1)["overrides"] == knob.edits(0.65)


def test_a_saved_search_of_a_value_is_not_taken_for_one_of_its_multiplier(toy):
    lab = toy(BAND, hp=(2.0, 1.0))
    options = {"levels": [1], "budget": 2000, "out": lab.plan.root / ".out", "resume": True}
    tune(lab, "levels/1.tres::hp=0.2:2", **options)
    resumed = tune(lab, "levels/1.tres::hp*=0.2:2", **options)
    afresh = tune(lab, "levels/1.tres::hp*=0.2:2", levels=[1], budget=2000)
    assert resumed["shortlist"] == afresh["shortlist"]


def test_a_multiplier_keeps_each_type_range_and_step(toy):
    (knob,) = resolve_knobs(toy(), "levels/*.tres::wall=0.01:3", [])
    walls = [knob.edits(factor)["res://levels/2.tres::wall"] for factor in (0.01, 0.77, 3)]
    assert repr(walls) == "[10, 75, 200]"


@pytest.mark.parametrize(
    ("knobs", "words"),
    [
        ([ALL_HP, "levels/2.tres::hp"], "both move res://levels/2.tres::hp"),
        (["levels/*.tres::hq"], "matches nothing"),
        (["levels/*.tres::doubled"], "not exported"),
        (["rules.json::help*=1:2"], "0 throughout"),
        ([f"{ALL_HP}=-1:2"], "starts at 0"),
        ([f"{ALL_HP}+=1:2"], r"takes no \+="),
    ],
)
def test_a_bad_group_knob_is_refused(toy, knobs, words):
    with pytest.raises(BalanceLabError, match=words):
        resolve_knobs(toy(), knobs, [])
