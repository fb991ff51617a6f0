"""Every statistic stands on enough data, shows its count, and counts unfinished runs both ways."""

import json
from pathlib import Path

import numpy as np
import pytest

import balance_lab as api
from balance_lab.stats.means import Moments, t_interval
from balance_lab.stats.paired_means import Pairs
from tests.cli.running import balance_lab
from tests.labs import codes, seeded
from tests.matrix.scripted import matrix_of, target, wins
from tests.tuning import toy as two_levels
from tests.tuning.conftest import toy as tunable  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the notices, read here as data


def boss(one_in):
    """Few runs meet it. They lose 2 lives, or 9 in three of ten, for a true mean of 4.1."""
    return wins(
        0.8,
        lives=lambda luck: np.where(
            luck("met") < 1 / one_in, np.where(luck("n") < 0.7, 2, 9), np.nan
        ),
    )


@pytest.mark.parametrize("one_in", [300, 100, 50])
def test_a_mean_of_few_values_is_not_signed_off(game, one_in):
    lab = game(boss(one_in), target("lives", [1, 3]), matrix_of(60))
    found = [cell["targets"][1] for cell in api.simulate(lab, runs=1000)["cells"]]
    assert "OK" not in {one["verdict"] for one in found}
    few = [one for one in found if one["n"] < 10]
    assert all((one["verdict"], one["ci_low"]) == ("INCONCLUSIVE", None) for one in few)


def test_the_count_of_a_rare_metric_is_shown(game):
    lab = game(boss(300), target("lives", [1, 3]))
    (cell,) = api.simulate(lab, runs=1000)["cells"]
    shown = " ".join(balance_lab("simulate", "--runs", 1000).out.split())
    assert 0 < cell["metrics"]["lives"]["n"] < 10
    assert cell["metrics"]["lives"]["ci_low"] is None
    assert f"{cell['metrics']['lives']['n']} of 1,000 runs reported it" in shown


def test_a_few_pairs_that_agree_are_no_significant_change(tunable):  # noqa: F811
    def rules(data, setup, luck):
        return {"won": luck("win") < 0.6, "lives": np.where(luck("met") < 0.01, data["hp"], np.nan)}

    lab = tunable(rules=rules, overrides={"levels/1.tres::hp": 2.0})
    _, lives = api.compare(lab, levels=1, runs=400)["cells"][0]["measures"]
    assert 1 < lives["pairs"] < 10
    assert (lives["difference"], lives["diff_ci_low"], lives["significant"]) == (1, None, False)


def test_timeouts_count_towards_the_runs_that_a_pass_needs(game):
    lab = game(wins(0.8, timed_out=lambda luck: np.arange(len(luck("late"))) < 2))
    (cell,) = api.simulate(lab, runs=100)["cells"]
    assert (cell["timed_out"], cell["verdict"]) == (2, "OK")
    assert api.simulate(lab, runs=99)["cells"][0]["verdict"] == "INCONCLUSIVE"


def stalling(data, setup, luck):
    """70% win. Of the losses, the share `help` never ends."""
    won = luck("win") < 0.7
    return {
        "won": won,
        "timed_out": ~won & (luck("stall") < data["help"]),
        "time": 100 - 90.0 * won,
    }


def test_losses_that_turn_into_timeouts_are_not_called_no_change(tunable):  # noqa: F811
    tunable(rules=stalling)
    asked = ["compare", "--level", 1, "--set", "rules.json::help=0.9", "--runs", 1000]
    result = balance_lab("--json", *asked).document
    (cell,) = result["cells"]
    assert (cell["unfinished_before"], cell["unfinished_after"]) == (0, pytest.approx(270, abs=45))
    rate, time = cell["measures"]
    assert rate["after"]["value"] > 0.93
    assert (rate["difference"], time["difference"], time["diff_ci_high"]) == (None, None, None)
    # Had they all been lost, nothing has changed. Had they all been won, that many more win.
    assert -0.01 < rate["diff_ci_low"] < 0
    assert 0 < rate["diff_ci_high"] - cell["unfinished_after"] / 1000 < 0.04
    assert codes(result) == ["UNFINISHED_RUNS_DIFFER"]
    shown = " ".join(balance_lab(*asked).out.split())
    assert f"0 before and {cell['unfinished_after']} after" in shown
    assert "within noise" not in shown


