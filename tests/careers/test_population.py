from dataclasses import replace

import pytest

from balance_lab import BalanceLabError, compare, population
from balance_lab.studies.career import subject
from tests.careers.toy import CAREER, every_level
from tests.cli.running import balance_lab

SURE = every_level("chance", 1.0)


def cohort(name="solo", share=1, plays=1, style="afk"):
    return f'[population.cohort.{name}]\nshare = {share}\nplays = {plays}\nstyle = "{style}"\n'


def daily(result, metric, of="all"):
    return [row[metric] for row in result["daily"] if row["cohort"] == of]


def values(result, metric, of="all"):
    return [figure["value"] for figure in daily(result, metric, of)]


def test_constant_churn_matches_its_closed_form(toy):
    result = population(toy({}, "[population]\nchurn = 0.04\nstuck_churn = 0.04\n"))
    assert (result["players"], result["days"]) == (10_000, 30)
    for day, figure in enumerate(daily(result, "retention")):
        exact = 0.96**day
        assert abs(figure["value"] - exact) <= 3.5 * (exact * (1 - exact) / 10_000) ** 0.5
    assert sum(values(result, "churn")) / 30 == pytest.approx(0.04, abs=0.0015)


@pytest.mark.slow
def test_the_interval_of_retention_covers_its_closed_form(toy):
    more, covered = "[population]\nchurn = 0.2\nstuck_churn = 0.2\n" + cohort(), 0
    lab = toy({}, more, career="[career]\n")
    for seed in range(200):
        lab = replace(lab, seed=seed)
        figure = daily(population(lab, players=800, days=2), "retention")[-1]
        covered += figure["ci_low"] <= 0.8 <= figure["ci_high"]
    assert 0.91 <= covered / 200 <= 0.99


def test_players_leave_faster_after_two_days_without_progress(toy):
    more = "[population]\nchurn = 0\nstuck_churn = 0.5\n" + cohort()
    result = population(toy({"levels[0].chance": 0.0}, more), days=5)
    assert values(result, "retention") == pytest.approx([1, 1, 0.5, 0.25, 0.125], abs=0.015)
    # With a first clear on each of four days, the wait begins on the fifth.
    sure = SURE | every_level("top", 1.0)
    assert values(population(toy(sure, more), days=6), "churn")[:5] == [0] * 5


def test_cohorts_have_their_shares_and_their_runs(toy):
    result = population(toy(), days=1)
    names = ("casual", "core", "whale")
    assert [daily(result, "active", name)[0] for name in names] == [6000, 3000, 1000]
    runs = [daily(result, "runs", name)[0] for name in names]
    assert runs == pytest.approx([9000, 7500, 5000], rel=0.015)


def test_a_day_with_no_run_is_not_an_active_one(toy):
    more = "[population]\nchurn = 0\nstuck_churn = 0\n" + cohort(plays=0.25)
    result = population(toy({}, more, career=CAREER + 'carry = ["streak"]\n'), days=3)
    assert values(result, "retention") == pytest.approx([1, 0.25, 0.25], abs=0.015)


def test_money_goes_as_worked_out_on_paper(toy):
    # Each day pays 60 and costs 10. The supply starts at 100 a player.
    more = "[population]\nchurn = 0\n" + cohort()
    lab = toy(SURE | {"rules.start": 100, "rules.fee": 10}, more, CAREER + 'power = "cleared"\n')
    result = population(lab, players=200, days=3)
    assert values(result, "inflation") == pytest.approx([50 / 100, 50 / 150, 50 / 200])
    assert values(result, "sink_ratio") == pytest.approx([1 / 6] * 3)
    assert (values(result, "income"), values(result, "spending")) == ([60] * 3, [10] * 3)
    assert daily(result, "money_supply") == [30_000, 40_000, 50_000]
    assert values(result, "power_p50") == values(result, "power_p99") == [1, 2, 3]
    assert daily(result, "win_rate")[0]["ci_low"] < 1


def test_power_quantiles_follow_the_binomial(toy):
    more = "[population]\nchurn = 0\nstuck_churn = 0\n" + cohort()
    result = population(
        toy(every_level("chance", 0.3), more, CAREER + 'power = "cleared"\n'), days=4
    )
    # Binomial(4, 0.3) is at most 1 in 65.2%, at most 2 in 91.6% and at most 3 in 99.2%.
    assert [values(result, f"power_p{q}")[-1] for q in (50, 90, 99)] == [1, 2, 3]


