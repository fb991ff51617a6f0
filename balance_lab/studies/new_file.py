"""The one file that a generator adds to a project, or adds a row to."""

from typing import TypedDict

from balance_lab.errors import BalanceLabError
from balance_lab.formats.line_diff import unified_diff
from balance_lab.lab.basis import Basis
from balance_lab.lab.lab import Lab

_RENAME = "Choose another file with --name."


class NewFile(TypedDict):
    """A file that a generator proposes."""

    path: str
    text: str
    diff: str


def new_file(path: str, text: str, old: str | None = None) -> NewFile:
    """`old` is the text of a file that gains a row."""
    return NewFile(path=path, text=text, diff=unified_diff(path, old, text))


def check_can_add(lab: Lab, path: str | None, *, write: bool) -> None:
    """Before any run is played. `path` is None where no file is new."""
    if path and lab.project.lookup.loader.folder.is_taken(path):
        raise BalanceLabError("this file exists, and is never replaced", file=path, hint=_RENAME)
    if write:
        lab.refuse_what_ifs("--write")


def add(lab: Lab, basis: Basis, file: NewFile, *, is_new: bool = True) -> None:
    path = file["path"]
    hint = f"What was confirmed for {path}, on the game as it was read:\n{file['diff']}"
    with basis.unchanged(hint):
        text = {path: file["text"]}
        lab.project.with_files(*((text, {}) if is_new else ({}, text))).write()
