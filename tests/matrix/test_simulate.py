import tracemalloc

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from balance_lab import BalanceLabError, simulate
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.cell_result import cell_result
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import Sample
from tests.cli.running import balance_lab
from tests.matrix.scripted import matrix_of, target, wins

CELL = Cell("1", "average", "mouse")
STYLES = ("afk", "casual", "average", "pro")


def rich_rules(setup, luck):
    won = luck("win") < 1 - setup.player["reaction_mean"] / 3.5
    columns = {
        "won": won,
        "grade": won * (1 + (luck("grade") * 3).astype(int)),
        "time": 60 + 60 * luck("time"),
        "currency": np.where(won, 100, np.nan),
        "ammo_gained": 40 * luck("found"),
        "ammo_spent": 30.0,
        "ammo_empty": luck("empty") < 0.2,
        "loss_wave": np.where(luck("wave") < 0.6, "3", "4"),
    }
    return columns | ({"combo": luck("combo")} if setup.style == "pro" else {})


def raw_runs(lab, runs):
    seeds = run_seeds(42, "signoff", "1", 0, runs)
    return lab.runner.play(lab.data, Batch.of([(lab.setup(CELL), seeds)]))


def only_cell(lab, runs=1000):
    (cell,) = simulate(lab, runs=runs)["cells"]
    return cell


def test_a_cell_says_what_its_runs_did(game):
    lab = game(rich_rules)
    (cell,) = balance_lab("--json", "simulate", "--runs", 9000).document["cells"]
    raw = raw_runs(lab, 9000)
    lost = ~raw.won
    assert cell["win_rate"] == raw.won.mean()
    assert (cell["win_rate_ci_low"], cell["win_rate_ci_high"]) == pytest.approx(
        proportion_confint(raw.won.sum(), 9000, method="wilson")
    )
    assert (cell["band"], cell["verdict"], cell["warnings"]) == ([0.7, 0.95], "OK", [])
    assert list(cell["grade_hist"].values()) == np.bincount(raw.grade).tolist()
    assert cell["time_avg"] == pytest.approx(raw.time.mean())
    assert cell["currency_per_minute"] == pytest.approx(100 * raw.won.sum() / raw.time.sum() * 60)
    assert cell["metrics"]["currency"]["n"] == raw.won.sum()
    waves = raw.tags["loss_wave"][lost].tolist()
    assert cell["losses_by"] == {"loss_wave": {wave: waves.count(wave) for wave in "34"}}
    assert cell["resources"]["ammo"] == pytest.approx(
        {
            "gained": raw.metrics["ammo_gained"].mean(),
            "spent": 30,
            "empty_in_losses": raw.metrics["ammo_empty"][lost].mean(),
        }
    )
    order = np.lexsort((np.where(raw.won, -raw.time, raw.time), raw.grade, raw.won))
    assert cell["notable_runs"] == {"worst": order[0], "median": order[4499], "best": order[-1]}


def test_what_a_game_lacks_is_left_out(game):
    cell = only_cell(game(wins(0.5), matrix=matrix_of() + "default_bands = false"))
    assert not cell.keys() & {"band", "verdict", "grade_hist", "time_avg", "currency_per_minute"}
    assert "No verdict" in balance_lab("simulate").out


def test_a_cell_alone_has_the_numbers_that_it_has_in_the_matrix(game):
    lab = game(rich_rules, matrix=matrix_of(2, STYLES, ("mouse", "touch")))
    whole = simulate(lab, runs=5000)
    assert len(lab.runner.batch_sizes) == 2  # many cells to a batch
    alone = simulate(lab, levels=2, styles="casual", inputs="touch", runs=5000)
    assert alone["cells"] == [whole["cells"][11]]
    assert whole["total_runs"] == sum(lab.runner.batch_sizes[:2]) == 80_000


def test_runs_added_later_continue_the_numbering(game):
    lab = game(rich_rules, matrix=matrix_of(2))
    cells = [CellSubject.of(lab.plan, cell) for cell in lab.plan.cells(lab.data)]
    sample = Sample(lab, cells)
    for sizes in (dict.fromkeys(cells, 300), {cells[0]: 1000}, {cells[0]: 500}):
        sample.play_to(sizes)
    assert lab.runner.batch_sizes == [600, 700]
    stepwise = cell_result(CELL, sample.tallies[cells[0]], [], [], "signoff", 0.05)
    at_once = simulate(lab, runs=1000)["cells"][0]
    for key in ("wins", "grade_hist", "notable_runs", "losses_by"):
        assert stepwise[key] == at_once[key]


def test_phases_play_different_runs(game):
    lab = game(rich_rules)
    times = set()
    for phase in ("search", "confirm", "signoff"):
        sample = Sample(lab, [cell := CellSubject.of(lab.plan, CELL)], phase)
        sample.play_to({cell: 10})
        times.add(sample.tallies[cell].measure("time").moments.mean)
    assert len(times) == 3


