"""Shares runs among long-lived Godot processes."""

import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Protocol

from balance_lab.runners.base import Failure
from balance_lab.runners.engine.records import Record, broken
from balance_lab.runners.engine.worker import Job, Launch, Worker

# Each hang costs a timeout and each crash a launch, so after this many in a row play stops.
MAX_LOST = {"hang": 3, "crash": 20}
_CHUNK_SECONDS = 0.1
_MAX_CHUNK = 256

OnRecord = Callable[[int, Record], None]


class Losses(Counter[str]):
    """Hangs and crashes since a run last ended by itself."""

    def note(self, record: Record) -> None:
        if kind := record.get("lost"):
            self[kind] += 1
        elif not self.too_many():
            self.clear()

    def too_many(self) -> bool:
        return any(self[kind] >= most for kind, most in MAX_LOST.items())


def not_played() -> Record:
    return broken(Failure("not played: the runs before it kept hanging or crashing"))


class Pool(Protocol):
    """Godot processes, on this machine or on others."""

    lost: Losses
    played: int  # runs since the processes were new

    def play(self, jobs: Sequence[Job], on_record: OnRecord) -> None:
        """Calls `on_record` in this thread, once for each job, in the order that they end."""

    def play_apart(self, lists: Sequence[Sequence[Job]], anew: bool = True) -> list[list[Record]]:
        """Each list in order, in one process. With `anew`, that has played nothing else."""


class LocalPool:
    def __init__(self, launch: Launch, size: int) -> None:
        self._launch = launch
        self._size = size
        self._workers = [Worker(launch) for _ in range(size)]
        self.lost = Losses()
        self.played = 0

    def play(self, jobs: Sequence[Job], on_record: OnRecord) -> None:
        waiting = deque(range(len(jobs)))
        self._run(jobs, [waiting] * min(self._size, len(jobs)), on_record)

    def play_apart(self, lists: Sequence[Sequence[Job]], anew: bool = True) -> list[list[Record]]:
        jobs = [job for each in lists for job in each]
        rows = iter(range(len(jobs)))
        shares = [[next(rows) for _ in each] for each in lists]
        records: dict[int, Record] = {}
        for first in range(0, len(shares), self._size):
            if anew:
                self.stop()
            together = [deque(share) for share in shares[first : first + self._size]]
            self._run(jobs, together, records.__setitem__)
        return [[records[row] for row in share] for share in shares]

    def stop(self) -> None:
        """Ends the processes. Later runs start new ones."""
        self.played = 0
        for worker in self._workers:
            worker.stop()
            worker.relaunches.clear()

    def stop_where(self, is_stale: Callable[[Worker], bool]) -> None:
        """Ends only some of the processes."""
        for worker in self._workers:
            worker.relaunches.clear()
            if is_stale(worker):
                worker.stop()

    def _run(self, jobs: Sequence[Job], shares: Sequence[deque[int]], on_record: OnRecord) -> None:
        unplayed = {row for share in shares for row in share}
        ended: queue.SimpleQueue[tuple[int, Record] | BaseException | None] = queue.SimpleQueue()
        threads = [
            threading.Thread(target=self._work, args=(worker, jobs, share, ended), daemon=True)
            for worker, share in zip(self._workers, shares, strict=False)
        ]
        working = len(threads)
        try:
            for thread in () if self.lost.too_many() else threads:
                thread.start()
            while working and not self.lost.too_many():
                try:
                    item = ended.get(timeout=0.2)  # on Windows an endless wait is deaf to Ctrl-C
                except queue.Empty:
                    continue
                if isinstance(item, BaseException):
                    raise item
                if item is None:
                    working -= 1
                else:
                    unplayed.remove(item[0])
                    self.played += 1
                    self.lost.note(item[1])
                    on_record(*item)
        finally:
            if working:
                self._cancel(threads)
        for row in sorted(unplayed):
            on_record(row, not_played())

    def _work(
        self,
        worker: Worker,
        jobs: Sequence[Job],
        waiting: deque[int],
        ended: "queue.SimpleQueue[tuple[int, Record] | BaseException | None]",
    ) -> None:
        size = 1
        try:
            while rows := _take(waiting, min(size, 1 + len(waiting) // (2 * self._size))):
                began = time.perf_counter()
                for item in zip(rows, worker.play([jobs[row] for row in rows]), strict=True):
                    ended.put(item)
                # Quick runs go out many at a time, to save the round trips.
                each = (time.perf_counter() - began) / len(rows)
                size = max(1, min(_MAX_CHUNK, int(_CHUNK_SECONDS / each)))
            ended.put(None)
        except BaseException as error:
            ended.put(error)

    def _cancel(self, threads: Sequence[threading.Thread]) -> None:
        for worker in self._workers:
            worker.cancel()
        for thread in threads:
            if thread.is_alive():
                thread.join()
        self.stop()
        self._workers = [Worker(self._launch) for _ in range(self._size)]


def _take(waiting: deque[int], most: int) -> list[int]:
    rows: list[int] = []
    try:
        while len(rows) < most:
            rows.append(waiting.popleft())
    except IndexError:  # other workers take from it too
        pass
    return rows
