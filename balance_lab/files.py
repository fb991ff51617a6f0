"""How the tool writes a file."""

import errno
import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from balance_lab.errors import BalanceLabError

_writing: AbstractContextManager[object] = threading.RLock()


def share_writing(lock: AbstractContextManager[object]) -> None:
    """Hold this re-entrant lock while writing, so that another process can wait for it."""
    global _writing
    _writing = lock


@contextmanager
def writing() -> Iterator[None]:
    """Held while the user's files are half changed. A worker is stopped only outside it."""
    with _writing:
        yield


@writing()
def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole or not at all, keeping its permissions and any link to it."""
    path = path.resolve()
    # A short name, since Windows limits a whole path to 260 characters.
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        # Windows would refuse, and keep the read-only draft. Other systems would not notice.
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        error.filename, error.filename2 = str(path), None
        raise
    finally:
        draft.unlink(missing_ok=True)


@writing()
def save(path: Path, content: bytes) -> None:
    """Write it atomically, or tell the user why not."""
    try:
        write_atomically(path, content)
    except OSError as error:
        raise BalanceLabError(f"cannot be saved: {error.strerror}", file=str(path)) from None


def create_all(root: Path, files: Mapping[str, bytes], hint: str) -> None:
    """New files: all or none, and never over another. `hint` is for one that is in the way."""
    for name in files:
        if os.path.lexists(root / name):
            message = "already exists, so nothing was written"
            raise BalanceLabError(message, file=str(root / name), hint=hint)
    made: list[Path] = []
    path = root
    try:
        for name, content in files.items():
            path = root / name
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir()
                    made.append(folder)
            # "x" also refuses a file that has appeared since the check above.
            with path.open("xb") as file:
                made.append(path)
                file.write(content)
    except BaseException as error:
        for one in reversed(made):
            with suppress(OSError):
                one.rmdir() if one.is_dir() else one.unlink()
        if not isinstance(error, OSError):
            raise
        message = f"cannot be created ({error.strerror}), so nothing was written"
        raise BalanceLabError(message, file=str(path)) from None
