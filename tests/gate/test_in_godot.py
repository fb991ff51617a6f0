"""The gate on a game of dice, with a real model and real Godot."""

import shutil
from pathlib import Path

import pytest

from tests.cli.running import balance_lab
from tests.gate.test_gate import run_gate

PLAN = """
[matrix]
levels = [1, 2, 3]
styles = ["casual"]
[[target]]
metric = "win_rate"
band = [0.2, 0.9]
[runner]
bot = "res://bot.gd"
"""
MODEL = 'model = "model.py"\n[formula.odds]\nat = "rules.gd::odds"\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("gate")


@pytest.fixture(autouse=True)
def dice(folder, repository, monkeypatch):
    """Always in one place, so that Godot's import is made once."""
    monkeypatch.chdir(folder)
    shutil.rmtree("dice", ignore_errors=True)
    shutil.copytree(repository / "tests/engine/dice", "dice")
    monkeypatch.chdir("dice")


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


def test_calibration_is_tried_else_recorded_else_waived(godot, no_godot):
    def calibration(*arguments):
        return run_gate(*arguments)[1].get("calibration", "passes")

    Path("balance_lab.toml").write_text(PLAN + MODEL)
    assert "record is missing" in calibration()
    assert run_gate("--update", "--godot", godot, "--out", "out")[:2] == (0, {})
    assert not Path("golden/calibration.json").exists()
    assert balance_lab("calibrate", "--godot", godot).code == 0
    assert run_gate("--update", "--out", "out")[:2] == (0, {})
    assert calibration() == "passes"  # what the gate saved is no change to the game

    edit("rules.gd", "LUCK := 0.0", "LUCK := 0.2")
    code, failures, _ = run_gate()
    assert (code, [*failures]) == (1, ["calibration"])
    assert "record is stale" in failures["calibration"]
    Path("balance_lab.toml").write_text(PLAN + MODEL + '[gate]\ncalibration_waiver = "soon"')
    assert calibration() == "passes"
    assert "the model differs from the game in Godot" in calibration("--godot", godot)
    assert balance_lab("calibrate", "--godot", godot).code == 1
    assert "did not pass" in calibration()


def test_a_plan_with_only_a_bot_sees_a_change_that_it_does_not_extract(godot):
    Path("balance_lab.toml").write_text(PLAN.replace("1, 2, 3", "1"))
    code, _, before = run_gate("--update", "--out", "out/before")
    assert (code, before["checks"][4]["status"]) == (0, "skipped")
    edit("rules.gd", "LUCK := 0.0", "LUCK := 0.2")
    code, failures, after = run_gate("--out", "out/after")
    assert (code, [*failures]) == (1, ["snapshot"])
    assert after["game_data_hash"] == before["game_data_hash"]
    assert after["snapshot"]["changed_files"] == ["res://rules.gd"]
    assert balance_lab("--json", "report", "out").document["mixed_games"]


def test_a_bot_that_does_not_repeat_fails_whatever_the_plan_says(godot):
    Path("balance_lab.toml").write_text(PLAN + "[engine]\nrepeat_check = false\n")
    edit(
        "bot.gd",
        'var roll: float = run.stream("dice").randf()',
        "randomize()\n\tvar roll := randf()",
    )
    code, failures, document = run_gate()
    assert (code, [*failures]) == (1, ["repeatability"])
    assert "res://bot.gd:5" in document["checks"][3]["advice"]
