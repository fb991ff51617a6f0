"""Locks between processes. SQLite's works on every platform, and ends with its process."""

import itertools
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

LOCK_NAME = ".balance_lab.lock"

_TRY_SECONDS = 0.05  # between tries, as SQLite does not hear Ctrl-C while it waits
_SILENT_TRIES = 60

_turns: dict[Path, threading.RLock] = {}
_held: set[Path] = set()


def lock_file(file: Path, *, alone: bool, wait: float = 0) -> sqlite3.Connection:
    """Held until it is closed. BlockingIOError: it is not free, and there is no `wait`."""
    with ExitStack() as failing:
        try:
            with suppress(OSError):
                if file.stat().st_size:  # only damage puts anything in it
                    os.truncate(file, 0)
            begin = "BEGIN EXCLUSIVE" if alone else "BEGIN; SELECT * FROM sqlite_master"
            lock = sqlite3.connect(file, wait, isolation_level=None, check_same_thread=False)
            failing.callback(lock.close)
            lock.executescript(f"PRAGMA journal_mode = OFF; {begin}")
        except sqlite3.Error as error:
            is_held = error.sqlite_errorcode == sqlite3.SQLITE_BUSY and not wait
            raise (BlockingIOError if is_held else OSError)(f"{file.parent}: {error}") from None
        failing.pop_all()
    return lock


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Wait until no other thread or process holds the folder. It is re-entrant.

    The lock is a file in the folder, so that commands with different caches see it too.
    """
    file = folder.resolve() / LOCK_NAME
    with _turns.setdefault(file, threading.RLock()), ExitStack() as release:
        if file not in _held:
            _acquire(file, release)
            release.callback(_held.discard, file)
            _held.add(file)
        yield


def _acquire(file: Path, release: ExitStack) -> None:
    if file.is_symlink():  # not ours, and locking would empty what it leads to
        file.unlink()
    for tries in itertools.count():
        if tries == _SILENT_TRIES:
            logging.getLogger("balance_lab").warning(
                "waiting for another command that is using %s", file.parent
            )
        with ExitStack() as attempt, suppress(BlockingIOError):
            opened = attempt.enter_context(file.open("ab"))
            try:
                attempt.enter_context(closing(lock_file(file, alone=True)))
            except OSError:
                if _is_still_at(file, opened.fileno()):
                    raise
            # Each holder removes the file, so the one that was waited for may be gone.
            if _is_still_at(file, opened.fileno()):
                release.push(attempt.pop_all())
                release.callback(_remove, file, release)
                return
        time.sleep(_TRY_SECONDS)


def _is_still_at(file: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), file.stat())
    except FileNotFoundError:
        return False


def _remove(file: Path, release: ExitStack) -> None:
    """While it is held. Windows allows that only once nobody has it open, which is as safe."""
    try:
        file.unlink()
    except OSError:
        release.close()
        with suppress(OSError):
            file.unlink()
