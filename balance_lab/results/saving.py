"""`--out DIR`: COMMAND.json for each command that saved there, and one meta.json."""

import json
import platform
import tempfile
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from balance_lab import __version__
from balance_lab.errors import BalanceLabError
from balance_lab.files import write_atomically
from balance_lab.results import strict_json
from balance_lab.results.documents import MetaResult, Saved

META_NAME = "meta.json"


def document_name(command: str) -> str:
    """The stem of a command's saved result and of its schema."""
    return command.replace(" ", "_").replace("-", "_")


def prepare(folder: Path) -> None:
    """Fail now, and not after hours of play, if nothing can be saved there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if folder.is_file() else error.strerror
        raise BalanceLabError(f"cannot save results in '{folder}': {cause}") from None
    _read_meta(folder)


def save(folder: Path, result: Mapping[str, Any], arguments: Sequence[str], started: float) -> None:
    name = f"{document_name(result['command'])}.json"
    write_atomically(folder / name, strict_json.dumps(result).encode())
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


def _read_meta(folder: Path) -> MetaResult:
    path = folder / META_NAME
    try:
        found = json.loads(path.read_bytes())
    except FileNotFoundError:
        found = {"schema_version": 1, "command": "meta", "results": {}}
    except (ValueError, RecursionError):
        found = None
    match found:
        case {"schema_version": 1, "command": "meta", "results": dict(results)}:
            return MetaResult(schema_version=1, command="meta", results=results)
    raise BalanceLabError(
        "this version of balance_lab did not write this file, and will not replace it",
        file=str(path),
        hint="Give --out another folder.",
    )
