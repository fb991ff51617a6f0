"""Checks a plan file against schemas/SECTION.json and words each fault for its author."""

import datetime
import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from balance_lab.cache import Store
from balance_lab.errors import nearest, suggest
from balance_lab.notices import Code
from balance_lab.plan.lines import KeyPath

if TYPE_CHECKING:
    from jsonschema import ValidationError

SCHEMAS = Path(__file__).parent / "schemas"

BACKSLASH_HINT = "Write a path with forward slashes: a backslash in quotes starts an escape."
_ESCAPED_PATH = re.compile(
    r"[\w:/.* -]*[\b\t\n\f\r][^.]*\.(tres|tscn|gd|json|[ct]sv|py|toml)(::.*)?"
)
_TYPE_NAMES = {
    "string": "text in quotes",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a table",
}
_RULES = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "minItems": "needs at least {} item(s)",
    "maxItems": "takes at most {} item(s)",
    "minLength": "must not be empty",
    "uniqueItems": "lists an item twice",
    "const": "must be {}",
}


class Fault(NamedTuple):
    """What is wrong with one key of a plan."""

    path: KeyPath
    message: str
    hint: str = ""
    is_unknown_key: bool = False


def key_name(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")


def faults(sections: Mapping[str, Any]) -> list[Fault]:
    """Importing jsonschema takes longer than all the rest, so what has passed is remembered."""
    # It comes alone, since a later release's keys would all seem misspelt.
    if isinstance(version := sections.get("schema_version"), int) and version > 1:
        message = f"its schema_version is {version}, so it needs a newer balance_lab"
        return [Fault(("schema_version",), message)]
    key = hashlib.sha256(repr(sections).encode()).hexdigest()
    if _passed().get(key):
        return []
    if not (found := _check(sections)):
        _passed().put(key, b"passed")
    return found


@cache
def _passed() -> Store:
    files = [Path(__file__), *sorted(SCHEMAS.glob("*.json"))]
    rules = repr([get_args(Code), *((one.name, one.read_bytes()) for one in files)])
    return Store("plans", hashlib.sha256(rules.encode()).hexdigest()[:32])


def _check(sections: Mapping[str, Any]) -> list[Fault]:
    found: list[Fault] = []
    for name, section in sections.items():
        if name not in _schemas():
            found.append(_unknown_key((name,), _schemas()))
            continue
        found += _unusable_values((name,), section)
        for error in _validator_class()(_schemas()[name]).iter_errors(section):
            found += _describe((name, *error.absolute_path), error)
    # A misspelt key also makes its table lack one, and the misspelling is the cause.
    return [fault for fault in found if fault.is_unknown_key] or found


@cache
def _validator_class() -> Any:
    from jsonschema import Draft202012Validator, validators

    # JSON Schema counts 3.0 as an integer. TOML does not, and neither does the code that reads it.
    return validators.extend(  # type: ignore[no-untyped-call]
        Draft202012Validator,
        type_checker=Draft202012Validator.TYPE_CHECKER.redefine(
            "integer", lambda _, value: type(value) is int
        ),
    )


@cache
def _schemas() -> dict[str, Any]:
    schemas = {path.stem: json.loads(path.read_bytes()) for path in sorted(SCHEMAS.glob("*.json"))}
    schemas["gate"]["properties"]["allow_notices"]["items"] = {"enum": list(get_args(Code))}
    return schemas


def _unusable_values(path: KeyPath, value: Any) -> Iterator[Fault]:
    """What TOML can say and a schema cannot refuse."""
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _unusable_values((*path, key), child)
    elif isinstance(value, datetime.date | datetime.time):
        yield Fault(path, f"{key_name(path)} is a date or time", "Put it in quotes.")
    elif isinstance(value, str) and _ESCAPED_PATH.fullmatch(value):
        yield Fault(path, f"{key_name(path)} has a tab or a line end in a path", BACKSLASH_HINT)
    elif isinstance(value, float) and math.isnan(value):
        yield Fault(path, f"{key_name(path)} must be a number, not nan")
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        yield Fault(path, f"{key_name(path)} does not fit in 64 bits")


def _unknown_key(path: KeyPath, known: Mapping[str, Any]) -> Fault:
    key, where = str(path[-1]), f" in {key_name(path[:-1])}" if path[:-1] else ""
    homes = [name for name, schema in _schemas().items() if key in schema.get("properties", ())]
    hint = suggest(key, known)
    if nearest(key, known) is None:
        if homes:
            hint = f"'{key}' belongs under [{homes[0]}]."
        elif key in ("schema_version", "project", "include"):
            hint = f"'{key}' belongs at the top of the file, above every [section]."
    return Fault(path, f"unknown key '{key}'{where}", hint, is_unknown_key=True)


def _describe(path: KeyPath, error: "ValidationError") -> list[Fault]:
    name, rule = key_name(path), str(error.validator)
    limit: Any = error.validator_value
    value: Any = error.instance
    schema: Any = error.schema
    if rule == "additionalProperties":
        known = schema.get("properties", {})
        return [_unknown_key((*path, key), known) for key in value if key not in known]
    if rule == "required":
        return [Fault(path, f"{name} needs the key '{key}'") for key in limit if key not in value]
    if rule == "enum":
        hint = suggest(str(value), map(str, limit))
        return [Fault(path, f"{name} cannot be {_shown(value)}", hint)]
    if rule == "type":
        kinds = [limit] if isinstance(limit, str) else limit
        wanted = " or ".join(_TYPE_NAMES.get(kind, kind) for kind in kinds)
        is_table = len(path) == 1 and limit == "array" and isinstance(value, dict)
        hint = f"Write [[{name}]], with two brackets." if is_table else ""
        if isinstance(value, float) and {"string", "integer"} <= set(kinds):
            hint = 'An id is text, as in "1.10": without quotes that is the number 1.1.'
        return [Fault(path, f"{name} must be {wanted}, not {_shown(value)}", hint)]
    if rule in _RULES:
        found = f", not {_shown(value)}" if isinstance(value, int | float) else ""
        return [Fault(path, f"{name} {_RULES[rule].format(limit)}{found}")]
    return [Fault(path, f"{name}: {error.message}", schema.get("description", ""))]


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return json.dumps(value, ensure_ascii=False, default=str)[:60]