def test_memory_does_not_grow_with_runs(game):
    lab = game(wins(0.5, time=lambda luck: luck("time"), hp=lambda luck: luck("hp")))
    simulate(lab, runs=2)

    def peak(runs):
        tracemalloc.start()
        simulate(lab, runs=runs)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(600_000) < 1.2 * peak(150_000)


@pytest.mark.parametrize(
    ("chance", "runs", "rule", "verdict"),
    [
        (0.80, 300, "search", "OK"),
        (0.80, 99, "search", "INCONCLUSIVE"),
        (0.70, 999, "search", "OK"),
        (0.70, 1000, "signoff", "INCONCLUSIVE"),
        (0.80, 1000, "signoff", "OK"),
        (0.10, 20, "search", "TOO_HARD"),
        (1.00, 1000, "signoff", "TOO_EASY"),
    ],
)
def test_verdicts(game, chance, runs, rule, verdict):
    result = simulate(game(wins(chance)), runs=runs)
    assert result["verdict_rule"] == rule
    assert result["cells"][0]["verdict"] == result["levels"][0]["verdict"] == verdict


def test_a_level_is_ok_only_when_all_its_cells_are(game):
    chances = {"1": (0.3, 0.8), "2": (0.3, 0.2), "3": (0.9, 0.2), "4": (0.3, 0.7)}
    rules = wins(lambda setup: chances[setup.level][setup.style == "average"])
    game(rules, matrix=matrix_of(4, ("afk", "average")))
    levels = balance_lab("--json", "simulate", "--runs", 2000).document["levels"]
    assert [level["verdict"] for level in levels] == ["OK", "TOO_HARD", "MIXED", "INCONCLUSIVE"]
    ran = balance_lab("simulate", "--runs", 2000)
    assert ran.code == 0
    assert "1 of 4 levels OK. TOO_HARD: 2. MIXED: 3. INCONCLUSIVE: 4." in ran.out


@pytest.mark.parametrize(
    ("plan", "truth", "verdict"),
    [
        (target("time", [80, 100]), 90, "OK"),
        (target("time", "[-inf, 100]", quantile=0.9), 114, "TOO_HIGH"),
        (target("ammo_gained", "[25, inf]"), 20, "TOO_LOW"),
        (target("ammo_empty", [0.1, 0.3], statistic='"rate"'), 0.2, "OK"),
        (target("currency_per_minute", [0, 40]), 100 * (1 - 0.65 / 3.5) / 1.5, "TOO_HIGH"),
        (target("grade", [2, 2], quantile=0.6), 2, "OK"),
    ],
)
def test_a_target_on_any_metric(game, plan, truth, verdict):
    game(rich_rules, plan)
    (cell,) = balance_lab("--json", "simulate", "--runs", 2000).document["cells"]
    found = cell["targets"][1]
    width = found["ci_high"] - found["ci_low"]  # four standard errors
    assert abs(found["value"] - truth) <= width < truth / 4
    assert cell["verdict"] == found["verdict"] == verdict


def test_a_soft_target_only_warns(game):
    cell = only_cell(game(rich_rules, target("time", [10, 20], hard="false")))
    assert cell["verdict"] == "OK"
    assert cell["warnings"] == [
        {"code": "SOFT_TARGET", "message": "mean time is over its soft band"}
    ]


def test_an_unknown_metric_is_an_error_at_its_line(game):
    with pytest.raises(BalanceLabError, match="Did you mean 'ammo_spent'") as raised:
        simulate(game(rich_rules, target("amo_spent", [0, 1])))
    assert (raised.value.file, raised.value.line) == ("balance_lab.toml", 8)


def test_a_metric_that_one_cell_never_reports_leaves_it_undecided(game):
    lab = game(rich_rules, target("combo", [0, 1]), matrix_of(1, ("average", "pro")))
    cells = simulate(lab)["cells"]
    assert [cell["targets"][1]["verdict"] for cell in cells] == ["INCONCLUSIVE", "OK"]


def test_a_rate_of_what_is_not_a_flag_is_refused(game):
    with pytest.raises(BalanceLabError, match="other than 0 and 1"):
        simulate(game(rich_rules, target("ammo_spent", [0, 1], statistic='"rate"')))


def test_an_infinite_metric_voids_its_run(game):
    result = simulate(game(wins(0.5, dps=lambda luck: np.where(luck("dps") < 0.1, np.inf, 3))))
    (fault,) = result["unfinished"]
    assert fault["message"] == "'dps' is infinite at the end"
    assert result["cells"][0]["metrics"]["dps"]["mean"] == 3
    assert balance_lab("replay", "--run", fault["run"]).code == 3


def test_a_search_pass_at_an_edge_is_pointed_out(game):
    game(wins(0.7))
    assert "1 OK cell reaches out of band" in balance_lab("simulate").out


@pytest.mark.parametrize("runs", [0, -1, 2.5, 10**8])
def test_bad_runs_are_refused(game, runs):
    with pytest.raises(BalanceLabError, match="runs must be"):
        simulate(game(wins(0.5)), runs=runs)


