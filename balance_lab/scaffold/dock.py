"""`init --dock`: the editor plugin's files, and which of them a game still lacks."""

import os
import sys
from importlib import resources
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import create_all, write_all
from balance_lab.runners.dock_marks import DOCK_FOLDER

PROGRAM_NOTE = ".godot/balance_lab_program.txt"  # program.gd reads it


def addon_files() -> dict[str, bytes]:
    """By their paths in a Godot project."""
    folder = resources.files("balance_lab.scaffold") / "dock_addon"
    files = {one.name: one.read_bytes() for one in folder.iterdir()}
    # Godot still loads a plugin from an ignored folder, and never exports one.
    return {f"{DOCK_FOLDER}/{name}": content for name, content in sorted(files.items())} | {
        f"{DOCK_FOLDER}/.gdignore": b""
    }


def install_dock(project: Path) -> tuple[list[Path], list[Path]]:
    """The files that were written, and those that were there. It also notes this Python."""
    files = addon_files()
    kept = [name for name in files if os.path.lexists(project / name)]
    hint = f"To get this version of the dock, move {DOCK_FOLDER} away and run this again."
    for name in kept:
        if not _holds(project / name, files[name]):
            message = "differs from this version's, so nothing was written"
            raise BalanceLabError(message, file=str(project / name), hint=hint)
    if not kept and any((project / DOCK_FOLDER).glob("[!.]*")):
        message = "holds other files, which the dock's folder would hide from Godot"
        raise BalanceLabError(message, file=str(project / DOCK_FOLDER), hint=hint)
    new = {name: content for name, content in files.items() if name not in kept}
    create_all(project, new, hint)
    write_all(project, {PROGRAM_NOTE: os.fsencode(sys.executable)})
    return [project / name for name in (*new, PROGRAM_NOTE)], [project / name for name in kept]


def _holds(path: Path, content: bytes) -> bool:
    """Git on Windows gives a file other line ends."""
    return path.is_file() and path.read_bytes().splitlines() == content.splitlines()
