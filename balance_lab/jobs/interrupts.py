"""Ctrl-C, and a polite kill, at any moment.

Python raises KeyboardInterrupt wherever it happens to be. In a finalizer or a callback from LLVM it
is printed and dropped, and in an import it may turn into another error. So it is also noted here.
"""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_RETRY_SECONDS = 0.02

_heard = False
_may_raise = False


@contextmanager
def listening() -> Iterator[None]:
    """After this block a signal ends the process at once, and in silence."""
    known = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
    wanted = [one for one in known if signal.getsignal(one) != signal.SIG_IGN]  # not under nohup
    for one in wanted:
        signal.signal(one, _hear)
    sys.unraisablehook = _on_dropped_error
    yield
    for one in wanted:
        signal.signal(one, signal.SIG_DFL)


@contextmanager
def allowed() -> Iterator[None]:
    """Only this block is interrupted. If it is, it ends in KeyboardInterrupt and nothing else."""
    global _may_raise
    try:
        _may_raise = True
        check()
        yield
    finally:
        _may_raise = False
        check()


def check() -> None:
    if _heard:
        raise KeyboardInterrupt


def _hear(*_: object) -> None:
    global _heard
    _heard = True
    if _may_raise:
        raise KeyboardInterrupt


def _on_dropped_error(dropped: "sys.UnraisableHookArgs") -> None:
    if not _heard:
        sys.__unraisablehook__(dropped)
    elif dropped.exc_type is KeyboardInterrupt:
        # Later, because an error raised in this hook is dropped as well.
        again = threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [signal.SIGTERM])
        again.daemon = True
        again.start()
