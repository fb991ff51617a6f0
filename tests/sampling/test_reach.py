"""What an edit cannot reach is known from a model's code, with no run."""

import random

import numpy as np
import pytest

import balance_lab
from balance_lab.runners.base import Batch, Evidence
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.outcome_digest import outcome_digest
from balance_lab.sampling.sample import touched

MODEL = """from balance_lab.model import Data, Model, Run, Stream, Table, given, kernel, metric

class Level(Data):
    hp: float
    after: "Level | None" = None

class Game(Data):
    levels: Table[Level]

class Fight(Run):
    level: Level = given()
    luck: Stream
    hp: float = metric()

@kernel
def start(game, run):
    pass

@kernel
def step(game, run):
    run.hp = {hp}
    run.finish(True)

MODEL = Model(Game, Fight, start=start, step=step)
"""
PLAN = """[runner]
model = "model.py"
[catalog.levels]
from = "levels.json::levels"
[matrix]
styles = ["average"]
inputs = ["mouse"]
"""
LEVELS = '{"levels": {"a": {"hp": 1.0}, "b": {"hp": 2.0, "after": "c"}, "c": {"hp": 3.0}}}'
EDIT = {"levels.json::levels.c.hp": 4.0}


def lab_of(write_files, hp):
    files = {"project.godot": "", "levels.json": LEVELS, "balance_lab.toml": PLAN}
    return balance_lab.open_lab(write_files(files | {"model.py": MODEL.format(hp=hp)}), jobs=1)


@pytest.mark.parametrize(
    ("hp", "expected"),
    [
        ("run.level.hp", [True, False, False]),  # b refers to c
        ("game.levels[2].hp if run.luck.randf() < 1e-6 else 0.0", [False] * 3),
        ('getattr(game, "lev" "els")[2].hp', [False] * 3),
    ],
)
def test_a_row_is_out_of_reach_where_no_reference_and_no_code_leads_to_it(
    write_files, hp, expected
):
    with lab_of(write_files, hp) as lab:
        setups = [lab.setup(cell) for cell in lab.plan.cells(lab.data)]
        assert (
            lab.out_of_reach([lab.data, lab.what_if(EDIT)], setups, Evidence(20, 300)) == expected
        )


@pytest.mark.slow
def test_only_what_is_within_reach_is_played(write_files):
    with lab_of(write_files, "run.level.hp") as lab:
        cells = [CellSubject.of(lab.plan, cell) for cell in lab.plan.cells(lab.data)]
        assert touched(lab, cells, [{}, EDIT], "confirm", (20, 300), "") == cells[2:]
        assert lab.log.runs == 2 * (300 + 2)


@pytest.mark.slow
def test_what_is_out_of_reach_in_the_reference_game_plays_alike(repository):
    with balance_lab.open_lab(repository, jobs=1) as lab:
        setups = [lab.setup(cell) for cell in lab.plan.cells(lab.data, None, "average", "mouse")]

        def endings(data):
            batches = (Batch.of([(setup, np.arange(20))]) for setup in setups)
            return [outcome_digest(lab.play(data, batch)) for batch in batches]

        floats = [one for one in lab.data.values() if isinstance(one.value, float) and one.value]
        before, seen = endings(lab.data), set()
        for value in random.Random(1).sample(floats, 25):
            edited = lab.what_if({value.address: round(value.value * 0.9, 6)})
            apart = lab.out_of_reach([lab.data, edited], setups, Evidence(20, 300))
            seen |= set(zip(apart, map(bytes.__eq__, before, endings(edited)), strict=True))
        assert {(True, True), (False, False)} <= seen
        assert (True, False) not in seen