def test_the_size_of_a_block_changes_nothing(toy, monkeypatch):
    whole = population(toy(), players=500, days=4)
    monkeypatch.setattr(subject, "BLOCK_REPLICATES", 10)
    parts = population(toy(), players=500, days=4)
    for metric in ("retention", "inflation", "power_p90"):
        for one, other in zip(daily(whole, metric), daily(parts, metric), strict=True):
            assert one == pytest.approx(other)


def test_the_command_judges_targets_and_survives_an_empty_game(toy):
    target = '[[population.target]]\nmetric = "retention"\nday = 2\nband = [0.5, 1]\n'
    toy({}, "[population]\nchurn = 1\n" + target)
    words = ("population", "--players", 250, "--days", 3)
    result = balance_lab(*words, "--json").document
    assert (result["players"], result["passed"]) == (260, False)
    assert [(row["value"], row["verdict"]) for row in result["targets"]] == [(0, "TOO_LOW")]
    assert values(result, "income")[-1] is None
    assert "0 of 1 hard target OK" in balance_lab(*words).out


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (cohort(share=0.5), "add up to 0.5"),
        (cohort(style="whale"), "unknown style 'whale'"),
        (cohort("all"), "names all cohorts"),
        ('[[population.target]]\nmetric = "churn"\nday = 31\nband = [0, 1]', "ends before day 31"),
        ('[[population.target]]\nmetric = "retention"\nday = 7\nband = [40, 60]', "is a share"),
    ],
)
def test_a_fault_in_the_plan_is_refused(toy, more, message):
    with pytest.raises(BalanceLabError, match=message):
        population(toy({}, more))


@pytest.mark.slow
def test_the_smallest_population_claims_no_certainty(toy):
    """Its replicates often lose the same few players, which would give an interval of no width."""
    lab, covered = toy({}, "[population]\nchurn = 0.02\nstuck_churn = 0.02\n", "[career]\n"), 0
    for seed in range(60):
        lab = replace(lab, seed=seed)
        figure = daily(population(lab, players=200, days=2), "retention", "core")[-1]
        assert 0.03 < figure["ci_high"] - figure["ci_low"] < 0.25
        covered += figure["ci_low"] <= 0.98 <= figure["ci_high"]
    assert covered >= 54


def test_a_small_cohort_is_judged_and_compared_on_its_pooled_figure(toy):
    # Half of the runs pay 60 and are charged 10, and the others are charged 10 from the start's
    # money. So the sink ratio is 10 / 30, where the mean of the winners' own ratios is 10 / 60.
    more = "[population]\ndays = 1\n" + cohort("few", 0.05) + cohort("rest", 0.95)
    more += '[[population.target]]\nmetric = "sink_ratio"\nday = 1\ncohort = "few"\n'
    changes = {"levels[0].chance": 0.5, "rules.start": 100, "rules.fee": 10}
    lab = toy(changes, more + "band = [0.25, 0.45]\n", CAREER)
    result = population(lab)
    (target,) = result["targets"]
    assert (target["value"], target["verdict"]) == (pytest.approx(1 / 3, abs=0.04), "OK")
    assert target["value"] == values(result, "sink_ratio", "few")[0]
    cell = compare(lab, on="population")["cells"][1]
    (row,) = (one for one in cell["measures"] if one["metric"] == "sink_ratio_day_1")
    assert row["after"]["value"] == pytest.approx(1 / 3, abs=0.04)
    width = row["after"]["ci_high"] - row["after"]["ci_low"]
    assert width == pytest.approx(target["ci_high"] - target["ci_low"], rel=0.25)


def test_a_game_with_no_time_has_a_population(toy):
    assert values(population(toy(SURE | every_level("seconds", 0)), days=1), "win_rate") == [1]


def test_a_target_past_the_last_day_is_not_passed_over_in_silence(toy):
    lab = toy({}, '[[population.target]]\nmetric = "retention"\nday = 7\nband = [0.5, 1]\n')
    with pytest.warns(UserWarning, match="day 7 .* not judged"):
        assert population(lab, players=200, days=2)["targets"] == []


def test_a_few_players_of_a_small_cohort_sign_nothing_off(toy):
    more = "[population]\nplayers = 1000\ndays = 1\n" + cohort("most", 0.998) + cohort("few", 0.002)
    more += '[[population.target]]\nmetric = "income"\ncohort = "few"\nday = 1\nband = [50, 70]\n'
    lab = toy(SURE, more)
    result = population(lab)
    (players,), (target,) = daily(result, "active", "few"), result["targets"]
    assert 1 < players < 10
    assert (target["n"], target["ci_low"], target["verdict"]) == (players, None, "INCONCLUSIVE")
    reading = compare(lab, on="population")["cells"][1]["measures"][0]["after"]
    assert (reading["n"], reading["value"], reading["ci_low"]) == (players, 60, None)
