"""`calibrate`, on a game of dice whose model is exact until the game's rules change."""

import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import balance_lab
from balance_lab.formulas.compiler import CompiledFormula
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Value
from balance_lab.lab.monitor import Remark
from balance_lab.runners.base import Outcomes, Status
from balance_lab.sampling.pairing import PairedRuns
from balance_lab.studies.calibrate.cells_file import read_cells
from balance_lab.studies.calibrate.differences import difference_interval
from balance_lab.studies.calibrate.extraction_check import check_extraction
from balance_lab.studies.calibrate.record import present_hashes, record_status
from tests.cli.running import balance_lab as command
from tests.labs import listening

DICE = Path(__file__).parent / "dice"
FORMULAS = {
    "odds": {"level": int},
    "grown": {"wave": int, "heat": float},
    "whole": {"armor": int, "rage": float},
    "roll": {"sides": int},
    "owned": {"level": int},
}


@pytest.fixture
def dice(godot, tmp_path_factory):
    """Always at one path, so that it is imported once."""
    root = tmp_path_factory.getbasetemp() / "dice"
    shutil.rmtree(root, ignore_errors=True)
    return shutil.copytree(DICE, root)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def calibrate(root, *more):
    return command("--project", root, "--jobs", 1, "calibrate", *more)


def status(root):
    with balance_lab.open_lab(root, godot="/no/such/godot") as lab:
        return record_status(lab)


def test_an_exact_model_passes_and_the_record_holds_until_something_changes(dice):
    assert status(dice).state == "missing"
    ran = calibrate(dice, "--json")
    result = ran.document
    assert (ran.code, result["passed"], result["total_runs"]) == (0, True, 1200)
    # Tango's interval for pairs that all agree, at 98%.
    reach = 2.326348**2 / (200 + 2.326348**2)
    assert [cell["diff_ci_high"] for cell in result["cells"]] == pytest.approx([reach] * 3)
    assert (dice / "golden/calibration.json").read_text() == ran.out
    assert "warning" not in ran.err
    assert status(dice).holds
    assert calibrate(dice, "--json").out == ran.out

    for file, old, new, words in [
        ("rules.gd", "0.0  # luck", "0.01", "the game's files"),
        ("rules.gd", "0.1 * level", "0.2 * level", "values or formulas"),
        ("model.py", "1000.0", "999.0", "the model"),
        ("balance_lab.toml", "[matrix]", "[style.afk]\ntap_rate = 1\n[matrix]", "their players"),
    ]:
        edit(dice / file, old, new)
        assert status(dice).state == "stale"
        assert words in status(dice).detail
        shutil.copy(DICE / file, dice / file)
    assert status(dice).holds


def test_a_record_covers_the_odd_files_that_the_game_names_unless_it_is_older(dice):
    (dice / "flags.gd").write_text('const HARD := "res://hard.flag"\n')
    with balance_lab.open_lab(dice) as lab:
        hashes = {"game_data_hash": lab.data.hash, **present_hashes(lab, read_cells(lab))}
    record = {"schema_version": 1, "command": "calibrate", "passed": True, **hashes}
    (dice / "golden/calibration.json").write_text(json.dumps(record))
    assert status(dice).holds
    (dice / "hard.flag").touch()
    assert "a file that the game names" in status(dice).detail
    del record["named_files_hash"]
    (dice / "golden/calibration.json").write_text(json.dumps(record))
    assert status(dice).holds


def test_a_rule_that_the_model_does_not_know_fails_with_a_run_that_shows_it(dice):
    edit(dice / "rules.gd", "0.0  # luck", "0.2")
    ran = calibrate(dice, "--json")
    assert (ran.code, ran.document["verdict"]) == (1, "FAIL")
    assert status(dice).state == "failed"
    win_rate, score = ran.document["cells"][0]["metrics"]
    assert (win_rate["verdict"], score["verdict"]) == ("FAIL", "PASS")
    assert win_rate["diff_ci_low"] < -0.2 < win_rate["diff_ci_high"]
    for side, ending in (("model", "lost"), ("engine", "won")):
        words = shlex.split(win_rate["example"][f"replay_{side}"])[1:]
        assert command("--project", dice, "--json", *words).document["status"] == ending
    shown = calibrate(dice).out
    assert "differ in wins at" in shown
    assert f"seed {win_rate['example']['seed']}" in shown


def test_a_lean_inside_the_tolerance_takes_more_looks_and_fails_as_a_bias(dice):
    edit(dice / "rules.gd", "0.0  # luck", "0.02")
    edit(dice / "bot.gd", "1000.0 * roll", "1000.0 * roll + 3.0")
    result = calibrate(dice, "--json").document
    assert all(cell["verdict"] == "PASS" for cell in result["cells"])
    assert {cell["n"] for cell in result["cells"]} <= {200, 400, 800, 1600, 3200}
    assert max(cell["n"] for cell in result["cells"]) > 200
    assert [bias["biased"] for bias in result["pooled_bias"]] == [False, True]
    assert result["pooled_bias"][1]["diff"] == pytest.approx(-3)
    assert not result["passed"]


def test_a_broken_run_exits_3_with_its_line_and_its_replay(dice):
    edit(dice / "bot.gd", "\tvar roll", "\tassert(run.seed % 50 != 0)\n\tvar roll")
    for ran in (calibrate(dice), command("--project", dice, "--runner", "engine", "simulate")):
        assert ran.code == 3
        assert "res://bot.gd:5: Assertion failed" in ran.out
    (replay,) = (line for line in ran.out.splitlines() if "balance_lab replay" in line)
    assert command(*shlex.split(replay)[1:]).code == 3


