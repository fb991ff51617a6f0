"""A copy of the project for Godot to import and play, so that the user's folder never changes."""

import json
import os
import re
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import resources
from itertools import count
from typing import Any, TypeAlias

from balance_lab.cache import CacheFolder
from balance_lab.errors import BalanceLabError
from balance_lab.files import write_atomically
from balance_lab.godot import Godot
from balance_lab.runners.engine.importing import import_project
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.engine.stand_ins import REWRITTEN, STAND_INS_HASH, as_shipped
from balance_lab.runners.sources import Sources, describe, hash_of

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

[filesystem]
import/blender/enabled=false

[rendering]
; A window keeps this cache in user://, and complains when that is emptied.
shader_compiler/shader_cache/enabled=false

[editor_plugins]
enabled=PackedStringArray()
"""
_SETTINGS_FILES = ("project.godot", "override.cfg")
REWRITING_HASH = hash_of([_SETTINGS.decode(), STAND_INS_HASH])  # of how the copy differs
_PLUGIN_IMPORTER = re.compile(rb'^importer="(?!(?:keep|skip|csv_translation)")', re.MULTILINE)

Stamp: TypeAlias = tuple[int, int]  # size and time of change


@cache
def harness_files() -> Mapping[str, bytes]:
    package = resources.files("balance_lab.runners")
    return {
        f"{HARNESS_FOLDER}/{file.name}": file.read_bytes()
        for folder in (package / "gdscript", package / "engine" / "harness")
        for file in folder.iterdir()
        if file.name.endswith(".gd")
    }


def _as_played(name: str, content: bytes) -> bytes:
    return as_shipped(name, content) + (_SETTINGS if name in _SETTINGS_FILES else b"")


class PrivateCopy:
    """Held by one runner at a time. A second command at once gets a copy of its own."""

    def __init__(self, sources: Sources, godot: Godot) -> None:
        self._sources = sources
        self._godot = godot
        self._originals: dict[str, bytes | None] = {}  # of the patched files; None for a new one
        self._patches: Mapping[str, bytes] = {}
        self._stamps: dict[str, Stamp] = {}  # of files and folders, before any run
        self._manifest: dict[str, Any] = {}  # how each file was left, and what was imported
        key = hash_of([str(sources.root), godot.version, REWRITING_HASH])[:16]
        for number in count():
            with suppress(BlockingIOError):
                self._held = CacheFolder("copies", f"{key}-{number}", alone=True)
                break
        self.folder = self._held.path / "project"
        self.scratch = self._held.path / "scratch"
        try:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(parents=True)
            self._bring_in_step()
            self._take_stamps()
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
        played = {name: _as_played(name, content) for name, content in patches.items()}
        for name, content in {**self._originals, **played}.items():
            if content is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / name).write_bytes(content)
        self._patches = patches
        self._take_stamps()

    def was_written(self) -> bool:
        """By the game. A file that has come and gone still shows in the time of its folder."""
        try:
            return self._listing() != self._stamps
        except FileNotFoundError:  # it is at work even now
            return True

    def put_back(self) -> list[str]:
        """Undo what the game has written, and say which files those were."""
        now = self._listing()
        changed = {name for name, _ in now.items() ^ self._stamps.items()}
        if changed:
            self._bring_in_step()
            self._originals = {}
            self.patch(self._patches)
            # Or the next run could write the same size within one tick of the disk's clock.
            for name in changed & self._stamps.keys():
                os.utime(self.folder / name.strip("/"), (0, time.time() - 60))
            self._take_stamps()
        return sorted(name for name in changed if not name.endswith("/"))

    def close(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self._held.close()

    def _bring_in_step(self) -> None:
        manifest_path = self._held.path / "manifest.json"
        manifest: dict[str, Any] = {"imported": "", "files": {}}
        if manifest_path.exists() and (self.folder / ".godot").is_dir():
            manifest = json.loads(manifest_path.read_bytes())
        self.folder.mkdir(exist_ok=True)
        known = manifest["files"]
        wanted = {name: file.exact for name, file in self._sources.files.items()}
        # What is not as it was left has been patched, or written by the game.
        listing = self._listing()
        intact = {
            name for name, stamp in listing.items() if known.get(name) == [wanted.get(name), *stamp]
        }
        generated = {name for name, (digest, *_) in known.items() if digest is None}
        # Godot would go on loading a deleted asset by the .import file that it made for it.
        orphans = {
            name
            for name in generated
            if name.endswith((".import", ".uid")) and name.rpartition(".")[0] not in wanted
        }
        intact -= orphans
        is_outdated = not self._manifest and manifest["imported"] != self._sources.import_hash()
        if must_import := is_outdated or bool(generated - orphans - intact):
            manifest_path.unlink(missing_ok=True)

        for name in sorted(listing.keys() - intact, reverse=True):
            if not name.endswith("/"):
                (self.folder / name).unlink()
            elif name != "/" and not any((self.folder / name).iterdir()):
                (self.folder / name).rmdir()
        for name in wanted.keys() - intact:
            self._copy(name)
        for name, content in harness_files().items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)
        self._manifest = manifest
        # Whatever an import that broke off has missed, the next command tries again.
        if must_import:
            manifest["imported"] = self._sources.import_hash() if self._import() else ""
        manifest["files"] = {
            name: [wanted.get(name), *stamp]
            for name, stamp in self._listing().items()
            if not name.endswith("/")
        }
        self._save_manifest()

    def _take_stamps(self) -> None:
        self._stamps = self._listing()

    def _save_manifest(self) -> None:
        write_atomically(self._held.path / "manifest.json", json.dumps(self._manifest).encode())

    def _listing(self) -> dict[str, Stamp]:
        """The name of a folder ends in a slash."""
        listing, pending = {"/": (0, self.folder.stat().st_mtime_ns)}, [""]
        for prefix in pending:
            with os.scandir(self.folder / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if name in (".godot", HARNESS_FOLDER):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(name := f"{name}/")
                    stat = os.lstat(entry)  # on Windows, what the entry itself knows may lag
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
            target.write_bytes(_as_played(name, target.read_bytes()))

    def _import(self) -> bool:
        return import_project(self._godot.path, self._sources, self.folder, self.scratch)
