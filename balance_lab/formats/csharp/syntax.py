"""A C# file as tree-sitter parses it, with offsets that count characters."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript.nodes import MAX_CHARACTERS, Node
from balance_lab.formats.terms import Source

if TYPE_CHECKING:
    from tree_sitter import Node as Part
else:
    Part = Any

__all__ = ["Part", "Syntax", "child", "descend", "parts"]

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*([a-z]+)[^\r\n]*", re.MULTILINE)
_NOT_ASCII = re.compile(r"[^\x01-\x7f]")


def parts(part: Part | None, *kinds: str) -> list[Part]:
    """Its children of these kinds, or of any but a comment."""
    found = part.named_children if part else ()
    return [one for one in found if one.type in kinds or (not kinds and one.type != "comment")]


def child(part: Part | None, field: str) -> Part | None:
    return part.child_by_field_name(field) if part else None


def descend(part: Part, skipped: tuple[str, ...] = ()) -> Iterator[Part]:
    pending = [part]
    while pending:
        yield (one := pending.pop())
        pending += [inner for inner in one.named_children[::-1] if inner.type not in skipped]


class Syntax:
    """A parsed file. Every branch of an `#if` is in its tree."""

    def __init__(self, source: Source) -> None:
        import tree_sitter
        import tree_sitter_c_sharp

        if len(source.text) > MAX_CHARACTERS:
            message = f"the script is longer than the limit of {MAX_CHARACTERS:,} characters"
            raise BalanceLabError(message, file=source.path)
        self.source = source
        # One byte for each character. Names and strings are taken from the text itself.
        plain = _NOT_ASCII.sub(
            lambda one: " " if one[0].isspace() or one[0] == "\ufeff" else "_", source.text
        )
        self._conditional = list(_conditional_spans(plain))
        plain = _DIRECTIVE.sub(lambda one: " " * len(one[0]), plain)
        parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_c_sharp.language()))
        self.root = parser.parse(plain.encode()).root_node
        self._check()

    def _check(self) -> None:
        """A fault inside a method's braces hides no declaration."""
        pending = [self.root]
        while pending:
            part = pending.pop()
            inner = [one for one in part.children if one.has_error]
            if part.is_error or (part.has_error and not inner):
                while inner:
                    part, inner = inner[0], [one for one in inner[0].children if one.has_error]
                raise self.source.unexpected("C# that can be parsed", part.start_byte)
            pending += [one for one in inner[::-1] if one.type != "block"]

    def text(self, part: Part | None) -> str:
        return self.source.text[part.start_byte : part.end_byte] if part else ""

    def name(self, part: Part | None) -> str:
        return self.text(child(part, "name")).removeprefix("@")

    def line(self, part: Part) -> int:
        return self.source.line(part.start_byte)

    def node(self, part: Part, kind: str, value: Any = None, *children: Node) -> Node:
        return Node(kind, value, children, part.start_byte, part.end_byte, self.line(part))

    def modifiers(self, part: Part) -> set[str]:
        return set(map(self.text, parts(part, "modifier")))

    def is_conditional(self, part: Part, within: Part) -> bool:
        """Whether an `#if` that begins inside `within` decides some of it."""
        return any(
            within.start_byte < start < part.end_byte and part.start_byte < end
            for start, end in self._conditional
        )


def _conditional_spans(text: str) -> Iterator[tuple[int, int]]:
    opened = []
    for directive in _DIRECTIVE.finditer(text):
        if directive[1] == "if":
            opened.append(directive.start())
        elif directive[1] == "endif" and opened:
            yield opened.pop(), directive.end()