def test_a_what_if_or_other_cells_leave_the_record_alone(dice):
    assert calibrate(dice, "--set", "rules.gd::odds/return#1=0.5").code == 0
    assert calibrate(dice, "--cells", dice / "golden/cells.json").code == 0
    assert status(dice).state == "missing"


def checked(root):
    with balance_lab.open_lab(root) as lab:
        return check_extraction(lab, lab.workspace.local_runner("engine"), FORMULAS)


def test_values_and_formulas_of_each_kind_are_put_to_the_engine(dice):
    assert checked(dice) == {
        "values_checked": 9,
        "formulas_checked": 5,
        "mismatches": [],
        "unchecked": [
            {
                "address": "res://items.csv::sword.damage",
                "reason": "the game reads this kind of file in a way of its own",
            }
        ],
    }


def test_a_misread_value_or_a_miscompiled_formula_is_caught(dice, monkeypatch):
    compile_formula = BoundFormula.compile

    def off_by_one(formula, types):
        right = compile_formula(formula, types)
        wrong = lambda *arguments: right.function(*arguments) + 1  # noqa: E731
        return CompiledFormula(right.source, wrong, right.ints, right.floats, right.returns)

    monkeypatch.setattr(BoundFormula, "compile", off_by_one)
    misread = Value("res://ogre.tres::hp", 31, "file", "res://ogre.tres", 1)
    monkeypatch.setattr(GameData, "values", lambda data: [misread])
    value, *formulas = checked(dice)["mismatches"]
    assert (value["extracted"], value["engine"]) == (31, 30)
    assert [one["extracted"] - one["engine"] for one in formulas] == pytest.approx([1] * 5)
    monkeypatch.setattr(BoundFormula, "compile", compile_formula)
    assert calibrate(dice).code == 1


def test_a_run_that_only_one_side_finished_counts_against_a_pass():
    def outcomes(timed_out):
        status = np.where(np.arange(200) < timed_out, Status.TIMED_OUT, Status.FINISHED)
        return Outcomes(status, np.ones(200, bool), None, None, {}, {}, {}, {})

    pair = PairedRuns()
    pair.add(outcomes(0), outcomes(20))
    interval = difference_interval(pair, "win_rate", 0.02)
    assert interval.low < -0.1 and interval.high > 0.1


def test_a_metric_that_the_two_report_in_different_runs_is_judged_on_all_of_them():
    def interval_of(model, engine, alpha):
        pair, n = PairedRuns(None), len(model)
        pair.add(
            *(
                Outcomes(np.zeros(n), np.ones(n, bool), None, None, {"boss": values}, {}, {}, {})
                for values in (model, engine)
            )
        )
        return difference_interval(pair, "boss", alpha)

    # Equal wherever both report it, but the model never reaches the boss in a slow run.
    times = np.linspace(0, 100, 201)
    interval = interval_of(np.where(times <= 50, times, np.nan), times, 0.02)
    assert interval.estimate == pytest.approx(25 - 50)
    assert interval.high < -10

    luck, covered = np.random.default_rng(1), 0
    for _ in range(400):
        values = luck.normal(50, 10, 200)
        sides = (np.where(luck.random(200) < share, values, np.nan) for share in (0.4, 0.8))
        interval = interval_of(*sides, 0.1)
        covered += interval.low <= 0 <= interval.high
    assert 0.855 < covered / 400 < 0.945  # three standard errors from 90%


class WarnedError(Exception):
    pass


def first_warning(root):
    """It must come before the first look's runs."""

    def stop(event):
        raise WarnedError(event.message)

    with balance_lab.open_lab(root, jobs=1) as lab:
        lab = listening(lab, Remark, stop)
        lab = replace(lab, observer=lambda *played: pytest.fail("the first look was played"))
        with pytest.raises(WarnedError) as caught:
            balance_lab.calibrate(lab)
    return str(caught.value)


def test_unpaired_runs_and_a_metric_that_the_bot_lacks_are_told_of_at_once(dice):
    edit(dice / "bot.gd", '"dice"', '"other"')
    assert "30 of the first 30 differ in score" in first_warning(dice)
    edit(dice / "bot.gd", '"score"', '"scores"')
    assert "Did you mean 'scores'?" in first_warning(dice)


def test_a_pass_on_cells_that_are_always_won_says_how_little_it_shows(dice):
    (dice / "golden/cells.json").write_text(cells("afk", "pro", "pro"))
    ran = calibrate(dice, "--set", "rules.gd::odds/return#1=9.0")
    assert "a wrong model would pass too" in " ".join(ran.out.split())


def cells(*styles, **more):
    listed = [{"level": n % 3 + 1, "style": style} for n, style in enumerate(styles)]
    return json.dumps({"cells": listed, **more})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, '"style": "afk"'),
        ('{\n"cells": [,]}', "cells.json:2: not valid JSON"),
        (cells("afk", "pro"), "3 to 5 cells"),
        (cells("pro", "pro", "average"), "no cell has a weak style"),
        (cells("afk", "pro", "pro", "afk"), "listed twice"),
        (cells("afk", "pro", "por"), "Did you mean 'pro'?"),
        (cells("afk", "pro", "pro", tolerence=0.1), "Did you mean 'tolerance'?"),
        (cells("afk", "pro", "pro", tolerance=5), "five points are 0.05"),
        (cells("afk", "pro", "pro", metrics=["score"]), "each one's tolerance"),
        (cells("afk", "pro", "pro", metrics={"scor": 1}), "Did you mean 'score'?"),
    ],
)
def test_a_bad_cells_file_is_explained(dice, content, words):
    (dice / "golden/cells.json").unlink()
    if content:
        (dice / "golden/cells.json").write_text(content, encoding="utf-8-sig")
    ran = calibrate(dice)
    assert ran.code == 2
    assert words in ran.err
