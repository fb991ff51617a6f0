"""The expressions inside a function that have an address, and what each is called."""

import functools
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.analysis.static_types import Scope
from balance_lab.formulas.interpreter.script import Function
from balance_lab.formulas.runtime.values import VARIANT, Type


@dataclass(frozen=True)
class Site:
    """An expression inside a function that has an address."""

    function: Function
    arms: str  # the `match` arms around it, as `[1]/`
    name: str
    node: Node
    statement: Node
    local: Mapping[str, Node]  # the declarations of the local variables that it can see
    nested: bool = False  # an argument inside another site
    ordinal: int = 0  # which of several with this name, from 1

    @property
    def path(self) -> str:
        return f"{self.arms}{self.name}" + (f"~{self.ordinal}" if self.ordinal else "")

    @property
    def stored_as(self) -> Type:
        """The type that the game converts the expression's value to."""
        statement, scope = self.statement, Scope(self.function.owner, self.local)
        if statement.kind == "return":
            return self.function.returns
        if statement.kind in ("var", "const"):
            return self.function.owner.resolve_type(statement.children[0].value)
        is_plain = statement.kind == "assign" and statement.value == "="
        return scope.type_of(statement.children[0]) if is_plain else VARIANT


@functools.lru_cache(maxsize=32)
def sites_of(function: Function) -> list[Site]:
    """In the order of the source."""
    start = Site(function, "", "", function.body, function.body, {})
    sites = list(_in_function(function.node, start))
    totals = Counter(site.path for site in sites)
    seen: Counter[str] = Counter()
    numbered = []
    for site in sites:
        seen[site.path] += 1
        numbered.append(replace(site, ordinal=seen[site.path]) if totals[site.path] > 1 else site)
    return numbered


def _in_function(node: Node, at: Site) -> Iterator[Site]:
    parameters, _, body, _ = node.children
    yield from _in_block(Node("block", None, (*parameters.children, *body.children)), at)


def _in_block(block: Node, at: Site) -> Iterator[Site]:
    for statement in block.children:
        yield from _in_statement(statement, at)
        if statement.kind in ("var", "const"):
            at = replace(at, local={**at.local, statement.value: statement})


def _in_statement(node: Node, at: Site) -> Iterator[Site]:
    def site(name: str, expression: Node) -> Iterator[Site]:
        if expression.present and expression.kind != "lambda":
            yield replace(at, name=name, node=expression, statement=node)
        yield from _in_expression(expression, at, nested=True)

    parts = node.children
    match node.kind:
        case "var" | "const":
            yield from site(node.value, parts[1])
        case "assign":
            yield from site(_target_name(parts[0]), parts[1])
        case "return":
            yield from site("return", parts[0])
        case "if" | "while":
            for part in parts:
                yield from _in_block(part, at) if part.kind == "block" else site(node.kind, part)
        case "for":
            yield from site("for", parts[1])
            yield from _in_block(parts[2], replace(at, local={**at.local, node.value: node}))
        case "match":
            yield from site("match", parts[0])
            for arm in parts[1:]:
                patterns = arm.children[0]
                bound = {part.value: part for part in patterns.walk() if part.kind == "bind"}
                arms = f"{at.arms}[{_arm_name(patterns.children[0])}]/"
                yield from _in_statement(arm, replace(at, arms=arms, local={**at.local, **bound}))
        case "arm":
            yield from site("when", parts[1])
            yield from _in_block(parts[2], at)
        case _:
            yield from _in_expression(node, at, nested=False)


def _in_expression(node: Node, at: Site, nested: bool) -> Iterator[Site]:
    if node.kind == "lambda":
        inside = _in_function(node, at)
        # What a lambda returns is not converted to the type of the function around it.
        yield from (replace(s, statement=node) if s.name == "return" else s for s in inside)
        return
    first = {"call": 0, "method": 1}.get(node.kind, len(node.children))
    for index, child in enumerate(node.children):
        if index >= first and child.kind != "lambda":
            name = f"{node.value}:{index - first + 1}"
            yield replace(at, name=name, node=child, statement=node, nested=nested)
        yield from _in_expression(child, at, nested or index >= first)


def _target_name(target: Node) -> str:
    """`stats["hp"]` is `stats.hp`, `self.hp` is `hp`, and `lanes[i]` is `lanes`."""
    if target.kind not in ("attribute", "index", "method"):
        return str(re.sub(r"\W", "", str(target.value).rpartition("/")[2]))
    outer = _target_name(target.children[0])
    key = target.children[1] if target.kind == "index" else target
    if key.kind == "name" or not (isinstance(key.value, str) and key.value.isidentifier()):
        return outer
    return key.value if outer == "self" else f"{outer}.{key.value}"


def _arm_name(pattern: Node) -> str:
    is_text = pattern.kind in ("literal", "string_name") and isinstance(pattern.value, str)
    text = pattern.value if is_text else show(pattern)
    return text if re.fullmatch(r"[\w.+-]+", text) else json.dumps(text, ensure_ascii=False)
