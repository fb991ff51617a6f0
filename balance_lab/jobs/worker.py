"""The worker process: it keeps a session warm, and runs the requests that come down its pipe.

None on the pipe cancels the latest request. When the pipe closes, for whatever reason, the worker
is interrupted, and soon after ends itself, as its client may be gone.
Neither happens in the middle of a write.
"""

import _thread
import os
import queue
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from typing import Any, NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.files import share_writing, writing
from balance_lab.jobs import interrupts
from balance_lab.jobs.command import Result
from balance_lab.jobs.failures import StoppedError, error_document, explain
from balance_lab.jobs.request import Request
from balance_lab.jobs.session import Session
from balance_lab.jobs.table import COMMANDS
from balance_lab.lab.monitor import Cancelled, Event, Monitor

CLEAN_UP_SECONDS = 0.3  # between the interrupt and the end


class Outcome(NamedTuple):
    """How a job ended: what `--json` would have printed, and the exit code."""

    document: Result
    exit_code: int


def failed(error: BalanceLabError) -> Outcome:
    return Outcome(error_document(error), error.exit_code)


def cancelled() -> Outcome:
    return failed(StoppedError("cancelled"))


class _PipeMonitor(Monitor):
    """The monitor of one job, which sends its events to the queue's process."""

    def __init__(self, pipe: Any) -> None:
        self.is_cancelled = False
        self._pipe = pipe
        self._sending = threading.Lock()

    def emit(self, event: Event | Outcome) -> None:
        with self._sending, suppress(OSError):  # the pipe has closed, and the interrupt is coming
            self._pipe.send(event)

    def check(self) -> None:
        if self.is_cancelled:
            raise Cancelled


def serve(pipe: Any, write_lock: Any) -> None:
    share_writing(write_lock)
    sys.stdout = sys.stderr  # a model that prints must not spoil the client's output
    jobs: queue.SimpleQueue[tuple[Request, _PipeMonitor]] = queue.SimpleQueue()
    with (
        interrupts.listening(),
        suppress(KeyboardInterrupt),
        closing(Session()) as session,
        interrupts.allowed(),
    ):
        threading.Thread(target=_listen, args=(pipe, jobs), daemon=True).start()
        own_threads = set(threading.enumerate())
        while True:
            with suppress(queue.Empty):
                request, monitor = jobs.get(timeout=0.1)  # on Windows an endless wait is deaf
                outcome = _run(session, request, monitor)
                # A thread in one long run cannot be stopped. Unanswered, the queue ends us.
                while (
                    outcome.exit_code == StoppedError.exit_code
                    and set(threading.enumerate()) - own_threads
                ):
                    time.sleep(0.01)
                monitor.emit(outcome)
    os._exit(StoppedError.exit_code)  # Python takes tenths of a second to unload numba and scipy


def _run(session: Session, request: Request, monitor: Monitor) -> Outcome:
    try:
        result = session.run(request, monitor)
        return Outcome(result, COMMANDS[request.command].exit_code(result))
    except BaseException as raised:
        interrupts.check()  # it may have left anything half done, so this process is not used again
        session.close()
        return cancelled() if isinstance(raised, Cancelled) else failed(explain(raised))


def _listen(pipe: Any, jobs: "queue.SimpleQueue[tuple[Request, _PipeMonitor]]") -> None:
    monitor = _PipeMonitor(pipe)
    with suppress(EOFError, OSError):
        while True:
            if request := pipe.recv():
                monitor = _PipeMonitor(pipe)
                jobs.put((request, monitor))
            else:
                monitor.is_cancelled = True
    with writing():
        if sys.platform == "win32":
            _thread.interrupt_main(signal.SIGTERM)
        else:  # a real signal also ends a wait
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(CLEAN_UP_SECONDS)
    with writing():
        os._exit(StoppedError.exit_code)  # each Godot ends when its input closes
