"""Playing ranges of run numbers, a bounded batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.runners.base import Batch, OnProgress, Outcomes, Setup
from balance_lab.runners.seeds import Phase, run_seeds

Key = TypeVar("Key")

# A request is cut at multiples of BLOCK_RUNS, whatever else is in its batch. Its sums are then made
# in one order, and come out the same to the last digit when it is played alone.
BLOCK_RUNS = 4000
BATCH_RUNS = 50_000
BATCH_SETUPS = 1024  # a runner keeps a whole starting state for each


@dataclass(frozen=True)
class Request(Generic[Key]):
    """Some runs of one setup, by their numbers."""

    key: Key
    setup: Setup
    runs: range


class Block(NamedTuple, Generic[Key]):
    """The outcomes of consecutive runs."""

    key: Key
    first_run: int
    outcomes: Outcomes


def play_blocks(
    lab: Lab,
    data: GameData,
    requests: Iterable[Request[Key]],
    phase: Phase,
    on_progress: OnProgress | None = None,
) -> Iterator[Block[Key]]:
    """The outcomes of every request, in order.

    The same requests always give the same blocks, so two games zip into pairs of runs.
    """
    for parts in _batches(requests):
        outcomes = lab.play(data, batch_of(lab, parts, phase), on_progress)
        row = 0
        for part in parts:
            yield Block(part.key, part.runs.start, outcomes.rows(row, row + len(part.runs)))
            row += len(part.runs)


def batch_of(lab: Lab, requests: Sequence[Request[Key]], phase: Phase) -> Batch:
    parts = [
        (one.setup, run_seeds(lab.seed, phase, one.setup.level, one.runs.start, one.runs.stop))
        for one in requests
    ]
    runs = np.concatenate([np.arange(one.runs.start, one.runs.stop) for one in requests])
    return replace(Batch.of(parts), phase=phase, runs=runs)


def _batches(requests: Iterable[Request[Key]]) -> Iterator[list[Request[Key]]]:
    parts: list[Request[Key]] = []
    rows = 0
    for request in requests:
        start, last = request.runs.start, request.runs.stop
        while start < last:
            stop = min(last, start - start % BLOCK_RUNS + BLOCK_RUNS)
            parts.append(Request(request.key, request.setup, range(start, stop)))
            rows, start = rows + stop - start, stop
            if rows >= BATCH_RUNS or len(parts) >= BATCH_SETUPS:
                yield parts
                parts, rows = [], 0
    if parts:
        yield parts
