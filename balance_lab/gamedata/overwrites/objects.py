"""The game's objects and what each holds, as far as files tell it. No script is run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_text import Document
from balance_lab.formats.terms import Term
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.gamedata.address import join
from balance_lab.gamedata.building import node_references
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.overwrites.symbols import Ref, Values, Written
from balance_lab.gamedata.records import Layer, last_assignment
from balance_lab.gamedata.scenes import Nodes, child_path, parent_path

if TYPE_CHECKING:
    from balance_lab.gamedata.loader import ProjectLoader

_JOINS_GROUP = re.compile(r"""^[ \t]+(?:self\.)?add_to_group\(&?["']([^"']+)""", re.MULTILINE)
WINDOW = Ref("/root", "/root")  # the parent of the autoloads and of the running scene


class Objects:
    """A finder of nodes, resources and their scripts. What does not load is not found."""

    def __init__(self, loader: "ProjectLoader") -> None:
        self.loader = loader
        self._trees: dict[str, _Tree] = {}
        self._scripts: dict[tuple[Document, str], ScriptClass | None] = {}

    @cached_property
    def autoloads(self) -> dict[str, str]:
        """The file of each, but for those of add-ons."""
        paths = {
            key.removeprefix("autoload/"): self.loader.folder.locate(path.removeprefix("*"))
            for key, path in self._settings.items()
            if key.startswith("autoload/")
        }
        return {name: path for name, path in paths.items() if not path.startswith("res://addons/")}

    @cached_property
    def main_scene(self) -> str:
        path = self._settings.get("application/run/main_scene")
        return self.loader.folder.locate(path) if path else ""

    @cached_property
    def _settings(self) -> dict[str, str]:
        with suppress(BalanceLabError):
            return {key: str(term.value) for key, term in self.loader.folder.settings.items()}
        return {}

    def nodes(self, scene: str) -> Nodes:
        return self._tree(scene).nodes

    def _tree(self, scene: str) -> "_Tree":
        if scene not in self._trees:
            nodes: Nodes = {}
            with suppress(BalanceLabError):
                nodes = self.loader.scene(scene) if suffix(scene) == ".tscn" else {}
            self._trees[scene] = _Tree(self, nodes)
        return self._trees[scene]

    def script(self, path: str) -> ScriptClass | None:
        with suppress(BalanceLabError):
            script = self.loader.script(path)
            return script if script.lineage else None
        return None

    def script_of(self, layers: Sequence[Layer]) -> ScriptClass | None:
        found = last_assignment(layers, "script")
        if found is None or found.entry.term.kind not in ("ExtResource", "SubResource"):
            return None
        key = (found.document, found.entry.term.kind + found.entry.term.value)
        if key not in self._scripts:
            path = self.loader.target(found.document, found.entry.term)
            self._scripts[key] = self.script(path) if "::" in path or path[-3:] == ".gd" else None
        return self._scripts[key]

    def node(self, beside: Ref, path: str) -> tuple[Ref, ...]:
        """The node at this path of the same scene."""
        found = self.nodes(beside.file).get(path)
        if found is None:
            return ()
        return (Ref(beside.file, path, self.script_of(found.layers), (), beside.made_by),)

    def root(self, file: str) -> tuple[Ref, ...]:
        """The object that a scene or a script makes."""
        if suffix(file) == ".gd":
            return (Ref(file, script=self.script(file)),)
        return self.node(Ref(file), ".")

    def loaded(self, path: str) -> tuple[Ref, ...]:
        """What `load` gives."""
        if suffix(path) == ".gd":
            return self.root(path)
        return (Ref(path, script=self.script_of(self.layers(Ref(path)))),)

    def layers(self, ref: Ref) -> Sequence[Layer]:
        if ref.node:
            found = self.nodes(ref.file).get(ref.node)
            return found.layers if found else ()
        file, _, inner = ref.file.partition("::")
        if inner or suffix(file) == ".tres":
            with suppress(BalanceLabError, KeyError):
                document = self.loader.parsed(file)
                section = document.internals[inner] if inner else document.sections[-1]
                return [Layer(document, section)]
        return ()

    def assigned(self, ref: Ref, name: str) -> Values | None:
        """What the object's files give a property, if they set it."""
        layers = self.layers(ref)
        found = last_assignment(layers, name)
        if found is None:
            return None
        is_node = any(name in node_references(layer.section) for layer in layers)
        address = join(ref.address, name)
        return self._written(found.document, found.entry.term, address, ref if is_node else None)

    def _written(self, document: Document, term: Term, address: str, node: Ref | None) -> Values:
        if term.kind.endswith("Resource"):
            return self.loaded(self.loader.target(document, term))
        if node and term.kind == "NodePath":
            return self.get_node(node, term.value, node.file)
        if term.kind not in ("array", "dictionary"):
            return (Written(address, term.value),)
        pairs = enumerate(term.value)
        if term.kind == "dictionary":
            pairs = ((k.value, v) for k, v in term.value if type(k.value) in (str, int))  # type: ignore[assignment]
        items = {k: self._written(document, v, join(address, k), node) for k, v in pairs}
        return (Written(address, items=items),)  # type: ignore[arg-type]

    def get_node(self, start: Ref, path: str, running: str) -> tuple[Ref, ...]:
        """`running` is the scene that is taken to be the current one."""
        found: tuple[Ref, ...] = (WINDOW,) if path.startswith("/") else (start,)
        for name in filter(None, path.removeprefix("/root").split("/")):
            found = tuple(one for at in found for one in self._neighbour(at, name, running))
        return found

    def _neighbour(self, ref: Ref, name: str, running: str) -> tuple[Ref, ...]:
        if ref == WINDOW:
            if name in self.autoloads:
                return self.root(self.autoloads[name])
            for scene in (running, self.main_scene):
                root = self.nodes(scene).get(".")
                if root and root.layers[-1].section.text("name") == name:
                    return self.root(scene)
            return ()
        if name == ".." and ref.node in ("", "."):
            return (WINDOW,) if ref.file in (*self.autoloads.values(), self.main_scene) else ()
        if not ref.node:
            return (ref,) if name == "." else ()
        if not name.startswith("%"):
            return self.node(ref, child_path(ref.node, name))
        unique = self._tree(ref.file).unique_names
        scopes = (ref.node, *(one.node for one in self.owner(ref)))
        path = next((unique[at, name[1:]] for at in scopes if (at, name[1:]) in unique), "")
        return self.node(ref, path)

    def owner(self, ref: Ref) -> tuple[Ref, ...]:
        found = self.nodes(ref.file).get(ref.node)
        return self.node(ref, parent_path(ref.node, found.depth)) if found and found.depth else ()

    def children(self, ref: Ref) -> list[str]:
        return self._tree(ref.file).children.get(ref.node, [])

    def descendants(self, ref: Ref) -> Iterator[str]:
        for path in self.children(ref):
            yield path
            yield from self.descendants(ref._replace(node=path))

    def group(self, scene: str, name: str) -> list[str]:
        return self._tree(scene).groups.get(name, [])


class _Tree:
    """A scene's nodes, with the indexes that code finds them by."""

    def __init__(self, objects: Objects, nodes: Nodes) -> None:
        self.objects, self.nodes = objects, nodes

    @cached_property
    def children(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in list(self.nodes)[1:]:
            found[parent_path(path)].append(path)
        return found

    @cached_property
    def unique_names(self) -> dict[tuple[str, str], str]:
        """Paths, by owner and name."""
        return {
            (parent_path(path, node.depth), path.rpartition("/")[2]): path
            for path, node in self.nodes.items()
            if (found := node.assignment("unique_name_in_owner")) and found.entry.term.value
        }

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        joined: dict[ScriptClass | None, list[str]] = {None: []}
        for path, node in self.nodes.items():
            if (script := self.objects.script_of(node.layers)) and script not in joined:
                joined[script] = [
                    n for one in script.lineage for n in _JOINS_GROUP.findall(one.text)
                ]
            for name in {*node.groups, *joined[script]}:
                found[name].append(path)
        return found
