"""Groups a flat chain of operands and operators with Godot's precedence."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript.nodes import BINARY, CAST, PREFIX, TERNARY, TYPE_TEST, Node

_SYNONYMS = {"&&": "and", "||": "or", "!": "not"}


class Piece(NamedTuple):
    """An operator's text or an operand, with a span that takes in any parentheses."""

    item: str | Node
    start: int
    end: int
    line: int


def group(pieces: Iterable[Piece]) -> Node:
    chain = deque(pieces)
    whole = _expression(chain, 0)
    if chain:
        raise BalanceLabError(f"unexpected '{chain[0].item}'", line=chain[0].line)
    return _node(whole)


def _node(piece: Piece) -> Node:
    assert isinstance(piece.item, Node)
    return piece.item


def _join(kind: str, value: str | None, parts: list[Piece], first: Piece, last: Piece) -> Piece:
    span = (first.start, last.end, first.line)
    return Piece(Node(kind, value, tuple(map(_node, parts)), *span), *span)


def _operator(piece: Piece) -> str:
    assert isinstance(piece.item, str)
    return _SYNONYMS.get(piece.item, piece.item)


def _expression(chain: deque[Piece], loosest: int) -> Piece:
    left = chain.popleft()
    if not isinstance(left.item, Node):
        operator = _operator(left)
        operand = _expression(chain, PREFIX[operator])
        left = _join(
            "await" if operator == "await" else "unary", operator, [operand], left, operand
        )
    while chain:
        operator = "not in" if chain[0].item == "not" else _operator(chain[0])
        power = {"as": CAST, "if": TERNARY, "is": TYPE_TEST, "else": -1}.get(operator)
        if (power := power or BINARY[operator]) < loosest:
            break
        chain.popleft()
        if operator == "if":
            condition = _expression(chain, TERNARY)
            if not chain or chain.popleft().item != "else":
                raise BalanceLabError("this 'if' has no 'else'", line=left.line)
            other = _expression(chain, TERNARY)
            left = _join("ternary", None, [left, condition, other], left, other)
        elif operator in ("as", "is"):
            negated = chain[0].item == "not" and chain.popleft()
            named = chain.popleft()
            kind = "cast" if operator == "as" else "is"
            left = _join(kind, "".join(_operator(named).split()), [left], left, named)
            if negated:
                left = _join("unary", "not", [left], left, left)
        else:
            if operator == "not in":
                chain.popleft()
            right = _expression(chain, power + 1)
            left = _join("binary", operator, [left, right], left, right)
    return left
