"""Keeps the files that one run writes into the private copy from every other run."""

import time
from collections.abc import Sequence
from dataclasses import replace

from balance_lab.runners.engine.pool import LocalPool, OnRecord
from balance_lab.runners.engine.private_copy import PrivateCopy
from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.worker import Job, Launch

_PLAY_TO_LOOKING = 20  # how much longer runs are left to play than a look at the copy takes


class _WrittenError(Exception):
    """The game has changed the copy, so the runs since the last look may have seen each other."""


class TidyPool(LocalPool):
    """A pool whose processes share the copy until the game writes there.

    From then on one run is played at a time, and the copy is put back after each.
    """

    def __init__(self, launch: Launch, size: int, copy: PrivateCopy) -> None:
        super().__init__(launch, size)
        self._copy = copy
        self._game_writes = False

    def play(self, jobs: Sequence[Job], on_record: OnRecord) -> None:
        unplayed = dict(enumerate(jobs))
        unconfirmed: list[tuple[int, Record]] = []
        next_look = 0.0

        def confirm() -> None:
            nonlocal next_look
            began = time.monotonic()
            if self._copy.was_written():
                raise _WrittenError
            next_look = began + (time.monotonic() - began) * _PLAY_TO_LOOKING
            for row, record in unconfirmed:
                del unplayed[row]
                on_record(row, record)
            unconfirmed.clear()

        def hold(row: int, record: Record) -> None:
            unconfirmed.append((row, record))
            if time.monotonic() >= next_look:
                confirm()

        if not self._game_writes:
            try:
                super().play(jobs, hold)
                confirm()
            except _WrittenError:
                self._stop_sharing()
        for row, job in unplayed.items():
            on_record(row, self._play_alone(job))

    def play_apart(self, lists: Sequence[Sequence[Job]], anew: bool = True) -> list[list[Record]]:
        if not self._game_writes:
            played = super().play_apart(lists, anew)
            if not self._copy.was_written():
                return played
            self._stop_sharing()
        played = []
        for jobs in lists:
            if anew:
                self.stop()
            played.append([self._play_alone(job) for job in jobs])
        return played

    def _stop_sharing(self) -> None:
        self._game_writes = True
        self.stop()
        self.lost.clear()
        self._copy.put_back()

    def _play_alone(self, job: Job) -> Record:
        records: dict[int, Record] = {}
        # A file would be kept as the run has left it, before it is put back.
        job = replace(job, shortcuts=tuple(name for name in job.shortcuts if name != "loading"))
        super().play([job], records.__setitem__)
        written = self._copy.put_back()
        return records[0] | {"written": written[0]} if written else records[0]
