"""The live verdicts: the jobs that follow an edit, with the quickest news first."""

import itertools
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from balance_lab.jobs.command import Result
from balance_lab.jobs.request import Request
from balance_lab.jobs.table import COMMANDS
from balance_lab.workbench.tasks import Status, Task

_numbers = itertools.count(1)


class LiveCheck:
    """One `simulate`, played level by level and then whole, and then paired with the disk.

    A cell reads the same whatever else is played, so the levels' figures are the whole's. The
    engine plays no run twice, as it stores them.
    """

    def __init__(
        self,
        request: Request,
        levels: Sequence[str],
        submit: Callable[[Request], Task],
        on_change: Callable[[], None],
        on_disk: Result | None,
    ) -> None:
        self.id = next(_numbers)
        self.request = request
        self.levels = list(dict.fromkeys(levels))
        self.on_disk = on_disk  # the same with no what-if, where that is known
        self.status: Status = "running"
        self.parts: dict[str, Result] = {}  # by level
        self.whole: Task | None = None
        self.paired: Result | None = None  # of `compare`
        self.playing: str | None = None  # the level, while it is one
        self._submit, self._on_change = submit, on_change
        self._turn = threading.Lock()
        self.task: Task | None = None  # the latest
        threading.Thread(target=self._run, daemon=True).start()

    def cells(self, level: str) -> Sequence[Mapping[str, Any]]:
        """Those of the level that are known by now."""
        task = self.task
        if part := self.parts.get(level):
            return list(part["cells"])
        return [one for one in task.rows("cells") if one["session_id"] == level] if task else []

    def prefer(self, level: str) -> None:
        """Play it next, if it is still to be played."""
        self.levels = sorted(self.levels, key=lambda one: one != level)

    def cancel(self) -> None:
        with self._turn:
            if self.status == "running":
                self.status = "cancelled"
                if self.task:
                    self.task.job.cancel()

    def _run(self) -> None:
        unsaved = replace(self.request, out=None, save_runs=False, in_history=False)
        while self.status == "running" and len(self.parts) < len(self.levels):
            level = self.playing = next(one for one in self.levels if one not in self.parts)
            arguments: Mapping[str, Any] = {**unsaved.arguments, "levels": [level]}
            if part := self._play(replace(unsaved, arguments=arguments)):
                self.parts = {**self.parts, level: part}
                if all(cell["broken"] == cell["n"] for cell in part["cells"]):
                    self.status = "failed"  # the fault is to be mended, and not met on each level
        self.playing = None
        if result := self._play(self.request):
            self.whole = self.task
            if not self.request.overrides:
                self.on_disk = result
            elif "trained_players" not in result:
                shared = {one.name for one in COMMANDS["compare"].parameters}
                cells = {name: one for name, one in unsaved.arguments.items() if name in shared}
                self.paired = self._play(replace(unsaved, command="compare", arguments=cells))
            elif not self.on_disk:  # `compare` would let them adapt, and so judge other players
                self.on_disk = self._play(replace(unsaved, overrides=None))
        with self._turn:
            self.status = "done" if self.status == "running" else self.status
        self._on_change()

    def _play(self, request: Request) -> Result | None:
        with self._turn:
            if self.status != "running":
                return None
            task = self.task = self._submit(request)
        self._on_change()
        task.job.wait()
        if task.status != "done":
            self.status = task.status
        return task.result
