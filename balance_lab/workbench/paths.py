"""Which files a client may name, and which folders hold an archive's code."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all

# In the folder itself, so that the hold outlasts the server and a cleared cache.
HELD_NAME = ".balance_lab.unplayed"
_HELD_TEXT = b"The workbench unpacked an archive here, and runs none of it until you choose Play.\n"


def confined(value: Any, homes: Sequence[Path]) -> Any:
    """An argument, with each of its paths made whole from the first home, and inside one."""
    if isinstance(value, list):
        return [confined(item, homes) for item in value]
    if not isinstance(value, Path):
        return value
    if "\0" not in str(value):
        path = Path(os.path.realpath(homes[0] / value))
        if any(path.is_relative_to(home) for home in homes):
            return path
    hint = "Give a path inside the project, or choose the file with its button."
    raise BalanceLabError(f"'{value}' is outside the project", hint=hint)


def is_held(root: Path) -> bool:
    return any(os.path.lexists(folder / HELD_NAME) for folder in (root, *root.parents))


def set_held(root: Path, held: bool) -> None:
    if held:
        write_all(root, {HELD_NAME: _HELD_TEXT})
        return
    for folder in (root, *root.parents):
        if os.path.lexists(folder / HELD_NAME):
            write_all(folder, {HELD_NAME: None})
