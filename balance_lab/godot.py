"""Finds Godot, checks that it is new enough, and keeps it out of the user's folders."""

import glob
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from balance_lab.errors import BalanceLabError

OLDEST = (4, 5)  # the first in which a script can listen for errors
_COMMANDS = ("godot", "godot4", "Godot")
_MAC_APPS = ("/Applications/Godot.app", "~/Applications/Godot.app")
_SELF_CONTAINED = ("_sc_", "._sc_")
_USER_DIR = re.compile(r"XDG_(?!RUNTIME)\w+_DIR")  # such as that of the documents
_HOW_TO_NAME = (
    "Download Godot 4.5 or newer from https://godotengine.org/download, and name it with --godot, "
    "`godot` under [runner] in the plan, or the GODOT variable."
)


@dataclass(frozen=True)
class Godot:
    """A program that has been found to be a Godot which is new enough."""

    path: str
    version: str


def locate_godot(named: str | None = None) -> str | None:
    """The name given, else the environment's, the PATH's or a Mac's own. It is not checked."""
    candidates = (named, os.environ.get("GODOT"), os.environ.get("GODOT_PATH"))
    apps = (app for app in _MAC_APPS if Path(app).expanduser().is_dir())
    return next(filter(None, (*candidates, *map(shutil.which, _COMMANDS), *apps)), None)


def find_godot(named: str | None = None) -> Godot:
    name = locate_godot(named)
    if name is None:
        raise BalanceLabError("Godot was not found, and this command needs it", hint=_HOW_TO_NAME)
    file = Path(name).expanduser()
    if file.suffix == ".app":
        file = file / "Contents" / "MacOS" / "Godot"
    found = shutil.which(str(file)) or shutil.which(name)
    if found is None and file.is_dir():  # Windows unpacks the download into a folder named *.exe
        raise BalanceLabError(f"'{name}' is a folder", hint="Name the Godot program inside it.")
    if found is None:
        raise BalanceLabError(f"'{name}' is not a program that can be run", hint=_HOW_TO_NAME)
    path = str(Path(found).absolute())
    return Godot(path, _checked_version(path))


def version_number(text: str) -> tuple[int, int]:
    """The first major and minor version in the text, or zeros."""
    found = re.search(r"(\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def without_editor_data(path: str, scratch: Path) -> str:
    """The same program, from a place where its editor heeds our folders.

    A self-contained Godot, such as Steam's, keeps its editor's settings beside itself.
    """
    program = Path(path).resolve()
    app = program.parents[2] if program.parent.match("*.app/Contents/MacOS") else None
    folders = [program.parent, *([app.parent] if app else [])]
    if not any((folder / mark).exists() for folder in folders for mark in _SELF_CONTAINED):
        return path
    # On Windows a console program starts the one beside it.
    stem = re.split(r"[._]console", program.stem)[0]
    needed = [f"{glob.escape(stem)}*", "GodotSharp", "*.dll", "*.so", "*.so.*", "*.dylib"]
    parts = [app] if app else {part for one in needed for part in program.parent.glob(one)}
    moved = Path(tempfile.mkdtemp(dir=scratch))
    left_behind = shutil.ignore_patterns("editor_data", *_SELF_CONTAINED)
    for part in parts:
        if part.is_file():
            shutil.copy(part, moved)
        elif part == app or part.name == "GodotSharp":
            shutil.copytree(part, moved / part.name, symlinks=True, ignore=left_behind)
    return str(moved / program.relative_to(folders[-1]))


def private_environment(home: Path) -> dict[str, str]:
    """Moves `user://`, and the editor's settings and caches, into a folder of ours."""
    home.mkdir(parents=True, exist_ok=True)
    names = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"]
    names.append("XDG_DESKTOP_DIR")  # which Godot looks up as it starts
    names += ["APPDATA", "LOCALAPPDATA", "BALANCE_LAB_HOME"]  # the harness moves the rest
    if sys.platform == "darwin":
        names += ["HOME", "CFFIXED_USER_HOME"]
    inherited = {name: one for name, one in os.environ.items() if not _USER_DIR.fullmatch(name)}
    return inherited | dict.fromkeys(names, str(home))


def _checked_version(path: str) -> str:
    try:
        printed = subprocess.run(
            [path, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BalanceLabError(f"'{path}' did not start: {error}", hint=_HOW_TO_NAME) from None
    match = re.search(r"^(\d+)\.(\d+)\.\S*[a-z]\S*", printed, re.MULTILINE)
    if match is None:
        raise BalanceLabError(f"'{path}' does not give a version of Godot", hint=_HOW_TO_NAME)
    if (int(match[1]), int(match[2])) < OLDEST:
        reassurance = (
            "Games made with Godot 3 are not supported."
            if int(match[1]) < 4
            else "Your project can stay on its version: only a private copy is opened."
        )
        raise BalanceLabError(
            f"'{path}' is Godot {match[1]}.{match[2]}, which is too old",
            hint=f"{_HOW_TO_NAME} {reassurance}",
        )
    return match[0]
