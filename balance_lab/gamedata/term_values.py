"""Between a value as a resource file writes it and as the running game holds it."""

import math
from collections.abc import Callable
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.numbers import spell_float
from balance_lab.formats.resource_values import numbers, quote
from balance_lab.formats.terms import MAX_DEPTH, Term
from balance_lab.formulas.runtime.conversion import (
    BUILT_IN_TYPES,
    coerce,
    flat_numbers,
    make_struct,
    width,
)
from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.values import (
    PACKED_ITEMS,
    STRUCT_FIELDS,
    VARIANT,
    Array,
    Dictionary,
    NodePath,
    ScriptError,
    StringName,
    Struct,
    Type,
    Unknown,
    trusted,
)


def evaluate(text: str, term: Term, follow: Callable[[Term], Any] | None = None) -> Any:
    """`follow` gives the resource that a reference names."""
    kind = term.kind
    if kind == "scalar":
        return term.value
    if kind in ("StringName", "NodePath"):
        return StringName(term.value) if kind == "StringName" else NodePath(term.value)
    if kind == "array":
        return _typed(Array(evaluate(text, item, follow) for item in term.value), term)
    if kind == "dictionary":
        pairs = ([evaluate(text, part, follow) for part in pair] for pair in term.value)
        return _typed(Dictionary((key, item) for key, item in pairs), term)
    if kind in STRUCT_FIELDS:
        return make_struct(kind, [number.value for number in numbers(text, term)])
    if kind in PACKED_ITEMS:
        items = [one.value for one in (term.value if "String" in kind else numbers(text, term))]
        if (item := PACKED_ITEMS[kind].name) in STRUCT_FIELDS:
            size = width(item)
            starts = range(0, len(items) - size + 1, size)
            items = [make_struct(item, items[start : start + size]) for start in starts]
        return coerce(Array(items), Type(kind))
    if kind.endswith("Resource") and follow:
        return follow(term)
    return Unknown(term.value if kind == "unread" else f"a {kind} is not read")


def _typed(container: Array | Dictionary, term: Term) -> Any:
    if not term.types:
        return container
    items = tuple(
        Type(name) if name in BUILT_IN_TYPES else VARIANT if name == "Variant" else Type("Object")
        for name in term.types
    )
    declared = Type(container.type.name, items)
    try:
        return coerce(container, declared)
    except ScriptError:
        return type(container)((), declared)  # the engine logs an error and leaves it empty


def spell(value: Any, refer: Callable[[Any], str], depth: int = 0) -> str:
    """A value as the engine's own files write it. `refer` spells a resource."""
    value = trusted(value)
    if value is None or isinstance(value, bool | int | float | str):
        return spell_scalar(value)
    if isinstance(value, Struct):
        return f"{value.type_name}({_bare(flat_numbers(value), single=True)})"
    if not isinstance(value, Array | Dictionary):
        return refer(value)
    if depth > MAX_DEPTH:
        raise BalanceLabError("it contains itself")
    name = value.type.name
    if isinstance(value, Dictionary):
        pairs = (
            ": ".join(spell(part, refer, depth + 1) for part in pair) for pair in value.items()
        )
        body = "{\n" + ",\n".join(pairs) + "\n}" if len(value) else "{}"
    elif name == "Array" or name == "PackedStringArray":
        body = ", ".join(spell(item, refer, depth + 1) for item in value)
        if name != "Array":
            return f"{name}({body})"
        body = f"[{body}]"
    else:
        if unknown := next((item for item in value if isinstance(item, Unknown)), None):
            return refer(unknown)
        flat = [x for item in value for x in (item.parts if isinstance(item, Struct) else [item])]
        return f"{name}({_bare(flat, single=name != 'PackedFloat64Array')})"
    types = [item.name for item in value.type.items]
    # The engine gives an untyped container the type of the variable that it is loaded into.
    return f"{name}[{', '.join(types)}]({body})" if types and "Object" not in types else body


def spell_scalar(value: bool | int | float | str | None) -> str:
    if isinstance(value, str):
        if isinstance(value, NodePath):
            return f"NodePath({quote(value)})"
        return ("&" if isinstance(value, StringName) else "") + quote(value)
    if isinstance(value, float):
        return spell_float(value) if math.isfinite(value) else repr(value)
    return "null" if value is None else str(value).lower()


def shortest_float32(value: float) -> float:
    """0.1 for the float32 that is nearest to 0.1. Any other double stays as it is."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((short for short in candidates if f32(short) == value), value)


def _bare(values: list[Any], single: bool) -> str:
    rounded = (shortest_float32(x) if single and isinstance(x, float) else x for x in values)
    return ", ".join(spell_scalar(number).removesuffix(".0") for number in rounded)
