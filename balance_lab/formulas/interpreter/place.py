"""Where a value is written. The interpreter gives the value; this walks the syntax beside it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.runtime.values import PACKED_ITEMS, STRUCT_FIELDS, Dictionary

if TYPE_CHECKING:
    from balance_lab.formulas.interpreter.script import ScriptClass


@dataclass(frozen=True)
class Place:
    """The syntax node of a script that a value is written at."""

    script: "ScriptClass"
    node: Node
    exact: bool = True  # False where the value is only some part or result of the node

    @property
    def file(self) -> str:
        return self.script.path

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def start(self) -> int:
        return self.node.start

    @property
    def end(self) -> int:
        return self.node.end

    @property
    def is_literal(self) -> bool:
        node = self.node
        signed = node.kind == "unary" and node.value in "+-" and node.children[0].is_number
        return self.exact and (signed or node.kind in ("literal", "string_name", "node_path"))

    @property
    def text(self) -> str:
        return show(self.node)

    def child(self, key: Any) -> "Place":
        """The place of an array's item, a dictionary's entry or a vector's component."""
        node = self.node
        while node.kind == "cast" or (
            node.kind == "call" and node.value in {"Array", *PACKED_ITEMS} and node.children
        ):
            node = node.children[0]
        found = None
        if node.kind == "array" and type(key) is int and key < len(node.children):
            found = node.children[key]
        elif node.kind == "enum":
            given = (entry.children[1] for entry in node.children if entry.value == key)
            found = next((value for value in given if value.present), None)
        elif node.kind == "dictionary" and key in self._entries:
            found = self._entries[key]
        elif node.kind == "call" and key in STRUCT_FIELDS.get(node.value, ()):
            found = _component(node, STRUCT_FIELDS[node.value].index(key))
        return Place(self.script, found) if found and self.exact else replace(self, exact=False)

    @cached_property
    def _entries(self) -> Dictionary:
        parts = next(node for node in self.node.walk() if node.kind == "dictionary").children
        return Dictionary(zip(map(self.script.evaluate, parts[::2]), parts[1::2], strict=True))


def _component(call: Node, index: int) -> Node | None:
    arguments = call.children
    if call.value.startswith("Rect2") and len(arguments) == 4:
        return call._replace(value="Vector2", children=arguments[2 * index : 2 * index + 2])
    is_spelled_out = len(arguments) == len(STRUCT_FIELDS[call.value]) or len(arguments) == 3
    return arguments[index] if is_spelled_out and index < len(arguments) else None
