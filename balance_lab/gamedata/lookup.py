"""From an address to its location, and from a location to the tree of values under it."""

import posixpath
import re
from contextlib import suppress
from dataclasses import replace
from itertools import count

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.resource_text import Section
from balance_lab.formulas.interpreter.objects import taint_function
from balance_lab.formulas.interpreter.script import Instance, Member, ScriptClass
from balance_lab.formulas.runtime.values import Array, Dictionary, Object, Unknown, trusted
from balance_lab.gamedata import settings
from balance_lab.gamedata.address import EXAMPLE, parse_steps, split
from balance_lab.gamedata.building import node_references
from balance_lab.gamedata.built_tables import as_built
from balance_lab.gamedata.folder import (
    DATA_SUFFIXES,
    READ_SUFFIXES,
    RESOURCE_SUFFIXES,
    SCRIPT_SUFFIXES,
    suffix,
    text_suffix,
)
from balance_lab.gamedata.inside_text import NUMBERED, number_in
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.overwrites.mutation import doubts_of
from balance_lab.gamedata.pandora import read_pandora
from balance_lab.gamedata.records import Asset, Record
from balance_lab.gamedata.scenes import node_path
from balance_lab.gamedata.script_address import ScriptValue, find_in_script, script_roots
from balance_lab.gamedata.value import Branch, Tree
from balance_lab.gamedata.walker import Walker

MAX_TREE_SIZE = 500_000
MAX_TREE_DEPTH = 200
_INTO_VALUE = re.compile(r"(\w+)(?!\.[gs]et\b)([.\[][^#/]*)")


