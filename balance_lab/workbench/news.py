"""How clients learn that something has changed."""

import threading


class News:
    """A count of the changes so far, on which any thread can wait."""

    def __init__(self) -> None:
        self.version = 0
        self.is_closed = False
        self._changed = threading.Condition()

    def tell(self) -> None:
        with self._changed:
            self.version += 1
            self._changed.notify_all()

    def wait(self, seen: int, timeout: float) -> int:
        """The version, as soon as it is another than `seen`."""
        with self._changed:
            self._changed.wait_for(lambda: self.version != seen or self.is_closed, timeout)
            return self.version

    def close(self) -> None:
        self.is_closed = True
        self.tell()
