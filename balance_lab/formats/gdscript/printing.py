"""Canonical text for syntax: one line, no comments, and only the parentheses that matter."""

from collections.abc import Callable, Iterable

from balance_lab.formats.gdscript.literals import spell
from balance_lab.formats.gdscript.nodes import (
    AWAIT,
    BINARY,
    CAST,
    POSTFIX,
    PREFIX,
    TERNARY,
    TYPE_TEST,
    Node,
)


def show(node: Node, instead: Callable[[Node], str | None] = lambda node: None) -> str:
    """The node as text. `instead` may give other text for any node in it."""
    return _Printer(instead).text(node)


def _power(node: Node) -> int:
    if node.kind in ("binary", "unary"):
        return (BINARY if node.kind == "binary" else PREFIX)[node.value]
    powers = {"cast": CAST, "ternary": TERNARY, "is": TYPE_TEST, "await": AWAIT, "lambda": 0}
    return powers.get(node.kind, POSTFIX)


class _Printer:
    """The pretty-printer behind `show`."""

    def __init__(self, instead: Callable[[Node], str | None]) -> None:
        self._instead = instead

    def text(self, node: Node, tightest: int = 0) -> str:
        if (other := self._instead(node)) is not None:
            return other
        text = self._expression(node)
        return f"({text})" if _power(node) < tightest else text

    def _list(self, nodes: Iterable[Node]) -> str:
        return ", ".join(map(self.text, nodes))

    def _expression(self, node: Node) -> str:
        text, value, parts, power = self.text, node.value, node.children, _power(node)
        match node.kind:
            case "literal":
                return spell(value)
            case "string_name" | "node_path":
                return ("&" if node.kind == "string_name" else "^") + spell(value)
            case "name" | "get_node":
                return str(value)
            case "array":
                return f"[{self._list(parts)}]"
            case "dictionary":
                pairs = zip(parts[::2], parts[1::2], strict=True)
                return "{" + ", ".join(f"{text(key)}: {text(item)}" for key, item in pairs) + "}"
            case "unary" | "await":
                operand = text(parts[0], power)
                # A sign that touches a digit would become part of the number.
                apart = value.isalpha() or operand[0].isdigit()
                return f"{value}{' ' if apart else ''}{operand}"
            case "binary":
                return f"{text(parts[0], power)} {value} {text(parts[1], power + 1)}"
            case "ternary":
                yes, condition = text(parts[0], power + 1), text(parts[1], power + 1)
                return f"{yes} if {condition} else {text(parts[2], power)}"
            case "cast" | "is":
                return f"{text(parts[0], power)} {'as' if node.kind == 'cast' else 'is'} {value}"
            case "attribute":
                return f"{text(parts[0], power)}.{value}"
            case "index":
                return f"{text(parts[0], power)}[{text(parts[1])}]"
            case "call":
                return f"{value}({self._list(parts)})"
            case "method":
                return f"{text(parts[0], power)}.{value}({self._list(parts[1:])})"
        return self._statement(node)

    def _statement(self, node: Node) -> str:
        text, value, parts = self.text, node.value, node.children
        match node.kind:
            case "block":
                return "{ " + "; ".join(map(text, parts)) + " }"
            case "assign":
                return f"{text(parts[0])} {value} {text(parts[1])}"
            case "var" | "const":
                return f"{node.kind} {self._declaration(node)}"
            case "func" | "lambda":
                parameters = ", ".join(map(self._declaration, parts[0].children))
                returns = f" -> {parts[1].value}" if parts[1].value else ""
                return f"func {value}({parameters}){returns} {text(parts[2])}"
            case "if":
                pairs = zip(parts[:-1:2], parts[1::2], strict=True)
                tested = " elif ".join(f"{text(test)} {text(block)}" for test, block in pairs)
                return f"if {tested}" + (f" else {text(parts[-1])}" if parts[-1].children else "")
            case "for":
                declared = f": {parts[0].value}" if parts[0].value else ""
                return f"for {value}{declared} in {text(parts[1])} {text(parts[2])}"
            case "match":
                return f"match {text(parts[0])} {text(Node('block', None, parts[1:]))}"
            case "arm":
                guard = f" when {text(parts[1])}" if parts[1].present else ""
                return f"{self._list(parts[0].children)}{guard} {text(parts[2])}"
            case "bind":
                return f"var {value}"
            case "wildcard" | "rest":
                return "_" if node.kind == "wildcard" else ".."
        return " ".join([node.kind, *(text(part) for part in parts if part.present)])

    def _declaration(self, node: Node) -> str:
        declared, initial = node.children[0].value, node.children[1]
        head = f"{node.value}: {declared}" if declared not in ("", ":=") else str(node.value)
        sign = ":=" if declared == ":=" else "="
        return f"{head} {sign} {self.text(initial)}" if initial.present else head
