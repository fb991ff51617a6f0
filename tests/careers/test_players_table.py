"""A population's row for each player and day: saved, shown to a hook, and read as Arrow."""

import re
from pathlib import Path

import numpy as np
import pytest

from balance_lab import BalanceLabError, arrow_table, population, query
from balance_lab.results import spool
from balance_lab.studies.career import subject
from tests.careers.test_population import SURE, cohort, daily, values
from tests.careers.toy import CAREER
from tests.cli.running import balance_lab

MANUAL = Path(__file__).parents[2] / "docs/populations.md"


def saved(lab, *words):
    words += tuple(f"--set={address}={value}" for address, value in lab.overrides.items())
    return balance_lab("population", "--json", "--out", "out", "--save-runs", *words).document


def test_the_rows_are_as_worked_out_on_paper(toy):
    # Two sure wins a day pay 60 each and cost 10. With no level left, a replay pays 32.
    more = "[population]\nchurn = 0\n" + cohort(plays=2)
    lab = toy(SURE | {"rules.start": 100, "rules.fee": 10}, more, CAREER + 'power = "cleared"\n')
    saved(lab, "--players", 200, "--days", 3)
    sql = (
        "SELECT * EXCLUDE player_id, count(DISTINCT player_id) FROM population_players GROUP BY ALL"
    )
    assert query("out", sql + " ORDER BY day")["rows"] == [
        [1, "solo", True, False, 2, 2, 2, 2, 200, 120, 20, 200],
        [2, "solo", True, False, 4, 4, 2, 2, 300, 120, 20, 200],
        [3, "solo", True, False, 4, 4, 2, 2, 344, 64, 20, 200],
    ]


def test_the_rows_add_up_to_the_result_across_blocks_and_parts(toy, monkeypatch):
    monkeypatch.setattr(subject, "BLOCK_REPLICATES", 7)
    monkeypatch.setattr(spool, "PART_ROWS", 640)
    more = "[population]\nchurn = 0.1\n" + cohort("=森", 0.5, 0.6, "average").replace(
        "=森", '"=森"'
    )
    lab = toy({"rules.start": 90, "rules.fee": 3}, more + cohort("keen", 0.5, 3, "pro"))
    result = saved(lab, "--players", 400, "--days", 7)
    sql = """SELECT count(DISTINCT player_id), count(*), count_if(active), sum(runs),
                    sum(balance) FILTER (NOT churned), sum(income) / count_if(active),
                    sum(spending) / count_if(active), sum(wins) / sum(runs)
             FROM population_players GROUP BY day ORDER BY day"""
    sums = [daily(result, name) for name in ("active", "runs", "money_supply")]
    sums += [values(result, name) for name in ("income", "spending", "win_rate")]
    expected = np.column_stack([[400] * 7, [400] * 7, *sums])
    assert np.array(query("out", sql)["rows"]) == pytest.approx(expected)
    assert query("out", "SELECT count(*) FROM population_runs")["rows"] == [[result["total_runs"]]]
    (shown,) = re.findall(r'query results "(.*)"', MANUAL.read_text(encoding="utf-8"))
    p90 = [[name, values(result, "power_p90", name)[6]] for name in ("=森", "keen")]
    assert query("out", shown)["rows"] == p90
    balance_lab("population", "--players", 200, "--days", 1, "--out", "out")
    assert not Path("out/population_players.parquet").exists()


def test_the_hook_sees_the_saved_rows_and_cannot_change_the_result(toy):
    lab, seen = toy({"rules.start": 90}, career=CAREER + 'power = "balance"\n'), []

    def vandal(rows):
        seen.append({name: column.tolist() for name, column in rows.items()})
        for column in rows.values():
            column[:] = column[0] if column.dtype.kind == "U" else 0
        rows.clear()

    assert population(lab, players=200, days=3, on_day=vandal) == saved(
        lab, "--players", 200, "--days", 3
    )
    table = arrow_table("out", "population_players")
    assert seen == [table.slice(200 * day, 200).to_pydict() for day in range(3)]


def test_any_table_is_the_same_as_arrow_from_a_result_and_from_its_folder(toy):
    result = saved(toy(), "--players", 200, "--days", 2)
    for name in ("population_daily", "population_result", "population_targets"):
        assert arrow_table(result, name).equals(arrow_table("out", name))
    assert arrow_table(result, "population_daily")["active"].to_pylist()[:2] == [200, 120]
    for source, name, cause in [
        (result, "population_players", "--save-runs"),
        (result, "population_dialy", "Did you mean 'population_daily'"),
        ("out", "population_dialy", "Did you mean 'population_daily'"),
        ("out", 'x"; DROP TABLE population_daily; --', "does not exist"),
        ({"cells": []}, "cells", "not a result"),
    ]:
        with pytest.raises(BalanceLabError, match=cause):
            arrow_table(source, name)
