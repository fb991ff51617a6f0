"""Where the tool keeps its caches, and how it writes a file."""

import os
import shutil
import uuid
from pathlib import Path

import platformdirs


def cache_dir(name: str) -> Path:
    """A folder for things that can be made again. It is never inside the user's project."""
    root = os.environ.get("BALANCE_LAB_CACHE") or platformdirs.user_cache_dir("balance_lab", False)
    folder = Path(root).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole or not at all, keeping its permissions and any link to it."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
