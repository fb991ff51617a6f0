"""Reading and writing the JSON files that outlive a release: results, records and manifests."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance_lab import __version__
from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all

SCHEMA_VERSION = 1
MAX_BYTES = 200_000_000


def read_json(path: Path, name: str, hint: str = "") -> Any:
    """`name` is what an error calls the file."""
    line = None
    try:
        if path.stat().st_size <= MAX_BYTES:
            return json.loads(path.read_bytes(), parse_constant=_finite, parse_float=_finite)
        cause = f"it has over {MAX_BYTES:,} bytes"
    except OSError as error:
        cause = f"cannot be read: {error.strerror}"
    except json.JSONDecodeError as error:
        cause, line = f"not valid JSON: {error.msg}", error.lineno
    except (ValueError, RecursionError) as error:
        cause = f"not valid JSON: {error}"
    raise BalanceLabError(cause, file=name, line=line, hint=hint)


def too_new(document: Any) -> str:
    """Why this release cannot read it, if a later one wrote it. Else empty."""
    match document:
        case {"schema_version": int(version)} if version > SCHEMA_VERSION:
            return (
                f"its schema_version is {version}, so it needs a newer balance_lab: "
                f"{__version__} reads only {SCHEMA_VERSION}"
            )
    return ""


def refuse_newer(document: Any, name: str) -> None:
    if cause := too_new(document):
        raise BalanceLabError(cause, file=name)


def refuse_to_replace_newer(root: Path, name: str) -> None:
    """A record that is missing or damaged may be replaced. A later release's would be lost."""
    try:
        document = read_json(root / name, name)
    except BalanceLabError:
        return
    if cause := too_new(document):
        raise BalanceLabError(cause, file=name, hint="Upgrade, or delete it to make it anew.")


def write_record(root: Path, name: str, document: Mapping[str, Any]) -> None:
    content = json.dumps(document, indent=2, allow_nan=False) + "\n"
    write_all(root, {name: content.encode()})


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"it holds the number {text[:20]}")
    return value
