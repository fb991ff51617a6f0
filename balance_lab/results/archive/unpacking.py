"""`project check` and `project unpack`. Every fault is found before anything is written."""

import hashlib
import json
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path

import jsonschema

from balance_lab.errors import BalanceLabError
from balance_lab.files import create_all, recover
from balance_lab.lab.documents import Header
from balance_lab.lab.stored import refuse_newer
from balance_lab.results.archive import manifest
from balance_lab.results.archive.manifest import (
    MANIFEST_NAME,
    ArchiveFault,
    FaultKind,
    PackedFile,
    name_faults,
)
from balance_lab.results.archive.packed_plan import plan_faults
from balance_lab.results.schema import shipped_schema

# Others are unpacked with no bound on the memory that they take.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class ProjectCheckResult(Header):
    """What `project check` found in an archive."""

    archive: str  # its name
    passed: bool
    files: list[PackedFile]  # as its manifest lists them
    faults: list[ArchiveFault]


class ProjectUnpackResult(ProjectCheckResult):
    """An archive's check, and how many files `project unpack` wrote."""

    written: int  # a file that is there already, with the same bytes, is left alone


def check_archive(archive: str | Path) -> ProjectCheckResult:
    """List what is wrong with an archive. Faults are returned, and not raised."""
    files, _, faults = _examine(Path(archive))
    return _result("project check", Path(archive), files, faults)


def unpack_archive(archive: str | Path, folder: str | Path) -> ProjectUnpackResult:
    """Unpack all of it, or with any fault nothing. No file is ever replaced."""
    files, contents, faults = _examine(Path(archive))
    home = Path(folder).resolve()
    recover(home)
    faults += [fault for name in contents if (fault := _obstacle(home, name, contents[name]))]
    new = {name: one for name, one in contents.items() if not (faults or (home / name).exists())}
    create_all(home, new, "Unpack into an empty folder.")
    return {**_result("project unpack", Path(archive), files, faults), "written": len(new)}


def _result(
    command: str, archive: Path, files: list[PackedFile], faults: list[ArchiveFault]
) -> ProjectCheckResult:
    return ProjectCheckResult(
        schema_version=1,
        notices=[],
        command=command,
        archive=archive.name,
        passed=not faults,
        files=files,
        faults=faults,
    )


def _fault(kind: FaultKind, path: str, message: str) -> ArchiveFault:
    return ArchiveFault(kind=kind, path=path, message=message)


def _examine(path: Path) -> tuple[list[PackedFile], dict[str, bytes], list[ArchiveFault]]:
    """The manifest's files, the contents of those that are sound, and the faults."""
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise BalanceLabError(f"cannot be read: {error.strerror}", file=str(path)) from None
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise BalanceLabError("is not a zip archive, or is cut short", file=str(path)) from None
    with archive:
        entries = [one for one in archive.infolist() if not one.filename.endswith("/")]
        if len(entries) > manifest.MAX_FILES + 1:
            raise BalanceLabError(f"it has over {manifest.MAX_FILES:,} files", file=str(path))
        listing = next((one for one in entries if one.filename == MANIFEST_NAME), None)
        entries = [one for one in entries if one is not listing]
        faults = list(name_faults(one.filename for one in entries))
        misnamed = {fault["path"] for fault in faults}
        files = _listed(archive, listing, faults)
        contents = dict(_contents(archive, entries, faults))
    if files is None:
        return [], {}, faults
    present, wanted = {one.filename for one in entries}, {one["path"]: one for one in files}
    faults += [
        _fault("extra", name, "the manifest does not list it")
        for name in sorted(present - wanted.keys())
    ]
    sound = {}
    for one in files:
        name, content = one["path"], contents.get(one["path"])
        if name not in present:
            faults.append(_fault("missing", name, "the manifest lists it, but it is not there"))
        elif content is None:
            continue
        elif (len(content), hashlib.sha256(content).hexdigest()) != (one["size"], one["sha256"]):
            faults.append(_fault("hash", name, "its SHA-256 hash or size is not the manifest's"))
        elif name not in misnamed:
            sound[name] = content
    # A damaged archive would only give false faults of the plan.
    return files, sound, faults or list(plan_faults(sound))


def _listed(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo | None, faults: list[ArchiveFault]
) -> list[PackedFile] | None:
    if entry is None:
        message = "it is missing, so `project pack` did not make this archive"
    elif (content := _read(archive, entry, manifest.MAX_MANIFEST_BYTES, faults)) is None:
        return None
    else:
        try:
            return _parsed(content)
        except BalanceLabError as error:
            message = error.message
    faults.append(_fault("manifest", MANIFEST_NAME, message))
    return None


def _parsed(content: bytes) -> list[PackedFile]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BalanceLabError(f"not valid JSON: {error}") from None
    refuse_newer(document, MANIFEST_NAME)
    for wrong in jsonschema.Draft202012Validator(shipped_schema("manifest")).iter_errors(document):
        raise BalanceLabError(f"at {wrong.json_path}: {wrong.message[:200]}")
    files: list[PackedFile] = document["files"]
    return files


def _contents(
    archive: zipfile.ZipFile, entries: list[zipfile.ZipInfo], faults: list[ArchiveFault]
) -> Iterator[tuple[str, bytes]]:
    room = manifest.MAX_TOTAL_BYTES
    for entry in entries:
        limit = min(room, manifest.MAX_FILE_BYTES)
        room -= entry.file_size if entry.file_size <= limit else 0
        if (content := _read(archive, entry, limit, faults)) is not None:
            yield entry.filename, content


def _read(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int, faults: list[ArchiveFault]
) -> bytes | None:
    name = entry.filename
    if entry.file_size > limit:
        message = f"it has {entry.file_size:,} bytes, over the limit of {limit:,}"
        faults.append(_fault("oversized", name, message))
    elif stat.S_ISLNK(entry.external_attr >> 16):
        faults.append(_fault("path", name, "it is a link, which could leave the folder"))
    elif entry.compress_type not in _METHODS:
        faults.append(_fault("unreadable", name, "it is compressed, and not with deflate"))
    else:
        try:
            with archive.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except Exception as error:  # zipfile has no one class for a damaged entry
            faults.append(_fault("unreadable", name, f"it is damaged: {error}"))
    return None


def _obstacle(home: Path, name: str, content: bytes) -> ArchiveFault | None:
    path = home / name
    if not path.resolve().is_relative_to(home):
        return _fault("path", name, "a link in the folder would lead it outside")
    if any(parent.exists() and not parent.is_dir() for parent in path.parents):
        return _fault("exists", name, "a file stands where its folder would be")
    if not (path.exists() or path.is_symlink()):
        return None
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return None
    return _fault("exists", name, "the folder already has a different file of this name")
