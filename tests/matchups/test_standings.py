"""Round robins with known odds, made up here with no runner."""

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from balance_lab.plan.matchups import Fairness
from balance_lab.runners.base import Outcomes, Status
from balance_lab.stats.means import Moments
from balance_lab.stats.scores import score_interval
from balance_lab.stats.verdicts import rule_for
from balance_lab.studies.matchups.round_robin import RoundRobin
from balance_lab.studies.matchups.seating import seatings_of


def standings(odds, runs, seed=0, *, draws=None, unfinished=0.0, shared_luck=False, rated=False):
    """`odds[i][j]` is the chance that pick i, seated first, beats pick j if it is no draw."""
    rng = np.random.default_rng(seed)
    names = "abcdefgh"[: len(odds)]
    luck = rng.random(runs)

    def play(first, second):
        won = (luck if shared_luck else rng.random(runs)) < odds[first][second]
        drawn = rng.random(runs) < (draws or 0)
        status = np.where(rng.random(runs) < unfinished, Status.TIMED_OUT, 0).astype(np.int8)
        metrics = {} if draws is None else {"draw": drawn.astype(float)}
        return Outcomes(status, won & ~drawn, None, None, metrics, {}, {}, {})

    seatings = seatings_of(names, ["average"] * 2)
    robin = RoundRobin(names, seatings, ("left", "right"), Fairness())
    for seating in seatings:
        robin.add(seating, 0, play(*map(names.index, seating.picks)))
    return robin.standings(rule_for(runs), 0.05) | (robin.metagame(0.05) if rated else {})


def one_ahead(size, edge):
    odds = np.full((size, size), 0.5)
    odds[0, 1:], odds[1:, 0] = edge, 1 - edge
    return odds


def flags(result):
    return {(flag["flag"], *flag.get("picks", ())) for flag in result["flags"]}


@pytest.mark.parametrize(("wins", "n"), [(81, 263), (0, 20), (1, 29), (50, 50)])
def test_wins_and_losses_alone_give_the_agresti_coull_interval(wins, n):
    interval = score_interval(Moments.of(np.arange(n) < wins))
    assert interval[1:] == pytest.approx(proportion_confint(wins, n, method="agresti_coull"))


@pytest.mark.parametrize("shared_luck", [False, True])
@pytest.mark.parametrize(("first", "second", "draws"), [(0.8, 0.4, 0.3), (0.99, 0.01, 0.0)])
@pytest.mark.slow
def test_a_matchups_interval_covers_its_true_score(first, second, draws, shared_luck):
    truth = draws / 2 + (1 - draws) * (first + 1 - second) / 2
    odds = [[0.5, first], [second, 0.5]]
    covered = 0
    for seed in range(400):
        pair = standings(odds, 100, seed, draws=draws, shared_luck=shared_luck)["matchups"][0]
        covered += pair["ci_low"] <= truth <= pair["ci_high"]
    assert covered / 400 >= 0.93  # 95%, less twice this test's own standard error


@pytest.mark.parametrize("runs", [10, 300])
@pytest.mark.parametrize("edge", [0.5, 0.55, 0.45])
@pytest.mark.slow
def test_noise_does_not_flag_picks_inside_their_band_or_on_its_edge(edge, runs):
    results = [standings(one_ahead(5, edge), runs, seed) for seed in range(100)]
    assert sum(bool(result["flags"]) for result in results) <= 5


@pytest.mark.parametrize(("edge", "flag"), [(0.6, "DOMINANT"), (0.4, "USELESS")])
def test_a_pick_ten_points_off_is_flagged(edge, flag):
    for seed in range(20):
        result = standings(one_ahead(5, edge), 1000, seed)
        assert flags(result) == {(flag, "a")}
        assert result["verdict"] == "UNBALANCED"


def test_a_strong_pick_with_a_counter_is_too_high_but_not_dominant():
    odds = one_ahead(5, 0.75)
    odds[0, 1], odds[1, 0] = 0.35, 0.65
    result = standings(odds, 1000)
    assert result["picks"][0]["verdict"] == "TOO_HIGH"
    assert ("DOMINANT", "a") not in flags(result)


def test_two_equally_strong_picks_do_not_hide_each_other():
    odds = one_ahead(4, 0.8)
    odds[1], odds[:, 1] = odds[0], odds[:, 0]
    odds[:2, :2] = 0.5
    assert {("DOMINANT", "a"), ("DOMINANT", "b")} <= flags(standings(odds, 1000))


def test_rock_paper_scissors_has_even_picks_and_uneven_pairs():
    result = standings([[0.5, 1, 0], [0, 0.5, 1], [1, 0, 0.5]], 1000)
    assert [(row["score"], row["verdict"]) for row in result["picks"]] == [(0.5, "OK")] * 3
    assert {pair["verdict"] for pair in result["matchups"]} == {"TOO_HIGH", "TOO_LOW"}
    assert (result["flags"], result["verdict"]) == ([], "UNBALANCED")


def test_moving_first_is_blamed_on_the_seat_and_on_no_pick():
    result = standings(np.full((3, 3), 0.9), 2000)
    assert all(abs(pair["score"] - 0.5) < 0.02 for pair in result["matchups"])
    assert result["first_seat"]["score"] == pytest.approx(0.9, abs=0.01)
    assert (flags(result), result["verdict"]) == ({("SEAT_ADVANTAGE",)}, "UNBALANCED")


def test_a_draw_is_half_a_win_and_many_are_a_stalemate():
    result = standings(one_ahead(2, 1.0), 4000, draws=0.6)
    ahead, behind = result["matchups"]
    assert (ahead["score"], behind["score"]) == pytest.approx((0.7, 0.3), abs=0.01)
    assert ahead["seated_first"]["losses"] == ahead["seated_second"]["losses"] == 0
    assert result["draw_rate"] == pytest.approx(0.6, abs=0.01)
    assert ("STALEMATE", "a", "b") in flags(result)
    assert not flags(standings(one_ahead(2, 0.5), 4000, draws=0.1))


def test_unfinished_runs_count_either_way():
    assert standings(one_ahead(3, 0.5), 2000)["verdict"] == "OK"
    result = standings(one_ahead(3, 0.5), 2000, unfinished=0.4)
    assert (result["verdict"], result["flags"]) == ("INCONCLUSIVE", [])
    assert result["timed_out"] == pytest.approx(0.4 * 9 * 2000, rel=0.05)
    for pair in result["matchups"]:
        assert pair["score"] is None
        assert (pair["ci_low"], pair["ci_high"]) == pytest.approx((0.3, 0.7), abs=0.04)


def test_seats_that_change_nothing_are_not_called_balanced():
    result = standings(one_ahead(3, 0.5), 2000, shared_luck=True)
    assert [flag["flag"] for flag in result["flags"]] == ["NO_EFFECT", "NO_EFFECT"]
    assert result["verdict"] == "INCONCLUSIVE"
