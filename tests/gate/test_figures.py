"""The snapshot of careers, populations and matchups, on a game whose figures are set outright."""

import json
from pathlib import Path

import pytest

from balance_lab import diff, report
from tests.cli.running import balance_lab
from tests.gate.test_gate import SNAPSHOT, WAIVER, run_gate
from tests.matrix.scripted import matrix_of, wins

CAREER = "[career]\ncareers = 60\n[career.limits]\ninterest_flat = 0\n"
POPULATION = """
[population]
players = 400
days = 2
[population.cohort.solo]
share = 1
plays = 3
style = "average"
[[population.target]]
metric = "retention"
day = 2
band = [0.5, 1]
"""
MATCHUPS = """
[matchups]
seats = ["mine", "theirs"]
picks = [1, 2]
pick_band = [0.3, 0.7]
band = [0.3, 0.7]
"""
PLAN = WAIVER + CAREER + POPULATION + MATCHUPS


def rules(pay=10.0, seconds=60.0, edge=0.02):
    def chance(setup):
        inputs = setup.inputs
        return 0.5 + edge * (inputs["mine"] - inputs["theirs"]) if "mine" in inputs else 0.8

    return wins(chance, time=lambda luck: seconds + luck("time"), currency=pay)


def moved(document):
    moves = document["snapshot"]["figure_moves"]
    return {(one["study"], one["measure"]): one for one in moves if one["regressed"]}


@pytest.fixture
def accepted(game):
    game(rules(), PLAN, matrix_of())
    assert run_gate("--update", "--out", "before")[:2] == (0, {})
    return lambda plan=PLAN, **changes: game(rules(**changes), plan, matrix_of())


def test_new_luck_moves_nothing(accepted):
    for seed in range(4):
        code, _, document = run_gate("--seed", seed)
        assert (code, len(document["snapshot"]["figure_moves"]) > 15) == (0, True)


def test_what_moves_no_cell_is_caught_at_its_size(accepted, monkeypatch):
    accepted(pay=12.0, edge=0.14)
    code, failures, document = run_gate("--out", "after")
    assert (code, [*failures], document["snapshot"]["regressions"]) == (1, ["snapshot"], [])
    moves = {key: one["diff"] for key, one in moved(document).items()}
    assert moves == {
        ("career", "frontier_per_minute"): pytest.approx(2 / 60.5 * 60, rel=0.01),
        ("population", "income"): 3 * 2,
        ("matchups", "1 against 2"): pytest.approx(-0.12, abs=0.02),
        ("matchups", "1 against the field"): pytest.approx(-0.12, abs=0.02),
        ("matchups", "2 against the field"): pytest.approx(0.12, abs=0.02),
    }
    assert "career, average, mouse: frontier_per_minute went from" in failures["snapshot"]
    assert diff("before", "after")["figure_moves"] == document["snapshot"]["figure_moves"]
    monkeypatch.setenv("COLUMNS", "120")  # so that no name is wrapped
    assert "solo, day 2" in balance_lab("diff", "before", "after").out
    report("after")
    assert "population, solo, day 2" in Path("after/report.html").read_text(encoding="utf-8")


def test_a_study_that_is_dropped_fails_but_not_in_a_simulation(accepted):
    accepted(PLAN.replace(MATCHUPS, ""))
    assert "matchups no longer played" in run_gate()[1]["snapshot"]
    balance_lab("simulate", "--out", "cells")
    assert diff(SNAPSHOT, "cells")["passed"]


def test_a_snapshot_of_cells_alone_passes_with_a_reminder(accepted):
    saved = json.loads(SNAPSHOT.read_bytes())
    figures = saved.pop("figures")
    SNAPSHOT.write_text(json.dumps(saved))
    code, _, document = run_gate()
    (check,) = (one for one in document["checks"] if one["name"] == "snapshot")
    assert (code, "of career, population, matchups yet" in check["findings"][0]) == (0, True)
    SNAPSHOT.write_text(json.dumps(saved | {"figures": [figures[0] | {"error": "small"}]}))
    assert "figures[0].error" in run_gate()[1]["snapshot"]


def test_a_figure_with_nothing_to_compare_is_named(accepted):
    accepted(PLAN.replace("cohort.solo", "cohort.alone"))
    code, _, document = run_gate()
    (check,) = (one for one in document["checks"] if one["name"] == "snapshot")
    assert (code, "old figures have no value now" in check["summary"]) == (0, True)
    assert "population, solo, day 2: retention" in document["snapshot"]["missing_figures"]
    assert "solo, day 2" in check["findings"][0]
