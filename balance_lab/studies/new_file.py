"""The one file that a generator adds to a project."""

import os
from typing import TypedDict

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_atomically
from balance_lab.lab.lab import Lab


class NewFile(TypedDict):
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
        raise _exists(path)
    if write:
        lab.refuse_what_ifs("--write")


def add(lab: Lab, file: NewFile) -> None:
    target = lab.project.lookup.loader.folder.on_disk(file["path"])
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch(exist_ok=False)  # claims the name, so that nothing is ever replaced
        try:
            write_atomically(target, file["text"].encode())
        except BaseException:
            target.unlink()
            raise
    except OSError as error:
        if isinstance(error, FileExistsError) and target.parent.is_dir():
            raise _exists(file["path"]) from None
        raise BalanceLabError(f"cannot be saved: {error.strerror}", file=file["path"]) from None


def _exists(path: str) -> BalanceLabError:
    hint = "Choose another file with --name."
    return BalanceLabError("this file exists, and is never replaced", file=path, hint=hint)
