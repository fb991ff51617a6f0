"""The first files with currencies, ratings, a row for each player, and a snapshot's figures.

Nothing in long_game_v1/ is ever edited or made again.
"""

import shutil
from pathlib import Path

import pytest

import balance_lab as api
from tests.gate.conftest import game as game
from tests.gate.test_figures import PLAN, moved, rules
from tests.gate.test_gate import SNAPSHOT
from tests.matrix.scripted import matrix_of

FOLDER = Path(__file__).parent / "long_game_v1"


def test_the_results_are_reported(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "out", ignore=shutil.ignore_patterns("snapshot*"))
    assert [one["status"] for one in api.report(folder)["sources"]] == ["shown"] * 3
    page = (folder / "report.html").read_text(encoding="utf-8")
    parts = ("Prestige resets", "Learned shopping", "In jelly", "pick rate", "Style against style")
    assert [part for part in parts if part not in page] == []


def test_the_players_add_up_to_their_result(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "out")
    sql = """SELECT count(*), sum(balance_jelly) FILTER (day = 2 AND NOT churned),
                    (SELECT money_supply FROM population_daily_currencies WHERE daily_row = 4)
             FROM population_players"""
    ((rows, jelly, supply),) = api.query(folder, sql)["rows"]
    assert (rows, jelly) == (400, supply) and supply > 0


@pytest.mark.parametrize(("pay", "moves"), [(10.0, 0), (12.0, 2)])
def test_the_snapshot_s_figures_are_still_compared(game, pay, moves):
    lab = game(rules(pay), PLAN, matrix_of())
    SNAPSHOT.parent.mkdir()
    shutil.copy(FOLDER / "snapshot.json", SNAPSHOT)
    result = api.gate(lab)
    assert (len(result["snapshot"]["figure_moves"]), len(moved(result))) == (22, moves)
