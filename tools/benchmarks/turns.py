"""Times several ways of doing one job, so that a machine's drifting speed falls on all alike.

A core of a shared machine can slow by a third from one second to the next, and each core by itself.
"""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Piece = TypeVar("Piece")


def in_turns(
    ways: Sequence[Callable[[Piece], object]],
    pieces: Iterable[Piece],
    clock: Callable[[], float] = time.perf_counter,
) -> list[float]:
    """The seconds that each way took over all the pieces. Their answers must agree on every one."""
    seconds = [0.0] * len(ways)
    order = deque(enumerate(ways))
    for piece in pieces:
        answers = []
        for index, way in order:
            began = clock()
            answers.append(way(piece))
            seconds[index] += clock() - began
        if any(answer != answers[0] for answer in answers):
            raise AssertionError(f"they did not do the same work: {answers}")
        order.rotate()
    return seconds


@contextmanager
def one_core() -> Iterator[None]:
    """Keeps the threads and processes that start meanwhile on one core, where the system can."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
