"""A C# class, which answers as a GDScript one does, and knows which of its values are in doubt."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.csharp.changes import Change
from balance_lab.formats.csharp.lowering import MAKING, ClassFacts, parse_csharp
from balance_lab.formats.csharp.type_names import RANGES
from balance_lab.formats.csharp.values import TYPE_MARK
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.script import Doubt, Enum, Function, Member, ScriptClass
from balance_lab.formulas.runtime.values import UnsupportedError

_NAMESPACE = re.compile(r"^\W*namespace\s+([\w.]+)", re.MULTILINE)
_AT_START_UP = ("_EnterTree", "_Ready", "_Set", "_Notification")


class CSharpClass(ScriptClass):
    """A class of a `.cs` file. The other parts of a partial class count as its nearest bases."""

    is_csharp = True

    def _parse(self) -> Node:
        return parse_csharp(self.path, self.text).node

    @cached_property
    def facts(self) -> ClassFacts:
        return parse_csharp(self.path, self.text).facts.get(self.node.start, ClassFacts(False))

    def number_type(self, literal: Node) -> str:
        return parse_csharp(self.path, self.text).number_types.get(literal.start, "")

    def all_functions(self) -> Iterator[Function]:
        return iter(())  # its accessors and `_init` are stand-ins, and no formulas

    def _declared(self, name: str) -> list[Any]:
        """The project's classes and enums of this name: those of this namespace, if it has any."""
        found = [
            (script, script if script.name == name else script.constant(name))
            for script in self.loader.csharp_files(name)
            if name in parse_csharp(script.path, script.text).type_names
        ]
        own = _NAMESPACE.findall(self.text)[:1] if found[1:] else []
        near = [one for script, one in found if _NAMESPACE.findall(script.text)[:1] == own]
        return near or [one for _, one in found]

    @cached_property
    def _parts(self) -> list["CSharpClass"]:
        """The one that Godot attaches comes first."""
        found = self._declared(self.name) if self.facts.is_partial else []
        parts = [one for one in found if isinstance(one, CSharpClass) and one.facts.is_partial]
        return sorted(parts, key=lambda one: one.outer is not None) if self in parts else [self]

    @property
    def _extends(self) -> str:
        names = (name.value for one in self._parts for name in one.node.children[0].children)
        return next((name for name in names if not re.match("I[A-Z][a-z]", name)), "")

    @cached_property
    def base(self) -> ScriptClass | None:
        if later := self._parts[self._parts.index(self) + 1 :]:
            return later[0]
        self._finding_base = True
        try:
            found = self._find(self._extends)
        finally:
            self._finding_base = False
        return found if isinstance(found, ScriptClass) and found not in self._parts else None

    @property
    def native(self) -> str:  # type: ignore[override]
        last = self.lineage[-1]
        return (isinstance(last, CSharpClass) and last._extends) or "RefCounted"

    def holder_of(self, name: str) -> ScriptClass | None:
        holder = super().holder_of(name)
        return holder or next((one for one in self._parts if one._declares(name)), None)

    def find_global(self, name: str) -> Any:
        if name.startswith(TYPE_MARK):
            name = name.removeprefix(TYPE_MARK)
            return self.constant(name) if self.holder_of(name) else self.find_global(name)
        found = self._declared(name)
        if found and isinstance(found[0], CSharpClass) and set(found) <= set(found[0]._parts):
            return found[0]._parts[0]
        if found[1:]:
            raise UnsupportedError(f"several C# types are named {name}", file=self.path)
        return found[0] if found else None

    def _find(self, written: str) -> Any:
        """Past the names of any namespaces."""
        found = None
        for name in written.split(".") if written else ():
            if isinstance(found, ScriptClass):
                found = found.constant(name)
            else:
                found = self.find_global(TYPE_MARK + name)
        return found

    def find_type(self, written: str) -> Any:
        try:
            found = self._find(written)
        except BalanceLabError:
            return None
        return found if isinstance(found, ScriptClass | Enum) else None

    def as_stored(self, member: Member, value: Any) -> Any:
        assert isinstance(member.owner, CSharpClass)
        ends = RANGES.get(member.owner.facts.types[member.name])
        if ends is None or type(value) is not int:
            return value
        return (value - ends[0]) % (ends[1] - ends[0] + 1) + ends[0]

    @cached_property
    def changed_in_play(self) -> frozenset[str]:
        routines = self.facts.routines.items()
        later = (one for name, one in routines if name.isidentifier())
        return frozenset(change.steps[0] for one in later for change in one.changes)

    @cached_property
    def changed_names(self) -> frozenset[str]:
        return frozenset(self.variables)  # any other script may

    @cached_property
    def backing(self) -> dict[str, str]:  # type: ignore[override]
        classes = (one for one in self.lineage[::-1] if isinstance(one, CSharpClass))
        return {name: field for one in classes for name, field in one.facts.backing.items()}

    @cached_property
    def doubts(self) -> dict[str, list[Doubt]]:  # type: ignore[override]
        classes = [one for one in self.lineage if isinstance(one, CSharpClass)]
        backing = self.backing
        found: dict[str, list[Doubt]] = {}  # a property's are under its field

        def add(name: str, doubt: Doubt) -> None:
            found.setdefault(backing.get(name, name), []).append(doubt)

        for one in classes:
            for name, (accessor, line) in one.facts.accessors.items():
                cause = f"its {accessor} at {one.path}:{line} may change it, and C# is not run"
                add(name, Doubt((), cause, one.path, line))
        setters = (name for one in classes for name in one.facts.routines if name[:4] == "set ")
        for entry in dict.fromkeys((*_AT_START_UP, MAKING, *setters)):
            own = backing.get(entry[4:], entry[4:]) if entry.startswith("set ") else ""
            when = "in a constructor" if entry == MAKING else "at start-up"
            when = f"in the setter of {entry[4:]}" if own else when
            for path, ((name, *steps), line) in _changes_from(entry, classes):
                if backing.get(name, name) != own or steps:
                    add(
                        name, Doubt(tuple(steps), f"{path}:{line} may change it {when}", path, line)
                    )
        return found | {name: found[field] for name, field in backing.items() if field in found}


def _changes_from(entry: str, classes: list[CSharpClass]) -> Iterator[tuple[str, Change]]:
    """Those of a routine and of all that it calls, each with its file."""
    names = [entry]
    for name in names:  # which grows
        for one in classes:
            if routine := one.facts.routines.get(name):
                yield from ((one.path, change) for change in routine.changes)
                names += sorted(routine.calls.difference(names))
