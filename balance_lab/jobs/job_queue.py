"""Jobs for a long-lived client: submitted, watched and cancelled from any thread."""

import itertools
import multiprocessing
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.jobs import worker
from balance_lab.jobs.failures import explain
from balance_lab.jobs.request import Request
from balance_lab.jobs.worker import Outcome
from balance_lab.lab.monitor import Event, Noticed

ANSWER_SECONDS = 0.3  # for a cancelled job to stop by itself, which keeps the worker
KILL_SECONDS = 0.4  # then, for the worker to end itself


class Job:
    """A submitted request, with its events so far and, once it is over, its outcome."""

    def __init__(self, number: int, request: Request) -> None:
        self.id = number
        self.request = request
        self.events: list[Event] = []
        self.outcome: Outcome | None = None
        self.started = False
        self.cancelled_at: float | None = None
        self._news = threading.Condition()

    def watch(self, timeout: float | None = None) -> Iterator[Event]:
        """Every event from the first, until the job is over. `timeout` is for each wait."""
        seen = 0

        def has_news() -> bool:
            return bool(self.outcome) or seen < len(self.events)

        while True:
            with self._news:
                if not self._news.wait_for(has_news, timeout):
                    raise TimeoutError
            if seen == len(self.events):
                return
            yield self.events[seen]
            seen += 1

    def wait(self, timeout: float | None = None) -> Outcome:
        with self._news:
            if outcome := self._news.wait_for(lambda: self.outcome, timeout):
                return outcome
        raise TimeoutError

    def cancel(self) -> None:
        """It returns at once. A job that was about to finish may still give its result."""
        with self._news:
            self.cancelled_at = self.cancelled_at or time.monotonic()
            if not self.started:
                self._add(worker.cancelled())

    def _start(self) -> bool:
        with self._news:
            self.started = not self.outcome
            return self.started

    def _add(self, news: Event | Outcome) -> None:
        with self._news:
            if not isinstance(news, Outcome):
                self.events.append(news)
            elif news.document["command"] == "error":
                notices = [event.notice for event in self.events if isinstance(event, Noticed)]
                self.outcome = news._replace(document={**news.document, "notices": notices})
            else:
                self.outcome = news
            self._news.notify_all()


class JobQueue:
    """Jobs, run in order by one worker process, which is replaced when it ends."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._jobs: deque[Job] = deque()  # the first is running
        self._changed = threading.Condition()
        self._closed = False
        self._process: Any = None
        self._pipe: Any = None
        self._write_lock: Any = None  # the worker holds it while the user's files are half changed
        self._thread = threading.Thread(target=self._dispatch, daemon=True)
        self._thread.start()

    def submit(self, request: Request) -> Job:
        with self._changed:
            if self._closed:
                raise RuntimeError("the queue is closed")
            job = Job(next(self._numbers), request)
            self._jobs.append(job)
            self._changed.notify()
        return job

    def close(self) -> None:
        """Cancel every job, and end the worker."""
        with self._changed:
            self._closed = True
            for job in self._jobs:
                job.cancel()
            self._changed.notify()
        self._thread.join()

    def _dispatch(self) -> None:
        while job := self._next_job():
            if job._start():
                try:
                    outcome = self._run(job)
                except Exception as error:
                    self._end_worker()
                    outcome = worker.failed(explain(error))
                job._add(outcome)
            with self._changed:
                self._jobs.popleft()
        self._end_worker()

    def _next_job(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._closed)
            return self._jobs[0] if self._jobs else None

    def _run(self, job: Job) -> Outcome:
        try:
            request = job.request.checked()  # here too, as only sound values can be sent
        except BalanceLabError as error:
            return worker.failed(error)
        if not (self._process and self._process.is_alive()):
            self._start_worker()
        with suppress(EOFError, OSError):  # the worker has ended
            self._pipe.send(request)
            deadline = None
            while not deadline or time.monotonic() < deadline:
                if job.cancelled_at and not deadline:
                    self._pipe.send(None)
                    deadline = job.cancelled_at + ANSWER_SECONDS
                if self._pipe.poll(0.02):
                    if isinstance(news := self._pipe.recv(), Outcome):
                        return news
                    job._add(news)
        code = self._end_worker()
        if job.cancelled_at:
            return worker.cancelled()
        hint = "A model may have crashed it, or memory ran out. The next job gets a new one."
        return worker.failed(RunError(f"the worker process ended with exit code {code}", hint=hint))

    def _start_worker(self) -> None:
        self._end_worker()
        spawn = multiprocessing.get_context("spawn")  # a fork is not safe beside threads
        self._pipe, theirs = spawn.Pipe()
        self._write_lock = spawn.RLock()
        with theirs:
            process = spawn.Process(
                target=worker.serve, args=(theirs, self._write_lock), daemon=True
            )
            process.start()
        self._process = process

    def _end_worker(self) -> int | None:
        process, self._process = self._process, None
        if not process:
            return None
        self._pipe.close()
        process.join(KILL_SECONDS)
        while process.is_alive() and not self._write_lock.acquire(timeout=0.02):
            pass
        process.kill()
        process.join()
        return int(process.exitcode)
