"""Finds the files that a model reads as it loads, and tells a user's files from a library's."""

import contextlib
import functools
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import balance_lab

_SYSTEM = ("/etc", "/proc", "/sys", "/usr/share")
# The files of the model's code so far, and the other files that it has opened.
_watched: ContextVar[tuple[Collection[str], list[str]] | None] = ContextVar("watched", default=None)


def is_users(file: str | Path) -> bool:
    """As opposed to one that comes with Python, an installed package or this tool."""
    return not any(map(Path(file).resolve().is_relative_to, _library_folders()))


@contextlib.contextmanager
def files_read_by(code_files: Collection[str]) -> Iterator[dict[str, bytes]]:
    """Filled when the block ends, with what that code has opened for reading, by any means."""
    _listen()
    opened: list[str] = []
    contents: dict[str, bytes] = {}
    token = _watched.set((code_files, opened))
    try:
        yield contents
    finally:
        _watched.reset(token)
    for file in map(Path, dict.fromkeys(map(_source_of, opened))):
        if str(file) not in code_files and file.is_file() and is_users(file):
            contents[str(file)] = file.read_bytes()


@functools.cache
def _library_folders() -> set[Path]:
    folders = [sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages(), *_SYSTEM]
    return {Path(folder).resolve() for folder in (*folders, *balance_lab.__path__)}


@functools.cache
def _listen() -> None:
    sys.addaudithook(_on_event)  # it can never be removed


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect") or not (watched := _watched.get()):
        return
    code_files, opened = watched
    is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC)
    if is_written or isinstance(arguments[0], int):
        return
    frame = sys._getframe()
    # What a library reads as it is imported, such as its settings, is not the model's.
    while frame.f_back and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
        if frame.f_code.co_filename in code_files:
            opened.append(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100
            return


def _source_of(file: str) -> str:
    """A module that is run by its path may be read from its .pyc."""
    with contextlib.suppress(ValueError):
        return importlib.util.source_from_cache(file)
    return file
