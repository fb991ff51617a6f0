"""A digest of a formula's syntax and of all the data that it reaches."""

import hashlib
from collections.abc import Iterator
from typing import Any

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.interpreter.objects import get_property
from balance_lab.formulas.interpreter.script import Instance
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.formulas.runtime.values import Array, Dictionary, Object, Unknown, type_name

_MAX_OBJECTS = 10_000  # a getter can make a new object every time


def fingerprint(formula: Formula) -> str:
    inputs = [(name, one.text, one.type.name) for name, one in formula.inputs.items()]
    stored_as = formula.site.stored_as.name if formula.site else ""
    words = _words([repr(inputs), stored_as, *formula.reachable()])
    return hashlib.sha256("\n".join(words).encode(errors="surrogatepass")).hexdigest()


def _words(pending: list[Any]) -> Iterator[str]:
    seen: dict[int, int] = {}
    for value in pending:  # which grows as containers are opened
        if isinstance(value, Instance) and id(value) in seen:
            yield f"object {seen[id(value)]}"
        elif isinstance(value, Instance):
            seen[id(value)] = len(seen)
            yield repr(list(value.values))
            pending += value.values.values()
            members = value.members.values()
            if len(seen) < _MAX_OBJECTS:
                pending += [get_property(value, one.name) for one in members if one.getter.present]
        elif isinstance(value, Array | Dictionary):
            yield f"{value.type.name} {len(value)}"
            pairs = value.items() if isinstance(value, Dictionary) else [value]
            pending += [part for pair in pairs for part in pair]
        elif isinstance(value, Curve):
            yield repr((value.numbers, value.properties))
        elif isinstance(value, Object | Unknown):
            yield type_name(value)
        else:
            yield show(value) if isinstance(value, Node) else repr(value)
