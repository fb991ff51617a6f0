"""The sequential rule, through the product's own loop, on games whose true figures are known."""

from bisect import bisect_left

import numpy as np
import pytest
from scipy.stats import binom, norm

from balance_lab import BalanceLabError, ablate, career, gate, matchups, population, simulate
from balance_lab.lab.monitor import Decided, Started
from balance_lab.plan.targets import Target
from balance_lab.runners.base import Outcomes
from balance_lab.sampling.judging import judge_target
from balance_lab.sampling.tally import Tally
from balance_lab.stats.looks import SequentialLooks
from balance_lab.stats.sequential import rate_sequence, refutes
from balance_lab.studies.diff.comparison import compare_cells
from balance_lab.studies.diff.words import comparison_line
from tests.labs import listening, seeded
from tests.matrix.scripted import matrix_of, target, wins
from tests.sampling.test_false_passes import JUST_OUTSIDE, duel, one_attempt, second_day

SEQUENTIAL = 'rule = "sequential"\n'


def cells_of(game, rules, count=1, plan="", style="average", **options):
    lab = game(rules, plan, matrix_of(count, [style]) + SEQUENTIAL)
    return simulate(lab, **options)["cells"]


def share(cells, verdict):
    return np.mean([cell["verdict"] == verdict for cell in cells])


@pytest.mark.parametrize("rate", [0.02, 0.55, 0.9])
def test_looking_after_every_run_refutes_the_true_rate_at_most_one_time_in_forty(rate):
    """Exactly: the chance of each count of wins is carried forward, less what has stopped."""
    alive, bound = np.ones(1), 1
    for n in range(1, 3001):
        alive = np.convolve(alive, [1 - rate, rate])
        while bound <= n and not refutes(bound, n, rate, 0.05):
            bound += 1
        alive = alive[:bound]
    assert 0.005 < 1 - alive.sum() <= 0.025


def test_a_sequence_is_wider_than_the_exact_interval_of_one_look():
    for count, n in [(0, 30), (7, 30), (30, 30), (61, 100), (2_900, 4_000)]:
        _, low, high = rate_sequence(count, n)
        assert count == 0 or binom.sf(count - 1, n, low) < 0.025
        assert count == n or binom.cdf(count, n, high) < 0.025


def test_the_middle_of_the_casual_band_is_signed_off_in_125_runs(game):
    cells = cells_of(game, wins(0.725), 100, style="casual")
    assert share(cells, "OK") == 1
    assert np.mean([cell["n"] for cell in cells]) <= 125


@pytest.mark.slow
@pytest.mark.parametrize("rate", [JUST_OUTSIDE, 0.9501])
def test_a_cell_just_outside_its_band_passes_at_most_one_time_in_forty(game, rate):
    assert share(cells_of(game, wins(rate), 400, runs=3000), "OK") <= 0.025


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "band"),
    [
        (lambda luck: np.exp(1.5 * norm.ppf(luck("x"))), [0, np.exp(1.125).item() - 1e-4]),
        (lambda luck: 1 + 99.0 * (luck("x") < 0.02), [0, 2.979]),
    ],
    ids=["a long tail", "a rare and huge value"],
)
def test_a_mean_just_outside_its_band_seldom_passes(game, value, band):
    cells = cells_of(game, wins(0.82, x=value), 200, target("x", band), runs=1500)
    assert share(cells, "OK") <= 0.025


def test_a_quantile_just_outside_its_band_passes_at_most_one_time_in_forty():
    """Exactly, by the count of values past the band's end, each with a chance of a tenth."""
    goal, alive, had = Target("x", "quantile", (0, 0.5), quantile=0.9), np.ones(1), 0

    def passes(past, n):
        tally, values = Tally(["x"]), (np.arange(n) < past).astype(float)
        tally.add(
            Outcomes(np.zeros(n, np.int8), values > 0, None, None, {"x": values}, {}, {}, {}), 0
        )
        return judge_target(tally, goal, "sequential").verdict == "OK"

    for n in SequentialLooks(4000).sizes:
        alive, had = np.convolve(alive, binom.pmf(range(n - had + 1), n - had, 0.1)), n
        alive[: bisect_left(range(n), True, key=lambda past, n=n: not passes(past, n))] = 0
    assert 0.005 < 1 - alive.sum() <= 0.025


@pytest.mark.slow
def test_the_gate_signs_off_by_it_and_seldom_passes_a_cell_just_outside(game):
    result = gate(game(wins(0.82), matrix=matrix_of(3) + SEQUENTIAL))
    assert (share(result["cells"], "OK"), result["verdict_rule"]) == (1, "sequential")
    assert max(cell["n"] for cell in result["cells"]) < 1000
    assert (
        share(gate(game(wins(JUST_OUTSIDE), matrix=matrix_of(120) + SEQUENTIAL))["cells"], "OK")
        <= 0.025
    )


