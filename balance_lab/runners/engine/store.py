"""Finished runs, kept so that an interrupted or repeated command resumes.

Each state of a game has a folder, named by a hash of all that could change its runs. Each writer
appends to a file of its own there, one JSON line a run: `[key, record]`. A torn line is skipped.
"""

import contextlib
import json
import os
import shutil
import time
import uuid
from typing import TextIO

from balance_lab.files import cache_dir
from balance_lab.runners.engine.records import Record

FORMAT = "v1"
UNUSED_DAYS = 30


class RunStore:
    def __init__(self, game_key: str | None) -> None:
        """With no key nothing is kept."""
        self._folder = cache_dir(f"engine/runs-{FORMAT}") / game_key if game_key else None
        self._records: dict[str, str] = {}  # as text, which takes a fraction of the memory
        self._file: TextIO | None = None
        if self._folder is not None and self._folder.is_dir():
            os.utime(self._folder)
            for path in sorted(self._folder.glob("*.jsonl")):
                with path.open(encoding="utf-8", errors="replace") as lines:
                    for line in lines:
                        self._records[line[2 : line.find('"', 2)]] = line

    def get(self, key: str) -> Record | None:
        with contextlib.suppress(KeyError, ValueError):
            record: Record = json.loads(self._records[key])[1]
            return record
        return None

    def put(self, key: str, record: Record) -> None:
        if self._folder is None:
            return
        if self._file is None:
            self._folder.mkdir(exist_ok=True)
            # In order of time, so that a run played again comes after its torn line.
            name = f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}.jsonl"
            self._file = (self._folder / name).open("w", encoding="utf-8", buffering=1)
        self._records[key] = json.dumps([key, record], separators=(",", ":")) + "\n"
        self._file.write(self._records[key])

    def discard(self) -> None:
        self.close()
        self._records.clear()
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None


def remove_unused() -> None:
    for folder in cache_dir(f"engine/runs-{FORMAT}").iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > UNUSED_DAYS * 86400:
                shutil.rmtree(folder)