def test_a_change_that_holds_either_way_is_significant_beside_a_few_timeouts(tunable):  # noqa: F811
    def rules(data, setup, luck):
        return {"won": luck("win") < two_levels.chance(data), "timed_out": luck("late") < 0.02}

    result = api.compare(
        tunable(rules=rules, overrides={"levels/1.tres::hp": 1.4}), levels=1, runs=1000
    )
    (rate,) = result["cells"][0]["measures"]
    assert rate["diff_ci_low"] < -0.2 < rate["diff_ci_high"] < 0
    assert (rate["significant"], codes(result)) == (True, [])


def test_a_sweep_estimates_no_slope_from_a_knob_that_stalls_runs(tunable):  # noqa: F811
    result = api.sweep(tunable(rules=stalling), "rules.json::help=0:0.9:0.9", levels=1)
    assert result["probes"][0]["shifts"][0]["difference"] is None
    assert codes(result) == ["UNFINISHED_RUNS_DIFFER"]


def fixed_by_level(setup, luck):
    roll = {"1": 0.318, "2": 0.852}.get(setup.level, luck("roll"))
    return {"won": roll < 0.7, "roll": roll, "interruptions": luck("away") < 0.5}


@pytest.mark.parametrize("runs", [5, 100])
def test_each_cell_of_copies_gets_a_notice_and_no_interval(game, runs):
    result = api.simulate(game(fixed_by_level, matrix=matrix_of(3)), runs=runs)
    assert [(one["code"], one["session_id"]) for one in result["notices"]] == [
        ("RUNS_ALIKE", "1"),
        ("RUNS_ALIKE", "2"),
    ]
    first, _, varied = result["cells"]
    assert (first["win_rate_ci_low"], first["win_rate_ci_high"]) == (0, 1)
    assert first["targets"][0]["ci_low"] is first["metrics"]["roll"]["ci_low"] is None
    assert "all_alike" not in varied
    shown = " ".join(balance_lab("simulate", "--runs", runs).out.split())
    assert (shown.count("all runs alike"), shown.count("RUNS_ALIKE")) == (2, 1)
    assert "(level 1, average, mouse and 1 more cell)" in shown


@pytest.mark.parametrize("command", ["gate", "ablate --runs 10", "compare --set data.json::hp=9"])
def test_other_commands_tell_of_copies_too(game, command):
    game(fixed_by_level, '[loadout.default]\ninputs = { cards = ["bash"] }\n')
    assert "RUNS_ALIKE" in codes(balance_lab("--json", *command.split()).document)


@pytest.mark.parametrize(
    "rules",
    [
        wins(1.0),
        wins(1.0, grade=3),
        wins(0.8, time=60.0),
        wins(1.0, time=60.0, map=lambda luck: np.where(luck("map") < 0.5, "fen", "moor")),
    ],
)
def test_runs_that_chance_could_have_made_alike_get_no_notice(game, rules):
    for lab in seeded(game(rules), 20):
        assert codes(api.simulate(lab, runs=10)) == codes(api.simulate(lab, runs=100)) == []


def test_a_game_without_luck_still_shows_a_regression(game):
    def played(minutes):
        return api.simulate(game(wins(1.0, time=60.0 * minutes), target("time", [0, 999])))

    (move,) = api.diff(played(5), played(6))["regressions"]
    assert (move["measure"], move["diff"]) == ("mean time", 60)


def test_skill_that_loses_is_not_called_flat(game):
    rules = wins(lambda setup: {"afk": 0.64, "casual": 0.62, "pro": 0.17}[setup.style])
    result = api.simulate(game(rules, matrix=matrix_of(styles=("afk", "casual", "pro"))))
    assert [(one["code"], one["style"]) for one in result["warnings"]] == [
        ("SKILL_INVERTED", "pro")
    ]
    assert codes(result) == ["SKILL_INVERTED"]
    assert " ".join(balance_lab("simulate").out.split()).count("worse than chance") == 1


def rooms(hazards, name="{}", tag="loss_wave"):
    def rules(setup, luck):
        died = np.array([luck(f"room {at}") < hazard for at, hazard in enumerate(hazards)])
        names = np.array([name.format(at) for at in range(1, len(hazards) + 1)])
        return {
            "won": ~died.any(axis=0),
            tag: np.where(died.any(axis=0), names[died.argmax(axis=0)], ""),
        }

    return rules


