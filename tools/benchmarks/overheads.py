"""What the reference game costs before a run is played: for a what-if, and for a small batch."""

import time
from collections.abc import Sequence
from functools import partial

import balance_lab
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import Batch, Setup
from balance_lab.sampling.batching import Request, play_blocks
from tools.benchmarks.figure import Figure
from tools.benchmarks.kernel import ROOT, matrix
from tools.benchmarks.turns import in_turns, one_core

ROUNDS = 20
FEW, MANY = 8, 10  # a small batch has FEW runs a cell, and a large one MANY times that
EDITS = {
    "a level's number": "data/levels/level_3.tres::hp_scale",
    "a shared resource's number": "data/enemies/brute.tres::max_hp",
    "a number in a script": "rules/battle.gd::_spawn/growth#2",
}


def what_if(lab: Lab, one_run: Batch, address: str, turn: int) -> None:
    data = lab.what_if({address: float(lab.project.value(address)) * (1 + turn / 1000)})
    lab.play(data, one_run)


def batches(lab: Lab, setups: Sequence[Setup], count: int, turn: int) -> None:
    """The same runs, in that many batches."""
    size = FEW * MANY // count
    for first in range(turn * FEW * MANY, (turn + 1) * FEW * MANY, size):
        requests = [Request(0, setup, range(first, first + size)) for setup in setups]
        list(play_blocks(lab, lab.data, requests, "search"))


def measure() -> list[Figure]:
    with balance_lab.open_lab(ROOT, jobs=1) as lab, one_core():
        cells = matrix(lab, 1)
        ways = [partial(batches, lab, cells.setups, count) for count in (1, MANY)]
        ways += [partial(what_if, lab, cells.rows(slice(1)), address) for address in EDITS.values()]
        in_turns(ways, (1, 2))  # which compiles
        large, small, *edits = in_turns(ways, range(3, 3 + ROUNDS), time.process_time)
    run = large / (len(cells) * FEW * MANY)
    figures = [
        Figure(f"a what-if of {name}", cost / run, "runs", detail=f"{cost / ROUNDS * 1e3:.1f} ms")
        for name, cost in zip(EDITS, edits, strict=True)
    ]
    return [
        *figures,
        Figure(f"a run in batches of {FEW} a cell, against {FEW * MANY}", small / large),
    ]
