"""The expressions of a script that look like game rules, for `inspect` to offer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.analysis.sites import Site, sites_of
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.formulas.runtime import library

_ARITHMETIC = ("+", "-", "*", "/", "%", "**")
_MATHS = frozenset({*library.FUNCTIONS, *library.SELECTORS, *library.RANDOM_NAMES, "sample"})
_TEXT_AND_LAYOUT = ("str", "Color", "Vector2", "Vector2i", "Vector3", "Rect2", "print", "range")
# The engine's calls and properties that decide only how things look and sound.
_PRESENTATION = re.compile(
    r"(tween_|add_theme_|draw_|set_(shader|anchor|trans|ease|delay|border|corner|content))"
    r"|(.*\.)?(global_)?(position|rotation|rotation_degrees|scale|size|offset|zoom|z_index|frame"
    r"|modulate|self_modulate|custom_minimum_size|volume_db|pitch_scale)(\.[a-z])?\Z"
)


@dataclass(frozen=True)
class Candidate:
    """An expression that looks like a rule of the game."""

    address: str
    line: int
    text: str
    numbers: tuple[int | float, ...]  # the Nth has the address `ADDRESS#N`


def candidate_formulas(script: ScriptClass) -> list[Candidate]:
    """Arithmetic, and plain numbers other than the zeros and ones that all code is full of."""
    return sorted(_in_class(script, f"{script.path}::"), key=lambda candidate: candidate.line)


def _in_class(script: ScriptClass, prefix: str) -> Iterator[Candidate]:
    for function in script.all_functions():
        for site in sites_of(function):
            if _is_rule(site):
                numbers = tuple(number.value for number in site.node.numbers())
                address = f"{prefix}{function.node.value}/{site.path}"
                yield Candidate(address, site.node.line, show(site.node), numbers)
    for name, inner in script.classes.items():
        yield from _in_class(inner, f"{prefix}{name}.")


def _is_rule(site: Site) -> bool:
    if site.nested or site.name.partition(":")[0] in (*_TEXT_AND_LAYOUT, "for", "match"):
        return False
    if _PRESENTATION.match(site.name):
        return False
    parts = list(_numeric_parts(site.node))
    if any(part.kind == "literal" and isinstance(part.value, str) for part in parts):
        return False
    telling = any(part.is_number and abs(part.value) not in (0, 1) for part in parts)
    if site.arms and site.node.is_number:  # one column of a table that is written as a `match`
        return True
    steps = sum(part.kind == "binary" and part.value in _ARITHMETIC for part in parts)
    steps += sum(part.kind in ("call", "method") and part.value in _MATHS for part in parts)
    scales = any(part.kind == "binary" and part.value in ("*", "/", "**") for part in parts)
    is_test = site.name in ("if", "while", "when")
    return telling or (not is_test and (scales or steps > 1))


def _numeric_parts(node: Node) -> Iterator[Node]:
    """The expression's nodes, but not indexes, text or the parts of vectors and colours."""
    yield node
    if node.kind in ("call", "method") and node.value in _TEXT_AND_LAYOUT:
        return
    if node.kind not in ("index", "attribute", "lambda"):
        for child in node.children:
            is_key = node.kind != "binary" and isinstance(child.value, str) and not child.children
            if not is_key:
                yield from _numeric_parts(child)
