"""JSON that every parser accepts, in the same bytes on every system."""

import json
import math
import sys
from collections.abc import Mapping


def dumps(document: object, indent: int | None = 2) -> str:
    """ASCII only, so that no console encoding can change it. NaN and infinity become null."""
    return json.dumps(_strict(document), indent=indent, allow_nan=False) + "\n"


def print_document(document: object) -> None:
    # Bytes, because Windows would turn the line ends of text into CRLF.
    sys.stdout.flush()
    sys.stdout.buffer.write(dumps(document).encode())
    sys.stdout.buffer.flush()


def _strict(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
