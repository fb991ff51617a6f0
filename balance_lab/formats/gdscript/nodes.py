"""The syntax tree. Every node has one form; its kind says what `value` and `children` hold.

    kind          value        children
    literal       the value
    string_name, node_path, get_node, name: the text
    unread        why                                       (C# that is not worked out)
    array                      items
    dictionary                 key, value, key, value...
    unary, binary operator     operands
    ternary                    if true, condition, if false
    cast, is      type         operand
    await                      operand
    attribute     name         object
    index                      object, key
    call          name         arguments
    method        name         object, arguments...
    assign        operator     target, value
    var, const    name         type, value, annotations, setter, getter
    func, lambda  name         parameters (a block of var), type, body, annotations
    block                      statements
    if                         condition, block, condition, block..., else block
    while                      condition, block
    for           name         type, iterable, block
    match                      subject, arms...
    arm                        patterns (a block), guard, block
    bind          name                                      (`var x` in a pattern)
    return                     value
    class         name         extends, members...
    extends       path or ""   names
    enum          name or ""   const...
    type          text, "" for none, ":=" for inferred

`wildcard`, `rest`, `break`, `continue` and `signal` have no children. A part that the source
leaves out is ABSENT. Annotations are a block of calls, and `static` counts as one.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 120

# How tightly Godot binds each operator. All binary ones group to the left, `**` included.
CAST, TERNARY, NOT, SIGN, COMPLEMENT, TYPE_TEST, AWAIT, POSTFIX = 1, 2, 5, 14, 15, 17, 18, 19
BINARY = {
    "or": 3,
    "and": 4,
    **dict.fromkeys(("in", "not in"), 6),
    **dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), 7),
    "|": 8,
    "^": 9,
    "&": 10,
    **dict.fromkeys(("<<", ">>"), 11),
    **dict.fromkeys(("+", "-"), 12),
    **dict.fromkeys(("*", "/", "%"), 13),
    "**": 16,
}
PREFIX = {"not": NOT, "-": SIGN, "+": SIGN, "~": COMPLEMENT, "await": AWAIT}


class Node(NamedTuple):
    """A node of the syntax tree, with its span."""

    kind: str
    value: Any = None
    children: tuple["Node", ...] = ()
    start: int = 0  # offsets into the script's text
    end: int = 0
    line: int = 0

    @property
    def present(self) -> bool:
        return self.kind != "absent"

    @property
    def is_number(self) -> bool:
        return self.kind == "literal" and type(self.value) in (int, float)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the source."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def numbers(self) -> list["Node"]:
        return [node for node in self.walk() if node.is_number]


ABSENT = Node("absent")


def root_of(node: Node) -> Node:
    """`a` in `a.b[1].c()`."""
    while node.kind in ("attribute", "index", "method"):
        node = node.children[0]
    return node
