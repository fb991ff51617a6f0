"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import threading
from collections.abc import Callable
from datetime import timedelta
from time import monotonic

import rich.progress

from balance_lab.lab.monitor import Advanced, Decided, Ended, Event, Started
from balance_lab.views.console import make_console, plain, warn

LOG_INTERVAL = 30.0  # seconds
QUIET_SECONDS = 10.0  # a command that ends sooner shows its verdicts once, in its result


class Progress:
    """The tasks under way, and warnings that print above their bars."""

    def __init__(self) -> None:
        self.console = make_console(stderr=True)
        self.bars = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeRemainingColumn(),
            rich.progress.TextColumn("left"),
            console=self.console,
            transient=True,
            redirect_stdout=False,
            # One run in the engine can take minutes, so the default of 30 s would see none.
            speed_estimate_period=3600,
        )
        self._started = monotonic()
        self._advance: dict[int, Callable[[int], None]] = {}
        self._bar_of: dict[int, rich.progress.TaskID] = {}

    def warn(self, message: str) -> None:
        warn(message, self.console)

    def show(self, event: Event) -> None:
        match event:
            case Started(task, label, total) if self.console.is_interactive:
                bar = self._bar_of[task] = self.bars.add_task(label, total=total)
                self._advance[task] = lambda more: self.bars.advance(bar, more)
                self.bars.start()
            case Started(task, label, total):
                self._advance[task] = _LoggedTask(self.console, label, total).advance
            case Advanced(task, more):
                self._advance[task](more)
            case Decided(label, verdict, n) if monotonic() - self._started > QUIET_SECONDS:
                self.console.print(plain(f"{label}: {verdict} after {n:,} runs"), soft_wrap=True)
            case Ended(task) if task in self._bar_of:
                self.bars.remove_task(self._bar_of.pop(task))
                if not self.bars.tasks:
                    self.bars.stop()


class _LoggedTask:
    """A task that prints its estimate now and then."""

    def __init__(self, console: "rich.console.Console", label: str, total: int | None) -> None:
        self.console, self.label, self.total = console, label, total
        self.steps = self.done = self.done_at_start = 0
        self.started = self.logged = 0.0
        self.lock = threading.Lock()

    def advance(self, more: int) -> None:
        with self.lock:
            self.done += more
            now = monotonic()
            self.steps += bool(more)
            if self.steps <= 2:
                # Stored runs, and then the wait for compiling or importing, say nothing of pace.
                self.done_at_start, self.started, self.logged = self.done, now, now
            timed = self.done - self.done_at_start
            if now - self.logged < LOG_INTERVAL or not timed:
                return
            self.logged = now
            line = f"{self.label}: {self.done:,}"
            if self.total:
                left = (now - self.started) * max(self.total - self.done, 0) / timed
                line += f" of {self.total:,}, about {timedelta(seconds=round(left))} left"
            self.console.print(plain(line), soft_wrap=True)
