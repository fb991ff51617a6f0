"""The example in real Godot: its scene, and its bot against the model."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.running import balance_lab


@pytest.fixture
def example(repository, tmp_path):
    source = repository / "examples/card_battle"
    return shutil.copytree(source, tmp_path / "game", ignore=shutil.ignore_patterns(".godot"))


def test_the_model_plays_every_run_as_the_game_does(example, godot):
    # The golden cells leave some cards out, so one more cell holds them all.
    cards = sorted(path.stem for path in example.glob("data/cards/*.tres"))
    with (example / "balance_lab.toml").open("a") as plan:
        plan.write(
            f"[loadout.all]\ninputs = {{ cards = {cards}, whole_deck = true, caution = 2 }}\n"
        )
    cells = json.loads((example / "golden/cells.json").read_text())
    cells["cells"].append({"level": "3", "style": "casual", "input": "mouse", "loadout": "all"})
    (example / "golden/cells.json").write_text(json.dumps(cells))

    ran = balance_lab("calibrate", "--project", example, "--godot", godot, "--jobs", 1, "--json")
    assert ran.document["passed"], ran.out
    assert len(ran.document["cells"]) == 5
    for cell in ran.document["cells"]:
        assert 0 < cell["engine_win_rate"] < 1
        assert not any(metric["runs_differing"] for metric in cell["metrics"])
        assert not any(cell["others_differing"].values())


def test_a_level_can_be_played_in_the_scene(example, godot):
    shutil.copy(Path(__file__).with_name("play_scene.gd"), example)
    # A script error stops the script but not Godot, hence the limit of frames.
    for options in (["--import"], ["--quit-after", "2000", "-s", "play_scene.gd"]):
        command = [godot, "--headless", "--path", example, *options]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True)
    assert "ERROR" not in ran.stderr
    assert re.search(r"ENDED 9 cards: (Victory!|Defeat\.)", ran.stdout)
