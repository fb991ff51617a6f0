"""examples/tower_defense, which only a scene bot can play."""

import json
import subprocess
import sys

from tests.cli.running import balance_lab
from tests.engine.playing import contents


def test_the_tower_defense_repeats_and_answers_to_a_const_table(godot, repository):
    root = repository / "examples" / "tower_defense"
    before = contents(root)

    def cell(*more):
        arguments = ["--level", "meadow", "--style", "pro", "--runs", 8, *more]
        ran = balance_lab("--project", root, "--json", "simulate", *arguments)
        assert ran.code == 0
        assert "PLAYERS_STALE" not in [one["code"] for one in ran.document["notices"]]
        return ran.document["cells"][0]

    assert cell("--jobs", 2)["win_rate"] > 0.5
    assert cell("--jobs", 1, "--loadout", "by_hand")["win_rate"] > 0.5
    assert cell("--jobs", 1, "--set", "game.gd::TOWERS.archer.damage=0.5")["win_rate"] == 0
    assert contents(root) == before


def test_a_watched_run_is_the_run_that_was_counted(godot, repository, screen):
    arguments = ["--project", str(repository / "examples" / "tower_defense"), "--json", "replay"]
    # Lost within seconds, since it is played at the speed of play.
    arguments += ["--level", "meadow", "--style", "pro", "--run", "0"]
    arguments += [f"--set=game.gd::CREEPS.{kind}.speed=900" for kind in ("runner", "brute")]
    command = [sys.executable, "-m", "balance_lab", *arguments, "--watch"]
    watched = json.loads(subprocess.check_output(command, cwd=repository, timeout=300))
    assert watched["timeline"]
    assert watched == balance_lab(*arguments).document
