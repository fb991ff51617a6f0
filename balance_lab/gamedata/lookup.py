"""From an address to its spot, and from a spot to the tree of values under it."""

import posixpath
import re
from itertools import count

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formulas.interpreter.objects import doubt_function
from balance_lab.formulas.interpreter.script import Instance, ScriptClass
from balance_lab.formulas.runtime.values import Array, Dictionary, Object, Unknown, trusted
from balance_lab.gamedata.address import EXAMPLE, parse_steps, split
from balance_lab.gamedata.building import node_references
from balance_lab.gamedata.folder import TABLE_SUFFIXES, suffix
from balance_lab.gamedata.loader import NOT_READ, ProjectLoader
from balance_lab.gamedata.locations import Spot
from balance_lab.gamedata.records import Asset, Record
from balance_lab.gamedata.scenes import node_path
from balance_lab.gamedata.script_address import Found, find_in_script, script_roots
from balance_lab.gamedata.value import Branch, Tree
from balance_lab.gamedata.walker import Walker

MAX_TREE_SIZE = 500_000
MAX_TREE_DEPTH = 200
_INTO_VALUE = re.compile(r"(\w+)(?!\.[gs]et\b)([.\[][^#/]*)")


class Lookup:
    def __init__(self, loader: ProjectLoader) -> None:
        self.loader = loader
        self.walker = Walker(loader)
        self._roots: dict[str, Spot] = {}
        self._scene_doubts: dict[str, dict[str | int, Unknown]] = {}

    def _split(self, address: str) -> tuple[str, str]:
        file, path = split(address)
        return self.loader.folder.listed_as(file), path

    def script(self, address: str) -> tuple[ScriptClass, str] | None:
        """The script that an address leads into, embedded or not, and the rest of the address."""
        file, path = self._split(address)
        if suffix(file) == ".gd":
            return self.loader.script(file), path
        name, marker, rest = path.partition("::")
        if marker and suffix(file) in (".tres", ".tscn") and '"' not in name:
            return self.loader.script(f"{file}::{name}"), rest
        return None

    def code(self, address: str) -> tuple[ScriptClass, str, Instance | None]:
        """A function's script and path, and the resource or node that it is a method of."""
        if in_script := self.script(address):
            return *in_script, None
        file, path = self._split(address)
        spot, path = (
            self._in_scene(file, path) if suffix(file) == ".tscn" else (self._file(file), path)
        )
        owner = self.walker.instance(spot)
        if isinstance(owner, Unknown):
            raise BalanceLabError(owner.reason, file=spot.file, line=spot.line)
        if not isinstance(owner, Instance) or owner.script is None:
            hint = "A formula looks like rules/combat.gd::damage."
            raise BalanceLabError(f"{address} is not in a script", hint=hint)
        return owner.script, path, owner

    def spot(self, address: str) -> Spot:
        if in_script := self.script(address):
            script, path = in_script
            if not path:
                return self._whole_script(script)
            # Finding a variable makes an instance, too slow to repeat for each cell of a table.
            plain = _INTO_VALUE.fullmatch(path)
            if plain and (known := self._roots.get(f"{script.path}::{plain[1]}")):
                spot, path = known, plain[2]
            else:
                found, path = find_in_script(script, path)
                spot = self._in_script(script, found)
        else:
            file, path = self._split(address)
            if suffix(file) == ".tscn":
                spot, path = self._in_scene(file, path)
            else:
                spot = self._roots.get(file) or self._roots.setdefault(file, self._file(file))
        return self.walker.walk(spot, parse_steps(path))

    def _file(self, file: str) -> Spot:
        kind = suffix(file)
        if kind in TABLE_SUFFIXES:
            source, term = self.loader.source(file), self.loader.table(file).term
            return Spot(f"{file}::", self.loader.table_value(file), "file", file, 1, source, term)
        if kind in NOT_READ:
            raise BalanceLabError(NOT_READ[kind], file=file)
        if kind != ".tres":
            raise BalanceLabError(
                "only .tres, .tscn, .gd, .json, .csv and .tsv files are read",
                file=file,
                hint=EXAMPLE,
            )
        made, document = self.loader.load(file), self.loader.document(file)
        line = document.source.line(document.sections[-1].start)
        if isinstance(made, Unknown):
            raise BalanceLabError(made.reason, file=file, line=line)
        return Spot(f"{file}::", made, "file", file, line, home=document)

    def _in_scene(self, file: str, path: str) -> tuple[Spot, str]:
        nodes = self.loader.scene(file)
        if not path:
            children: dict[str | int, Spot] = {name: self.node(file, name) for name in nodes}
            return Spot(f"{file}::", Object(), "file", file, 1, children=children), ""
        name, colon, rest = path.partition(":")
        name = name.removeprefix("./") or "."
        if name in nodes:
            return self.node(file, name), rest
        hint = suggest(name, nodes) if colon else f"A property of the root is {file}::.:{path}"
        if name == self.loader.scene(file)["."].layers[-1].section.text("name"):
            hint = f"The root goes by a dot: {file}::.:{rest}"
        raise BalanceLabError(f"the scene has no node '{name}'", file=file, hint=hint)

    def node(self, file: str, name: str) -> Spot:
        address = f"{file}::{name}:"
        if address not in self._roots:
            record = self.loader.node(file, name)
            document, section = record.layers[-1]
            place = document.source.path, document.source.line(section.start)
            home = self.loader.document(file)
            self._hear_signals(file, record)
            doubts = self._set_from_above(file, name)
            self._roots[address] = Spot(address, record, "file", *place, home=home, doubts=doubts)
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
                    doubt_function(record.instance, link.text("method"), reason)

    def _set_from_above(self, file: str, name: str) -> dict[str | int, Unknown]:
        """A setter can reach child nodes only when it runs for an override: they exist by then."""
        doubts = dict(self._set_through_references(file))
        while name != ".":
            name = posixpath.dirname(name) or "."
            if len(self.loader.scene(file)[name].layers) > 1:
                doubts |= getattr(self.loader.node(file, name).instance, "outside_writes", {})
        return doubts

    def _set_through_references(self, file: str) -> dict[str | int, Unknown]:
        """The setter of a reference to a node runs when the scene is whole, and can reach any."""
        if file not in self._scene_doubts:
            doubts: dict[str | int, Unknown] = {}
            for name, node in self.loader.scene(file).items():
                references = [
                    one for layer in node.layers for one in node_references(layer.section)
                ]
                made = self.loader.node(file, name).instance if references else None
                members = made.script.members if isinstance(made, Instance) and made.script else {}
                if any(one in members and members[one].setter.present for one in references):
                    doubts |= getattr(made, "outside_writes", {})
            self._scene_doubts[file] = doubts
        return self._scene_doubts[file]

    def _whole_script(self, script: ScriptClass) -> Spot:
        roots = script_roots(script).items()
        children: dict[str | int, Spot] = {
            name: self._in_script(script, one) for name, one in roots
        }
        file = script.path.partition("::")[0]
        return Spot(f"{script.path}::", Object(), "file", file, 1, children=children)

    def _in_script(self, script: ScriptClass, found: Found) -> Spot:
        address = f"{script.path}::{found.path}"
        if address not in self._roots:
            self._roots[address] = Spot(
                address,
                trusted(found.value),
                "file" if found.place.file == script.path else "inherited",
                *self.walker.position(found.place),
                place=found.place,
                type=found.type,
                limits=found.limits,
                labels=found.labels,
                refusal=found.refusal,
                altered=self.loader.changers.at_start(*found.variable) if found.variable else (),
            )
        return self._roots[address]

    def tree(self, top: Spot, *, references: bool = True) -> Tree:
        """Without `references`, a resource in another file is a branch with no children."""
        return _Growth(self.walker, top, references).tree()


