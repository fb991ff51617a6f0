"""The result documents in a folder. Each is known by what it holds, whatever its file is called."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from balance_lab.errors import BalanceLabError
from balance_lab.files import recover
from balance_lab.gamedata.folder import natural
from balance_lab.lab.stored import read_json, too_new
from balance_lab.results.saving import META_NAME
from balance_lab.results.schema import document_name, has_schema, schema_fault

MAX_FILES = 500

Status: TypeAlias = Literal["read", "damaged", "newer", "failed"]


@dataclass
class SavedFile:
    """A JSON file in a folder of results. `document` is empty unless the status is "read"."""

    file: str  # from the folder, with forward slashes
    status: Status
    command: str = ""  # as the stem of its schema
    reason: str = ""
    document: dict[str, Any] = field(default_factory=dict)


def read_folder(folder: Path) -> list[SavedFile]:
    """Its own results, then those of each folder in it that `--out` saved to."""
    recover(folder)
    try:
        inner = [path for path in folder.iterdir() if _was_saved_to(path)]
        for place in inner:
            recover(place)
        paths = [
            path
            for place in (folder, *sorted(inner, key=lambda one: natural(one.name)))
            for path in sorted(place.iterdir(), key=lambda one: natural(one.name))
            if path.suffix.lower() == ".json" and path.name != META_NAME and is_shown(path)
        ]
    except OSError as error:
        raise BalanceLabError(
            f"cannot read this folder: {error.strerror}",
            file=str(folder),
            hint="Name the folder that --out saved to.",
        ) from None
    if len(paths) > MAX_FILES:
        raise BalanceLabError(f"it holds over {MAX_FILES} JSON files", file=str(folder))
    found = (read_result(path, path.relative_to(folder).as_posix()) for path in paths)
    return [one for one in found if one]


def is_shown(path: Path) -> bool:
    """macOS leaves a hidden ._NAME beside each file that it copies to a stick or a share."""
    return path.is_file() and not path.name.startswith(".")


def _was_saved_to(path: Path) -> bool:
    try:
        return (path / META_NAME).is_file()
    except PermissionError:
        return False


def read_result(path: Path, name: str) -> SavedFile | None:
    """None for a file that is someone else's. One that cannot be parsed may have been ours."""
    try:
        document = read_json(path, name)
    except BalanceLabError as error:
        where = f" (line {error.line})" if error.line else ""
        return SavedFile(name, "damaged", reason=error.message + where)
    match document:
        case {"command": "error", "error": {"message": str(message)}}:
            return SavedFile(name, "failed", reason=f"the command that wrote it failed: {message}")
        case {"command": str(command), "schema_version": int()}:
            return _checked(name, document_name(command), document)
    if has_schema(path.stem) and path.stem != "manifest":
        return SavedFile(name, "damaged", reason="it lacks `command` or `schema_version`")
    return None


def _checked(name: str, command: str, document: dict[str, Any]) -> SavedFile:
    if too_new(document) or not has_schema(command):
        reason = too_new(document) or "its command is unknown here, so it needs a newer balance_lab"
        return SavedFile(name, "newer", command, reason)
    if fault := schema_fault(command, document):
        return SavedFile(name, "damaged", command, fault)
    return SavedFile(name, "read", command, document=document)
