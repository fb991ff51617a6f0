"""Shares rows among daemon threads in short chunks, so that Ctrl-C is prompt."""

import queue
import threading
import time
from collections.abc import Callable

from balance_lab.runners.base import OnProgress

CHUNK_SECONDS = 0.02


def play_in_chunks(
    rows: int, jobs: int, play: Callable[[int, int], None], on_progress: OnProgress | None
) -> None:
    """`play` is given each chunk's start and stop."""
    lock = threading.Lock()
    reports: queue.SimpleQueue[int | BaseException] = queue.SimpleQueue()
    next_row = 0

    def claim(size: int) -> range:
        nonlocal next_row
        with lock:
            # Chunks shrink towards the end, so that the threads finish together.
            size = min(size, -((next_row - rows) // jobs))
            next_row += size
            return range(next_row - size, next_row)

    def work() -> None:
        try:
            size = 1
            while chunk := claim(size):
                began = time.perf_counter()
                play(chunk.start, chunk.stop)
                seconds = max(time.perf_counter() - began, 1e-6)
                size = max(1, min(8 * size, int(len(chunk) * CHUNK_SECONDS / seconds)))
                reports.put(len(chunk))
        except BaseException as error:
            reports.put(error)

    done = 0
    try:
        for _ in range(min(jobs, rows)):
            threading.Thread(target=work, daemon=True).start()
        while done < rows:
            try:
                report = reports.get(timeout=0.1)  # on Windows, Ctrl-C cannot end an endless wait
            except queue.Empty:
                continue
            if isinstance(report, BaseException):
                raise report
            done += report
            if on_progress:
                on_progress(report)
    finally:
        with lock:
            next_row = rows