class Lookup:
    """A resolver of whole addresses, in one version of a project."""

    def __init__(self, loader: ProjectLoader) -> None:
        self.loader = loader
        self.walker = Walker(loader)
        self._roots: dict[str, Location] = {}
        self._variables: dict[Location, tuple[ScriptClass, Member]] = {}
        self._built: dict[Location, Location] = {}
        self._scene_taints: dict[str, dict[str | int, Unknown]] = {}

    def _split(self, address: str) -> tuple[str, str]:
        file, path = split(address)
        return self.loader.folder.listed_as(file), path

    def script(self, address: str) -> tuple[ScriptClass, str] | None:
        """The script that an address leads into, embedded or not, and the rest of the address."""
        file, path = self._split(address)
        if suffix(file) in SCRIPT_SUFFIXES:
            return self.loader.script(file), path
        name, marker, rest = path.partition("::")
        is_inner = marker and text_suffix(file) in RESOURCE_SUFFIXES and '"' not in name
        if is_inner and not self._sub_resource(file, name):
            return self.loader.script(f"{file}::{name}"), rest
        return None

    def _sub_resource(self, file: str, name: str) -> Section | None:
        section = self.loader.document(file).internals.get(name)
        return section if section and section.text("type") != "GDScript" else None

    def code(self, address: str) -> tuple[ScriptClass, str, Instance | None]:
        """A function's script and path, and the resource or node that it is a method of."""
        if in_script := self.script(address):
            return *in_script, None
        location, path = self._root(address)
        owner = self.walker.instance(location)
        if isinstance(owner, Unknown):
            raise location.error(owner.reason)
        if not isinstance(owner, Instance) or owner.script is None:
            hint = "A formula looks like rules/combat.gd::damage."
            raise BalanceLabError(f"{address} is not in a script", hint=hint)
        return owner.script, path, owner

    def owner_of(self, address: str) -> tuple[str, str]:
        """The scene and the node, or the resource, whose function this is. Empty for a script's."""
        record = None if self.script(address) else self.walker.record(self._root(address)[0])
        return (record.scene or record.identity, record.node_path) if record else ("", "")

    def location(self, address: str) -> Location:
        if numbered := NUMBERED.fullmatch(address.rstrip()):
            with suppress(BalanceLabError):  # a number in code, or a key that ends like this
                return self._whole(address)
            text = None
            with suppress(BalanceLabError):
                text = self._whole(numbered[1])
            if text and isinstance(text.value, str):
                return number_in(text, int(numbered[2]))
        return self._whole(address)

    def _whole(self, address: str) -> Location:
        if in_script := self.script(address):
            script, path = in_script
            if not path:
                return self._whole_script(script)
            # Finding a variable makes an instance, too slow to repeat for each cell of a table.
            plain = _INTO_VALUE.fullmatch(path)
            if plain and (known := self._roots.get(f"{script.path}::{plain[1]}")):
                location, path = known, plain[2]
            else:
                found, path = find_in_script(script, path)
                location = self._in_script(script, found)
            location = self._as_built(location)
        else:
            location, path = self._root(address)
        return self.walker.walk(location, parse_steps(path))

    def _root(self, address: str) -> tuple[Location, str]:
        """The data file or the node that an address starts from, and the path that is left."""
        file, path = self._split(address)
        name, marker, rest = path.partition("::")
        if (
            marker
            and text_suffix(file) in RESOURCE_SUFFIXES
            and (inner := self._sub_resource(file, name))
        ):
            made = self.loader.inner(document := self.loader.document(file), name)
            line = document.source.line(inner.start)
            return Location(f"{file}::{name}::", made, "file", file, line, home=document), rest
        if text_suffix(file) == ".tscn":
            return self._in_scene(file, path)
        return self._roots.get(file) or self._roots.setdefault(file, self._file(file)), path

    def _file(self, file: str) -> Location:
        kind = text_suffix(file)
        if kind in DATA_SUFFIXES:
            source, term = self.loader.source(file), self.loader.table(file).term
            if kind == ".pandora":
                return read_pandora(source, term)
            root = Location(
                f"{file}::", self.loader.table_value(file), "file", file, 1, source, term
            )
            is_settings = file in (settings.PROJECT, settings.OVERRIDES)
            return settings.arrange(root, self.walker) if is_settings else root
        if kind != ".tres":
            raise BalanceLabError(
                f"only these files are read: {', '.join(READ_SUFFIXES)}",
                file=file,
                hint=EXAMPLE,
            )
        made, document = self.loader.resource(file), self.loader.document(file)
        line = document.source.line(document.sections[-1].start)
        if isinstance(made, Unknown):
            raise BalanceLabError(made.reason, file=file, line=line)
        return Location(f"{file}::", made, "file", file, line, home=document)

    def _in_scene(self, file: str, path: str) -> tuple[Location, str]:
        nodes = self.loader.scene(file)
        if not path:
            children: dict[str | int, Location] = {name: self.node(file, name) for name in nodes}
            return Location(f"{file}::", Object(), "file", file, 1, children=children), ""
        name, colon, rest = path.partition(":")
        name = name.removeprefix("./") or "."
        if name in nodes:
            return self.node(file, name), rest
        hint = suggest(name, nodes) if colon else f"A property of the root is {file}::.:{path}"
        if name == self.loader.scene(file)["."].layers[-1].section.text("name"):
            hint = f"The root goes by a dot: {file}::.:{rest}"
        raise BalanceLabError(f"the scene has no node '{name}'", file=file, hint=hint)

    def node(self, file: str, name: str) -> Location:
        address = f"{file}::{name}:"
        if address not in self._roots:
            record = self.loader.node(file, name)
            document, section = record.layers[-1]
            place = document.source.path, document.source.line(section.start)
            home = self.loader.document(file)
            self._hear_signals(file, record)
            root = Location(address, record, "file", *place, home=home)
            root.taints, self._roots[address] = self._set_from_above(file, name), root
        return self._roots[address]

    def _hear_signals(self, file: str, record: Record) -> None:
        """An instance's connections are live when an override makes one of its nodes emit."""
        if not isinstance(record.instance, Instance) or not record.instance.script:
            return
        nodes = self.loader.scene(file)
        for document, section in record.layers:
            if document.source.path == file:
                continue
            inside = node_path(section)
            top = record.node_path if inside == "." else record.node_path.removesuffix(inside)
            for link in document.sections:
                if link.tag != "connection" or not link.text("to") == inside != link.text("from"):
                    continue
                path = posixpath.normpath(posixpath.join(top, link.text("from")))
                if path in nodes and self.loader.node(file, path).emits_after(document):
                    reason = f"the signal {link.text('signal')} of {path} may change it"
                    taint_function(record.instance, link.text("method"), reason)

    def _set_from_above(self, file: str, name: str) -> dict[str | int, Unknown]:
        """A setter can reach child nodes only when it runs for an override: they exist by then."""
        taints = dict(self._set_through_references(file))
        while name != ".":
            name = posixpath.dirname(name) or "."
            if len(self.loader.scene(file)[name].layers) > 1:
                taints |= getattr(self.loader.node(file, name).instance, "outside_writes", {})
        return taints

    def _set_through_references(self, file: str) -> dict[str | int, Unknown]:
        """The setter of a reference to a node runs when the scene is whole, and can reach any."""
        if file not in self._scene_taints:
            taints: dict[str | int, Unknown] = {}
            for name, node in self.loader.scene(file).items():
                references = [
                    one for layer in node.layers for one in node_references(layer.section)
                ]
                made = self.loader.node(file, name).instance if references else None
                members = made.members if isinstance(made, Instance) else {}
                if any(one in members and members[one].setter.present for one in references):
                    taints |= getattr(made, "outside_writes", {})
            self._scene_taints[file] = taints
        return self._scene_taints[file]

    def with_built_tables(self, script: ScriptClass) -> Location:
        """The whole script, in which each table is as its own address gives it."""
        whole = self._whole_script(script)
        children = self.walker.children(whole).items()
        return replace(whole, children={name: self._as_built(one) for name, one in children})

    def _as_built(self, location: Location) -> Location:
        if location not in self._built and (variable := self._variables.get(location)):
            self._built[location] = as_built(self.loader, location, *variable)
        return self._built.get(location, location)

    def _whole_script(self, script: ScriptClass) -> Location:
        roots = script_roots(script).items()
        children: dict[str | int, Location] = {
            name: self._in_script(script, one) for name, one in roots
        }
        file = script.path.partition("::")[0]
        return Location(f"{script.path}::", Object(), "file", file, 1, children=children)

    def _in_script(self, script: ScriptClass, found: ScriptValue) -> Location:
        address = f"{script.path}::{found.path}"
        if address not in self._roots:
            self._roots[address] = Location(
                address,
                trusted(found.value),
                "file" if found.place.file == script.path else "inherited",
                *self.walker.position(found.place),
                place=found.place,
                type=found.type,
                limits=found.limits,
                labels=found.labels,
                refusal=found.refusal,
            )
            if found.variable:
                location, member = self._roots[address], found.variable[1]
                self._variables[location] = found.variable
                location.mutations = self.loader.overwrites.of_variable(*found.variable)
                location.mutations += doubts_of(found.variable[0], member.name)
                location.property_of = (member.owner.path, "", member.name)
        return self._roots[address]

    def tree(self, top: Location, *, references: bool = True) -> Tree:
        """Without `references`, a resource in another file is a branch with no children."""
        return _TreeBuilder(self.walker, top, references).tree()


