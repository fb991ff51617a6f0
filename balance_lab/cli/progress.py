"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import threading
from collections.abc import Callable
from datetime import timedelta
from itertools import count
from time import monotonic, sleep

import rich.progress

from balance_lab.lab.monitor import Advanced, Decided, Ended, Event, News, Started
from balance_lab.views.console import make_console, plain, warn

LOG_INTERVAL = 30.0  # seconds
EARLY_SECONDS, LONG_SECONDS = 5.0, 60.0  # a task that will be long says so after the first
QUIET_SECONDS = 10.0  # a command that ends sooner shows its verdicts once, in its result


class Progress:
    """The tasks under way, and warnings that print above their bars."""

    def __init__(self) -> None:
        self.console = make_console(stderr=True)
        self.bars = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeElapsedColumn(),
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
        self._logged: dict[int, _LoggedTask] = {}
        self._watcher: threading.Thread | None = None

    def warn(self, message: str) -> None:
        warn(message, self.console)

    def show(self, event: Event) -> None:
        match event:
            case Started(task, label, total) if self.console.is_interactive:
                bar = self._bar_of[task] = self.bars.add_task(label, total=total)
                self._advance[task] = lambda more: self.bars.advance(bar, more)
                self.bars.start()
            case Started(task, label, total):
                self._logged[task] = _LoggedTask(self.console, label, total)
                self._advance[task] = self._logged[task].advance
                if self._watcher is None:
                    self._watcher = threading.Thread(target=self._break_silences, daemon=True)
                    self._watcher.start()
            case News(message):
                self.console.print(plain(message), soft_wrap=True)
            case Ended(task) if task in self._logged:
                del self._logged[task]
            case Advanced(task, more):
                self._advance[task](more)
            case Decided(label, verdict, n) if monotonic() - self._started > QUIET_SECONDS:
                self.console.print(plain(f"{label}: {verdict} after {n:,} runs"), soft_wrap=True)
            case Ended(task) if task in self._bar_of:
                self.bars.remove_task(self._bar_of.pop(task))
                if not self.bars.tasks:
                    self.bars.stop()

    def _break_silences(self) -> None:
        """Names the phase when no estimate comes, as in an import or one endless run."""
        for round_ in count(1):
            sleep(LOG_INTERVAL)
            tasks = list(self._logged.values())
            if tasks and not any(task.has_spoken for task in tasks):
                phase = ": ".join(task.label for task in tasks)
                spent = timedelta(seconds=round(round_ * LOG_INTERVAL))
                self.console.print(plain(f"{phase}: at work, {spent} in all"), soft_wrap=True)
            for task in tasks:
                task.has_spoken = False


class _LoggedTask:
    """A task that prints its estimate now and then."""

    def __init__(self, console: "rich.console.Console", label: str, total: int | None) -> None:
        self.console, self.label, self.total = console, label, total
        self.steps = self.done = self.done_at_start = 0
        self.started = self.logged = 0.0
        self.has_spoken = self.has_estimated = False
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
            if not timed:
                return
            left = (now - self.started) * max((self.total or 0) - self.done, 0) / timed
            is_news = left > LONG_SECONDS and not self.has_estimated
            if now - self.logged < (EARLY_SECONDS if is_news else LOG_INTERVAL):
                return
            self.logged, self.has_spoken, self.has_estimated = now, True, True
            line = f"{self.label}: {self.done:,}"
            if self.total:
                line += f" of {self.total:,}, about {timedelta(seconds=round(left))} left"
            else:
                line += " so far"
            self.console.print(plain(line), soft_wrap=True)