class _Growth:
    def __init__(self, walker: Walker, top: Spot, references: bool) -> None:
        self.walker, self.top, self.references = walker, top, references
        self._sizes: dict[int, int] = {}
        self._grown = count()

    def tree(self) -> Tree:
        # A few files that each name the next twice make a vast tree, so it is measured first.
        self._limit(self._size(self.top, ()), 0)
        return self._grow(self.top, ())

    def _limit(self, size: int, depth: int) -> None:
        if size > MAX_TREE_SIZE or depth > MAX_TREE_DEPTH:
            raise BalanceLabError(
                f"it holds over {MAX_TREE_SIZE:,} values, or is over {MAX_TREE_DEPTH} deep",
                file=self.top.file,
                hint="Address a part of it.",
            )

    def _children(self, spot: Spot, above: tuple[int, ...]) -> dict[str | int, Spot]:
        record = self.walker.record(spot)
        elsewhere = above and record and record.is_file and not self.references
        return {} if elsewhere or id(spot.value) in above else self.walker.children(spot)

    def _size(self, spot: Spot, above: tuple[int, ...]) -> int:
        value, key = spot.value, id(spot.value)
        if not isinstance(value, Object | Record | Array | Dictionary) or key in above:
            return 1
        if key not in self._sizes:
            self._limit(len(value) if isinstance(value, Array | Dictionary) else 0, len(above))
            children = self._children(spot, above).values()
            self._sizes[key] = 1 + sum(self._size(child, (*above, key)) for child in children)
        return self._sizes[key]

    def _grow(self, spot: Spot, above: tuple[int, ...]) -> Tree:
        self._limit(next(self._grown), len(above))
        value, place = spot.value, (spot.file, spot.line)
        if isinstance(value, Asset | ScriptClass):
            return Branch(spot.address, "object", {}, *place, value.path) if value.path else None
        if isinstance(value, Record) and isinstance(value.instance, Unknown):
            return Spot(spot.address, value.instance, "unknown", *place).as_value()
        if value is None or isinstance(value, bool | int | float | str | Unknown):
            return None if value is None else spot.as_value()
        inner = self._children(spot, above).items()
        children = {key: self._grow(child, (*above, id(value))) for key, child in inner}
        if isinstance(value, Array):
            return Branch(spot.address, "array", children, *place)
        if isinstance(value, Dictionary):
            return Branch(spot.address, "dictionary", children, *place)
        record = self.walker.record(spot)
        return Branch(spot.address, "object", children, *place, record.identity if record else "")
