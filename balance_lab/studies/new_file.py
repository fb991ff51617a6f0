"""The one file that a generator adds to a project."""

import os
from typing import TypedDict

from balance_lab.errors import BalanceLabError
from balance_lab.files import create_all
from balance_lab.lab.basis import Basis
from balance_lab.lab.lab import Lab

_RENAME = "Choose another file with --name."


class NewFile(TypedDict):
    """A file that a generator proposes."""

    path: str
    text: str
    diff: str


def new_file(path: str, text: str) -> NewFile:
    lines = text.removesuffix("\n").split("\n")
    heading = f"--- /dev/null\n+++ b/{path.removeprefix('res://')}\n@@ -0,0 +1,{len(lines)} @@\n"
    return NewFile(path=path, text=text, diff=heading + "".join(f"+{line}\n" for line in lines))


def check_can_add(lab: Lab, path: str, *, write: bool) -> None:
    """Before any run is played."""
    if os.path.lexists(lab.project.lookup.loader.folder.on_disk(path)):
        raise BalanceLabError("this file exists, and is never replaced", file=path, hint=_RENAME)
    if write:
        lab.refuse_what_ifs("--write")


def add(lab: Lab, basis: Basis, file: NewFile) -> None:
    hint = f"{file['path']}, which was confirmed on the game as it was read, is:\n{file['text']}"
    with basis.unchanged(hint):
        files = {file["path"].removeprefix("res://"): file["text"].encode()}
        create_all(lab.plan.project, files, _RENAME)
