"""Binary `.res` and `.scn` files, as the text that Godot saves them as."""

import functools
import hashlib
import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from balance_lab.cache import Store
from balance_lab.errors import BalanceLabError
from balance_lab.godot import find_godot, private_environment

AS_TEXT = {".res": ".tres", ".scn": ".tscn"}
TIMEOUT = 300
_CONVERTER = Path(__file__).with_name("binary_to_text.gd")


class ArtError(BalanceLabError):
    """The error for a binary file that is a mesh, a texture or the like."""


def check_is_text(path: str) -> None:
    if text := AS_TEXT.get(Path(path).suffix.lower()):
        hint = f"Save it as {text} in the editor first."
        raise BalanceLabError("a binary file cannot be edited or copied", file=path, hint=hint)


@functools.cache
def _store() -> Store:
    return Store("binary", hashlib.sha256(_CONVERTER.read_bytes()).hexdigest()[:32])


def _key(path: str, content: bytes) -> str:
    return hashlib.sha256(path.encode(errors="surrogateescape") + b"\0" + content).hexdigest()


class BinaryFiles:
    """A converter that starts Godot once for many files, and keeps the results by content."""

    def __init__(self, godot: str | None = None) -> None:
        self.godot = godot
        self.contents: dict[str, bytes] = {}  # of those whose text was asked for
        self._results: dict[str, dict[str, Any]] = {}

    def text(self, path: str, content: bytes, others: Iterable[tuple[str, bytes]]) -> str:
        """`others` are converted too, if Godot has to be started."""
        self.contents[path] = content
        if not self._has(key := _key(path, content)):
            try:
                self._convert(find_godot(self.godot).path, (path, content), others)
            except (BalanceLabError, OSError) as error:
                why = error.message if isinstance(error, BalanceLabError) else str(error)
                hint = "Name Godot in the GODOT variable, or save the file as .tres or .tscn."
                message = f"a binary file is read through Godot: {why}"
                raise BalanceLabError(message, file=path, hint=hint) from None
        result = self._results[key]
        if "text" in result:
            return str(result["text"])
        del self.contents[path]
        if result.get("is_art"):
            raise ArtError(result["error"], file=path)
        hint = "Save it as .tres or .tscn in the editor."
        raise BalanceLabError(f"it is not read: {result['error']}", file=path, hint=hint)

    def _has(self, key: str) -> bool:
        if key not in self._results and (stored := _store().get(key)):
            self._results[key] = json.loads(stored)
        return key in self._results

    def _convert(
        self, godot: str, first: tuple[str, bytes], others: Iterable[tuple[str, bytes]]
    ) -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            project, pending = Path(scratch, "project"), {}
            for path, content in chain([first], others):
                if not self._has(key := _key(path, content)):
                    pending[key], copy = path, project / path.removeprefix("res://")
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(content)
            (project / "project.godot").write_bytes(b"config_version=5\n")
            (project / _CONVERTER.name).write_bytes(_CONVERTER.read_bytes())
            while pending:
                _run(godot, project, pending)
                for key in list(pending):
                    del pending[key]
                    if not self._collect(project, key):  # the next start goes on after this one
                        self._results[key] = {"error": "Godot stopped as it loaded the file"}
                        break

    def _collect(self, project: Path, key: str) -> bool:
        with suppress(OSError, ValueError):
            written = (project / f"{key}.json").read_bytes()
            if result := json.loads(written, strict=False):
                self._results[key] = result
                if "text" in result or "is_art" in result:  # a newer Godot may load the others
                    _store().put(key, json.dumps(result).encode())
        return key in self._results


def _run(godot: str, project: Path, files: Mapping[str, str]) -> None:
    (project / "files.json").write_bytes(json.dumps(files).encode())
    options = ["--headless", "--disable-crash-handler", "--path", str(project)]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(
            [godot, *options, "-s", _CONVERTER.name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=private_environment(project.parent / "home"),
            timeout=TIMEOUT,
        )
