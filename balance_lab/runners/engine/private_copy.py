"""A copy of the project for Godot to import and play, so that the user's folder never changes."""

import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import resources
from itertools import count
from typing import Any

from balance_lab.cache import CacheFolder
from balance_lab.errors import BalanceLabError, RunError
from balance_lab.files import write_atomically
from balance_lab.runners.engine import watchdog
from balance_lab.runners.engine.godot import Godot
from balance_lab.runners.engine.process import HARNESS_FOLDER, private_environment
from balance_lab.runners.engine.stand_ins import REWRITTEN, STAND_INS_HASH, as_shipped
from balance_lab.runners.sources import Sources, describe, hash_of

IMPORT_TIMEOUT = 3600
# Appended to project.godot, where the last of a repeated key wins.
_SETTINGS = b"""

[application]
config/use_custom_user_dir=true
config/custom_user_dir_name="balance_lab_user"
config/use_hidden_project_data_directory=true
run/disable_stderr=false
run/low_processor_mode=false

[debug]
gdscript/warnings/enable=false
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false

[editor_plugins]
enabled=PackedStringArray()
"""
_SETTINGS_FILES = ("project.godot", "override.cfg")
_PLUGIN_IMPORTER = re.compile(rb'^importer="(?!(?:keep|skip|csv_translation)")', re.MULTILINE)


@cache
def harness_files() -> Mapping[str, bytes]:
    package = resources.files("balance_lab.runners")
    return {
        f"{HARNESS_FOLDER}/{file.name}": file.read_bytes()
        for folder in (package / "gdscript", package / "engine" / "harness")
        for file in folder.iterdir()
        if file.name.endswith(".gd")
    }


