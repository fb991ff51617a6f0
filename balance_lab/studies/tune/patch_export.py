"""Saving a confirmed fix for a designer: the changed files, and a patch."""

import shutil
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_atomically, writing
from balance_lab.gamedata.project import Project

# It keeps Godot from importing the copies, whose ids are those of the game's own files.
_IGNORE = ".gdignore"
_MARK = b"# Made by balance_lab, which replaces this folder.\n"


def check_room(out: Path, command: str) -> None:
    folder = out / f"{command}_files"
    mark = folder / _IGNORE
    if folder.exists() and not (mark.is_file() and mark.read_bytes() == _MARK):
        raise BalanceLabError(
            "balance_lab did not make this folder, and will not replace it",
            file=str(folder),
            hint="Give --out another folder.",
        )


@writing()
def export_patch(out: Path, command: str, fixed: Project | None) -> None:
    """An earlier fix goes even when there is no new one, as it would pass for this result's."""
    check_room(out, command)
    folder, patch = out / f"{command}_files", out / f"{command}.patch"
    try:
        patch.unlink(missing_ok=True)
        if folder.exists():
            shutil.rmtree(folder)
        if fixed and fixed.patched_files:
            for name, content in {_IGNORE: _MARK, **fixed.patched_files}.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / name, content)
            write_atomically(patch, fixed.diff().encode())
    except OSError as error:
        raise BalanceLabError(f"cannot save the fix in '{out}': {error.strerror}") from None
