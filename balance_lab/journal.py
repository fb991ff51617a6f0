"""A rollback journal, by which many files change as one. Its caller holds the folder's lock.

Each file gets a hidden draft and a hidden backup beside it, so that putting it in place and
putting it back are renames, which need no room on the disk. The journal lists them. It is named
UNDO_NAME just while the files are part old and part new, and DRAFTS_NAME before and after.
"""

import errno
import hashlib
import json
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from balance_lab.errors import BalanceLabError

DRAFTS_NAME = ".balance_lab.drafts"
UNDO_NAME = ".balance_lab.undo"

_FLUSHES_AT_ONCE = 16  # a file system commits those that wait together

# A file's bytes; a scratch file that is moved there; or None, to remove it.
Content: TypeAlias = bytes | Path | None


@dataclass(frozen=True)
class _Entry:
    """One file of a write."""

    path: Path
    digest: str | None  # of its new content
    tag: str

    def beside(self, kind: str) -> Path:
        """Its `new` draft, its `old` backup, or the mark that there was `none` before."""
        return self.path.with_name(f".{self.tag}.{kind}")


def write(root: Path, files: Mapping[str, Content], check: Callable[[str], None]) -> None:
    """Whatever becomes of this, `settle` is next."""
    digests = {name: None if one is None else _digest(one) for name, one in files.items()}
    tag = uuid.uuid4().hex[:8]  # short, since Windows limits a whole path to 260 characters
    entries = dict(zip(files, _entries(root, tag, digests), strict=True))
    # Those that the write makes or may empty. They go if they are empty in the end.
    folders = {
        folder.as_posix()
        for name, content in files.items()
        for folder in Path(name).parents[:-1]
        if content is None or not (root / folder).exists()
    }
    listing = {"schema_version": 1, "tag": tag, "files": digests, "folders": sorted(folders)}
    write_draft(root / DRAFTS_NAME, json.dumps(listing).encode(), root / UNDO_NAME)
    flush(root / DRAFTS_NAME)
    for name, entry in entries.items():
        with blaming(root / name):
            _stage(entry, files[name])
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
        list(pool.map(flush, [one.beside("new") for one in entries.values() if one.digest]))
    touched = {root, *(entry.path.parent for entry in entries.values())}
    _flush_folders(touched)
    _rename_journal(root, DRAFTS_NAME, UNDO_NAME)
    for name, entry in entries.items():
        with blaming(root / name):
            check(name)
            if entry.digest:
                entry.beside("new").replace(entry.path)
            else:
                entry.path.replace(entry.beside("old"))
    _flush_folders(touched)
    _rename_journal(root, UNDO_NAME, DRAFTS_NAME)


def settle(root: Path) -> bool:
    """Undo a write that did not end, and clear up. If it is cut short it can be done again.

    It gives whether there was anything to undo.
    """
    if is_mixed := (root / UNDO_NAME).exists():
        entries, _ = _read(root, UNDO_NAME)
        for entry in reversed(entries):
            with blaming(entry.path):
                _put_back(entry)
        _flush_folders({entry.path.parent for entry in entries})
        _rename_journal(root, UNDO_NAME, DRAFTS_NAME)
    if (root / DRAFTS_NAME).exists():
        with suppress(BalanceLabError):  # it was cut short itself, so before any draft was made
            entries, folders = _read(root, DRAFTS_NAME)
            for draft in (one.beside(kind) for one in entries for kind in ("new", "old", "none")):
                if os.path.lexists(draft):
                    draft.unlink()
            for folder in reversed(folders):
                with suppress(OSError):
                    if folder.resolve().is_relative_to(root.resolve()):
                        folder.rmdir()
        (root / DRAFTS_NAME).unlink()
    return is_mixed


def write_draft(draft: Path, content: bytes | Path, path: Path) -> None:
    """A file that, once flushed, can take the place of `path`."""
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "it is not a file")
    # Windows would refuse, and keep the read-only draft. Other systems would not notice.
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    if isinstance(content, Path):
        shutil.move(content, draft)
    else:
        with draft.open("xb") as file:
            file.write(content)
    if path.exists():
        shutil.copymode(path, draft)


def flush(path: Path) -> None:
    """Onto the disk, as a power cut after a rename could otherwise leave an empty file."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """An error names the user's file, and not its draft."""
    try:
        yield
    except OSError as error:
        error.filename, error.filename2 = str(path), None
        raise


def _entries(root: Path, tag: str, digests: Mapping[str, str | None]) -> list[_Entry]:
    """A link is written through, and removed itself."""
    return [
        _Entry((root / name).resolve() if digest else root / name, digest, f"{tag}{number:x}")
        for number, (name, digest) in enumerate(digests.items())
    ]


def _stage(entry: _Entry, content: Content) -> None:
    if content is None:
        return
    entry.path.parent.mkdir(parents=True, exist_ok=True)
    write_draft(entry.beside("new"), content, entry.path)
    if not entry.path.exists():
        entry.beside("none").touch()
        return
    try:
        entry.beside("old").hardlink_to(entry.path)
    except OSError:  # FAT and some shares have no hard links
        shutil.copy2(entry.path, entry.beside("old"))
        flush(entry.beside("old"))


def _put_back(entry: _Entry) -> None:
    """Only a file that has our backup or mark beside it, and is just as the write left it."""
    old, none = entry.beside("old"), entry.beside("none")
    if entry.beside("new").exists() or not (os.path.lexists(old) or none.exists()):
        return
    now = _digest(entry.path) if entry.path.is_file() else None
    if now == entry.digest and none.exists():
        entry.path.unlink()
    elif now == entry.digest:
        old.replace(entry.path)
    elif now and not (old.is_file() and now == _digest(old)):
        logging.getLogger("balance_lab").warning(
            "%s was edited after a write that did not end. It is kept, and may hold a part of "
            "that write",
            entry.path,
        )


def _read(root: Path, name: str) -> tuple[list[_Entry], list[Path]]:
    try:
        listing = json.loads((root / name).read_bytes())
        if listing.get("schema_version", 1) != 1:
            message = "a write did not end, and only a newer balance_lab can undo it"
            raise BalanceLabError(message, file=str(root / name), hint="Upgrade.")
        tag = f"{int(listing['tag'], 16):08x}"
        return _entries(root, tag, listing["files"]), [root / one for one in listing["folders"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise BalanceLabError(
            "a write did not end, and this list of its files is damaged",
            file=str(root / name),
            hint="Check the folder's files, as with `git status`, and then delete the list.",
        ) from None


def _rename_journal(root: Path, old: str, new: str) -> None:
    (root / old).replace(root / new)
    _flush_folders([root])


def _flush_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):  # Windows cannot open a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _digest(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
