"""Playing ranges of run numbers, a bounded batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from balance_lab.runners.base import Batch, Failure, OnProgress, Outcomes, Runner, Setup, Status
from balance_lab.runners.seeds import Phase, run_seeds

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData

Key = TypeVar("Key")

# A request is cut at multiples of BLOCK_RUNS, whatever else is in its batch. Its sums are then made
# in one order, and come out the same to the last digit when it is played alone.
BLOCK_RUNS = 4000
BATCH_RUNS = 50_000


@dataclass(frozen=True)
class Request(Generic[Key]):
    key: Key
    setup: Setup
    runs: range


class Block(NamedTuple, Generic[Key]):
    key: Key
    first_run: int
    outcomes: Outcomes


def play_blocks(
    runner: Runner,
    data: "GameData",
    requests: Iterable[Request[Key]],
    seed: int,
    phase: Phase,
    on_progress: OnProgress | None = None,
) -> Iterator[Block[Key]]:
    """The outcomes of every request, in order.

    The same requests always give the same blocks, so two games zip into pairs of runs.
    """
    for parts in _batches(requests):
        batch = Batch.of(
            [
                (part.setup, run_seeds(seed, phase, part.setup.level, *_ends(part.runs)))
                for part in parts
            ]
        )
        outcomes = void_infinite_runs(runner.play(data, batch, on_progress))
        row = 0
        for part in parts:
            yield Block(part.key, part.runs.start, outcomes.rows(row, row + len(part.runs)))
            row += len(part.runs)


def void_infinite_runs(outcomes: Outcomes) -> Outcomes:
    """Count a run that reports an infinite number as broken: no mean could hold it."""
    status, failures = outcomes.status.copy(), dict(outcomes.failures)
    for name, column in {**outcomes.metrics, "time": outcomes.time}.items():
        if column is not None:
            rows = np.flatnonzero(np.isinf(column) & (status == Status.FINISHED))
            status[rows] = Status.BROKEN
            failures |= dict.fromkeys(rows.tolist(), Failure(f"'{name}' is infinite at the end"))
    return replace(outcomes, status=status, failures=failures)


def _ends(runs: range) -> tuple[int, int]:
    return runs.start, runs.stop


def _batches(requests: Iterable[Request[Key]]) -> Iterator[list[Request[Key]]]:
    parts: list[Request[Key]] = []
    rows = 0
    for request in requests:
        start, last = _ends(request.runs)
        while start < last:
            stop = min(last, start - start % BLOCK_RUNS + BLOCK_RUNS)
            parts.append(Request(request.key, request.setup, range(start, stop)))
            rows, start = rows + stop - start, stop
            if rows >= BATCH_RUNS:
                yield parts
                parts, rows = [], 0
    if parts:
        yield parts
