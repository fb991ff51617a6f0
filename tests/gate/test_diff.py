import json

import numpy as np
import pytest

from balance_lab import BalanceLabError, diff, simulate
from balance_lab.studies.diff.comparison import compare_cells
from tests.cli.running import balance_lab
from tests.matrix.scripted import matrix_of, target, wins

FORTY = matrix_of(5, ("afk", "casual", "average", "pro"), ("mouse", "touch"))


def counted(wins_by_level, n=1000, **more):
    key = {"style": "pro", "input_model": "mouse", "loadout_id": "default", "mode": "campaign"}
    cells = [
        {"session_id": str(level), **key, "n": n, "broken": 0, "timed_out": 0, "wins": int(won)}
        | {"targets": []}
        for level, won in enumerate(wins_by_level)
    ]
    header = {"schema_version": 1, "command": "simulate", "game_data_hash": "", "seed": 1}
    return {**header, "runner": "kernel", "cells": cells, **more}


@pytest.mark.parametrize("n", [300, 1000])
@pytest.mark.slow
def test_forty_unchanged_cells_alarm_at_most_5_percent_of_the_time(n):
    rng = np.random.default_rng(n)
    rates = np.linspace(0.3, 0.95, 40)
    results = [
        compare_cells(*(counted(rng.binomial(n, rates), n) for _ in "ab")) for _ in range(2000)
    ]
    alarms = np.mean([not result["passed"] for result in results])
    uncorrected = np.mean(
        [any(m["diff_ci_low"] > 0 or m["diff_ci_high"] < 0 for m in r["moves"]) for r in results]
    )
    print(f"alarms at {n} runs: {alarms:.4f}, uncorrected {uncorrected:.4f}")
    assert alarms <= 0.05
    assert uncorrected > 0.8


@pytest.mark.slow
def test_an_unchanged_game_under_new_seeds_rarely_alarms_on_any_kind_of_target(game):
    rules = wins(0.8, time=lambda luck: -60 * np.log(luck("t")), hits=lambda luck: luck("h") // 0.1)
    plan = target("time", [0, 99]) + target("time", [0, 99], quantile=0.9)
    plan += target("hits", [0, 9], quantile=0.5)
    matrix = matrix_of(1, inputs=("mouse", "touch"))
    played = [simulate(game(rules, plan, matrix, seed=seed), runs=300) for seed in range(400)]
    results = [compare_cells(*pair) for pair in zip(played[::2], played[1::2], strict=True)]
    assert len(results[0]["moves"]) == 8
    assert sum(not result["passed"] for result in results) <= 0.05 * len(results)


def test_a_drop_in_one_mouse_cell_alone_is_caught(game, tmp_path):
    def chance(setup):
        return (
            0.7 if (setup.level, setup.style, setup.input_model) == ("3", "pro", "mouse") else 0.8
        )

    for name, rules, seed in (("old", wins(0.8), 1), ("new", wins(chance), 2)):
        game(rules, matrix=FORTY)
        balance_lab("simulate", "--runs", 1000, "--seed", seed, "--out", name)
    ran = balance_lab("--json", "diff", "old", tmp_path / "new" / "simulate.json")
    (found,) = ran.document["regressions"]
    assert (ran.code, found["session_id"], found["style"], found["input_model"]) == (
        (1, "3", "pro", "mouse")
    )
    assert found["diff_ci_low"] < found["new"] - found["old"] < found["diff_ci_high"] < 0
    assert "level 3, pro, mouse" in balance_lab("diff", "old", "new").out
    assert balance_lab("diff", "old", "old").code == 0


@pytest.mark.parametrize(("won", "passes"), [(80_000, True), (77_100, True), (77_000, False)])
def test_a_sure_move_counts_from_three_points(won, passes):
    assert diff(counted([80_000], 100_000), counted([won], 100_000))["passed"] is passes


def test_a_game_that_is_judged_on_minutes_regresses_on_them(game):
    def played(scale, reach=1.0):
        def minutes(luck):
            return np.where(luck("r") < reach, scale * (9 + 2 * luck("m")), np.nan)

        plan = target("minutes", [5, 20]) + target("minutes", [5, 20], quantile=0.9)
        return simulate(game(wins(1.0, minutes=minutes), plan), runs=1000)

    def regressed(new):
        return [move["measure"] for move in diff(played(1), new)["regressions"]]

    assert regressed(played(1.1)) == ["mean minutes", "P90 minutes"]
    assert regressed(played(1.02)) == []
    assert regressed(played(1, reach=0.8)) == [
        "runs with a mean minutes",
        "runs with a P90 minutes",
    ]


def test_runs_that_no_longer_finish_are_a_regression():
    old, new = counted([800]), counted([0])
    new["cells"][0]["timed_out"] = 1000
    assert [move["measure"] for move in diff(old, new)["regressions"]] == ["unfinished runs"]


def test_a_missing_cell_fails_and_a_new_one_does_not():
    one, two = counted([800]), counted([800, 700])
    grown, shrunk = diff(one, two), diff(two, one)
    assert (grown["passed"], grown["new_cells"][0]["session_id"]) == (True, "1")
    assert (shrunk["passed"], shrunk["missing_cells"]) == (False, grown["new_cells"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"runner": "engine"}, "engine runner"),
        ({"command": "inspect"}, "result of `inspect`"),
        ({"command": "error"}, "holds an error"),
        ({"schema_version": 2}, "schema_version is 2"),
        ({"cells": []}, "no played cells"),
        ({"notices": 3}, "notices"),
        ({"notices": ["FIXED_SEED"]}, r"notices\[0\]"),
        ({"cells": counted([1, 2])["cells"][1:]}, "no cell in common"),
        ({"cells": counted([1])["cells"] * 2}, "twice"),
        ({"cells": counted([1001])["cells"]}, "do not add up"),
        ({"cells": [{"n": 3}]}, r"cells\[0\]"),
    ],
)
def test_it_says_why_two_documents_cannot_be_compared(changes, cause):
    with pytest.raises(BalanceLabError, match=cause):
        diff(counted([800]), counted([800], **changes))


def test_files_as_a_shell_saves_them(write_files):
    text = json.dumps(counted([800]), indent=2)
    root = write_files(
        {"a": text, "powershell": text.replace("\n", "\r\n").encode("utf-16"), "cut": text[:99]}
    )
    assert balance_lab("diff", root / "a", root / "powershell").code == 0
    for name, cause in (("cut", "not valid JSON"), ("none", "cannot be read"), ("", "Name one")):
        ran = balance_lab("diff", root / "a", root / name)
        assert (ran.code, cause in ran.err) == (2, True)
