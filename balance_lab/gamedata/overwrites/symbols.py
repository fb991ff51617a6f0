"""What an expression may stand for, in code that is followed and not run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeAlias

from balance_lab.formulas.interpreter.script import ScriptClass

Key: TypeAlias = str | int
ANY = ""  # a key that is not known
MAX_SOURCES = 32


class Ref(NamedTuple):
    """A node, a resource or a script's object, or with `steps` a value inside it."""

    file: str  # the node's scene, the resource's identity or the script's path
    node: str = ""
    script: ScriptClass | None = None
    steps: tuple[Key, ...] = ()
    made_by: Literal["", "instantiate", "duplicate"] = ""

    @property
    def address(self) -> str:
        """Of the object."""
        return f"{self.file}::{self.node}:" if self.node else f"{self.file}::"


@dataclass(eq=False, slots=True)
class Written:
    """A literal or a container, as a file or a script writes it."""

    address: str = ""
    value: Any = None
    is_constant: bool = False
    items: Mapping[Key, "Values"] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Derived:
    """The result of arithmetic, or of a call that is not followed."""

    sources: tuple[Ref | Written, ...] = ()


Values: TypeAlias = tuple[Ref | Written | Derived, ...]  # all that an expression may be


def union(several: Iterable[Values]) -> Values:
    filled = list(filter(None, several))
    return filled[0] if len(filled) == 1 else tuple(dict.fromkeys(chain(*filled)))


def refs_in(values: Values) -> list[Ref]:
    return [one for one in values if isinstance(one, Ref)]


def derived(operands: Iterable[Values]) -> Derived:
    first = (one for values in operands for one in values[:MAX_SOURCES])
    parts = (one.sources if isinstance(one, Derived) else (one,) for one in first)
    return Derived(tuple(dict.fromkeys(one for part in parts for one in part))[:MAX_SOURCES])


def copy_of(ref: Ref) -> Ref:
    return ref if ref.node or ref.steps else ref._replace(made_by="duplicate")


def constants_in(values: Values) -> list[Any]:
    """All that an expression may be, or nothing if that is not known."""
    known = [one for one in values if not (isinstance(one, Ref) and one.steps)]
    found = [one.value for one in known if isinstance(one, Written) and one.is_constant]
    return found if len(found) == len(known) else []


def texts_in(values: Values, or_first: bool = False) -> list[str]:
    """With `or_first`, a variable is taken to hold the text that it starts with."""
    known = [one.value for one in values if isinstance(one, Written)]
    return [one for one in (known if or_first else constants_in(values)) if isinstance(one, str)]
