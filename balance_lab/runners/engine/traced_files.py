"""The files of which it is known whether a run has read them. Any other counts for every run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from balance_lab.runners.sources import Sources

_DATA = (".tres", ".tscn", ".json")
_IF_KEPT = (".csv", ".tsv")  # which Godot otherwise imports as translations
_IS_KEPT = re.compile(rb'^importer="(?:keep|skip)"', re.MULTILINE)
_READ_BEFORE_ANY_SCRIPT = "default_bus_layout.tres"
# Ways to a file's content that harness/reads.gd does not see. The last is folded into a constant.
_OPAQUE = re.compile(
    rb"\.copy(?:_absolute)?\(|\.rename(?:_absolute)?\(|\bOS\.(?:execute|create_process)"
    rb"|\b(?:get_dependencies|add_resource_format_loader|class_call_static|source_code)\b"
    rb"|\bFileAccess(?:[\s\\]+\.|\.\s)|= *FileAccess\b(?!\.)"
    rb"""|\bpreload\([^)]*(?:(?:\.tres|\.tscn|\.json|uid://\w+)\\?["']|\w)\s*\)"""
    rb"(?: +as +\w+\))?(?:\[|\.\w+\b(?!\())"
)
_RESOURCE_AS_TEXT = re.compile(rb"""^(?!.*(?<![\w.])(?:pre)?load\().*\.t(?:res|scn)\\?["']""", re.M)
_SUB_RESOURCE = re.compile(rb'^\[sub_resource [^\]]*\bid="?([^"\]\s]+)', re.MULTILINE)


class TracedFiles:
    """Those of one project: its text scenes, resources and tables, if nothing imports them."""

    def __init__(self, sources: Sources) -> None:
        settings = b"".join(
            (sources.root / name).read_bytes()
            for name in ("project.godot", "override.cfg")
            if name in sources.files
        )
        readable = sources.exact_facts({})
        has_extension = any(name.endswith(".gdextension") for name in sources.files)
        self.names = frozenset(
            name
            for name, file in sources.files.items()
            if not has_extension
            and name in readable
            and _is_plain_data(sources, name)
            and not any(
                word and f'{word}"'.encode(errors="replace") in settings
                for word in (f"res://{name}", file.uid)
            )
        )
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for name in sources.files:
            self._by_path[_folded(f"res://{name}")].append(name)
            self._by_file_name[_folded(PurePosixPath(name).name)].append(name)

    def among(self, paths: Iterable[str] | None) -> frozenset[str]:
        """Those that a run may have meant by these paths. None stands for every path."""
        if paths is None:
            return self.names
        return self.names.intersection(
            name
            for path in map(_folded, paths)
            for name in self._by_path.get(path)
            or self._by_file_name.get(re.split(r"[/\\]", path)[-1], [])
        )

    def can_be_reread(self, changed: Mapping[str, bytes]) -> bool:
        """Whether a process that holds nothing of these files would play them as a new one does."""
        scripted = any(b"script/source" in content for content in changed.values())
        return changed.keys() <= self.names and not scripted


def parts_of(name: str, content: bytes) -> list[str]:
    """The paths of a file's sub-resources, which Godot reuses while anything holds them."""
    return [
        f"res://{name}::{one.decode(errors='replace')}" for one in _SUB_RESOURCE.findall(content)
    ]


def opaque_files(folder: Path, names: Collection[str]) -> list[str]:
    """Once one of these is loaded, what a run reads is not known."""
    return [f"res://{name}" for name in sorted(names) if _is_opaque(folder / name)]


def _is_opaque(path: Path) -> bool:
    if path.suffix not in (".gd", ".tscn", ".tres"):
        return path.suffix in (".scn", ".res", ".cs", ".gdc")  # it may hold any code
    content = path.read_bytes()
    if path.suffix != ".gd" and b"script/source" not in content:
        return False
    as_settings = b"ConfigFile" in content and _RESOURCE_AS_TEXT.search(content)
    return bool(as_settings or _OPAQUE.search(content))


def _is_plain_data(sources: Sources, name: str) -> bool:
    if not name.endswith(_DATA + _IF_KEPT) or name == _READ_BEFORE_ANY_SCRIPT:
        return False
    if f"{name}.import" in sources.files:
        return bool(_IS_KEPT.search((sources.root / f"{name}.import").read_bytes()))
    return name.endswith(_DATA)


def _folded(path: str) -> str:
    """Some disks tell neither capitals nor the spellings of an accent apart."""
    return normalize("NFC", path).casefold()
