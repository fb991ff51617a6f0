"""The JSON Schema of each document, as shipped in schemas/."""

import json
from pathlib import Path
from typing import Any

SCHEMAS = Path(__file__).parent / "schemas"


def document_name(command: str) -> str:
    """The stem of a command's saved result and of its schema."""
    return command.replace(" ", "_").replace("-", "_")


def has_schema(command: str) -> bool:
    return document_name(command) in {path.stem for path in SCHEMAS.iterdir()}


def shipped_schema(command: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((SCHEMAS / f"{document_name(command)}.json").read_bytes())
    return schema


def schema_fault(command: str, document: Any) -> str:
    """The first way in which a document breaks the command's schema. Else empty."""
    import jsonschema

    for error in jsonschema.Draft202012Validator(shipped_schema(command)).iter_errors(document):
        return f"at {error.json_path}, {error.message[-200:]}"
    return ""
