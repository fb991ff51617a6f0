"""What a C# method may change, as far as the names in it tell."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from balance_lab.formats.csharp.syntax import Part, Syntax, child, descend, parts

_CHANGING = re.compile(
    r"(Try)?(Add|Insert|Remove)(Range|At|All)?|Clear|Sort|Reverse|Shuffle|Resize|Fill|Merge"
)
_DECLARING = ("variable_declarator", "parameter", "declaration_expression")


class Change(NamedTuple):
    """An assignment to a member, or to something inside it."""

    steps: tuple[str, ...]  # "" is any index
    line: int


@dataclass
class Routine:
    """What a method, an accessor or a constructor does to its own object."""

    changes: list[Change] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)

    def take(self, syntax: Syntax, code: Part, local: Container[str]) -> None:
        """Adds some code. Its lambdas run later, if at all."""
        for part in descend(code, skipped=("lambda_expression", "anonymous_method_expression")):
            for target in self._targets(syntax, part):
                steps = path_of(syntax, target)
                is_own = steps[:1] in (("this",), ("base",))
                if steps[is_own:] and (is_own or steps[0] not in local):
                    self.changes.append(Change(steps[is_own:], syntax.line(part)))

    def _targets(self, syntax: Syntax, part: Part) -> list[Part]:
        kind, inner = part.type, parts(part)
        if kind == "assignment_expression":
            if part.parent and part.parent.type == "initializer_expression":
                return []  # of the object that `new` makes
            is_tuple = inner[0].type == "tuple_expression"
            return [parts(one)[-1] for one in parts(inner[0])] if is_tuple else inner[:1]
        marks = {one.type for one in part.children if not one.is_named}
        if marks & {"++", "--"} or (kind == "argument" and marks & {"ref", "out"}):
            return inner[-1:]
        if kind == "invocation_expression":
            *holder, name = path_of(syntax, inner[0]) or ("",)
            if holder in ([], ["this"], ["base"]):
                self.calls.add(name)
            elif _CHANGING.fullmatch(name):
                return parts(inner[0])[:1]
        return []


def local_names(syntax: Syntax, method: Part) -> set[str]:
    return {syntax.name(one) for one in descend(method) if one.type in _DECLARING}


def path_of(syntax: Syntax, part: Part | None) -> tuple[str, ...]:
    """`this.Stats.Hp` as its three names, and nothing for what starts from no name."""
    steps = []
    while part and part.type in ("member_access_expression", "element_access_expression"):
        steps.append(syntax.name(part))
        part = child(part, "expression")
    if part is None or part.type not in ("identifier", "this", "base"):
        return ()
    return (syntax.text(part).removeprefix("@"), *steps[::-1])
