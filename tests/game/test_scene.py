"""The reference game as a person plays it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest


def run_godot(godot, project, *arguments):
    command = [godot, "--headless", "--path", project, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=180, check=True)


@pytest.fixture(scope="module")
def imported_game(godot, repository, tmp_path_factory):
    project = tmp_path_factory.mktemp("scene") / "game"
    shutil.copytree(repository / "godot_project", project, ignore=shutil.ignore_patterns(".godot"))
    shutil.copy(Path(__file__).with_name("play_scene.gd"), project)
    run_godot(godot, project, "--import")
    return project


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_whole_battle_can_be_played(godot, imported_game, device):
    # A script error stops the script but not Godot, hence the limit of frames.
    options = ["--fixed-fps", "60", "--quit-after", "20000", "-s", "play_scene.gd", "--", device]
    ran = run_godot(godot, imported_game, *options)
    assert "ERROR" not in ran.stderr
    assert "WARNING" not in ran.stderr
    assert json.loads(ran.stdout.partition("SEEN ")[2]) == {
        "levels": len(list(imported_game.glob("data/levels/*.tres"))),
        "locked": [False, False, False, True, True],
        "coins_after_buying": 50 - 35,
        "locked_in_challenge": [True, False, False, True, True],
        "ammo_bonus": 0.05,
        "saved": [True, {"ammo_belt": 1}, 15 + 20],  # with half of the reward, for a first clear
        "chosen": [3, "challenge"],
        "left_to_menu": True,
        "upgrades": 1,
        "lanes_with_traps": [False, True, False],
        "paused": True,
        "counted_per_tap": 1,
        "collected": True,
        "result": "The fence held",
        "restarted": True,
    }