def test_each_cell_takes_its_own_runs_and_is_told_when_it_is_decided(game):
    rates, events = {"1": 0.1, "2": 0.82, "3": 0.7}, []
    lab = game(wins(lambda setup: rates[setup.level]), matrix=matrix_of(3))
    result = simulate(
        listening(lab, (Decided, Started), events.append), rule="sequential", runs=900
    )
    found = [(cell["verdict"], cell["n"]) for cell in result["cells"]]
    assert [verdict for verdict, _ in found] == ["TOO_HARD", "OK", "INCONCLUSIVE"]
    assert found[0][1] == 30 < found[1][1] < found[2][1] == 900
    assert [event[1:] for event in events[1:]] == found[:2]
    assert result["verdict_rule"] == "sequential"
    assert result["total_runs"] == sum(n for _, n in found)


def test_a_plan_keeps_the_fixed_rule_unless_it_asks_and_the_flag_outranks_the_plan(game):
    assert simulate(game(wins(0.82)), runs=1000)["verdict_rule"] == "signoff"
    asking = game(wins(0.82), matrix=matrix_of() + SEQUENTIAL)
    assert simulate(asking, rule="fixed", runs=1000)["cells"][0]["n"] == 1000


def test_precision_plays_on_past_the_verdict(game):
    (cell,) = simulate(game(wins(0.3)), precision=0.02)["cells"]
    reach = max(
        cell["win_rate"] - cell["win_rate_ci_low"], cell["win_rate_ci_high"] - cell["win_rate"]
    )
    assert 0.018 < reach <= 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "sequental"}, "unknown rule"),
        ({"precision": 2}, "precision must be"),
        ({"precision": float("nan")}, "precision must be"),
        ({"precision": 0.02, "rule": "fixed"}, "not the fixed one"),
    ],
)
def test_a_bad_rule_or_precision_is_refused(game, options, message):
    with pytest.raises(BalanceLabError, match=message):
        simulate(game(wins(0.8)), **options)


def test_a_cell_that_timeouts_leave_undecidable_stops_early(game):
    (cell,) = cells_of(game, wins(0.82, timed_out=lambda luck: luck("late") < 0.5))
    assert cell["verdict"] == "INCONCLUSIVE"
    assert cell["n"] < 500


def test_a_rare_metric_is_waited_for_and_a_misspelt_one_is_refused(game):
    def rules(setup, luck):
        met = luck("boss") < 0.02
        return {"won": luck("win") < 0.1} | (
            {"boss": np.where(met, 5, np.nan)} if met.any() else {}
        )

    lab = game(rules, target("boss", [0, 9]), matrix_of() + SEQUENTIAL)
    first_looks = [simulate(one)["cells"][0]["n"] for one in seeded(lab, 8)]
    assert min(first_looks) == 30 < max(first_looks)
    with pytest.raises(BalanceLabError, match="no run reported"):
        cells_of(game, rules, plan=target("bos", [0, 9]))


def test_matchups_play_until_they_are_decided(game):
    fair = matchups(duel(game, 0.5), rule="sequential")
    assert (fair["cells"][0]["verdict"], fair["verdict_rule"]) == ("OK", "sequential")
    assert fair["runs"] < 1000


def test_careers_and_populations_play_until_they_are_decided(toy):
    (found,) = career(one_attempt(toy, 0.78), styles="average", rule="sequential")["targets"]
    assert found["verdict"] == "OK"
    assert found["n"] > 100
    result = population(second_day(toy, 0.77), rule="sequential")
    assert result["passed"]
    assert result["players"] > 200


@pytest.mark.slow
def test_a_seat_just_outside_its_band_seldom_passes(game):
    cells = matchups(duel(game, 0.6001, levels=120), rule="sequential", runs=1000)["cells"]
    assert share(cells, "OK") <= 0.025


def test_a_comparison_of_few_runs_says_how_large_a_move_it_could_miss(game):
    def told(**options):
        old, new = (simulate(game(wins(one)), **options) for one in (0.84, 0.83))
        return comparison_line(compare_cells(old, new))

    assert "could hide a move of" in told(rule="sequential", runs=100)
    assert told(precision=0.03) == "0 of 1 cell moved by more than luck"


def test_ablate_does_not_reopen_a_cell_while_another_plays_on(game):
    def rules(setup, luck):
        redrawn = luck("which") < 0.02 * int(setup.level) ** 2
        other = luck(f"win with {len(setup.inputs['gear'])}")
        return {"won": np.where(redrawn, other, luck("win")) < 0.5}

    plan = '[loadout.default]\ninputs = { gear = ["hat"] }\n'
    for lab in seeded(game(rules, plan, matrix_of(4) + SEQUENTIAL), 3):
        (item,) = ablate(lab)["items"]
        assert item["verdict"] == "NO_EFFECT"
        assert item["cells"][0]["n"] < item["cells"][3]["n"]
