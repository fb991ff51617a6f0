"""Saves samples/ anew from the real games: `python -m tests.report.make_samples [NAME...]`.

They stand for results that users have kept, so a later version must still read them. Making them
takes minutes and needs Godot, which is why the tests do not.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.cli.running import balance_lab

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).parent / "samples"
HP = "data/levels/level_3.tres::hp_scale"
FEWER_CARDS = ('    "bulwark", "trip", "fury", "bandage", "surge", "glance",\n', "")

# The game, the command, and edits to its plan.
RECIPES = {
    "simulate": (".", "simulate"),
    "compare": (".", f"compare --level 2 --level 3 --set {HP}=1.3"),
    "sweep": (".", "sweep --level 3 --knob enemy_hp"),
    "tune": (".", f"tune --level 3 --set {HP}=1.77"),
    "matchups": ("examples/party_battle", "matchups"),
    "career": ("examples/party_battle", "career"),
    "population": ("examples/party_battle", "population"),
    "gen_dungeon": ("examples/party_battle", "gen-dungeon"),
    "disttest": ("examples/party_battle", "disttest --draws 3000"),
    "drift": ("examples/card_battle", "drift", FEWER_CARDS),
    "calibrate": ("examples/idle", "calibrate"),
    "ablate": ("examples/card_battle", "ablate --level 2 --loadout by_hand"),
    "choices": ("tests/learning/games/draft", "choices"),
    "train": ("tests/learning/games/duel", "train --runs 600"),
    "curve": (".", "curve hp_growth --arg wave=1:10 --arg level=1,5"),
    "gen_map": ("examples/cave_crawl", "gen-map cave 7 --settings floors/cave.tres"),
    "replay": ("examples/idle", "replay --level 2 --run max:minutes"),
    "gen_level": (".", "gen-level"),
}


def make(name):
    game, command, *edits = RECIPES[name]
    with tempfile.TemporaryDirectory() as folder:
        project = ROOT
        if game != ".":  # a copy, as calibrate writes its record
            project = shutil.copytree(ROOT / game, Path(folder) / "game")
            plan = project / "balance_lab.toml"
            for edit in edits:
                plan.write_text(plan.read_text("utf-8").replace(*edit), "utf-8")
        document = balance_lab("--json", "--project", project, *command.split()).document
    assert "error" not in document, document
    (SAMPLES / f"{name}.json").write_text(json.dumps(document, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:] or RECIPES:
        make(name)
