"""balance_lab.toml and its includes as one validated table that remembers its lines."""

import glob
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar, cast, get_args, get_origin

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.folder import composed
from balance_lab.plan.lines import KeyPath, key_lines
from balance_lab.plan.validation import BACKSLASH_HINT, faults, key_name

PLAN_NAME = "balance_lab.toml"
MAX_BYTES = 1_000_000
MAX_DEPTH = 32

T = TypeVar("T")


@dataclass(frozen=True)
class Document:
    """The plan's sections as they are written, and the place of each key."""

    sections: dict[str, Any] = field(default_factory=dict)
    places: dict[KeyPath, Place] = field(default_factory=dict)

    def place(self, *path: str | int) -> Place:
        """Where a key is written, or else the nearest table around it."""
        while path and path not in self.places:
            path = path[:-1]
        return self.places.get(path, Place(PLAN_NAME, None))

    def error(self, path: KeyPath, message: str, hint: str = "") -> BalanceLabError:
        return self.place(*path).error(message, hint)

    def section(self, name: str) -> Mapping[str, Any]:
        table: Mapping[str, Any] = self.sections.get(name, {})
        return table

    def read(self, name: str, kind: type[T]) -> T:
        return typed(kind, self.section(name))

    def optional(self, name: str, kind: type[T]) -> T | None:
        return self.read(name, kind) if name in self.sections else None

    def identity(self, without: str) -> dict[str, Any]:
        """All but one section, as written. Saved searches are known by a hash of this."""
        left_out = (without, "experiment")  # which bears on no other command
        return {name: part for name, part in self.sections.items() if name not in left_out}


def typed(kind: type[T], value: Any) -> T:
    """A validated value as `kind`: a dataclass for a table, whose defaults fill the keys left out.

    A tuple also takes one bare item, a `str` also a number, and a field `from_` the key `from`.
    """
    origin, parts = get_origin(kind), get_args(kind)
    if is_dataclass(kind):
        keys = {one.name.rstrip("_"): one for one in fields(kind)}
        value = kind(**{keys[k].name: typed(keys[k].type, one) for k, one in value.items()})  # type: ignore[arg-type]
    elif origin in (Mapping, dict):
        value = {key: typed(parts[1], one) for key, one in value.items()}
    elif origin is tuple:
        value = tuple(typed(parts[0], one) for one in listed(value))
    elif parts[1:] == (NoneType,):
        value = typed(parts[0], value)
    return cast(T, str(value) if kind is str else value)


def listed(value: Any) -> list[Any]:
    """A key that takes one item or a list of them."""
    return value if isinstance(value, list) else [value]


def read_document(
    root: Path, drafts: Mapping[str, str] | None = None
) -> tuple[Document, list[str]]:
    """The plan in `root`, and the files that it was read from, relative to `root`.

    `drafts` has texts that are not saved yet, by the names of their files.
    """
    drafts = drafts or {}
    document = read_file(root, PLAN_NAME, drafts.get(PLAN_NAME))
    files = [PLAN_NAME]
    for index, pattern in enumerate(listed(document.sections.get("include", []))):
        found = glob.glob(pattern.replace("\\", "/"), root_dir=root, recursive=True)  # noqa: PTH207
        names = sorted(Path(name).as_posix() for name in found if (root / name).is_file())
        if not names:
            raise document.error(
                ("include", index),
                f"include '{pattern}' matches no file",
                f"Paths are relative to the folder of {PLAN_NAME}.",
            )
        for name in names:
            if name not in files:
                files.append(name)
                _merge(document, read_file(root, name, drafts.get(name)))
    return document, files


def read_file(root: Path, name: str, draft: str | None = None) -> Document:
    path = root / name
    try:
        if (path.stat().st_size if draft is None else len(draft)) > MAX_BYTES:
            raise BalanceLabError(f"a plan file may have {MAX_BYTES:,} bytes at most", file=name)
        text = composed(path.read_text(encoding="utf-8-sig") if draft is None else draft)
        sections = tomllib.loads(text)
        _check_depth(sections, 0)
    except OSError as error:
        raise BalanceLabError(f"cannot be read: {error.strerror}", file=name) from None
    except UnicodeDecodeError:
        raise BalanceLabError("is not UTF-8 text", file=name, hint="Save it as UTF-8.") from None
    except RecursionError:
        message = f"tables and lists may nest {MAX_DEPTH} deep at most"
        raise BalanceLabError(message, file=name) from None
    except ValueError as error:
        raise _syntax_error(str(error), name, text) from None
    document = Document(sections, {key: Place(name, at) for key, at in key_lines(text).items()})
    found = [document.error(one.path, one.message, one.hint) for one in faults(sections)]
    if found:
        raise min(found, key=lambda error: error.line or 0)
    return document


def _check_depth(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, depth + 1)


def _syntax_error(message: str, name: str, text: str) -> BalanceLabError:
    lines = text.rstrip("\n").split("\n")
    found = re.search(r"\(at line (\d+)", message)
    line = min(int(found[1]), len(lines)) if found else len(lines)
    cause = message.partition(" (at ")[0]
    if cause.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        cause = "a name is defined twice"
    hint = lines[line - 1].strip()[:200]
    if "\\" in hint:
        hint += f"\n{BACKSLASH_HINT}"
    elif "\xa0" in lines[line - 1]:
        hint += "\nThe line has a no-break space. Type a plain one in its place."
    return BalanceLabError(f"not valid TOML: {cause}", file=name, line=line, hint=hint)


def _merge(whole: Document, part: Document) -> None:
    """Add an included file. Lists of tables grow, and sections gain names."""
    offsets: dict[str | int, int] = {}
    for name, section in part.sections.items():
        if name in ("include", "project"):
            raise part.error((name,), f"'{name}' belongs in {PLAN_NAME}, not in an included file")
        if name not in whole.sections or name == "schema_version":
            whole.sections[name] = section
        elif isinstance(section, list):
            offsets[name] = len(whole.sections[name])
            whole.sections[name] += section
        elif not isinstance(section, dict):
            raise _defined_twice(whole, part, (name,))
        else:
            for key, value in section.items():
                if key in whole.sections[name]:
                    raise _defined_twice(whole, part, (name, key))
                whole.sections[name][key] = value
    for path, place in part.places.items():
        if path[0] in offsets and len(path) > 1:
            path = (path[0], int(path[1]) + offsets[path[0]], *path[2:])
        whole.places.setdefault(path, place)


def _defined_twice(whole: Document, part: Document, path: KeyPath) -> BalanceLabError:
    return part.error(
        path, f"{key_name(path)} is defined twice", f"It is also at {whole.place(*path)}."
    )
