"""The lane_defense model and the game's own rules, in real Godot, on shared seeds."""

from dataclasses import replace

import numpy as np
import pytest

import balance_lab
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch, Status
from balance_lab.runners.kernel.runner import KernelRunner
from balance_lab.runners.seeds import run_seeds

GEARED = {"damage_bonus": 0.15, "barricade_bonus": 30, "ammo_bonus": -0.6, "cash_bonus": 45}


@pytest.fixture(scope="module")
def lab(godot, repository):
    with balance_lab.open_lab(repository, godot=godot) as lab:
        yield lab


def batch_of(setups, runs):
    """Every row has a seed of its own."""
    seeds = run_seeds(7, "search", "shared", 0, len(setups) * runs).reshape(-1, runs)
    return Batch.of(list(zip(setups, seeds, strict=True)))


def unusual_setups(lab):
    """What the matrix leaves out: modes, loadouts, one hand, and a game that does not pause."""
    casual = lab.setup(Cell("2", "casual", "one_hand"))
    distracted = {**casual.player, "pauses": 0, "interruption_rate": 2.0}
    return [
        casual,
        replace(casual, player=distracted),
        replace(casual, inputs={**GEARED, "weapon": "cannon"}),
        replace(lab.setup(Cell("5", "pro", "gamepad")), inputs={**GEARED, "weapon": "rifle"}),
        lab.setup(Cell("1", "average", "touch", mode="endless")),
        lab.setup(Cell("4", "average", "mouse", mode="challenge")),
    ]


def assert_same_runs(first, second):
    assert (first.status == Status.FINISHED).all(), first.failures
    assert (second.status == Status.FINISHED).all(), second.failures
    for name in ("won", "grade", "time"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), name)
    assert first.metrics.keys() == second.metrics.keys()
    for name, column in first.metrics.items():
        np.testing.assert_array_equal(column, second.metrics[name], name)
    for row in np.flatnonzero(~first.won):  # the tags say why a run was lost
        tags = [
            {name: column[row] for name, column in each.tags.items()} for each in (first, second)
        ]
        assert tags[0] == tags[1]


def play_both(lab, data, batch):
    model, game = (lab.workspace.runner(name).play(data, batch) for name in ("kernel", "engine"))
    assert_same_runs(model, game)
    return game


def test_every_cell_of_the_matrix(lab):
    setups = [lab.setup(cell) for cell in lab.plan.cells(lab.data, None, None, None, None)]
    game = play_both(lab, lab.data, batch_of(setups, 6))
    assert len(setups) == 40
    assert set(game.grade.tolist()) == {0, 1, 2, 3}


def test_modes_loadouts_and_interruptions(lab):
    game = play_both(lab, lab.data, batch_of(unusual_setups(lab), 10))
    assert game.metrics["ammo_empty"].any()
    assert game.metrics["ended_interrupted"].any()
    assert game.metrics["waves_cleared"].max() > 6  # only endless gets that far


def test_a_what_if_reaches_both(lab):
    edits = {"data/levels/level_3.tres::hp_scale": 0.7, "rules/battle.gd::_spawn/growth#2": 0.4}
    batch = batch_of([lab.setup(Cell("3", "average", "mouse"))], 10)
    edited = play_both(lab, lab.what_if(edits), batch)
    assert (edited.time != lab.runner.play(lab.data, batch).time).all()


def test_both_tell_the_same_story(lab):
    batch = batch_of([lab.setup(Cell("1", "casual", "touch", mode="endless"))], 1)
    model, game = (
        lab.workspace.runner(name).tell(lab.data, batch) for name in ("kernel", "engine")
    )
    assert list(model.notes) == list(game.notes)
    assert model.notes[-1][1] == "the barricade falls"


def test_leaping_changes_no_run(lab):
    cells = lab.plan.cells(lab.data, None, None, None, None)
    batch = batch_of([*map(lab.setup, cells), *unusual_setups(lab)], 100)
    ticking = KernelRunner("lane_defense", 1, leaps=False)
    assert_same_runs(lab.runner.play(lab.data, batch), ticking.play(lab.data, batch))
