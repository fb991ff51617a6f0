import math
import re

import pytest

from balance_lab import BalanceLabError
from balance_lab.plan.cells import Cell

MOBILE = '[platform]\nships = ["desktop", "mobile"]\npauses = false\n'


def target(band, metric="win_rate", **keys):
    lines = [f"{key} = {value}" for key, value in keys.items()]
    return "\n".join(["[[target]]", f'metric = "{metric}"', f"band = {band}", *lines, ""])


def bands(lab, *cell):
    return [one.band for one in lab.plan.targets_for(Cell(*cell))]


def test_a_bot_and_its_levels_are_a_whole_plan(lab_of):
    lab = lab_of('[runner]\nbot = "res://bot.gd"\n\n[matrix]\nlevels = ["boss"]\n')
    styles = ["afk", "casual", "average", "pro"]
    assert lab.plan.cells(lab.data) == [Cell("boss", style, "mouse") for style in styles]
    assert (lab.runner_name, lab.plan.matrix.runs, lab.seed) == ("engine", 300, 42)


def test_choosing_cells(lab_of):
    lab = lab_of(MOBILE + "[matrix]\nlevels = [1, 2, 3, 4, 5]")
    assert len(lab.plan.cells(lab.data)) == 40
    chosen = lab.plan.cells(lab.data, [3, "3"], "PRO", ["gamepad"])
    assert chosen == [Cell("3", "pro", "gamepad")]
    with pytest.raises(BalanceLabError, match="Did you mean 'casual'"):
        lab.plan.cells(lab.data, styles=["casul"])


def test_each_level_gets_its_own_loadout_unless_one_is_chosen(lab_of):
    lab = lab_of("[matrix]\nlevels = [1, 2]\n[loadout.late]\nlevels = [2]\ninputs = { gun = 'x' }")
    first, second = lab.plan.cells(lab.data, styles="pro")
    assert (first.loadout_id, second.loadout_id) == ("default", "late")
    assert (lab.setup(first).inputs, lab.setup(second).inputs) == ({}, {"gun": "x"})
    both = lab.plan.cells(lab.data, styles="pro", loadouts=["default", "late"])
    assert both == [first, Cell("1", "pro", "mouse", "late"), second]


def test_the_players_are_those_of_the_manual(lab_of, repository):
    plan = lab_of("").plan
    page = (repository / "docs/plan.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|((?: [\d.]+ \|){4})", page, re.MULTILINE)
    for column, names in enumerate(zip(plan.styles, plan.input_models, strict=True)):
        figures = {key: float(cells.split("|")[column]) for key, cells in rows}
        assert figures == {**plan.styles[names[0]].figures, **plan.input_models[names[1]].figures}


def test_new_players_start_from_a_built_in_row(lab_of):
    lab = lab_of(
        MOBILE + "[style.pro]\ntap_rate = 11\n"
        "[style.ace]\nlike = 'pro'\nlapse_chance = 0\nfigures = { aim = 1 }\n"
        "[input.pen]\nlike = 'touch'\nocclusion = 0.05\n"
    )
    expected = {"tap_rate": 11, "lapse_chance": 0, "reaction_mean": 0.38, "aim": 1, "tap_cap": 7}
    expected |= {"occlusion": 0.05, "interruption_rate": 0.2, "interruption_time": 15, "pauses": 0}
    assert expected.items() <= lab.plan.player("ace", "pen").items()
    assert lab.plan.player("ace", "gamepad")["interruption_rate"] == 0
    assert bands(lab, "1", "ace", "pen") == [(0.85, 1)]


@pytest.mark.parametrize(
    ("inputs", "average", "pro"),
    [
        (["mouse", "gamepad"], (0.7, 0.95), (0.9, 1)),
        (["touch", "one_hand"], (0.65, 0.92), (0.85, 1)),
    ],
)
def test_default_bands(lab_of, inputs, average, pro):
    lab = lab_of("")
    for name in inputs:
        found = [bands(lab, "1", style, name) for style in lab.plan.styles]
        assert found == [[(0.05, 0.55)], [(0.55, 0.9)], [average], [pro]]


def test_the_most_particular_target_replaces_the_others(lab_of):
    lab = lab_of(
        target([0.1, 0.2], level=2, style="'pro'")
        + target([0.3, 0.4], style="'pro'")
        + target([0.5, 0.6], level=[2, 3])
        + target([0.55, 0.6], level=3, hard="false")
    )
    assert bands(lab, "2", "pro", "mouse") == [(0.1, 0.2)]
    assert bands(lab, "1", "pro", "mouse") == [(0.3, 0.4)]
    assert bands(lab, "3", "pro", "mouse") == [(0.5, 0.6), (0.55, 0.6)]
    assert bands(lab, "1", "afk", "mouse") == [(0.05, 0.55)]
    assert bands(lab, "2", "pro", "mouse", "default", "endless") == []


def test_a_game_with_no_win(lab_of):
    targets = target("[-inf, 9]", "time", quantile=0.9) + target([3, 5], "time")
    lab = lab_of("[matrix]\ndefault_bands = false\n" + targets)
    found = lab.plan.targets_for(Cell("default", "pro", "mouse"))
    assert [(one.statistic, one.quantile, one.band) for one in found] == [
        ("quantile", 0.9, (-math.inf, 9)),
        ("mean", None, (3, 5)),
    ]
