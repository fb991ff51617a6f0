"""A job as a client sees it: how far it is, its rows so far, and how it ended."""

import itertools
import threading
from collections.abc import Callable, Mapping
from typing import Any, Literal

from balance_lab.jobs.command import Result
from balance_lab.jobs.failures import StoppedError
from balance_lab.jobs.job_queue import Job
from balance_lab.jobs.table import COMMANDS
from balance_lab.lab.monitor import (
    Adapted,
    Advanced,
    Ended,
    Event,
    Loaded,
    News,
    Noticed,
    Partial,
    Remark,
    Started,
)
from balance_lab.notices import Notice

Status = Literal["waiting", "running", "done", "failed", "cancelled"]

_numbers = itertools.count(1)


class Task:
    """A job, with its events folded into what is true now. `on_change` is called after each."""

    def __init__(
        self, job: Job, on_change: Callable[[], None], on_loaded: Callable[[dict[str, bytes]], None]
    ) -> None:
        self.id = next(_numbers)
        self.job = job
        self.slot = ""  # the place on the page that shows it
        self.revision = 0  # of the numbers that it was started with
        self.disk_revision = 0
        self.notices: list[Notice] = []
        self.remarks: list[str] = []
        self.adapted_players: bytes | None = None  # to its fix
        self._on_loaded = on_loaded
        self._rows: dict[str, dict[str, Mapping[str, Any]]] = {}
        self._steps: dict[int, tuple[Started, int]] = {}
        threading.Thread(target=self._follow, args=(on_change,), daemon=True).start()

    @property
    def status(self) -> Status:
        if not (outcome := self.job.outcome):
            return "running" if self.job.started else "waiting"
        if outcome.document["command"] != "error":
            return "done"
        return "cancelled" if outcome.exit_code == StoppedError.exit_code else "failed"

    @property
    def result(self) -> Result | None:
        outcome = self.job.outcome
        return outcome.document if outcome and self.status == "done" else None

    @property
    def error(self) -> Result | None:
        outcome = self.job.outcome
        return outcome.document["error"] if outcome and self.status == "failed" else None

    def rows(self, field: str) -> list[Mapping[str, Any]]:
        """Those of a list of the result that are known by now."""
        return list(self._rows.get(field, {}).values())

    def progress(self) -> dict[str, Any] | None:
        """Of the innermost step that is under way."""
        for step, done in reversed(list(self._steps.values())):
            return {"label": step.label, "done": done, "total": step.total}
        return None

    def summary(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "slot": self.slot,
            "revision": self.revision,
            "is_of_game": "--set" not in COMMANDS[self.job.request.command].ignores,
            "command": self.job.request.command,
            "status": self.status,
            "progress": self.progress(),
            "rows": sum(map(len, list(self._rows.values()))),
            "remarks": self.remarks[-3:],
            "error": self.error,
        }

    def then(self, action: Callable[[], None]) -> None:
        """Do this when the job is over, however it ends."""

        def wait() -> None:
            self.job.wait()
            action()

        threading.Thread(target=wait, daemon=True).start()

    def _follow(self, on_change: Callable[[], None]) -> None:
        for event in self.job.watch():
            self._take(event)
            on_change()
        on_change()

    def _take(self, event: Event) -> None:
        if isinstance(event, Started):
            self._steps[event.task] = event, 0
        elif isinstance(event, Advanced) and event.task in self._steps:
            step, done = self._steps[event.task]
            self._steps[event.task] = step, done + event.more
        elif isinstance(event, Ended):
            self._steps.pop(event.task, None)
        elif isinstance(event, Partial):
            self._rows.setdefault(event.field, {})[event.key] = event.row
        elif isinstance(event, Loaded):
            self._on_loaded(event.files)
        elif isinstance(event, Adapted):
            self.adapted_players = event.players
        elif isinstance(event, Noticed):
            self.notices.append(event.notice)
        elif isinstance(event, Remark | News):
            self.remarks.append(event.message)