class PrivateCopy:
    """Held by one runner at a time. A second command at once gets a copy of its own."""

    def __init__(self, sources: Sources, godot: Godot) -> None:
        self._sources = sources
        self._godot = godot
        self._originals: dict[str, bytes | None] = {}  # of the patched files; None for a new one
        self._manifest: dict[str, Any] = {}  # how each file was left, and what was imported
        key = hash_of([str(sources.root), godot.version, STAND_INS_HASH])[:16]
        for number in count():
            with suppress(BlockingIOError):
                self._held = CacheFolder("copies", f"{key}-{number}", alone=True)
                break
        self.folder = self._held.path / "project"
        self.scratch = self._held.path / "scratch"
        try:
            self._bring_in_step()
        except BaseException as error:
            self._held.close()
            if isinstance(error, OSError):
                raise BalanceLabError(
                    f"the private copy of the project could not be made: {error}",
                    hint="BALANCE_LAB_CACHE names the folder that it is kept in. On Windows, "
                    "a short one keeps paths under the limit of 260 characters.",
                ) from None
            raise

    def patch(self, patches: Mapping[str, bytes]) -> None:
        """Make the copy differ from the project by just these files."""
        for name in patches.keys() - self._originals.keys():
            if name not in self._sources.files and (self._sources.root / name).exists():
                raise BalanceLabError(
                    "this file is changed by the what-if, but is left out of the private copy",
                    file=f"res://{name}",
                    hint="Hidden files and those in `exclude` under [engine] are left out.",
                )
            settings = self.folder / f"{name}.import"
            if settings.is_file() and _PLUGIN_IMPORTER.search(settings.read_bytes()):
                raise BalanceLabError(
                    "a plugin imports this file, so a what-if on it would not reach the game",
                    file=f"res://{name}",
                    hint="Change the file itself, and let the editor import it again.",
                )
            is_new = name not in self._sources.files
            self._originals[name] = None if is_new else (self.folder / name).read_bytes()
            # A patch may keep the file's size, and on some disks its time too.
            self._manifest["files"].pop(name, None)
            self._save_manifest()
        shipped = {name: as_shipped(name, content) for name, content in patches.items()}
        for name, content in {**self._originals, **shipped}.items():
            if content is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / name).write_bytes(content)

    def written_by_game(self) -> list[str]:
        known = self._manifest["files"]
        return sorted(
            name
            for name, stamp in self._listing().items()
            if name not in self._originals and known.get(name, [])[1:] != list(stamp)
        )

    def close(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self._held.close()

    def _bring_in_step(self) -> None:
        manifest_path = self._held.path / "manifest.json"
        manifest: dict[str, Any] = {"imported": "", "files": {}}
        if manifest_path.exists() and (self.folder / ".godot").is_dir():
            manifest = json.loads(manifest_path.read_bytes())
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)
        self.folder.mkdir(exist_ok=True)
        known = manifest["files"]
        must_import = manifest["imported"] != self._sources.import_hash()
        if must_import:
            manifest_path.unlink(missing_ok=True)

        # What is not as it was left has been patched, or written by the game.
        wanted = {name: file.digest for name, file in self._sources.files.items()}
        present = self._listing()
        for name, stamp in list(present.items()):
            if known.get(name) != [wanted.get(name), *stamp]:
                (self.folder / name).unlink()
                del present[name]
        for name in wanted.keys() - present.keys():
            self._copy(name)
        for name, content in harness_files().items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)
        if must_import:
            self._import()

        files = {name: [wanted.get(name), *stamp] for name, stamp in self._listing().items()}
        self._manifest = {"imported": self._sources.import_hash(), "files": files}
        self._save_manifest()

    def _save_manifest(self) -> None:
        write_atomically(self._held.path / "manifest.json", json.dumps(self._manifest).encode())

    def _listing(self) -> dict[str, tuple[int, int]]:
        listing = {}
        for path in self.folder.rglob("*"):
            name = path.relative_to(self.folder).as_posix()
            if not name.startswith((".godot/", f"{HARNESS_FOLDER}/")) and path.is_file():
                stat = path.stat()
                listing[name] = (stat.st_size, stat.st_mtime_ns)
        return listing

    def _copy(self, name: str) -> None:
        target = self.folder / name
        if target.is_dir():
            shutil.rmtree(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self._sources.root / name, target)
        scanned = self._sources.files[name]
        if scanned.affects_play and describe(self.folder, name).digest != scanned.digest:
            raise BalanceLabError(
                "this file changed after the command began",
                file=f"res://{name}",
                hint="Run the command again.",
            )
        if name.endswith(REWRITTEN):
            target.write_bytes(as_shipped(name, target.read_bytes()))
        if name in _SETTINGS_FILES:
            with target.open("ab") as settings:
                settings.write(_SETTINGS)

    def _import(self) -> None:
        # Saves the time, and brings along what a plugin, which is switched off here, has imported.
        imported = self._sources.root / ".godot" / "imported"
        if imported.is_dir():
            shutil.copytree(
                imported,
                self.folder / ".godot" / "imported",
                copy_function=shutil.copyfile,
                dirs_exist_ok=True,
            )
        # What an import prints, and its exit code, say little. A broken script shows when played.
        command = [self._godot.path, "--headless", "--path", str(self.folder), "--import"]
        classes = self.folder / ".godot" / "global_script_class_cache.cfg"
        log = self.scratch / "import.log"
        deadline = time.monotonic() + IMPORT_TIMEOUT
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                [sys.executable, "-I", watchdog.__file__, *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=private_environment(self.scratch / "import"),
            ) as done,
        ):
            while done.poll() is None:
                if time.monotonic() > deadline:
                    raise RunError(f"Godot did not import the project in {IMPORT_TIMEOUT} s")
                time.sleep(0.02)  # on Windows `wait` is deaf to Ctrl-C
        if done.returncode != 0 or not classes.exists():
            printed = log.read_bytes().decode(errors="replace").strip().splitlines()[-10:]
            raise RunError(
                f"Godot could not import the project (exit code {done.returncode})",
                hint="\n".join(["It must be the editor, not an export template.", *printed]),
            )
