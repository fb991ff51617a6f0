"""A Godot project's folder: its files as they were first read, and the indexes over them."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.gdscript import declared_class_name
from balance_lab.formats.resource_text import parse_settings
from balance_lab.formats.terms import Source, Term
from balance_lab.gamedata.binary_files import AS_TEXT, ArtError, BinaryFiles

MAX_FILE_BYTES = 64 * 2**20
RESOURCE_SUFFIXES = (".tres", ".tscn")
SCRIPT_SUFFIXES = (".gd", ".cs")
TABLE_SUFFIXES = (".json", ".csv", ".tsv")
JSON_SUFFIXES = (".json", ".pandora")
CONFIG_SUFFIXES = (".cfg", ".ini", ".godot")
DATA_SUFFIXES = (*TABLE_SUFFIXES, ".pandora", *CONFIG_SUFFIXES)
READ_SUFFIXES = (*RESOURCE_SUFFIXES, *AS_TEXT, *SCRIPT_SUFFIXES, *DATA_SUFFIXES)

_UID = re.compile(r"uid://[a-z0-9]+")
_HEADING_UID = re.compile(r'\[gd_[^\]]*?\buid="(uid://[a-z0-9]+)"')
_CSHARP_TYPE = re.compile(r"\b(?:class|enum|struct|record)\s+@?(?=(\w+)\s*[{:(<;/#])")
_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[[^\]/]+\])")
_Parsed = TypeVar("_Parsed")


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def text_suffix(path: str) -> str:
    """That of the text which the file is read as."""
    return AS_TEXT.get(suffix(path), suffix(path))


def natural(path: str) -> list[str | int]:
    """A sort key that puts level_2 before level_10."""
    parts = re.split(r"([0-9]{1,18})", path)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def composed(name: str) -> str:
    """macOS may store an accent apart from its letter, where a keyboard types them as one."""
    return unicodedata.normalize("NFC", name)


def matcher(pattern: str) -> re.Pattern[str]:
    """Of paths: `*` stays between two slashes, and `**` does not."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = [
        wildcards.get(piece, piece.replace("[!", "[^")) if index % 2 else re.escape(piece)
        for index, piece in enumerate(_WILDCARD.split(re.sub(r"\*{3,}", "**", composed(pattern))))
    ]
    try:
        return re.compile("".join(pieces))
    except re.error as error:
        raise BalanceLabError(f"cannot read the pattern '{pattern}': {error.msg}") from None


def _read_bytes(file: Path, name: str) -> bytes:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BalanceLabError(f"files over {MAX_FILE_BYTES >> 20} MB are not read", file=name)
        return file.read_bytes()
    except OSError as error:
        raise BalanceLabError(f"cannot be read: {error.strerror}", file=name) from None


def read_text(file: Path, name: str) -> str:
    """The file's text with its line ends as they are. Errors call it `name`."""
    try:
        return _read_bytes(file, name).decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        hint = 'Save it as UTF-8. In a spreadsheet program that is "CSV UTF-8".'
        raise BalanceLabError("this is not UTF-8 text", file=name, line=line, hint=hint) from None


