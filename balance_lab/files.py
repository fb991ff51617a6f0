"""How the tool writes files: all or none, one command at a time."""

import logging
import os
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from balance_lab import journal
from balance_lab.errors import BalanceLabError, may_be_open
from balance_lab.journal import DRAFTS_NAME, UNDO_NAME, Content
from balance_lab.locks import LOCK_NAME, lock_folder

_OWN_NAMES = (LOCK_NAME, DRAFTS_NAME, UNDO_NAME)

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


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """No other command writes in the folder meanwhile, and any that was killed there is undone.

    A folder that takes no lock, such as a read-only one, can still be read.
    """
    with ExitStack() as held:
        try:
            held.enter_context(lock_folder(folder))
            if _settle(folder):
                logging.getLogger("balance_lab").warning(
                    "a write in %s did not end, and has been undone", folder
                )
        except OSError as error:
            if os.path.lexists(folder / UNDO_NAME):
                raise BalanceLabError(
                    f"a write did not end, and cannot be undone: {error.strerror or error}",
                    file=error.filename or str(folder),
                    hint="Mend that, and run the command again.",
                ) from None
        yield


def recover(path: Path) -> None:
    """Before `path` is read: wait for a write there or in a folder above, or undo a killed one."""
    path = Path(os.path.realpath(path))
    for folder in (path, *path.parents):
        if any(os.path.lexists(folder / name) for name in _OWN_NAMES):
            with holding(folder):
                pass


def write_all(
    root: Path,
    files: Mapping[str, Content],
    check: Callable[[str], None] = lambda name: None,
    failure: str = "cannot be saved",
) -> None:
    """Change all of these files or none, keeping their permissions and any links to them.

    None for `NAME/` removes the rest of that folder. `check` may refuse a name by raising: it is
    asked under the lock, and again at the last moment, since an editor takes no lock.
    """
    missing = [folder for folder in (root, *root.parents) if not os.path.lexists(folder)]
    try:
        root.mkdir(parents=True, exist_ok=True)
        with lock_folder(root), holding(root), writing():
            changes = _file_by_file(root, files)
            for name in changes:
                if Path(name).name.lower() in _OWN_NAMES:
                    raise OSError(0, "balance_lab needs this name", str(root / name))
                check(name)
            try:
                journal.write(root, changes, check)
            finally:
                with suppress(OSError):  # the next command tries again, and tells of it
                    _settle(root)
    except OSError as error:
        is_mixed = os.path.lexists(root / UNDO_NAME)
        outcome = (
            "and the next command will undo the rest" if is_mixed else "so nothing was written"
        )
        file = Path(error.filename or root)
        raise BalanceLabError(
            f"{failure} ({error.strerror or error}), {outcome}",
            file=str(root if file.name in _OWN_NAMES else file),
            hint=may_be_open(error),
        ) from None
    finally:
        for folder in missing:
            with suppress(OSError):  # only an empty one goes
                folder.rmdir()


def save(path: Path, content: bytes) -> None:
    """One file, in a folder that exists."""
    if not path.parent.is_dir():
        raise BalanceLabError("cannot be saved: there is no such folder", file=str(path))
    write_all(path.parent, {path.name: content})


def create_all(root: Path, files: Mapping[str, bytes], hint: str) -> None:
    """New files: all or none, and never over another. `hint` is for one that is in the way."""

    def check(name: str) -> None:
        if os.path.lexists(root / name):
            message = "already exists, so nothing was written"
            raise BalanceLabError(message, file=str(root / name), hint=hint)

    if files:
        write_all(root, files, check, "cannot be created")


@writing()
def write_atomically(path: Path, content: bytes) -> None:
    """One file of the cache, whole or not at all. A kill may leave its draft behind."""
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        with journal.blaming(path):
            journal.write_draft(draft, content, path)
            journal.flush(draft)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _file_by_file(root: Path, files: Mapping[str, Content]) -> dict[str, Content]:
    """Removals come first, as a name may differ from a new one in letter case alone."""
    removed = [
        path.relative_to(root).as_posix()
        for name in (name for name, content in files.items() if content is None)
        for path in (sorted((root / name).rglob("*")) if name.endswith("/") else [root / name])
        if path.is_symlink() or path.is_file()
    ]
    written = {name: content for name, content in files.items() if content is not None}
    return dict.fromkeys(removed) | written


@writing()
def _settle(root: Path) -> bool:
    """To the end, however often Ctrl-C is pressed."""
    interrupt = None
    while True:
        try:
            was_mixed = journal.settle(root)
            break
        except KeyboardInterrupt as raised:
            interrupt = raised
    if interrupt:
        raise interrupt
    return was_mixed
