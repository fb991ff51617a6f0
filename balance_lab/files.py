"""Where the tool keeps its caches, and how it writes a file."""

import errno
import os
import shutil
import uuid
from pathlib import Path

import platformdirs


def cache_dir(name: str) -> Path:
    """A folder for things that can be made again. It is never inside the user's project."""
    root = os.environ.get("BALANCE_LAB_CACHE") or platformdirs.user_cache_dir("balance_lab", False)
    folder = Path(root).expanduser().absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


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
