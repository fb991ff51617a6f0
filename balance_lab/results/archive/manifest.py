"""The archive's list of its files, its limits, and the names that it may hold."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Literal, TypeAlias, TypedDict

from balance_lab.lab.documents import Header

MANIFEST_NAME = "manifest.json"
MAX_FILES = 20_000
MAX_FILE_BYTES = 500_000_000
MAX_TOTAL_BYTES = 1_000_000_000
MAX_MANIFEST_BYTES = 20_000_000

_UNPORTABLE = re.compile(
    r'.*[\x00-\x1f<>:"|?*\ud800-\udfff].*|.*[. ]|(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?',
    re.IGNORECASE | re.DOTALL,
)

FaultKind: TypeAlias = Literal[
    "manifest", "hash", "missing", "extra", "path", "oversized", "unreadable", "exists", "plan"
]


class PackedFile(TypedDict):
    """One file of an archive."""

    path: str
    size: int
    sha256: str


class ManifestResult(Header):
    """manifest.json, the first entry of an archive."""

    files: list[PackedFile]


class ArchiveFault(TypedDict):
    """One reason why an archive cannot be unpacked."""

    kind: FaultKind
    path: str
    message: str


def name_faults(names: Iterable[str]) -> Iterator[ArchiveFault]:
    """The names that would leave the folder, or would not unpack alike on every system."""
    names = list(names)
    folders = {_folded(str(up)) for name in names for up in PurePosixPath(name[:1024]).parents}
    seen = {MANIFEST_NAME}
    for name in names:
        message = _name_fault(name)
        if not message and (_folded(name) in seen or _folded(name) in folders):
            message = "another entry has this name, or one that differs only in letter case"
        seen.add(_folded(name))
        if message:
            yield ArchiveFault(kind="path", path=name, message=message)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _name_fault(name: str) -> str:
    parts = re.split(r"[/\\]", name)
    if ".." in parts or re.match(r"[/\\]|[A-Za-z]:", name):
        return "the path leaves the folder"
    if ".git" in map(str.lower, parts):
        return "the path leads into a repository's .git folder"
    if len(name) > 1024 or any(len(part.encode(errors="replace")) > 200 for part in parts):
        return "the path is too long"
    if "\\" in name or any(not part or _UNPORTABLE.fullmatch(part) for part in parts):
        return "not every system allows this name"
    return ""
