"""Steps from one location to the next: into containers, properties and references."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.resource_values import ValueParser
from balance_lab.formats.terms import Source, Term
from balance_lab.formulas.interpreter.objects import get_property
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.interpreter.script import Instance
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.formulas.runtime.values import (
    VARIANT,
    Array,
    Dictionary,
    Struct,
    Type,
    Unknown,
    strict_key,
    trusted,
    type_name,
)
from balance_lab.gamedata.address import Sample, Step, join
from balance_lab.gamedata.building import CURVE_DATA
from balance_lab.gamedata.engine_classes import ancestry, built_ins
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, composed, suffix, text_suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Location, Slot, inner_terms
from balance_lab.gamedata.overwrites.mutation import Mutation, doubts_of, mutations_within
from balance_lab.gamedata.records import Asset, BinaryFile, Record
from balance_lab.gamedata.term_values import evaluate, spell_scalar

_EDITOR_ONLY = ("metadata/", "resource_", "editor_", "unique_name_in_owner")


def _is_art(class_name: str) -> bool:
    """Whether an engine class is one that holds no game numbers: a texture, a font, a style."""
    bases = ancestry(class_name)
    return (
        bool(bases) and class_name != "Resource" and not {"Curve", "Shape2D", "Shape3D"} & {*bases}
    )


class Walker:
    """A resolver of an address's steps, from one location to the next."""

    def __init__(self, loader: ProjectLoader) -> None:
        self.loader = loader

    def record(self, location: Location) -> Record | None:
        value = location.value
        return value if isinstance(value, Record) else self.loader.record(value)

    def instance(self, location: Location) -> Any:
        record = self.record(location)
        return record.instance if record else location.value

    def position(self, place: Place) -> tuple[str, int]:
        """The file and line of a place, which for an embedded script are those of its scene."""
        return self.loader.position(place.file, place.line)

    def children(self, location: Location) -> dict[str | int, Location]:
        """What a listing shows. An object has further properties that `step` reaches by name."""
        if location.children is None:
            value = location.value
            if isinstance(value, Array | Dictionary | Struct):
                location.children = self._items(location)
            else:
                owner = self._enter(location)
                names = self._listed(location)
                location.children = {name: self._property(location, owner, name) for name in names}
        return location.children

    def walk(self, location: Location, steps: tuple[Step, ...]) -> Location:
        index = 0
        while index < len(steps):
            # A key with dots in it may come unquoted, as several steps. Of the keys 1 and 1.10,
            # the second is meant where the first has no 10.
            end, name = index + 1, steps[index]
            found, taken = self._step(location, name), end
            is_dictionary = isinstance(location.value, Dictionary)
            while end < len(steps) and isinstance(steps[end], str):
                if found and (not is_dictionary or self._step(found, steps[taken])):
                    break
                end, name = end + 1, f"{name}.{steps[end]}"
                if longer := self._step(location, name):
                    found, taken = longer, end
            if found is None:
                raise self._missing(location, steps[index])
            location, index = found, taken
        return location

    def _step(self, location: Location, step: Step) -> Location | None:
        if isinstance(location.value, BinaryFile):
            location = replace(
                location, value=self.loader.resource(location.value.path), children=None
            )
        instance = self.instance(location)
        if isinstance(instance, Unknown) and not isinstance(instance, Asset):
            address = join(location.address, step)
            at = (location.file, location.line)
            return Location(address, instance, "unknown", *at, refusal=instance.reason)
        if isinstance(step, Sample):
            if not isinstance(location.value, Curve):
                return None
            home = self._enter(location)
            points = join(location.address, "_data")
            refusal = f"a Curve's sample follows from its points: see {points}"
            address, value = join(location.address, step), location.value.sample(step.offset)
            return Location(address, value, home.origin, home.file, home.line, refusal=refusal)
        children = self.children(location)
        if step in children:
            return children[step]
        if location.unlisted and step in location.unlisted:
            return location.unlisted[str(step)]
        if isinstance(location.value, Dictionary | Array):
            is_digits = isinstance(step, str) and step.isascii() and step.isdigit()
            return children.get(int(step) if is_digits else composed(str(step)))
        if step not in self._names(location):
            return None
        return self._property(location, self._enter(location), str(step))

    def _missing(self, location: Location, step: Step) -> BalanceLabError:
        value, instance, record = location.value, self.instance(location), self.record(location)
        name = join("", step).lstrip(".")
        message = f"{location.address.removesuffix('::')} has no {name}"
        known = [str(key) for key in self.children(location)]
        hint = suggest(str(step), known or self._names(location))
        if isinstance(value, Array):
            hint = f"It has {len(value)} items, counted from [0]."
            if location.source and suffix(location.source.path) in (".csv", ".tsv"):
                hint += " Its rows go by number, as their first cells are not all different."
        elif isinstance(step, Sample):
            hint = "Only a Curve can be sampled."
        elif isinstance(value, Asset):
            hint = f"It refers to {value.path or 'a node'}: address that directly."
        elif value is None or isinstance(value, bool | int | float | str):
            hint = f"It is {spell_scalar(value)}."
        elif record and any(one.entry.name == step for one in record.ignored):
            is_known = ancestry(record.native) and "/" not in str(step)
            cause = "Godot ignores that line" if is_known else "it is no property that is read here"
            hint = f"The file sets it, but {cause}. {hint}"
        elif isinstance(instance, Instance) and instance.script and not hint.startswith("Did"):
            hint += f" A constant goes by its script: {instance.script.path}::NAME."
        return location.error(message, hint.strip())

    def _names(self, location: Location) -> list[str]:
        instance = self.instance(location)
        if not isinstance(instance, Instance):
            return []
        members = list(instance.members)
        record = self.record(location)
        return [*members, *record.assignments, *built_ins(record.native)] if record else members

    def _listed(self, location: Location) -> Iterable[str]:
        instance, record = self.instance(location), self.record(location)
        if not isinstance(instance, Instance):
            return ()
        members = instance.members
        exported = [name for name, member in members.items() if member.exported]
        if record is None:
            return exported or [name for name, member in members.items() if not member.static]
        if not members and record.identity and _is_art(record.native):
            return ()
        plain = (
            name
            for name in record.assignments
            if name in members
            or not (name.startswith(_EDITOR_ONLY) or isinstance(instance.natives[name], Unknown))
        )
        return dict.fromkeys([*exported, *plain])

    def _enter(self, location: Location) -> Location:
        """The location of an object's own section, and no longer that of the reference to it."""
        record = self.record(location)
        if record is None:
            return location
        document, section = record.layers[-1]
        source = document.source
        inside = replace(location, file=source.path, line=source.line(section.start))
        if record.identity:
            inside.resources = (*location.resources, record.identity)
            inside.mutations = tuple(  # others may hold the resource, where this route is dead
                Mutation(steps, replace(one, is_certain=False)) for steps, one in location.mutations
            )
        is_at_home = document is location.home or not location.borrowed
        if record.is_file or (record.identity and is_at_home):
            inside.home, inside.borrowed, inside.refusal = document, None, ""
        inside.origin = "file" if document is inside.home else "inherited"
        return inside

    def _property(self, parent: Location, owner: Location, name: str) -> Location:
        instance, record = self.instance(parent), self.record(parent)
        address = join(parent.address, name)
        location = Location(address, None, "script_default", owner.file, owner.line)
        location.home, location.borrowed = owner.home, owner.borrowed
        location.refusal, location.resources = owner.refusal, owner.resources
        location.mutations = mutations_within(owner.mutations, name)
        if record:
            key = (record.scene or record.identity, record.node_path, name)
            location.mutations += self.loader.overwrites.of_property(*key)
            location.property_of = key if record.node_path else None
        assignment = record.assignments.get(name) if record else None
        if member := instance.members.get(name):
            location.mutations += doubts_of(instance.script, name)
            held = instance.values.get(name)
            is_asset = isinstance(held, Asset) and not member.getter.present
            location.value = held if is_asset else trusted(get_property(instance, name))
            is_art = member.type.script is None and _is_art(member.type.class_name)
            if is_art and not is_asset and isinstance(location.value, Unknown):
                location.value = Asset(location.value.reason)
            location.type, location.labels = member.type, member.labels
            location.limits = member.limits
            place = (record and record.kept.get(name)) or instance.written.get(name) or member.place
            location.place = place
            location.file, location.line = self.position(place)
            declared = f"{member.owner.path}::{name}"
            if record is None and parent.source:
                # Most often a setter's copy of the resource that the file assigns.
                location.file, location.line = parent.file, parent.line
                location.origin, location.source = parent.origin, parent.source
                location.place = None
                location.refusal = "code makes this object: set the resource that it is made from"
            elif record is None:
                location.refusal = f"code makes this object, so no file holds it: see {declared}"
            elif not member.exported and not assignment:
                location.refusal = (
                    f"{name} is not exported, so only its script holds it: set {declared}"
                )
        else:
            assert record is not None  # only what a file made has built-in properties
            self._built_in(location, record, name)
        location.value = parent.taints.get(name) or parent.taints.get(id(instance), location.value)
        location.taints = {**parent.taints, **instance.outside_writes, **instance.changed_others}
        if assignment:
            source, entry = assignment.document.source, assignment.entry
            location.source, location.term = source, entry.term
            location.file, location.line = source.path, source.line(entry.start)
            location.origin = "file" if assignment.document is location.home else "inherited"
            location.place = None
        if record and location.origin != "file" and location.borrowed is None:
            location.borrowed = Slot(record, name, location)
        if record is None:
            self._trace(parent, name, location)
        return location

    def _trace(self, parent: Location, key: Any, child: Location) -> None:
        if parent.built:
            parent.built.place(parent, key, child)
            if child.place:
                child.file, child.line = self.position(child.place)

    def _built_in(self, location: Location, record: Record, name: str) -> None:
        built_in = built_ins(record.native).get(name)
        if name in record.instance.natives:
            location.value = trusted(record.instance.natives[name])
            if built_in and name not in CURVE_DATA:  # a script may have set it
                location.value = built_in.held(name, location.value)
        elif built_in and built_in.default:
            default = Source("", built_in.default)
            written = evaluate(default.text, ValueParser(default).value(0))
            location.value = replace(built_in, limits=None).held(name, written)
        elif not (built_in and built_in.kind):
            location.value = Unknown(f"the engine works out {name} in a way that is not followed")
        if built_in and built_in.kind:
            location.type, location.limits = built_in.type, built_in.limits

    def _items(self, parent: Location) -> dict[str | int, Location]:
        value, source, term = parent.value, parent.source, parent.term
        declared: Type = VARIANT
        entries: list[tuple[Any, Any]]
        if isinstance(value, Struct):
            entries = list(value.fields().items())
        else:
            entries = value.items() if isinstance(value, Dictionary) else list(enumerate(value))
            declared = (parent.type.items or value.type.items or (VARIANT,))[-1]
        terms: list[Term | None] = [None] * len(entries)
        if source and term and isinstance(value, Dictionary):
            terms = self._by_key(source, term, [key for key, _ in entries])
        elif source and term and len(inner := inner_terms(source.text, term)) == len(entries):
            terms = list(inner)
        children = {}
        labels = declared.labels or parent.labels
        for (key, item), written in zip(entries, terms, strict=True):
            name = self._key_name(key)
            location = Location(
                join(parent.address, name), trusted(item), parent.origin, parent.file, parent.line,
                source, written, None, declared, parent.limits, labels,
                parent.home, parent.borrowed, parent.refusal, parent.resources, parent.taints,
                mutations_within(parent.mutations, name), parent.property_of,
            )  # fmt: skip
            if source and written:
                location.line = source.line(written.start)
            elif parent.place:
                location.place = parent.place.child(key)
                location.file, location.line = self.position(location.place)
            self._trace(parent, key, location)
            if name in children:
                reason = location.refusal or "two keys of the dictionary have this name"
                location.value = Unknown(reason)
            children[name] = location
        return children

    def _by_key(self, source: Source, term: Term, keys: list[Any]) -> list[Term | None]:
        follow = None
        if text_suffix(source.path) in RESOURCE_SUFFIXES:
            follow = partial(self.loader.follow, self.loader.document(source.path))
        pairs = term.value if term.kind == "dictionary" else []
        written = {strict_key(evaluate(source.text, key, follow)): item for key, item in pairs}
        return [written.get(strict_key(key)) for key in keys]

    def _key_name(self, key: Any) -> str | int:
        if isinstance(key, str) or type(key) is int:
            return key if isinstance(key, int) else str(key)
        if isinstance(key, Struct):
            return f"({', '.join(str(self._key_name(part)) for part in key.parts)})"
        if key is None or isinstance(key, bool | float):
            return spell_scalar(key)
        record = self.loader.record(key)
        return record.identity if record else getattr(key, "path", type_name(key))
