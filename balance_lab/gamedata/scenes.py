"""The nodes of a scene, with those of the scenes that it instances or inherits."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, replace

from balance_lab.formats.resource_text import Document, Section
from balance_lab.formats.resource_values import numbers
from balance_lab.formats.terms import Term
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.records import Assignment, Layer, last_assignment

MAX_NODES = 200_000
IMPORTED = ""  # the class of a node from a 3D model, which only the engine can open
_RENAMED = (
    "Godot renames this node, as the parent that the scene gives it has gone: "
    "open the scene in the editor, and put that right"
)


@dataclass(frozen=True)
class SceneNode:
    """A node of a scene: its engine class, and the sections that make and override it."""

    native: str
    layers: tuple[Layer, ...]
    unread: Unknown | None = None  # why its properties cannot be known
    depth: int = 0  # below its owner, which is the root of the scene that adds it
    unique_id: str = ""

    @property
    def is_instance(self) -> bool:
        return any({"instance", "parent"} <= one.section.fields.keys() for one in self.layers)

    @property
    def groups(self) -> list[str]:
        lists = (one.section.fields.get("groups") for one in self.layers)
        names = (name for one in lists if one and one.kind == "array" for name in one.value)
        return [name.value for name in names if isinstance(name.value, str)]

    def assignment(self, name: str) -> Assignment | None:
        return last_assignment(self.layers, name)


Nodes = dict[str, SceneNode]


def node_path(section: Section) -> str:
    """As the section writes it. The node may have been renamed or moved since."""
    if "parent" not in section.fields:
        return "."
    return child_path(section.text("parent"), section.text("name"))


def child_path(parent: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(parent, relative))


def parent_path(path: str, levels: int = 1) -> str:
    return "/".join(path.split("/")[: -levels or None]) or "."


def own_sections(nodes: Nodes, document: Document) -> dict[Section, str]:
    """The path of the node that each of the scene's own sections ends up at, in their order."""
    paths = {
        layer.section: path
        for path, node in nodes.items()
        for layer in node.layers
        if layer.document is document
    }
    return {section: paths[section] for section in document.sections if section in paths}


def scene_nodes(
    document: Document, instanced: Callable[[Document, Term], Nodes | Unknown]
) -> Nodes:
    """Nodes by path, the root as ".". `instanced` gives another scene's, or why it cannot."""
    builder = _SceneBuilder(document, instanced)
    for section in document.sections:
        if section.tag == "node":
            builder.add(section)
    return builder.nodes


