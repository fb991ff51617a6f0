"""The JSON Schema of each document, as shipped in schemas/."""

import json
from pathlib import Path
from typing import Any

from balance_lab.results.saving import document_name

SCHEMAS = Path(__file__).parent / "schemas"


def shipped_schema(command: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((SCHEMAS / f"{document_name(command)}.json").read_bytes())
    return schema
