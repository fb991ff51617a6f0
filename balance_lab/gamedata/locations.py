"""Locations: each value of the running game, beside the place where it is written."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_text import Document
from balance_lab.formats.resource_values import numbers
from balance_lab.formats.terms import Source, Term
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.runtime.conversion import width
from balance_lab.formulas.runtime.values import PACKED_ITEMS, STRUCT_FIELDS, VARIANT, Type, Unknown
from balance_lab.gamedata.overwrites.mutation import Mutation, overwrite_by
from balance_lab.gamedata.records import Record
from balance_lab.gamedata.value import Limits, Origin, Overwrite, Scalar, Value

if TYPE_CHECKING:
    from balance_lab.gamedata.built_tables import BuiltTable


class Slot(NamedTuple):
    """A property that the addressed file leaves to a default or to a base scene."""

    record: Record
    name: str
    location: "Location"


class Addition(NamedTuple):
    """Where a table's row can be given a value that it now inherits."""

    file: str
    offset: int
    name: Hashable
    render: Callable[[Mapping[Any, Scalar]], str]  # the text for all that is added here, by name


@dataclass(slots=True, eq=False)
class Location:
    """What an address resolves to: the game's value, and where an edit of it would go."""

    address: str
    value: Any
    origin: Origin
    file: str
    line: int
    source: Source | None = None  # the data file that `term` is in
    term: Term | None = None  # None where the value has no text of its own there
    place: Place | None = None  # for a value that a script writes
    type: Type = VARIANT
    limits: Limits | None = None
    labels: Mapping[str, int] = field(default_factory=dict)
    home: Document | None = None  # the file that an edit belongs in
    borrowed: Slot | None = None  # what must be written into that file first
    refusal: str = ""  # why it cannot be edited
    resources: tuple[str, ...] = ()  # those on the way here, outermost first
    # What code on the way here may have changed further in: properties by name, objects by id.
    taints: Mapping[str | int, Unknown] = field(default_factory=dict)
    mutations: tuple[Mutation, ...] = ()
    # The scene and node, or the script and "", whose property this is or is inside, and its name.
    property_of: tuple[str, str, str] | None = None
    children: "dict[str | int, Location] | None" = None
    unlisted: "dict[str, Location] | None" = None  # what a step reaches, and no listing shows
    built: "BuiltTable | None" = None  # that it is, or is inside
    addition: Addition | None = None
    spell: Callable[[Any], str] | None = None  # for a number inside a text

    @property
    def overwrite(self) -> Overwrite | None:
        return overwrite_by(self.mutations)

    def error(self, message: str, hint: str = "") -> BalanceLabError:
        return BalanceLabError(message, file=self.file, line=self.line, hint=hint)

    def as_value(self) -> Value:
        value = self.value
        known_as = partial(Value, self.address, spelling=self.term.spelling if self.term else "")
        if isinstance(value, Unknown):
            return known_as(None, "unknown", self.file, self.line, value.reason)
        label = ""
        if type(value) is int:
            label = next((name for name, number in self.labels.items() if number == value), "")
        elif isinstance(value, str):
            value = str(value)  # a StringName or NodePath is plain text from here on
        place = (self.origin, self.file, self.line)
        return known_as(value, *place, "", label, self.limits, self.overwrite)


def inner_terms(text: str, term: Term) -> list[Term]:
    """The terms of an array's items or of a vector's fields, in order."""
    if term.kind in ("array", "PackedStringArray", "numbers"):
        items: list[Term] = term.value
        return items
    if term.kind not in STRUCT_FIELDS and term.kind not in PACKED_ITEMS:
        return []
    flat = numbers(text, term)
    item = PACKED_ITEMS[term.kind].name if term.kind in PACKED_ITEMS else ""
    size = 2 if term.kind.startswith("Rect2") else width(item) if item in STRUCT_FIELDS else 1
    if size == 1:
        return flat
    groups = (flat[start : start + size] for start in range(0, len(flat), size))
    return [Term("numbers", group, group[0].start, group[-1].end) for group in groups]
