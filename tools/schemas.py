"""Writes the shipped JSON Schemas from the result types: `python -m tools.schemas [NAME...]`.

A result type is a TypedDict named `SomethingResult` that has a `schema_version`.
"""

import importlib
import inspect
import json
import pkgutil
import re
import sys
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, Required, get_args, get_origin, is_typeddict

from balance_lab.results.schema import SCHEMAS

PACKAGES = ("scaffold", "editing", "studies", "results", "views")
SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}

Schema = dict[str, Any]


def result_types() -> dict[str, type]:
    """By the name of their schema: ParamsExportResult is params_export."""
    found: dict[str, type] = {}
    for package in (importlib.import_module(f"balance_lab.{name}") for name in PACKAGES):
        for entry in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for item in vars(importlib.import_module(entry.name)).values():
                if _is_result_type(item):
                    words = re.findall("[A-Z][a-z0-9]*", item.__name__)[:-1]
                    if found.setdefault("_".join(words).lower(), item) is not item:
                        raise TypeError(f"two types are named {item.__name__}")
    return found


def _is_result_type(item: Any) -> bool:
    named = is_typeddict(item) and item.__name__.endswith("Result")
    return named and "schema_version" in item.__annotations__


def schema_for(document: type) -> Schema:
    """Objects stay open, since a later version may add fields."""
    known: dict[str, tuple[type, Schema]] = {}
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | _object(document, known)
    return schema | ({"$defs": {name: known[name][1] for name in sorted(known)}} if known else {})


def _object(kind: type, known: dict[str, tuple[type, Schema]]) -> Schema:
    hints = typing.get_type_hints(kind, include_extras=True)
    optional: frozenset[str] = kind.__optional_keys__  # type: ignore[attr-defined]
    return {
        "title": kind.__name__,
        **({"description": inspect.cleandoc(kind.__doc__)} if kind.__doc__ else {}),
        "type": "object",
        "required": [
            name
            for name, hint in hints.items()
            if name not in optional and get_origin(hint) is not NotRequired
        ],
        "properties": {name: _schema(hint, known) for name, hint in hints.items()},
    }


def _schema(hint: Any, known: dict[str, tuple[type, Schema]]) -> Schema:
    origin, parts = get_origin(hint), get_args(hint)
    if hint in (Any, object):
        return {}
    if hint in SCALARS:
        return {"type": SCALARS[hint]}
    if is_typeddict(hint):
        if hint.__name__ not in known:
            known[hint.__name__] = (hint, {})  # reserved first, for a type that contains itself
            known[hint.__name__][1].update(_object(hint, known))
        if known[hint.__name__][0] is not hint:
            raise TypeError(f"one document has two types named {hint.__name__}")
        return {"$ref": f"#/$defs/{hint.__name__}"}
    if origin in (Required, NotRequired):
        return _schema(parts[0], known)
    if origin is Literal:
        return {"enum": list(parts)}
    if origin in (typing.Union, types.UnionType):
        if all(part in SCALARS for part in parts):
            return {"type": sorted(SCALARS[part] for part in parts)}
        # Python caches equal unions, so their order depends on what was imported first.
        return {"anyOf": sorted((_schema(part, known) for part in parts), key=json.dumps)}
    if origin in (list, Sequence):
        return {"type": "array", "items": _schema(parts[0], known)}
    if origin in (dict, Mapping) and (parts[0] is str or get_origin(parts[0]) is Literal):
        return {"type": "object", "additionalProperties": _schema(parts[1], known)}
    raise TypeError(f"{hint} is not a JSON type: use lists, dicts with str keys and TypedDicts")


def main() -> None:
    for name, document in result_types().items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            text = json.dumps(schema_for(document), indent=2) + "\n"
            (SCHEMAS / f"{name}.json").write_bytes(text.encode())


if __name__ == "__main__":
    main()