class _SceneBuilder:
    """A scene being put together. As in Godot 4.6, ids find a node whose path has gone stale."""

    def __init__(
        self, document: Document, instanced: Callable[[Document, Term], Nodes | Unknown]
    ) -> None:
        self.document, self.instanced = document, instanced
        self.nodes: Nodes = {}
        self._unindexed: list[str] = []
        self._by_id: dict[tuple[str, str], str] = {}  # paths, by owner and id
        self._sections: dict[Document, dict[str, Section]] = {}  # by id

    def add(self, section: Section) -> None:
        nodes, source = self.nodes, self.document.source
        path, layer = node_path(section), Layer(self.document, section)
        if (path == ".") == bool(nodes):
            rule = "every node but the first needs a parent" if nodes else "a root has no parent"
            raise source.error(f"Godot cannot make this scene: {rule}", section.start)
        makes_node = section.fields.keys() & {"type", "instance", "instance_placeholder"}
        if not nodes and not makes_node:
            raise source.error("the root node has no type", section.start)
        if not nodes:
            self._make(path, layer)
            return
        if "/" in (name := section.text("name")) or name in (".", ".."):
            hint = "Rename the node. Godot's editor allows no slash or dot in a name."
            raise source.error(f"no path can lead to a node named '{name}'", section.start, hint)
        parent = parent_path(path)
        parent = parent if _ensure_node(nodes, parent, layer) else self._moved_parent(section)
        # With no parent, the engine looks for an overridden node from the root.
        path = child_path(parent or ".", section.text("name"))
        if not makes_node:
            self._override(path, layer, None if parent else Unknown(_RENAMED))
        elif parent:
            self._make(path, layer)

    def _override(self, path: str, layer: Layer, unread: Unknown | None) -> None:
        section = layer.section
        if _ensure_node(self.nodes, path, layer):
            # The section takes the id of the node that it names, and the first with an id counts.
            known, taken = self._ids_in(self.document), self.nodes[path].unique_id
            if known.get(section.text("unique_id")) is section:
                del known[section.text("unique_id")]
            known[taken] = min(known.get(taken, section), section, key=lambda one: one.start)
        else:
            path = self._moved(path, section)
        if node := self.nodes.get(path):
            layers = (*node.layers, layer)
            self.nodes[path] = replace(node, layers=layers, unread=node.unread or unread)

    def _make(self, path: str, layer: Layer) -> None:
        section = layer.section
        inner: Nodes | Unknown = {".": SceneNode(section.text("type"), ())}
        if path in self.nodes:
            inner = Unknown("two nodes have this path")
        elif "instance" in section.fields:
            inner = self.instanced(self.document, section.fields["instance"])
        elif "instance_placeholder" in section.fields:
            inner = Unknown("it is a placeholder, which the game loads later")
        if isinstance(inner, Unknown):
            inner = {".": SceneNode("Node", (), inner)}
        if len(self.nodes) + len(inner) > MAX_NODES:
            message = f"the scene has more than {MAX_NODES:,} nodes"
            raise self.document.source.error(message, section.start)
        prefix, root = "" if path == "." else f"{path}/", inner["."]
        depth, unique_id = prefix.count("/"), section.text("unique_id")
        made = {path: SceneNode(root.native, (*root.layers, layer), root.unread, depth, unique_id)}
        made |= {prefix + name: node for name, node in inner.items() if name != "."}
        self.nodes |= made
        self._unindexed += made

    def _moved(self, path: str, section: Section) -> str:
        """The node with the section's id, among those of the nearest instance above `path`."""
        while self._unindexed:
            node = self.nodes[known := self._unindexed.pop()]
            if node.unique_id:
                self._by_id[parent_path(known, node.depth), node.unique_id] = known
        while path != "." and not (path in self.nodes and self.nodes[path].is_instance):
            path = parent_path(path)
        return self._by_id.get((path, section.text("unique_id")), "")

    def _moved_parent(self, section: Section) -> str:
        """Each id of `parent_id_path` but the last is an instance's, and leads into its scene."""
        ids = section.fields.get("parent_id_path")
        if ids is None or ids.kind != "PackedInt32Array":
            return ""
        path = ""
        document: Document | None = self.document
        for number in numbers(self.document.source.text, ids):
            while document and str(number.value) not in self._ids_in(document):
                root = next(one for one in document.sections if one.tag == "node")
                document = self._instance_of(document, root)
            if document is None:
                return ""
            found = self._ids_in(document)[str(number.value)]
            path, document = child_path(path, node_path(found)), self._instance_of(document, found)
        return path if path in self.nodes else ""

    def _ids_in(self, document: Document) -> dict[str, Section]:
        if document not in self._sections:
            self._sections[document] = {
                one.text("unique_id"): one for one in document.sections[::-1]
            }
        return self._sections[document]

    def _instance_of(self, document: Document, section: Section) -> Document | None:
        reference = section.fields.get("instance")
        inner = self.instanced(document, reference) if reference else None
        layers = inner["."].layers if isinstance(inner, dict) else ()
        return layers[-1].document if layers else None


def _ensure_node(nodes: dict[str, SceneNode], path: str, layer: Layer) -> bool:
    """Whether a node exists. Inside a 3D model, the scene's word is taken for it."""
    missing = []
    while path not in nodes:
        if path.startswith(("/", "..")):
            return False
        missing.append(path)
        path = posixpath.dirname(path) or "."
    if missing and nodes[path].native != IMPORTED:
        return False
    blank = Layer(layer.document, Section("node", layer.section.start, layer.section.end))
    nodes |= dict.fromkeys(reversed(missing), SceneNode(IMPORTED, (blank,)))
    return True