@pytest.mark.parametrize("name", ["{}", "room_{}"])
def test_losses_are_a_rate_among_those_who_got_there(game, name):
    hazards = [0.35, 0.35, 0.35, 0, 0, 0, 0, 0, 0, 0.6]  # as text, 10 would come before 2
    (cell,) = api.simulate(game(rooms(hazards, name)), runs=4000)["cells"]
    stages = cell["loss_rates"]["loss_wave"]
    assert [one["stage"] for one in stages] == [name.format(at) for at in (1, 2, 3, 10)]
    assert [one["rate"] for one in stages] == pytest.approx([0.35, 0.35, 0.35, 0.6], abs=0.045)
    assert (stages[0]["reached"], stages[-1]["reached"]) == (
        4000,
        cell["wins"] + stages[-1]["lost"],
    )
    shown = " ".join(balance_lab("simulate", "--runs", 4000).out.split())
    assert f"{name.format(10)} ({stages[-1]['rate']:.0%} of {stages[-1]['reached']:,})" in shown


def test_a_first_room_is_not_blamed_for_being_first(game):
    def warnings(hazards):
        (cell,) = api.simulate(game(rooms(hazards)), runs=4000)["cells"]
        return [one["code"] for one in cell["warnings"]]

    assert (warnings([0.8, 0.3]), warnings([0.8, 0.95])) == (["LOSS_CLUSTER"], [])


def test_numbered_enemies_are_no_stages(game):
    (cell,) = api.simulate(game(rooms([0.3, 0.3], tag="loss_enemy")))["cells"]
    assert "loss_rates" not in cell


def fight(setup, luck):
    """Always won. A shield cuts the damage tenfold, a ring by a quarter, and a curse doubles it."""
    factors = {"shield": 0.1, "ring": 0.75, "curse": 2, "hat": 1}
    factor = np.prod([factors[item] for item in setup.inputs["gear"]])
    return {"won": True, "damage": factor * (30 + 20 * luck("hits"))}


@pytest.mark.parametrize("more", [{}, {"quantile": 0.5}])
@pytest.mark.parametrize(
    ("gear", "verdicts"),
    [
        (["shield", "hat", "ring"], ["HELPS", "NO_EFFECT", "MOVES"]),
        (["curse", "hat"], ["HURTS", "NO_EFFECT"]),
    ],
)
def test_ablate_judges_every_target(game, more, gear, verdicts):
    plan = f"[loadout.default]\ninputs = {{ gear = {gear} }}\n" + target("damage", [0, 10], **more)
    result = api.ablate(game(fight, plan))
    assert ([item["verdict"] for item in result["items"]], codes(result)) == (verdicts, [])
    (measure,) = result["items"][0]["cells"][0]["measures"]
    expected = (3, 30) if "shield" in gear else (80, 40)
    assert (measure["value"], measure["value_without"]) == pytest.approx(expected, rel=0.03)
    assert f"{gear[0]}: " in balance_lab("ablate").out


def test_ablate_refuses_a_misspelt_target(game):
    lab = game(fight, '[loadout.default]\ninputs = { gear = ["hat"] }\n' + target("dmage", [0, 9]))
    with pytest.raises(api.BalanceLabError, match="Did you mean 'damage'"):
        api.ablate(lab)


@pytest.mark.parametrize(("cap", "up", "down"), [(100, 0, 1), (999, 1, None)])
def test_a_capped_stat_has_an_elasticity_on_each_side(tunable, cap, up, down):  # noqa: F811
    def rules(data, setup, luck):
        return {"won": luck("win") < 0.6, "damage": min(data["wall"], cap) * (0.5 + luck("size"))}

    tunable(target("damage", [50, 200]), rules)
    balance_lab("sweep", "--knob", "levels/1.tres::wall=80:120:5", "--level", 1, "--out", "out")
    (found,) = api.recommend("out")["knobs"][0]["elasticities"]
    assert found["value"] == pytest.approx(up)
    assert found.get("downwards", {}).get("value") == (down and pytest.approx(down))
    assert ("downwards" in balance_lab("recommend", "out").out) == bool(down)


def test_a_few_counts_of_zero_are_not_taken_for_a_rate(game):
    lab = game(
        wins(0.8, lives=lambda luck: np.where(luck("met") < 1 / 200, 0, np.nan)),
        target("lives", [0, 0.9]),
        matrix_of(20),
    )
    cells = [one for one in api.simulate(lab, runs=1000)["cells"] if "lives" in one["metrics"]]
    assert {cell["verdict"] for cell in cells} == {"INCONCLUSIVE"}
    few = [cell["metrics"]["lives"] for cell in cells if cell["metrics"]["lives"]["n"] < 10]
    assert {one["ci_high"] for one in few} == {None}


def meets_boss(luck, more):
    """30% meet it and lose 2 lives. With `more`, another 45% do, and lose 9: a mean of 6.2."""
    return np.where(luck("met") > 0.7, 2, np.where(more & (luck("met") < 0.45), 9, np.nan))


