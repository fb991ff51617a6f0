"""How a study tells of its progress without printing, and how it is cancelled."""

import itertools
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from balance_lab.notices import Notice

_task_numbers = itertools.count()


class Started(NamedTuple):
    """A task has begun. Tasks may nest."""

    task: int
    label: str
    total: int | None


class Advanced(NamedTuple):
    """A task has done `more` of its total. It may come from any thread."""

    task: int
    more: int


class Ended(NamedTuple):
    """A task is over, done or not."""

    task: int


class Partial(NamedTuple):
    """An interim result: a whole value for one row of the list `field` of the final result.

    A later one with the same `key` replaces it.
    """

    field: str
    key: str
    row: Mapping[str, Any]


class Decided(NamedTuple):
    """A verdict that stands, while other subjects play on."""

    label: str
    verdict: str
    n: int


class Noticed(NamedTuple):
    """A notice, as soon as it is known. It will be in the result too."""

    notice: Notice


class Remark(NamedTuple):
    """News of how the work is being done, which does not bear on its result."""

    message: str


class News(NamedTuple):
    """As a remark, but nothing is amiss: what the work will cost, or how it is made cheaper."""

    message: str


class Changed(NamedTuple):
    """Files have changed on disk since the workspace last looked."""

    files: list[str]


class Loaded(NamedTuple):
    """The files of the user's model, with the content that a request played them with."""

    files: dict[str, bytes]


class Adapted(NamedTuple):
    """The players' file that goes with a confirmed fix, for a client that writes the fix itself."""

    players: bytes


Event: TypeAlias = (
    Started
    | Advanced
    | Ended
    | Partial
    | Decided
    | Noticed
    | Remark
    | News
    | Changed
    | Loaded
    | Adapted
)


class Cancelled(BaseException):
    """The end of a job that was cancelled. Like Ctrl-C, it is never taken for a broken run."""


class Monitor:
    """The listener to one request. This one only warns, through the `warnings` module."""

    def emit(self, event: Event) -> None:
        if isinstance(event, Noticed):
            warnings.warn(event.notice["message"], stacklevel=2)
        elif isinstance(event, Remark):
            warnings.warn(event.message, stacklevel=2)

    def tell(self, message: str) -> None:
        self.emit(News(message))

    def check(self) -> None:
        """Raises Cancelled if the request is no longer wanted."""

    @contextmanager
    def task(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with how many more of `total` are done."""
        number = next(_task_numbers)

        def advance(more: int) -> None:
            self.emit(Advanced(number, more))
            self.check()

        self.check()
        self.emit(Started(number, label, total))
        try:
            yield advance
        finally:
            self.emit(Ended(number))
