"""A script's table that code builds, with each value placed at the literal that it comes from."""

import functools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from balance_lab.formats.gdscript.literals import spell
from balance_lab.formulas.interpreter.objects import get_property
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.interpreter.script import Instance, Member, ScriptClass
from balance_lab.formulas.interpreter.tracing import START_UP, Trace, traced
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES
from balance_lab.formulas.runtime.values import Array, Dictionary, Unknown
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.locations import Addition, Location
from balance_lab.gamedata.script_address import Code, numbers_in
from balance_lab.gamedata.value import Origin, Scalar
from balance_lab.gamedata.value_checks import same

if TYPE_CHECKING:
    from balance_lab.gamedata.loader import ProjectLoader

_traced = functools.lru_cache(maxsize=32)(traced)
_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?=\r?\n|\Z)")


def as_built(
    loader: "ProjectLoader", loaded: Location, script: ScriptClass, member: Member
) -> Location:
    """A table that is empty when it is loaded is taken as `_enter_tree` and `_ready` fill it."""
    if not isinstance(loaded.value, Array | Dictionary) or script.is_csharp:
        return loaded
    if member.static or "onready" in member.annotations:
        return loaded
    starts = "Node" in ancestry(script.native) and any(map(script.function, START_UP))
    is_ready = bool(starts and not len(loaded.value) and not member.exported)
    calls = (one.value for one in member.initializer.walk() if one.kind in ("call", "method"))
    if not (is_ready or script.function("_init") or set(calls) - BUILT_IN_TYPES):
        return loaded
    is_alone = not script.outer and script.path in loader.overwrites.autoloads
    instance, trace = _traced(script, is_ready=is_ready, is_alone=is_alone)
    value, place = get_property(instance, member.name), trace.place(instance, member.name)
    table = BuiltTable(trace, instance.values[member.name], loaded.origin)
    if not table.has_own_numbers:
        return loaded
    built = replace(loaded, value=value, place=place or member.place, built=table, children=None)
    if is_ready:  # what its own start-up does is in the value now
        own = {one.path for one in script.lineage}
        built.mutations = tuple(one for one in loaded.mutations if one.overwrite.file not in own)
    return built


class BuiltTable:
    """A table, with the trace of the code that built it."""

    def __init__(self, trace: Trace, table: Any, origin: Origin) -> None:
        self._trace, self._origin = trace, origin
        self._holders: dict[int, set[Hashable]] = defaultdict(set)  # by the id of a literal
        self.has_own_numbers = False  # unlike a grid of zeros
        for holder, key in _slots(table):
            if (place := trace.place(holder, key)) and place.is_literal:
                self._holders[id(place.node)].add(repr(key) if holder is table else id(holder))
                is_once = trace.runs[id(place.node)] == 1
                self.has_own_numbers |= is_once and bool(place.node.numbers())

    def place(self, parent: Location, key: Any, child: Location) -> None:
        """Says where one entry or variable of `parent` is written, and whether it can be set."""
        holder, child.built = parent.value, self
        place = self._trace.place(holder, key)
        is_default = isinstance(holder, Instance) and place is None
        child.place = place = place or child.place
        if place is None or isinstance(child.value, Unknown):
            return
        is_scalar = isinstance(child.value, bool | int | float | str)
        if place.is_literal and not same(child.value, place.script.evaluate(place.node)):
            child.place = place = replace(place, exact=False)  # as after a sort, or a setter
        is_reused = self._trace.runs[id(place.node)] != 1 or len(self._holders[id(place.node)]) > 1
        child.origin, child.refusal = "script_default" if is_default else self._origin, ""
        if is_scalar and (is_default or (place.is_literal and is_reused)):
            child.addition = self._addition(holder, key)
            if not child.addition:
                child.refusal = f"it shares its line with other rows: set {_address(place)}"

    def _addition(self, holder: Any, name: str) -> Addition | None:
        """A new line below `var card := Card.new()`, if that makes only this object."""
        _, declared = self._trace.declared.get(id(holder), (None, None))
        if declared is None or self._trace.runs[id(declared.node)] != 1 or "::" in declared.file:
            return None
        text = declared.script.text
        start = text.rfind("\n", 0, declared.start) + 1
        indent = re.compile(r"[ \t]+(?=var\s)").match(text, start)
        rest = _REST_OF_LINE.match(text, declared.end)
        if not (indent and rest):
            return None
        head = ("\r\n" if "\r\n" in text else "\n") + indent[0] + declared.node.value
        return Addition(declared.file, rest.end(), name, functools.partial(_lines, head))


def _lines(head: str, values: Mapping[Any, Scalar]) -> str:
    return "".join(f"{head}.{name} = {spell(value)}" for name, value in values.items())


def _slots(table: Any) -> Iterator[tuple[Any, Any]]:
    """Each entry of the table and of all that code has put in it, as its holder and its key."""
    pending, seen = [table], set()
    while pending:
        if id(holder := pending.pop()) in seen:
            continue
        seen.add(id(holder))
        entries: list[tuple[Any, Any]] = []
        if isinstance(holder, Instance) and not holder.shared:
            entries = list(holder.values.items())
        elif isinstance(holder, Array | Dictionary):
            entries = holder.items() if isinstance(holder, Dictionary) else list(enumerate(holder))
        yield from ((holder, key) for key, _ in entries)
        pending += [item for _, item in entries if isinstance(item, Array | Dictionary | Instance)]


@functools.lru_cache(maxsize=256)
def _address(place: Place) -> str:
    """Of the literal itself, where it has one."""
    script = place.script
    for member in script.variables.values() if not script.outer else ():
        if member.initializer is place.node:
            return f"{script.path}::{member.name}"
    for name, function in script.functions.items() if not script.outer else ():
        is_inside = function.node.start <= place.start < function.node.end
        if is_inside and (number := numbers_in(Code(script, name, function)).get(place.start)):
            return f"{script.path}::{number.path}"
    return f"it at line {place.line} of {place.file}"
