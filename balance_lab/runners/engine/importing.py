"""Has Godot import the private copy, and judges the import by what it left."""

import hashlib
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from balance_lab.errors import RunError
from balance_lab.godot import private_environment, without_editor_data
from balance_lab.runners.engine import watchdog
from balance_lab.runners.sources import IMPORTED_FOLDER, Sources, products_in

IMPORT_TIMEOUT = 3600
_GAVE_UP = re.compile(rb"^valid=false\r?\n", re.MULTILINE)
_SOURCE_MD5 = re.compile(rb'source_md5="(\w+)"')


def import_project(godot: str, sources: Sources, folder: Path, scratch: Path) -> bool:
    """Whether Godot got to the end. A file that it could not import shows when a run loads it."""
    _take_over_imports(sources.root / IMPORTED_FOLDER, folder / IMPORTED_FOLDER)
    for settings in folder.rglob("*.import"):
        # Godot never tries such a file again, even once it is repaired.
        if settings.is_file() and _GAVE_UP.search(content := settings.read_bytes()):
            settings.write_bytes(_GAVE_UP.sub(b"", content))
    classes = folder / ".godot" / "global_script_class_cache.cfg"
    classes.unlink(missing_ok=True)
    command = [without_editor_data(godot, scratch), "--headless", "--path", str(folder), "--import"]
    command.append("--disable-crash-handler")  # which can take a minute over its backtrace
    # The import that first meets a GDExtension crashes as it exits (godot#111048).
    code = _run(command, scratch) and _run(command, scratch)
    if not classes.exists():
        log = (scratch / "import.log").read_bytes().decode(errors="replace")
        printed = log.strip().splitlines()[-10:]
        raise RunError(
            f"Godot could not import the project (exit code {code})",
            hint="\n".join(["It must be the editor, not an export template.", *printed]),
        )
    _bring_editor_imports(sources, folder)
    return code == 0


def _take_over_imports(theirs: Path, ours: Path) -> None:
    """Saves the time. Only at first, since what the user's editor made may be older than ours."""
    if theirs.is_dir() and not ours.exists():
        shutil.copytree(theirs, ours, copy_function=shutil.copyfile)


def _bring_editor_imports(sources: Sources, folder: Path) -> None:
    """What a plugin or Blender made, as neither runs here. Not if the source has changed since."""
    (folder / IMPORTED_FOLDER).mkdir(exist_ok=True)
    for name, products in sources.editor_imports.items():
        # Godot gives the file to an importer of its own, if it has one for that suffix.
        settings = (sources.root / f"{name}.import").read_bytes()
        (folder / f"{name}.import").write_bytes(settings)
        for product in list(products_in(folder, settings)):
            (folder / product).unlink()
        for product in products if _is_current(sources.root, name, list(products)) else ():
            shutil.copyfile(sources.root / product, folder / product)


def _is_current(root: Path, name: str, products: list[str]) -> bool:
    sums = b"".join((root / one).read_bytes() for one in products if one.endswith(".md5"))
    if not (recorded := _SOURCE_MD5.search(sums)):
        return True
    with (root / name).open("rb") as source:
        md5 = hashlib.file_digest(source, lambda: hashlib.md5(usedforsecurity=False))
    return md5.hexdigest().encode() == recorded[1]


def _run(command: list[str], scratch: Path) -> int:
    deadline = time.monotonic() + IMPORT_TIMEOUT
    with (
        (scratch / "import.log").open("wb") as errors,
        subprocess.Popen(
            [sys.executable, "-I", watchdog.__file__, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=private_environment(scratch / "import"),
        ) as done,
    ):
        while done.poll() is None:
            if time.monotonic() > deadline:
                raise RunError(f"Godot did not import the project in {IMPORT_TIMEOUT} s")
            time.sleep(0.02)  # on Windows `wait` is deaf to Ctrl-C
    return done.returncode