@pytest.mark.parametrize(
    ("more", "expected"), [({}, 4.2), ({"quantile": 0.5}, 7), ({"statistic": '"rate"'}, 0.6)]
)
def test_a_change_in_who_reports_a_metric_is_not_called_no_change(tunable, more, expected):  # noqa: F811
    def rules(data, setup, luck):
        lives = meets_boss(luck, data["help"] > 0)
        return {"won": luck("win") < 0.6, "lives": (lives - 2) / 7 if expected < 1 else lives}

    lab = tunable(target("lives", [0, 0.5], **more), rules, overrides={"rules.json::help": 0.9})
    lives = api.compare(lab, levels=1, runs=1000)["cells"][0]["measures"][0]
    assert lives["difference"] == pytest.approx(lives["after"]["value"] - lives["before"]["value"])
    assert 0.8 * expected < lives["diff_ci_low"] <= expected <= lives["diff_ci_high"]
    assert lives["significant"]


def test_the_interval_of_overlapping_samples_has_the_textbook_width():
    """With unit variances, Var = 1/n1 + 1/n2 - 2 rho pairs / (n1 n2)."""
    a, b = np.random.default_rng(0).multivariate_normal([0, 5], [[1, 0.8], [0.8, 1]], 9000).T
    both = Pairs.of(b[:4000], a[:4000]).with_unpaired(
        Moments.of(b[4000:8000]), Moments.of(a[8000:])
    )
    error = (1 / 8000 + 1 / 5000 - 2 * 0.8 * 4000 / (8000 * 5000)) ** 0.5
    _, low, high = t_interval(both.differences)
    assert low < 5 < high
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.04)


def test_ablate_sees_an_item_that_changes_who_reports_a_metric(game):
    def rules(setup, luck):
        return {"won": luck("win") < 0.8, "lives": meets_boss(luck, "map" in setup.inputs["gear"])}

    plan = '[loadout.default]\ninputs = { gear = ["map", "hat"] }\n' + target("lives", [1, 3])
    found = [item["verdict"] for item in api.ablate(game(rules, plan))["items"]]
    assert found == ["HURTS", "NO_EFFECT"]


def test_ablate_finds_no_item_dead_on_a_few_values(game):
    rules = wins(0.8, lives=lambda luck: np.where(luck("met") < 0.006, 2, np.nan))
    plan = '[loadout.default]\ninputs = { gear = ["hat"] }\n' + target("lives", [1, 3])
    (item,) = api.ablate(game(rules, plan), runs=200)["items"]
    pairs = item["cells"][0]["measures"][0]["pairs"]
    assert 10 <= pairs < 30
    assert item["reason"] == f"only {pairs} pairs of runs reported lives"


def test_sweeps_and_searches_show_the_count_of_a_rare_metric(tunable):  # noqa: F811
    def rules(data, setup, luck):
        return {"won": True, "lives": np.where(luck("met") < 0.003, data["hp"], np.nan)}

    tunable(target("lives", [20, 30]), rules)
    asked = ["--knob", "levels/1.tres::hp=0.5:2.5:0.5", "--level", 1]
    shown = balance_lab("sweep", *asked, "--runs", 1000, "--out", "out").out
    n = json.loads(Path("out/sweep.json").read_text())["today"]["readings"][0]["n"]
    assert f"2.5 (of {n})" in shown
    advice = " ".join(balance_lab("recommend", "out").out.split())
    assert "too few values" in advice
    assert "undecided where runs did not finish or did not report it" in advice
    assert f"Only {n} runs reported it" in " ".join(balance_lab("bruteforce", *asked).out.split())


def test_compare_tells_of_a_change_that_takes_the_luck_out(tunable):  # noqa: F811
    def rules(data, setup, luck):
        roll = 0.318 if data["help"] else luck("roll")
        return {"won": roll < 0.7, "roll": roll}

    lab = tunable(rules=rules, overrides={"rules.json::help": 0.9})
    assert codes(api.compare(lab, levels=1)) == ["RUNS_ALIKE"]


def test_a_loss_that_names_no_stage_still_met_the_first(game):
    rules = wins(0.1, loss_wave=lambda luck: np.where(luck("win") > 0.9, "1", ""))
    (stage,) = api.simulate(game(rules), runs=1000)["cells"][0]["loss_rates"]["loss_wave"]
    assert (stage["reached"], stage["rate"]) == (1000, pytest.approx(0.1, abs=0.03))
