"""Matches a shape such as `{base} + {step} * wave` against an expression's syntax."""

import re

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node, parse_expression
from balance_lab.formats.gdscript.printing import show

_STRING_OR_SLOT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\{\s*([^\W\d]\w*)\s*\}""")
_SLOT = "__slot__"


def parse_shape(shape: str) -> Node:
    code = _STRING_OR_SLOT.sub(lambda found: _SLOT + found[1] if found[1] else found[0], shape)
    try:
        return parse_expression(code)
    except BalanceLabError as error:
        raise BalanceLabError(
            error.message.replace(code, shape).replace(_SLOT, ""),
            hint="A shape is the game's expression, with {name} in place of each coefficient.",
        ) from None


def show_shape(shape: Node) -> str:
    return show(shape, lambda node: f"{{{name}}}" if (name := _slot(node)) else None)


def _slot(node: Node) -> str:
    is_slot = node.kind == "name" and node.value.startswith(_SLOT)
    return str(node.value.removeprefix(_SLOT)) if is_slot else ""


def match_shape(shape: Node, node: Node) -> list[tuple[str, Node]] | None:
    """What stands in each slot, or None if the rest of the syntax differs."""
    if name := _slot(shape):
        return [(name, node)]
    if shape[:2] != node[:2] or type(shape.value) is not type(node.value):
        return None
    if len(shape.children) != len(node.children):
        return None
    slots = []
    for wanted, child in zip(shape.children, node.children, strict=True):
        if (inner := match_shape(wanted, child)) is None:
            return None
        slots += inner
    return slots
