"""How often the generators confirm what is just outside its band, by the sequential rule."""

import numpy as np
import pytest

from balance_lab import generate_dungeon, generate_level, open_lab
from balance_lab.lab.workspace import Workspace
from tests.content.scripted import Scripted
from tests.content.test_gen_dungeon import BAND
from tests.content.test_gen_dungeon import generate as generate
from tests.content.test_gen_level import game_files
from tests.labs import seeded

JUST_OUTSIDE = 0.5499  # of 55-75%
SEEDS = 15


@pytest.mark.slow
def test_a_level_is_seldom_confirmed(write_files, monkeypatch):
    def fight(data, setup, luck, _):
        danger = data.catalogs["levels"][setup.level].children["danger"].value
        return luck < (JUST_OUTSIDE if danger > 50 else 0.7501), {}

    monkeypatch.setattr(Workspace, "_kernel", lambda lab: Scripted(fight))
    with open_lab(write_files(game_files())) as lab:
        options = {"knobs": ["danger=10:90"], "budget": 1000, "attempts": 1, "rule": "sequential"}
        made = [generate_level(one, **options) for one in seeded(lab, SEEDS)]
    assert all(one["confirmation"] for one in made)
    assert not any(one["confirmed"] for one in made)


@pytest.mark.slow
def test_a_dungeon_is_seldom_confirmed(generate, monkeypatch):
    def fight(data, setup, luck, columns):
        """Only the first fight can be lost."""
        marks = np.full(len(luck), float(len(setup.inputs.get("encounter", ""))))
        return luck < (1 if "mark" in columns else JUST_OUTSIDE), {"mark": marks}

    generate(plan=BAND + "attempts = 8\n")
    monkeypatch.setattr(
        "balance_lab.studies.gen_dungeon.study.MARGIN", -1
    )  # or the screen would stop nearly all of them
    monkeypatch.setattr(Workspace, "_kernel", lambda lab: Scripted(fight))
    with open_lab(generate.root) as lab:
        made = [generate_dungeon(one, rule="sequential") for one in seeded(lab, SEEDS)]
    assert {row["reason"] for one in made for row in one["rejections"]} >= {"unconfirmed"}
    assert not any(one["confirmed"] for one in made)
