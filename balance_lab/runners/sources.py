"""The files of a Godot project that can change how it plays, and their hashes."""

import fnmatch
import glob
import hashlib
import json
import os
import re
import time
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from balance_lab.cache import cache_dir
from balance_lab.errors import BalanceLabError
from balance_lab.runners.dock_marks import DOCK_FOLDER, without_dock
from balance_lab.runners.named_files import Mentions

MAX_FILES = 500_000
IMPORTED_FOLDER = ".godot/imported"

_SNIFFED_BYTES = 8000
_TEXT = {".gd", ".tres", ".tscn", ".godot", ".cfg", ".json", ".csv", ".tsv", ".txt", ".gdshader"}
_TEXT |= {".svg", ".xml", ".yaml", ".yml", ".ini", ".toml", ".cs", ".gdextension"}
_RESOURCES = {".tres", ".tscn", ".res", ".scn"}
# The editor writes these when it opens a project, so two checkouts of one commit may differ there.
_GENERATED = {".import", ".uid", ".translation"}
# Reports and models are among these, so they count only in a game that could name them.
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
# Our records, and what a system leaves in any folder, would keep a record from ever holding.
_LOCAL = re.compile(r"^golden/|(\.tmp|\.pyc|Thumbs\.db|desktop\.ini)$")
_LFS_POINTER = b"version https://git-lfs"
# Any Godot imports with these by itself, but for a .blend file. Others need the user's editor.
_BUILT_IN_IMPORTER = re.compile(
    rb'^importer="(texture|\w+_texture|texture_atlas|image|bitmap|svg|font_data_\w+|scene'
    rb'|animation_library|wavefront_obj|wav|oggvorbisstr|mp3|glsl|csv_translation|keep|skip)"',
    re.MULTILINE,
)
_PRODUCT = re.compile(rb'"res://\.godot/imported/([^"/]+-[0-9a-f]{32})\.')
_LOCALE_VARIABLES = {"LANG", "LANGUAGE", "LC_ALL", "TZ"}


@dataclass(frozen=True)
class SourceFile:
    """What is known of one file without keeping it."""

    digest: str  # of the content, with one kind of line end
    size: int
    affects_play: bool  # in any game. The others do only in one that reads them
    stateful: bool = False  # whether, once loaded, it can carry something from run to run
    import_facts: str = ""  # changes when Godot must import the project again
    is_lfs_pointer: bool = False

    @property
    def uid(self) -> str:
        return self.import_facts if self.import_facts.startswith("uid://") else ""

    @property
    def exact(self) -> str:
        """Tells line ends apart, as a script that splits a file into lines does."""
        return f"{self.digest}-{self.size}"


@dataclass(frozen=True)
class Sources:
    """All that a run of a project can read. A file that is not here is not in its private copy."""

    root: Path
    files: Mapping[str, SourceFile]  # by relative posix path
    # Of the files that affect play in no other game, those that this one names, or could.
    named: frozenset[str]
    within_reach: frozenset[str]
    named_pointers: Sequence[str]  # of Git LFS, to data. One to an asset fails as it is loaded
    # What only the user's editor can import: for each such file, what it made under .godot.
    editor_imports: Mapping[str, Mapping[str, SourceFile]]
    variables: Mapping[str, str]  # of the environment, and the date, as far as a script could ask

    def source_hash(self, patches: Mapping[str, bytes]) -> str:
        """The same for every checkout of a game, on any machine."""
        digests = {name: file.digest for name, file in self.files.items() if file.affects_play}
        digests |= {name: _digest(without_dock(name, content)) for name, content in patches.items()}
        kept = (name for name in digests if PurePosixPath(name).suffix not in _GENERATED)
        return _hash_by_name({name: digests[name] for name in kept})

    def named_files_hash(self) -> str:
        """As portable, and of the files that `source_hash` passes over but the game names."""
        return _hash_by_name({name: self.files[name].digest for name in self.named})

    def exact_facts(self, patches: Mapping[str, bytes]) -> dict[str, str]:
        """Of each file that a run could read here. A new tolerance for `calibrate` changes none."""
        facts = {name: file.exact for name, file in self.readable().items() if name != _CELLS_FILE}
        return facts | {name: f"{_digest(new)}-{len(new)}" for name, new in patches.items()}

    def exact_hash(self, patches: Mapping[str, bytes], but: Collection[str] = ()) -> str:
        """Of all that a run could read. Of the files in `but`, only the names and uids count."""
        facts = self.exact_facts(patches)
        facts |= {name: self.files[name].uid for name in but}
        return hash_of([_hash_by_name(facts), _hash_by_name(self.variables)])

    def import_hash(self) -> str:
        facts = {name: file.import_facts for name, file in self.files.items()}
        facts |= {name: self.files[name].exact for name in self.editor_imports}
        facts |= {name: file.exact for name, file in self._products().items()}
        return _hash_by_name({name: fact for name, fact in facts.items() if fact})

    def readable(self) -> dict[str, SourceFile]:
        reached = self.within_reach
        own = {name: one for name, one in self.files.items() if one.affects_play or name in reached}
        return own | self._products()

    def differs_on_the_side(self) -> bool:
        """Whether what is read, but is no part of most games, has changed since the scan."""
        try:
            return self.editor_imports != dict(_editor_imports(self.root, self.files)) or any(
                _file_digest(self.root / name) != self.files[name].digest
                for name in self.within_reach
            )
        except OSError:
            return True

    def _products(self) -> dict[str, SourceFile]:
        return {name: one for made in self.editor_imports.values() for name, one in made.items()}


