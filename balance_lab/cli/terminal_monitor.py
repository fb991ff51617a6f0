"""What the user is told on stderr while a command runs."""

import threading
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from balance_lab.lab.monitor import Event, Monitor, Noticed, Remark
from balance_lab.notices import Notice

if TYPE_CHECKING:
    from balance_lab.cli.progress import Progress

HOLD_SECONDS = 3.0


class TerminalMonitor(Monitor):
    """The command line's monitor. It holds a notice back for a while, as the result shows it."""

    def __init__(self, *, holds_notices: bool) -> None:
        self.notices: list[Notice] = []
        self._holds_notices = holds_notices
        self._released = 0  # how many of the notices are dealt with
        self._lock = threading.Lock()

    @cached_property
    def _progress(self) -> "Progress":
        from balance_lab.cli.progress import Progress  # rich is slow to import

        return Progress()

    def emit(self, event: Event) -> None:
        progress = self._progress
        if isinstance(event, Noticed):
            self.notices.append(event.notice)
            if self._holds_notices:
                timer = threading.Timer(HOLD_SECONDS, self.release_notices)
                timer.daemon = True
                timer.start()
            else:
                self.release_notices()
        elif isinstance(event, Remark):
            progress.warn(event.message)
        else:
            progress.show(event)

    def release_notices(self, but: Collection[Notice] = ()) -> None:
        """Print those that are held, but for any that the user is about to be shown."""
        with self._lock:
            held = self.notices[self._released :]
            self._released += len(held)
            if unseen := [notice for notice in held if notice not in but]:
                from balance_lab.views.blocks import plain_text
                from balance_lab.views.present.caveats import notice_lines

                for line in notice_lines(unseen):
                    self._progress.warn(plain_text(line))
