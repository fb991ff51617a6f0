"""What can be made again: folders that are evicted when unused, and key-value stores in them."""

import os
import shutil
import sqlite3
import threading
import time
import zlib
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from balance_lab.locks import lock_file

UNUSED_DAYS = 30
_WAIT_SECONDS = 60.0
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_connect = partial(sqlite3.connect, isolation_level=None, check_same_thread=False)
# No write-ahead log, which a network disk would corrupt. Checksums stand in for syncing.
_SCHEMA = f"""PRAGMA synchronous = OFF; PRAGMA journal_mode = TRUNCATE;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, checksum INT, day INT);
CREATE INDEX IF NOT EXISTS by_day ON entries (day);
CREATE TRIGGER IF NOT EXISTS evict AFTER INSERT ON entries
BEGIN DELETE FROM entries WHERE day < new.day - {UNUSED_DAYS}; END"""


def cache_dir(name: str) -> Path:
    """A folder for things that can be made again. It is never inside the user's project."""
    root = os.environ.get("BALANCE_LAB_CACHE") or platformdirs.user_cache_dir("balance_lab", False)
    folder = Path(root).expanduser().absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class CacheFolder:
    """A folder that is safe from eviction until closed. BlockingIOError: it is not free."""

    def __init__(self, kind: str, name: str, *, alone: bool = False, keep: int = 2**31) -> None:
        self.path = cache_dir(kind) / name
        with closing(lock_file(self.path.parent / ".lock", alone=True, wait=_WAIT_SECONDS)):
            self.path.mkdir(exist_ok=True)
            os.utime(self.path)
            self.close = lock_file(self.path / ".lock", alone=alone).close
            _evict(self.path.parent, keep)


class Store:
    """Bytes by key, shared by threads and processes. Where the disk fails, entries are missing."""

    def __init__(self, kind: str, name: str | None) -> None:
        """With no name nothing is kept."""
        self._kind, self.name = kind, name
        self._opened = ExitStack()
        self._database: sqlite3.Connection | None = None
        self._turn = threading.RLock()

    def get(self, key: str) -> bytes | None:
        query = "SELECT value, checksum, day < :today FROM entries WHERE key = :key"
        value, checksum, is_stale = self._execute(query, key=key) or (None, None, False)
        if is_stale:
            self._execute("UPDATE entries SET day = :today WHERE key = :key", key=key)
        is_whole = isinstance(value, bytes) and checksum == zlib.crc32(key.encode() + value)
        return value if is_whole else None

    def put(self, key: str, value: bytes) -> None:
        statement = "REPLACE INTO entries VALUES (:key, :value, :checksum, :today)"
        self._execute(statement, key=key, value=value, checksum=zlib.crc32(key.encode() + value))

    def clear(self) -> None:
        self._execute("DELETE FROM entries")

    def close(self) -> None:
        with self._turn:
            self._opened.close()
            self._database = None

    def _execute(self, statement: str, **values: object) -> Any:
        today = int(time.time() // 86400)
        with self._turn, suppress(OSError):
            if self.name is None:
                return None
            try:
                if self._database is None:
                    self._file = cache_dir(self._kind) / self.name / "store"
                    with suppress(OSError):  # a read-only cache can still be read
                        self._opened.callback(CacheFolder(self._kind, self.name).close)
                    self._database = _connect(self._file, timeout=_WAIT_SECONDS)
                    self._opened.callback(self._database.close)
                    self._database.executescript(_SCHEMA)
                return self._database.execute(statement, values | {"today": today}).fetchone()
            except (sqlite3.Error, UnicodeError) as error:
                self.close()
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code == sqlite3.SQLITE_BUSY:  # a suspended process is waited for only once
                    self.name = None
                elif code in _DAMAGED:
                    self._file.unlink()
        return None


def _evict(kind: Path, keep: int) -> None:
    """Remove each folder that is long unused, or beyond the `keep` latest, unless it is held."""
    # Only one with a lock is ours: BALANCE_LAB_CACHE may name a folder with a user's own scripts/.
    used = sorted((lock.parent.stat().st_mtime, lock.parent) for lock in kind.glob("*/.lock"))
    for newer, (when, folder) in enumerate(reversed(used)):
        if newer >= keep or when < time.time() - UNUSED_DAYS * 86400:
            with suppress(OSError):
                lock_file(folder / ".lock", alone=True).close()
                # Renamed first, so that nobody finds half a folder after a kill.
                shutil.rmtree(folder.rename(f"{folder}~"))