class _TreeBuilder:
    """A builder of the tree of values under one location, within the limits on its size."""

    def __init__(self, walker: Walker, top: Location, references: bool) -> None:
        self.walker, self.top, self.references = walker, top, references
        self._sizes: dict[int, int] = {}
        self._built = count()

    def tree(self) -> Tree:
        # A few files that each name the next twice make a vast tree, so it is measured first.
        self._limit(self._size(self.top, ()), 0)
        return self._build(self.top, ())

    def _limit(self, size: int, depth: int) -> None:
        if size > MAX_TREE_SIZE or depth > MAX_TREE_DEPTH:
            raise BalanceLabError(
                f"it holds over {MAX_TREE_SIZE:,} values, or is over {MAX_TREE_DEPTH} deep",
                file=self.top.file,
                hint="Address a part of it.",
            )

    def _children(self, location: Location, above: tuple[int, ...]) -> dict[str | int, Location]:
        record = self.walker.record(location)
        elsewhere = above and record and record.is_file and not self.references
        return {} if elsewhere or id(location.value) in above else self.walker.children(location)

    def _size(self, location: Location, above: tuple[int, ...]) -> int:
        value, key = location.value, id(location.value)
        if not isinstance(value, Object | Record | Array | Dictionary) or key in above:
            return 1
        if key not in self._sizes:
            self._limit(len(value) if isinstance(value, Array | Dictionary) else 0, len(above))
            children = self._children(location, above).values()
            self._sizes[key] = 1 + sum(self._size(child, (*above, key)) for child in children)
        return self._sizes[key]

    def _build(self, location: Location, above: tuple[int, ...]) -> Tree:
        self._limit(next(self._built), len(above))
        address, value, place = location.address, location.value, (location.file, location.line)
        if isinstance(value, Asset | ScriptClass):
            return Branch(address, "object", {}, *place, value.path) if value.path else None
        if isinstance(value, Record) and isinstance(value.instance, Unknown):
            return Location(address, value.instance, "unknown", *place).as_value()
        if value is None or isinstance(value, bool | int | float | str | Unknown):
            return None if value is None else location.as_value()
        inner = self._children(location, above).items()
        children = {key: self._build(child, (*above, id(value))) for key, child in inner}
        if isinstance(value, Array):
            return Branch(address, "array", children, *place)
        if isinstance(value, Dictionary):
            return Branch(address, "dictionary", children, *place)
        record = self.walker.record(location)
        return Branch(address, "object", children, *place, record.identity if record else "")
