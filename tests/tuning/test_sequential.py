"""The sequential rule in the studies that play several games."""

import pytest

from balance_lab import compare, recommend, sweep
from tests.labs import seeded
from tests.tuning.toy import BAND, HP, WALL, chance


def test_compare_stops_once_the_change_and_both_verdicts_are_clear(toy):
    lab = toy(BAND.replace("0.55, 0.7", "0.45, 0.8"), overrides={"levels/1.tres::hp": 1.9})
    changed, same = compare(lab, rule="sequential")["cells"]
    (wins,) = (one for one in changed["measures"] if one["metric"] == "win_rate")
    assert (changed["verdict_before"], changed["verdict_after"]) == ("OK", "TOO_HARD")
    assert wins["significant"]
    assert wins["diff_ci_low"] < -0.45 < wins["diff_ci_high"]
    assert wins["pairs"] < 300
    assert same["runs_changed"] == 0
    assert 200 <= same["measures"][0]["pairs"] < 400


@pytest.mark.slow
def test_compare_seldom_takes_new_luck_for_a_change(toy):
    def rules(game, setup, luck):
        return {"won": luck(f"win {game['salt']}") < chance(game)}

    lab = toy(BAND.replace("0.55, 0.7", "0.3, 0.9"), rules, overrides={"rules.json::salt": 1})
    found = [compare(one, levels=1, rule="sequential")["cells"][0] for one in seeded(lab, 100)]
    assert sum(cell["measures"][0]["significant"] for cell in found) <= 5


def test_a_sweep_spends_its_runs_near_the_edges_and_recommends_a_range_inside_them(toy):
    swept = sweep(toy(BAND + HP), levels=1, rule="sequential")
    sizes = {point["values"][0]: point["readings"][0]["n"] for point in swept["points"]}
    assert sizes[2.0] == 30
    assert sizes[1.1] > 500
    low, high = recommend(swept)["knobs"][0]["range"]
    assert 0.84 <= low < 1 < high <= 1.14


def test_a_sweep_does_not_call_a_knob_dead_on_the_few_runs_that_decide_a_cell(toy):
    def rules(game, setup, luck):
        return {"won": luck("win") < 0.004 * (game["hp"] > 1.5)}

    swept = sweep(toy(BAND + HP + WALL, rules), levels=1, rule="sequential", runs=1000)
    assert {point["readings"][0]["value"] for point in swept["points"]} == {0}
    assert [probe["dead"] for probe in swept["probes"]] == [False, True]
