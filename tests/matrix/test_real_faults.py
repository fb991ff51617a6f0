"""Broken runs of a real model, as `simulate` lists them."""

import shlex

import pytest

from tests.cli.running import balance_lab

MODEL = """\
from balance_lab.model import Data, Model, Run, Stream, kernel, metric

class Game(Data):
    purse: int = 10

class Roll(Run):
    dice: Stream
    share: float = metric()

@kernel
def start(game, roll):
    roll.share = game.purse / roll.dice.randi_range(0, 19)

@kernel
def step(game, roll):
    roll.finish(True)

MODEL = Model(Game, Roll, start=start, step=step)
"""


@pytest.mark.slow
def test_one_fault_is_listed_once_with_its_line_and_a_command_that_repeats_it(write_files):
    plan = '[runner]\nmodel = "roll.py"\n[matrix]\nlevels = [1, 2]\n'
    root = write_files({"project.godot": "", "balance_lab.toml": plan, "roll.py": MODEL})
    ran = balance_lab("--json", "--project", root, "simulate")
    (fault,) = ran.document["unfinished"]
    assert (ran.code, fault["file"], fault["line"]) == (3, "roll.py", 12)
    assert fault["count"] == sum(cell["broken"] for cell in ran.document["cells"]) > 50
    assert len(ran.document["defaults_used"]) == 1
    again = balance_lab("--project", root, *shlex.split(fault["replay"])[1:])
    assert again.code == 3
    assert "roll.py:12: ZeroDivisionError" in again.out
