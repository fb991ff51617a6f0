"""How often the product's own loop passes what it should not. The games' true rates are known."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from balance_lab import career, matchups, population
from balance_lab.lab.workspace import Workspace
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import sample_until_decided
from balance_lab.studies.calibrate.cells_file import CellsFile
from balance_lab.studies.calibrate.study import compare_runners
from balance_lab.studies.simulate.study import judge_cells
from tests.careers.toy import CAREER
from tests.labs import seeded
from tests.matrix.scripted import ScriptedRunner, matrix_of, target, wins

JUST_OUTSIDE = 0.6999  # of the average player's 70-95%


def signing_off(lab):
    return replace(lab, signs_off=True)


def passes(lab):
    result = judge_cells(signing_off(lab), "gate", lab.plan.cells(lab.data), 1000)
    return [cell["verdict"] == "OK" for cell in result["cells"]]


@pytest.mark.slow
def test_a_cell_just_outside_its_band_passes_at_most_one_time_in_forty(game):
    assert np.mean(passes(game(wins(JUST_OUTSIDE), matrix=matrix_of(1000)))) <= 0.025


@pytest.mark.slow
def test_looks_that_do_not_share_alpha_pass_it_far_more_often(game):
    @dataclass
    class Peeking:
        first = 1000

        def next_size(self, size):
            return size + 1000 if size < 16_000 else None

    lab = game(wins(JUST_OUTSIDE), matrix=matrix_of(300))
    cells = [CellSubject.of(lab.plan, cell) for cell in lab.plan.cells(lab.data)]
    sample = Sample(lab, cells)

    def undecided(played):
        return [one for one in played if sample.may_be_decided(one, 0.05)]

    sample_until_decided(sample, dict.fromkeys(cells, Peeking()), undecided, "Peeking")
    assert np.mean([sample.verdict(one, "signoff") == "OK" for one in cells]) > 0.06


def test_more_looks_pass_a_good_matrix_that_one_look_leaves_undecided(game):
    lab = game(wins(0.745), matrix=matrix_of(40))
    assert all(passes(lab))
    once = judge_cells(lab, "simulate", lab.plan.cells(lab.data), 1000)
    assert {cell["verdict"] for cell in once["cells"]} == {"OK", "INCONCLUSIVE"}


def test_a_rare_event_just_outside_its_band_is_not_signed_off_as_a_mean(game):
    # At 0.11% a third of all cells see none in 1,000 runs, and a t interval is then [0, 0].
    rules = wins(0.8, stuck=lambda luck: luck("stuck") < 0.0011)
    assert sum(passes(game(rules, target("stuck", [0, 0.001]), matrix_of(40)))) <= 1


def calibrations(game, monkeypatch, model_only, engine_only, trials):
    """The verdicts on a model that alone wins some runs, and alone loses others."""
    lab = game(wins(0.5))
    runners = {
        "kernel": ScriptedRunner(lambda setup, luck: {"won": luck("win") < 0.3 + model_only}),
        "engine": ScriptedRunner(
            lambda setup, luck: {"won": (luck("win") < 0.3) | (luck("win") > 1 - engine_only)}
        ),
    }
    monkeypatch.setattr(Workspace, "local_runner", lambda workspace, name: runners[name])
    asked = CellsFile("cells.json", tuple(lab.plan.cells(lab.data)), {"win_rate": 0.05})
    return [compare_runners(one, asked, False)[0][0]["verdict"] for one in seeded(lab, trials)]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:the model and the bot do not play the same runs")
def test_calibration_passes_a_right_model_and_seldom_one_that_is_5_points_off(game, monkeypatch):
    # Seeds that pair no runs at all are the hardest case.
    unpaired = calibrations(game, monkeypatch, 0.25, 0.25, 200)
    assert unpaired.count("FAIL") <= 1
    assert unpaired.count("PASS") > 0.88 * 200
    assert set(calibrations(game, monkeypatch, 0.02, 0.02, 50)) == {"PASS"}
    assert calibrations(game, monkeypatch, 0.0701, 0.02, 600).count("PASS") < 0.05 * 600
    assert set(calibrations(game, monkeypatch, 0.14, 0.02, 50)) == {"FAIL"}


def duel(game, first_seat, levels=1):
    def rules(setup, luck):
        return {"won": luck(f"{setup.inputs['mine']} {setup.inputs['theirs']}") < first_seat}

    plan = (
        f'[matchups]\nseats = ["mine", "theirs"]\npicks = [1, 2]\nlevel = {[*range(1, levels + 1)]}'
    )
    return game(rules, plan, matrix_of(levels))


def test_a_sign_off_plays_on_until_matchups_are_decided(game):
    lab = duel(game, 0.59)  # the seats may be 40-60%
    assert matchups(lab)["cells"][0]["verdict"] == "INCONCLUSIVE"
    result = matchups(signing_off(lab))
    assert result["cells"][0]["verdict"] == "OK"
    assert result["total_runs"] == 4 * result["runs"] > 4000


@pytest.mark.slow
def test_a_seat_just_outside_its_band_is_seldom_signed_off(game):
    cells = matchups(signing_off(duel(game, 0.6001, levels=200)))["cells"]
    assert sum(cell["verdict"] == "OK" for cell in cells) <= 0.025 * 200


def one_attempt(toy, chance):
    """A career of one run, so that clearing the first level has a known chance."""
    goal = '[[career.target]]\nmetric = "cleared"\nlevel = 1\nstyle = "average"\nband = [0.7, 1]\n'
    return toy({"levels[0].chance": chance}, career=f"{CAREER}minutes = 1\ncareers = 100\n{goal}")


def test_a_sign_off_plays_more_careers_for_an_undecided_target(toy):
    (found,) = career(signing_off(one_attempt(toy, 0.76)), styles="average")["targets"]
    assert found["verdict"] == "OK"
    assert found["n"] > 100
    assert found["ci_low"] >= 0.7


@pytest.mark.slow
def test_a_career_target_just_outside_its_band_is_seldom_signed_off(toy):
    labs = seeded(signing_off(one_attempt(toy, JUST_OUTSIDE)), 200)
    verdicts = [career(lab, styles="average")["targets"][0]["verdict"] for lab in labs]
    assert verdicts.count("OK") <= 0.025 * 200


def second_day(toy, retention):
    """Everyone plays daily, and leaves at one rate."""
    plan = (
        f"[population]\nplayers = 200\ndays = 2\nchurn = {1 - retention}\n"
        f"stuck_churn = {1 - retention}\n[population.cohort.daily]\nshare = 1\nplays = 1\n"
        'style = "average"\n[[population.target]]\nmetric = "retention"\nday = 2\nband = [0.7, 1]\n'
    )
    return toy({}, plan, career="[career]\n")


def test_a_sign_off_adds_players_for_an_undecided_target(toy):
    lab = second_day(toy, 0.74)
    assert population(lab)["targets"][0]["verdict"] == "INCONCLUSIVE"
    result = population(signing_off(lab))
    assert result["passed"]
    assert result["daily"][0]["active"] == result["players"] > 200


@pytest.mark.slow
def test_a_retention_just_outside_its_band_is_seldom_signed_off(toy):
    labs = seeded(signing_off(second_day(toy, JUST_OUTSIDE)), 1000)
    assert sum(population(lab)["passed"] for lab in labs) <= 0.025 * 1000
