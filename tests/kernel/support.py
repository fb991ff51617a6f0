"""Small games and models for the kernel's tests."""

import textwrap
from types import SimpleNamespace

from balance_lab.gamedata.value import Branch, Value
from balance_lab.runners.base import Batch, Setup
from balance_lab.runners.kernel.runner import KernelRunner
from balance_lab.runners.seeds import run_seeds

CASUAL_ON_TOUCH = {
    "reaction_mean": 1.1, "reaction_sd": 0.5, "tap_rate": 5.0, "tap_jitter": 0.3,
    "lapse_chance": 0.22, "lapse_time": 1.4, "pickup_mean": 1.6, "pickup_sd": 0.6,
    "pickup_miss": 0.22, "spend_share": 0.5, "blunder_chance": 0.25, "tap_cap": 7.0,
    "tap_miss": 0.06, "reaction_scale": 1.1, "occlusion": 0.15, "drag_speed": 0.75, "hands": 2,
    "interruption_rate": 0.2, "interruption_time": 15.0, "pauses": 0,
}  # fmt: skip

HEADER = "import math; from enum import IntEnum; from balance_lab.model import *"


def tree(value, address):
    if isinstance(value, dict):
        children = {key: tree(item, f"{address}.{key}") for key, item in value.items()}
        return Branch(address, "dictionary", children, "res://game.json", 1)
    if isinstance(value, list):
        children = {index: tree(item, f"{address}[{index}]") for index, item in enumerate(value)}
        return Branch(address, "array", children, "res://game.json", 1)
    return None if value is None else Value(address, value, "file", "res://game.json", 7)


def game_data(catalogs=None, **params):
    return SimpleNamespace(
        catalogs={
            name: tree(rows, f"res://game.json::{name}").children
            for name, rows in (catalogs or {}).items()
        },
        params={name: tree(value, f"res://game.json::{name}") for name, value in params.items()},
        formulas={},
    )


def runner_for(folder, source, jobs=2):
    """The header takes the place of the source's empty first line, so lines count as they read."""
    (folder / "model.py").write_text(HEADER + textwrap.dedent(source))
    return KernelRunner(folder / "model.py", jobs)


def line_of(folder, text):
    lines = (folder / "model.py").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def batch(runs=1, level="1", player=CASUAL_ON_TOUCH, first=0, **inputs):
    setup = Setup(level, "casual", "touch", player, inputs=inputs)
    return Batch.of([(setup, run_seeds(42, "signoff", level, first, first + runs))])
