"""Stdout and stderr that no character and no departed reader can make fail."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Pipe(io.BufferedWriter):
    """Once its reader has left, as `head` does, the command still ends with its own exit code."""

    def write(self, content: Any) -> int:
        with self._forgiving():
            super().write(content)
        return len(content)

    def flush(self) -> None:
        with self._forgiving():
            super().flush()

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Also after a full disk, which is then reported once.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
                raise


def make_forgiving() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # it was closed before we began
            stream = io.TextIOWrapper(io.BytesIO(), "utf-8")
        elif not stream.isatty():
            pipe = _Pipe(io.FileIO(stream.fileno(), "w", closefd=False))
            stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
        stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)
