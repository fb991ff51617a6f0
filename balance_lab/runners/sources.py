"""The files of a Godot project that can change how it plays, and their hashes."""

import fnmatch
import hashlib
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from balance_lab.cache import cache_dir
from balance_lab.errors import BalanceLabError

MAX_FILES = 500_000

_SNIFFED_BYTES = 8000
_TEXT = {".gd", ".tres", ".tscn", ".godot", ".cfg", ".json", ".csv", ".tsv", ".txt", ".gdshader"}
_TEXT |= {".svg", ".xml", ".yaml", ".yml", ".ini", ".toml", ".cs", ".gdextension"}
_RESOURCES = {".tres", ".tscn", ".res", ".scn"}
# The editor writes these when it opens a project, so two checkouts of one commit may differ there.
_GENERATED = {".import", ".uid", ".translation"}
# A game may show these, but its rules do not come from them. Reports and models are among them.
_BYSTANDERS = {".md", ".py", ".pyc", ".html", ".patch", ".log", ".sh", ".ps1", ".duckdb"}
_BYSTANDERS |= {".tmp"}  # Godot on Windows leaves these when a save is held up
_UNPLAYED_FILES = {
    "balance_lab.toml",
    "export_presets.cfg",
    "junit.xml",
    "Thumbs.db",
    "desktop.ini",
}
_CELLS_FILE = "golden/cells.json"
_OWN_DOCUMENT = re.compile(rb'\s*\{\s*"(schema_version": ?\d+,\s*"command|error": ?\{\s*"message)"')
_OWN_SHEET = re.compile(rb'(\xef\xbb\xbf)?address[,;]value\b.*\n"?res://.*::')  # of `params export`
_DECLARATION = re.compile(rb"^[^#\n]*\b(?:class_name|extends)\b.*", re.MULTILINE)


@dataclass(frozen=True)
class SourceFile:
    digest: str  # of the content, with one kind of line end
    affects_play: bool
    stateful: bool  # whether, once loaded, it can carry something from one run to the next
    import_facts: str  # changes when Godot must import the project again


@dataclass(frozen=True)
class Sources:
    root: Path
    files: Mapping[str, SourceFile]  # by relative posix path

    def source_hash(self, patches: Mapping[str, bytes]) -> str:
        """The same for every checkout of a game, on any machine."""
        digests = self._digests(patches)
        return hash_of(
            f"{name}\0{digest}"
            for name, digest in digests
            if PurePosixPath(name).suffix not in _GENERATED
        )

    def exact_hash(self, patches: Mapping[str, bytes]) -> str:
        """Also covers import settings. A new tolerance for `calibrate` changes no run."""
        digests = self._digests(patches)
        return hash_of(f"{name}\0{digest}" for name, digest in digests if name != _CELLS_FILE)

    def import_hash(self) -> str:
        facts = ((name, file.import_facts) for name, file in sorted(self.files.items()))
        return hash_of(f"{name}\0{fact}" for name, fact in facts if fact)

    def _digests(self, patches: Mapping[str, bytes]) -> list[tuple[str, str]]:
        digests = {name: file.digest for name, file in self.files.items() if file.affects_play}
        digests |= {name: _digest(content) for name, content in patches.items()}
        # A Mac may spell an accent in a name as two characters, and git as one.
        return sorted((normalize("NFC", name), digest) for name, digest in digests.items())


def hash_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="surrogateescape")).hexdigest()


def scan(root: Path, exclude: Sequence[str] = ()) -> Sources:
    patterns = [pattern.removeprefix("res://").rstrip("/") for pattern in exclude]
    files = {}
    try:
        for name in walk(root, patterns):
            files[name] = describe(root, name)
            if len(files) > MAX_FILES:
                raise BalanceLabError(
                    f"the project has over {MAX_FILES:,} files",
                    file=str(root),
                    hint="List what the game does not need in `exclude` under [engine].",
                )
    except OSError as error:
        raise BalanceLabError(
            f"cannot be read: {error.strerror}",
            file=error.filename,
            hint="If the game does not need it, list it in `exclude` under [engine].",
        ) from None
    return Sources(root, files)


