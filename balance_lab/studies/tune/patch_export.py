"""Saving a confirmed fix for a designer: the changed files, and a patch."""

from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all
from balance_lab.gamedata.project import Project
from balance_lab.journal import Content
from balance_lab.lab.lab import Lab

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


def export_patch(lab: Lab, out: Path, command: str, fixed: Project | None) -> None:
    """An earlier fix goes even when there is no new one, as it would pass for this result's."""
    check_room(out, command)
    folder, patch = f"{command}_files/", f"{command}.patch"
    files: dict[str, Content] = {folder: None, patch: None}
    if fixed and fixed.patched_files:
        copies = {_IGNORE: _MARK, **fixed.patched_files}
        files |= {folder + name: content for name, content in copies.items()}
        files[patch] = fixed.diff().encode()
    if lab.result_files is None:
        write_all(out, files)
    else:
        lab.result_files.update(files)
