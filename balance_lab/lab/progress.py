"""How a study tells of its progress without printing."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Silent. The command line gives a Lab one that draws."""

    @contextmanager
    def task(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Gives a function to call, from any thread, with how many more of `total` are done."""
        yield lambda done: None

    def warn(self, message: str) -> None:
        """Something that the user should know, and that is no part of the result."""
        warnings.warn(message, stacklevel=2)
