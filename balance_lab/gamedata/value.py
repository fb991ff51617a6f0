"""What an address resolves to: a value that knows its origin, or a branch of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from balance_lab.formulas.interpreter.hints import Limits as Limits

Scalar: TypeAlias = bool | int | float | str
Origin: TypeAlias = Literal["file", "inherited", "script_default", "fallback", "unknown"]


@dataclass(frozen=True)
class Overwrite:
    """Code, an animation or an override that may give the running game another value."""

    cause: str
    file: str
    line: int
    live: tuple[str, ...] = ()  # the addresses that the game then takes the value from
    replaces: bool = True  # False where the new value is made from the old, as by `hp *= 2`
    is_certain: bool = False  # that no edit of the value can reach the game

    def __str__(self) -> str:
        return f"{self.cause}: see {some(self.live)}" if self.live else self.cause

    def of_edit(self, address: str) -> str:
        reaches = "does not reach the game" if self.is_certain else "may not reach the game as set"
        return f"{address} {reaches}: {self}"


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


@dataclass(frozen=True)
class Value:
    """One scalar of the game, with its address and origin."""

    address: str
    value: Scalar | None  # None only where the origin is "unknown"
    origin: Origin
    file: str  # where the value is written, which for a default is the script
    line: int
    reason: str = ""  # why it is unknown
    label: str = ""  # the member's name, where the value is an enum's
    limits: Limits | None = None
    spelling: str = field(default="", kw_only=True)  # a CSV cell's own text: 01, where it holds 1
    overwrite: Overwrite | None = None

    @property
    def warning(self) -> str:
        """Why the running game may hold another value."""
        return str(self.overwrite or "")


@dataclass(frozen=True)
class Branch:
    """A resource, node, array, dictionary, vector or table row."""

    address: str
    kind: Literal["object", "array", "dictionary"]
    children: Mapping[str | int, "Tree"]
    file: str
    line: int
    # Equal on every route to one resource, and empty for what is not a resource. A reference back
    # to a resource that is already on the path has its identity and no children.
    identity: str = ""


Tree: TypeAlias = Value | Branch | None  # None is a null


def leaves(tree: Tree) -> Iterator[Value]:
    if isinstance(tree, Value):
        yield tree
    elif tree is not None:
        for child in tree.children.values():
            yield from leaves(child)


Known = TypeVar("Known", bound=Scalar | None)


def in_json(value: Known) -> Known | str:
    """JSON has no infinity or NaN, and null stands for unknown."""
    return repr(value) if isinstance(value, float) and not math.isfinite(value) else value
