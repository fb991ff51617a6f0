"""`--out DIR`: COMMAND.json and its tables for each command that saved there, and meta.json."""

import platform
import tempfile
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance_lab import __version__
from balance_lab.errors import BalanceLabError
from balance_lab.files import write_atomically, writing
from balance_lab.lab.stored import read_json, too_new
from balance_lab.results import strict_json
from balance_lab.results.documents import MetaResult, Saved
from balance_lab.results.schema import document_name, has_schema

if TYPE_CHECKING:
    from balance_lab.results.run_log import RunLog

META_NAME = "meta.json"


def prepare(folder: Path) -> None:
    """Fail now, and not after hours of play, if nothing can be saved there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if folder.is_file() else error.strerror
        raise BalanceLabError(f"cannot save results in '{folder}': {cause}") from None
    _read_meta(folder)
    # Godot's editor would import each CSV file as a translation.
    in_game = any((parent / "project.godot").is_file() for parent in folder.resolve().parents)
    if in_game and not any(folder.iterdir()):
        (folder / ".gdignore").touch()


@writing()
def save(
    folder: Path,
    result: Mapping[str, Any],
    arguments: Sequence[str],
    started: float,
    runs: "RunLog | None",
    extra_files: Mapping[str, bytes],
) -> None:
    """What an earlier result of this command left, and this one lacks, is removed."""
    for name, content in extra_files.items():
        write_atomically(folder / name, content)
    stem = document_name(result["command"])
    name = f"{stem}.json"
    write_atomically(folder / name, strict_json.dumps(result).encode())
    if has_schema(stem):
        _save_tables(folder, result, stem)
    parquet = folder / f"{stem}_runs.parquet"
    if runs and runs.count:
        runs.save(parquet)
    else:
        parquet.unlink(missing_ok=True)
    meta = _read_meta(folder)
    meta["results"][name] = Saved(
        balance_lab_version=__version__,
        python_version=platform.python_version(),
        system=platform.platform(),
        arguments=list(arguments),
        working_directory=str(Path.cwd()),
        started=datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
        seconds=round(time.time() - started, 3),
    )
    write_atomically(folder / META_NAME, strict_json.dumps(meta).encode())


def holds_results(folder: Path) -> bool:
    try:
        return bool(_read_meta(folder)["results"])
    except (BalanceLabError, OSError):
        return False


def _save_tables(folder: Path, result: Mapping[str, Any], stem: str) -> None:
    from balance_lab.results.csv_file import csv_bytes
    from balance_lab.results.tables import tables_of

    for table in tables_of(result, stem):
        if table.present:
            write_atomically(folder / f"{table.name}.csv", csv_bytes(table))
        else:
            (folder / f"{table.name}.csv").unlink(missing_ok=True)


def _read_meta(folder: Path) -> MetaResult:
    path = folder / META_NAME
    if not path.exists():
        return MetaResult(schema_version=1, command="meta", results={})
    hint = "--out will not replace it. Name another folder."
    found = read_json(path, str(path), hint)
    match found:
        case {"schema_version": 1, "command": "meta", "results": dict(results)}:
            return MetaResult(schema_version=1, command="meta", results=results)
    cause = too_new(found) or "balance_lab did not write this file"
    raise BalanceLabError(cause, file=str(path), hint=hint)