def is_bystander(path: Path) -> bool:
    return path.suffix.lower() in _BYSTANDERS or path.name in _UNPLAYED_FILES


def describe(folder: Path, name: str) -> SourceFile:
    path = folder / name
    suffix = path.suffix.lower()
    if is_bystander(path):
        stat = path.stat()
        return SourceFile(f"{stat.st_size}-{stat.st_mtime_ns}", False, False, "")
    if suffix not in _TEXT:
        with path.open("rb") as stream:
            head = stream.read(_SNIFFED_BYTES)
            stream.seek(0)
            if _is_text(head):
                digest = _digest(stream.read())
            else:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
        # An empty file may be this very command's redirected output.
        affects_play = bool(head) and not (suffix == ".zip" and _is_own_archive(path))
        return SourceFile(digest, affects_play, suffix in _RESOURCES, digest)
    content = path.read_bytes()
    digest = _digest(content)
    if suffix == ".gd":
        facts = b"".join(_DECLARATION.findall(content)) if b"class_name" in content else b""
        static = re.search(rb"\bstatic\s+var\b", content) is not None
        return SourceFile(digest, True, static, facts.decode(errors="replace"))
    if suffix in _RESOURCES:
        uid = re.match(rb'[^\]]*uid="([^"]*)', content)
        return SourceFile(digest, True, True, uid[1].decode(errors="replace") if uid else "")
    if suffix in (".json", ".txt", ".toml"):
        affects_play = bool(content) and not _OWN_DOCUMENT.match(content)
        return SourceFile(digest, affects_play, affects_play and suffix == ".json", "")
    return SourceFile(digest, not _OWN_SHEET.match(content), False, digest)


def _is_own_archive(path: Path) -> bool:
    """One of `project pack`. A game's own mods may have a manifest.json too."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("manifest.json") as manifest:
            return bool(_OWN_DOCUMENT.match(manifest.read(200)))
    except (KeyError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False


def _is_text(content: bytes) -> bool:
    """As git judges it, since git on Windows gives every such file other line ends."""
    return b"\0" not in content[:_SNIFFED_BYTES]


def _digest(content: bytes) -> str:
    same_everywhere = content.replace(b"\r\n", b"\n") if _is_text(content) else content
    return hashlib.sha256(same_everywhere).hexdigest()


def walk(root: Path, exclude: Sequence[str]) -> Iterator[str]:
    pending = [("", frozenset({root.resolve(), cache_dir("").resolve()}))]
    while pending:
        prefix, above = pending.pop()
        with os.scandir(root / prefix) as listing:
            entries = list(listing)
        names = {entry.name for entry in entries}
        # A Python environment, saved results and a project within the project are not the game.
        saved = _saved_results(root / prefix) if "meta.json" in names else None
        if prefix and (names & {"pyvenv.cfg", "project.godot"} or (saved and ".gdignore" in names)):
            continue
        for entry in entries:
            name = prefix + entry.name
            hidden = entry.name.startswith(".") and entry.name != ".gdignore"
            if hidden or any(fnmatch.fnmatchcase(name, pattern) for pattern in exclude):
                continue
            if entry.is_file():
                if not (saved and saved.fullmatch(entry.name)):
                    yield name
            elif entry.is_dir() and entry.name not in ("__pycache__", "node_modules"):
                real = Path(entry.path).resolve()
                if real not in above:  # a link may lead back up, and the cache may be in here
                    pending.append((f"{name}/", above | {real}))


def _saved_results(folder: Path) -> re.Pattern[str] | None:
    """The names that `--out` wrote here. The folder may hold some of the game too."""
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    match meta:
        case {"command": "meta", "results": dict(results)}:
            stems = "|".join(re.escape(name.removesuffix(".json")) for name in results)
            return re.compile(rf"meta\.json|({stems})(\.json|(_\w+)?\.(csv|parquet))")
    return None