def _hash_by_name(digests: Mapping[str, str]) -> str:
    # A Mac may spell an accent in a name as two characters, and git as one.
    pairs = sorted((normalize("NFC", name), digest) for name, digest in digests.items())
    return hash_of(f"{name}\0{digest}" for name, digest in pairs)


def hash_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="surrogateescape")).hexdigest()


def scan(root: Path, exclude: Sequence[str] = ()) -> Sources:
    patterns = [pattern.removeprefix("res://").rstrip("/") for pattern in exclude]
    files, mentions = {}, Mentions()
    try:
        for name in walk(root, patterns):
            files[name] = describe(root, name, mentions)
            if len(files) > MAX_FILES:
                raise BalanceLabError(
                    f"the project has over {MAX_FILES:,} files",
                    file=str(root),
                    hint="List what the game does not need in `exclude` under [engine].",
                )
        return _sources_of(root, files, mentions)
    except OSError as error:
        raise BalanceLabError(
            f"cannot be read: {error.strerror}",
            file=error.filename,
            hint="If the game does not need it, list it in `exclude` under [engine].",
        ) from None


def _sources_of(root: Path, files: dict[str, SourceFile], mentions: Mentions) -> Sources:
    doubtful = {name for name, file in files.items() if not file.affects_play}
    pointers = {name for name, file in files.items() if file.is_lfs_pointer}
    pointers -= {name for name in pointers if f"{name}.import" in files and name[-4:] != ".csv"}
    named, within_reach = mentions.reach(doubtful | pointers, files.keys() - doubtful - pointers)
    # An empty file can be a flag, by any name. One of JSON is about to be this command's output.
    empty = {name for name in doubtful if not files[name].size and not name.endswith(".json")}
    for name in within_reach & doubtful | empty:
        files[name] = replace(files[name], digest=_file_digest(root / name))
    asked = _LOCALE_VARIABLES | (mentions.words if mentions.reads_environment else set())
    variables = {name: os.environ[name] for name in asked if name in os.environ}
    if mentions.reads_calendar:  # as for a daily challenge. No variable's name has a "=" in it
        variables["=date"] = time.strftime("%Y-%m-%d")
    return Sources(
        root,
        files,
        frozenset(name for name in named & doubtful if not _LOCAL.search(name)),
        frozenset(within_reach | empty),
        sorted(named & pointers),
        dict(_editor_imports(root, files)),
        variables,
    )


def _editor_imports(
    root: Path, files: Mapping[str, SourceFile]
) -> Iterator[tuple[str, dict[str, SourceFile]]]:
    for name in files:
        settings = (root / f"{name}.import").read_bytes() if f"{name}.import" in files else b""
        if settings and (
            name.lower().endswith(".blend") or not _BUILT_IN_IMPORTER.search(settings)
        ):
            yield (
                name,
                {product: describe(root, product) for product in products_in(root, settings)},
            )


def products_in(project: Path, import_settings: bytes) -> Iterator[str]:
    """The files under .godot that an import with this .import file has made."""
    for stem in set(_PRODUCT.findall(import_settings)):
        pattern = f"{glob.escape(stem.decode(errors='replace'))}.*"
        yield from (
            f"{IMPORTED_FOLDER}/{one.name}" for one in (project / IMPORTED_FOLDER).glob(pattern)
        )


def is_bystander(path: Path) -> bool:
    return path.suffix.lower() in _BYSTANDERS or path.name in _UNPLAYED_FILES


def describe(folder: Path, name: str, mentions: Mentions | None = None) -> SourceFile:
    """`mentions` takes in the file's text, if it is the game's."""
    path = folder / name
    suffix, stat = path.suffix.lower(), path.stat()
    size = stat.st_size
    if is_bystander(path):
        return SourceFile(f"{size}-{stat.st_mtime_ns}", size, False)
    with path.open("rb") as stream:
        head = stream.read(_SNIFFED_BYTES)
        content = head + stream.read() if suffix in _TEXT or _is_text(head) else b""
    if len(content) == size:
        content = without_dock(name, content)
        digest, size = _digest(content), len(content)
    else:
        digest = _file_digest(path)
    affects_play, stateful, facts = True, suffix in _RESOURCES, digest
    if suffix not in _TEXT:
        # An empty file may be this very command's redirected output.
        affects_play = bool(head) and not (suffix == ".zip" and _is_own_archive(path))
    elif suffix == ".gd":
        declared = b"".join(_DECLARATION.findall(content)) if b"class_name" in content else b""
        facts = declared.decode(errors="replace")
        stateful = re.search(rb"\bstatic\s+var\b", content) is not None
    elif suffix in _RESOURCES:
        uid = re.match(rb'[^\]]*uid="([^"]*)', content)
        facts = uid[1].decode(errors="replace") if uid else ""
    elif suffix in (".json", ".txt", ".toml"):
        affects_play = bool(content) and not _OWN_DOCUMENT.match(content)
        stateful, facts = affects_play and suffix == ".json", ""
    else:
        affects_play = not _OWN_SHEET.match(content)
    if mentions and affects_play and suffix not in _GENERATED and name != _CELLS_FILE:
        mentions.add(content, is_script=suffix == ".gd" or b"script/source" in content)
    return SourceFile(digest, size, affects_play, stateful, facts, head.startswith(_LFS_POINTER))


def _file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        is_text = _is_text(stream.read(_SNIFFED_BYTES))
        stream.seek(0)
        return (
            _digest(stream.read()) if is_text else hashlib.file_digest(stream, "sha256").hexdigest()
        )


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
        if prefix == f"{DOCK_FOLDER}/" and names >= {".gdignore", "plugin.cfg"}:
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
