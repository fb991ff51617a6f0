"""Tells which files have changed, as git does: by `stat`, and by content where that is unsure."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# FAT keeps times to 2 s, so a file that is younger may change again and keep its time.
UNSETTLED_SECONDS = 3


class FileStamps:
    """How some files stood at the last look."""

    def __init__(self) -> None:
        self._stamps: dict[Path, tuple[int, int, int, int]] = {}
        self._digests: dict[Path, bytes] = {}  # of the unsettled ones

    def update(self, files: Iterable[Path]) -> set[Path]:
        """The files that are new, changed or gone since the last look."""
        now, stamps, digests, changed = time.time(), {}, {}, set()
        for file in files:
            with suppress(OSError):  # it counts as gone
                stat = file.stat()
                if abs(now - stat.st_mtime) < UNSETTLED_SECONDS:
                    digests[file] = _digest(file)
                if (old := self._digests.get(file)) and old != (digests.get(file) or _digest(file)):
                    changed.add(file)
                stamps[file] = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
        changed |= {file for file, _ in stamps.items() ^ self._stamps.items()}
        self._stamps, self._digests = stamps, digests
        return changed


def differs(file: Path, content: bytes) -> bool:
    try:
        return file.read_bytes() != content
    except OSError:
        return True


def _digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
