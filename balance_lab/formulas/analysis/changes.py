"""What code assigns to or changes the content of, also under another name. Nothing is run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.nodes import ABSENT, root_of
from balance_lab.formulas.runtime.methods import CHANGING

_STEPS = ("attribute", "index", "method")
_SAME_ITEMS = ("values", "filter", "slice")
_COMPONENTS = frozenset("xyzwrgba")


class Change(NamedTuple):
    """An assignment or a mutating call, and the path to what it changes."""

    function: Node  # the one whose names `root` is among
    root: Node  # where the changed value is reached from
    steps: tuple[str, ...]  # the names that follow it. "" may be any item
    line: int


def declarations(function: Node) -> dict[str, Node]:
    kinds = ("var", "const", "for", "bind")
    return {node.value: node for node in function.walk() if node.kind in kinds}


def run_at_once(code: Node) -> Iterator[Node]:
    """The nodes but those of lambdas, which run later, and of branches for the editor."""
    pending = [code]
    while pending:
        yield (node := pending.pop())
        for_editor = node.kind == "if" and node.children[0][:2] == ("method", "is_editor_hint")
        children = node.children[2:] if for_editor else node.children
        pending += (child for child in reversed(children) if child.kind != "lambda")


def changes_by(functions: Iterable[Node], *, at_once: bool = False) -> Iterator[Change]:
    """For functions of one class. `for row in TABLE: row.hp = 1` changes `row` and `TABLE`."""
    by_name = {function.value: function for function in functions}
    sources = _sources(by_name)
    for function in by_name.values():
        for node in run_at_once(function) if at_once else function.walk():
            if node.kind == "assign" and _is_own_copy(*node.children):
                continue
            if node.kind == "assign" or (node.kind == "method" and node.value in CHANGING):
                root, steps = _chain(node.children[0])
                change = Change(function, root, steps, node.line)
                yield change
                # A plain assignment, or one to a part of a vector, leaves the original alone.
                if node.kind == "method" or steps[1:] or (steps and steps[0] not in _COMPONENTS):
                    yield from _under_other_names(change, sources)


def _is_own_copy(target: Node, source: Node) -> bool:
    """`stats = stats.duplicate()`"""
    return _is_copy(source) and source.children[0][:2] == target[:2] == ("name", target.value)


def _is_copy(node: Node) -> bool:
    return node.kind == "method" and node.value.startswith("duplicate")


_Sources = dict[tuple[str, str], list[tuple[Node, Node]]]


def _sources(functions: dict[str, Node]) -> _Sources:
    """What each local and parameter is given, by function and name, and in which function."""
    sources: _Sources = defaultdict(list)
    for name, function in functions.items():
        for node in function.walk():
            if node.kind == "var":
                sources[name, node.value].append((function, node.children[1]))
            elif node.kind == "for":
                any_item = Node("index", None, (node.children[1], ABSENT))
                sources[name, node.value].append((function, any_item))
            elif node.kind == "assign" and node.children[0].kind == "name":
                sources[name, node.children[0].value].append((function, node.children[1]))
            elif node.kind == "call" and node.value in functions:
                parameters = functions[node.value].children[0].children
                for parameter, argument in zip(parameters, node.children, strict=False):
                    sources[node.value, parameter.value].append((function, argument))
    return sources


def _under_other_names(change: Change, sources: _Sources) -> Iterator[Change]:
    pending, seen = [change], set()
    while pending:
        known = pending.pop()
        key = (known.function.value, known.root.value)
        if known.root.kind == "name" and key not in seen:
            seen.add(key)
            for function, source in sources.get(key, ()):
                root, steps = _chain(source.children[0] if source.kind == "cast" else source)
                if not any(map(_is_copy, source.walk())):
                    pending.append(Change(function, root, steps + known.steps, change.line))
                    yield pending[-1]


def _chain(node: Node) -> tuple[Node, tuple[str, ...]]:
    root, steps = root_of(node), []
    while node.kind in _STEPS:
        key = node.children[1] if node.kind == "index" else node
        if key.kind != "method" or key.value not in _SAME_ITEMS:
            is_named = key.kind in ("attribute", "literal", "string_name")
            steps.append(key.value if is_named and isinstance(key.value, str) else "")
        node = node.children[0]
    return root, tuple(reversed(steps))