@pytest.mark.parametrize("status", ["broken", "timed_out"])
@pytest.mark.parametrize(("share", "verdict"), [(0.02, "OK"), (0.3, "INCONCLUSIVE")])
def test_an_unfinished_run_is_no_loss_and_counts_either_way(game, status, share, verdict):
    cell = only_cell(game(wins(0.82, **{status: lambda luck: luck("fault") < share})), 4000)
    assert cell["n"] == 4000
    assert cell[status] == pytest.approx(4000 * share, rel=0.25)
    assert cell["win_rate_ci_low"] < 0.82 < cell["win_rate_ci_high"]
    assert cell["verdict"] == verdict


def test_unfinished_runs_undo_a_mean_and_a_far_quantile_but_not_a_median(game):
    plan = "".join(
        target("time", [0, 2], **more) for more in ({}, {"quantile": 0.5}, {"quantile": 0.97})
    )
    rules = wins(0.8, time=lambda luck: luck("time"), timed_out=lambda luck: luck("x") < 0.05)
    verdicts = [found["verdict"] for found in only_cell(game(rules, plan))["targets"]]
    assert verdicts == ["OK", "INCONCLUSIVE", "OK", "INCONCLUSIVE"]


def test_broken_runs_are_shown_with_the_result_and_exit_3(game):
    game(wins(0.8, broken=lambda luck: luck("fault") < 0.01), matrix=matrix_of(2))
    ran = balance_lab("--json", "simulate")
    (fault,) = ran.document["unfinished"]
    assert (ran.code, fault["file"], fault["line"]) == (3, "res://rules.gd", 12)
    assert fault["count"] == sum(cell["broken"] for cell in ran.document["cells"]) > 0
    shown = balance_lab("simulate")
    assert shown.code == 3
    for text in ("Level 2", "res://rules.gd:12: index 9 is out of range", fault["replay"]):
        assert text in shown.out


def test_when_every_run_breaks(game):
    game(wins(0.8, broken=True), target("time", [0, 1]))
    (cell,) = balance_lab("--json", "simulate").document["cells"]
    assert (cell["win_rate"], cell["verdict"]) == (None, "INCONCLUSIVE")
    assert "300 runs broke" in balance_lab("simulate").out


def test_robustness_lists_the_verdicts_that_flip(game):
    def chance(setup):
        return 0.8 if setup.level == "1" or setup.player["reaction_mean"] < 0.77 else 0.5

    game(wins(chance), matrix=matrix_of(2))
    result = balance_lab("--json", "simulate", "--robustness").document
    (flip,) = result["robustness"]["flips"]
    assert (flip["session_id"], flip["reaction_scale"]) == ("2", 1.2)
    assert (flip["verdict"], flip["scaled_verdict"]) == ("OK", "TOO_HARD")
    assert result["total_runs"] == 3 * 600
    assert "OK -> TOO_HARD" in balance_lab("simulate", "--robustness").out


def test_robustness_says_when_it_tested_nothing(game):
    game(wins(0.8))
    assert "this tested nothing" in balance_lab("simulate", "--robustness").out


def worlds(count, chance_in_0, chance=0.85):
    def rules(setup, luck):
        world = (luck("world") * count).astype(int)
        won = luck("win") < np.where(world == 0, chance_in_0, chance)
        return {"won": won, "world": world.astype(str)}

    return rules


def test_a_world_that_cannot_be_won_is_named_though_the_average_is_ok(game):
    game(worlds(20, 0.0))
    arguments = ("simulate", "--group-by", "world", "--runs", 2000)
    result = balance_lab("--json", *arguments).document
    assert result["cells"][0]["verdict"] == "OK"
    groups = result["grouping"]["groups"]
    assert [(g["value"], g["status"]) for g in groups if g["status"] != "WON"] == [
        ("0", "UNWINNABLE")
    ]
    assert sum(group["n"] for group in groups) == 2000
    assert "1 UNWINNABLE" in balance_lab(*arguments).out
    told = balance_lab("--json", "replay", "--run", groups[0]["first_run"]).document
    assert (told["tags"]["world"], told["status"]) == ("0", "lost")


def test_a_few_losses_do_not_make_a_world_unwinnable(game):
    lab = game(worlds(10**9, 0.5, 0.5), matrix=matrix_of(1, STYLES, ("mouse", "touch")))
    groups = simulate(lab, group_by="world")["grouping"]["groups"]
    assert {group["status"] for group in groups} == {"WON", "NOT_WON_YET"}


def test_hard_worlds_are_rarely_called_unwinnable(game):
    def misnames(seed):
        lab = game(worlds(20, 0.1, 0.1), seed=seed)
        groups = simulate(lab, runs=1200, group_by="world")["grouping"]["groups"]
        return any(group["status"] == "UNWINNABLE" for group in groups)

    assert sum(map(misnames, range(100))) <= 5


def test_an_unknown_tag_gets_a_suggestion(game):
    with pytest.raises(BalanceLabError, match="Did you mean 'world'"):
        simulate(game(worlds(3, 0)), group_by="wolrd")