class Folder:
    """A cache of a project's files, shared with its what-ifs so that none is parsed twice."""

    def __init__(self, root: Path, added: Mapping[str, str] | None = None) -> None:
        self.root = root
        self.added = dict(added or {})  # the text of files that exist only in memory
        self._sources = {path: Source(path, text) for path, text in self.added.items()}
        self._parsed: dict[str, Any] = {}
        self._uids: dict[str, str] = {}
        self.binary = BinaryFiles()

    def adding(self, added: Mapping[str, str]) -> "Folder":
        """With more files in memory. Those that have been read stay as they were read."""
        folder = Folder(self.root, {**self.added, **added})
        folder._sources |= self._sources
        folder._parsed |= self._parsed
        folder.binary = self.binary
        return folder

    def is_taken(self, path: str) -> bool:
        """Whether a new file could not have this name, here or where letter case does not count."""
        return composed(path).casefold() in self._alike or os.path.lexists(self.on_disk(path))

    def on_disk(self, path: str) -> Path:
        return self.root / path.removeprefix("res://")

    def exists(self, path: str) -> bool:
        return path in self._sources or os.path.isfile(self.on_disk(path))  # noqa: PTH113

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(path, self._read(path))
        return self._sources[path]

    def glance(self, path: str) -> Source:
        """The file, which is not kept for being looked at."""
        return self._sources.get(path) or Source(path, self._read(path))

    def contents_read(self) -> dict[Path, bytes]:
        texts = {path: one.text.encode() for path, one in self._sources.items()}
        return {self.on_disk(path): one for path, one in (texts | self.binary.contents).items()}

    def parsed(self, source: Source, parse: Callable[[Source], _Parsed]) -> _Parsed:
        if self._sources.get(source.path) is not source:
            return parse(source)
        if source.path not in self._parsed:
            self._parsed[source.path] = parse(source)
        result: _Parsed = self._parsed[source.path]
        return result

    def _read(self, path: str) -> str:
        if not self.exists(path):
            alike = [other for other in self.files if suffix(other) == suffix(path)]
            raise BalanceLabError("no such file", file=path, hint=suggest(path, alike))
        if suffix(path) in AS_TEXT:
            content = _read_bytes(self.on_disk(path), path)
            return self.binary.text(path, content, self._binary_contents())
        return read_text(self.on_disk(path), path)

    def is_art(self, path: str) -> bool:
        """Whether it is a binary mesh, texture or the like."""
        try:
            if suffix(path) in AS_TEXT:
                self.source(path)
        except BalanceLabError as error:  # any other is reported when something needs the file
            return isinstance(error, ArtError)
        return False

    def _binary_contents(self) -> Iterator[tuple[str, bytes]]:
        for path in self.glob("res://**"):
            if suffix(path) in AS_TEXT:
                with suppress(BalanceLabError):  # reported when something needs the file
                    yield path, _read_bytes(self.on_disk(path), path)

    @cached_property
    def files(self) -> list[str]:
        """What Godot's editor sees: no hidden folder, `.gdignore` folder or nested project."""
        found = list(self.added)
        seen = set()
        for folder, folders, names in os.walk(self.root, followlinks=True):
            relative = Path(folder).relative_to(self.root).as_posix()
            real = os.path.realpath(folder)
            ignored = relative != "." and (".gdignore" in names or "project.godot" in names)
            if ignored or real in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            prefix = "res://" if relative == "." else f"res://{relative}/"
            found += [prefix + name for name in names if not name.startswith(".")]
        return sorted(sorted(found), key=natural)

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        alike: dict[str, list[str]] = {}
        for path in self.files:
            alike.setdefault(composed(path).casefold(), []).append(path)
        return alike

    def listed_as(self, path: str) -> str:
        """The file's own name, whatever the letter case and the form of the accents.

        Windows and macOS open it under any of those, and an edit to one must show in all.
        """
        alike = self._alike.get(composed(path).casefold(), [])
        return alike[0] if len(alike) == 1 else path

    def glob(self, pattern: str) -> list[str]:
        """`addons/` is left out unless the pattern starts with it."""
        fits = matcher(pattern).fullmatch
        with_addons = pattern.startswith("res://addons/")
        return [
            path
            for path in self.files
            if (path == pattern or fits(composed(path)))
            and (with_addons or not path.startswith("res://addons/"))
        ]

    def uid_of(self, path: str) -> str:
        if path not in self._uids:
            if suffix(path) in RESOURCE_SUFFIXES:
                found = _HEADING_UID.search(self._head(path))
                self._uids[path] = found[1] if found else ""
            else:
                found = _UID.search(self._head(f"{path}.uid") or self._head(f"{path}.import"))
                self._uids[path] = found[0] if found else ""
        return self._uids[path]

    def _head(self, path: str) -> str:
        if not self.exists(path):
            return ""
        try:
            with self.on_disk(path).open(encoding="utf-8", errors="replace") as file:
                return file.read(2048)
        except OSError:
            return ""

    @cached_property
    def _by_uid(self) -> dict[str, str]:
        owners = (path for path in self.files if suffix(path) not in (".uid", ".import"))
        return {uid: path for path in owners if (uid := self.uid_of(path))}

    def sharing_uid(self, uid: str) -> list[str]:
        """The files that have this uid, if they are several: one was copied outside the editor."""
        return self._repeated_uids.get(uid, []) if uid.startswith("uid://") else []

    @cached_property
    def _repeated_uids(self) -> dict[str, list[str]]:
        owners: dict[str, list[str]] = {}
        for path in self.files:
            if suffix(path) in (*RESOURCE_SUFFIXES, ".gd"):
                owners.setdefault(self.uid_of(path), []).append(path)
        return {uid: paths for uid, paths in owners.items() if paths[1:]}

    def locate(self, path: str, uid: str = "", beside: str = "res://") -> str:
        """Where a reference leads. A known uid beats the path, which may be relative."""
        if path.startswith("uid://"):
            return self._by_uid.get(path, path)
        if not path.startswith("res://"):
            path = posixpath.join(posixpath.dirname(beside.removeprefix("res://")), path)
        path = "res://" + posixpath.normpath("/" + path.removeprefix("res://")).lstrip("/")
        if self.exists(path):  # as for the engine, the file system decides whether case counts
            path = self.listed_as(path)
        return path if not uid or self.uid_of(path) == uid else self._by_uid.get(uid, path)

    @cached_property
    def class_names(self) -> dict[str, list[str]]:
        """The scripts that declare each `class_name`. More than one is the game's mistake."""
        names: dict[str, list[str]] = {}
        for path in self.files:
            try:
                name = suffix(path) == ".gd" and declared_class_name(self.source(path).text)
            except BalanceLabError:
                continue  # reported when something needs the script
            if name:
                names.setdefault(name, []).append(path)
        return names

    @cached_property
    def csharp_names(self) -> dict[str, list[str]]:
        """The C# scripts that seem to declare each type."""
        names: dict[str, list[str]] = {}
        for path in self.files:
            with suppress(BalanceLabError):  # reported when something needs the script
                text = self.source(path).text if suffix(path) == ".cs" else ""
                for name in set(_CSHARP_TYPE.findall(text)):
                    names.setdefault(name, []).append(path)
        return names

    @cached_property
    def settings(self) -> dict[str, Term]:
        path = "res://project.godot"
        return parse_settings(self.source(path)) if self.exists(path) else {}

    @cached_property
    def has_extensions(self) -> bool:
        return any(suffix(path) == ".gdextension" for path in self.files)
