"""The nodes of a scene, with those of the scenes that it instances or inherits."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass

from balance_lab.formats.resource_text import Document, Section
from balance_lab.formats.terms import Term
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.records import Layer

MAX_NODES = 200_000
IMPORTED = ""  # the class of a node from a 3D model, which only the engine can open


@dataclass(frozen=True)
class SceneNode:
    """A node of a scene: its engine class, and the sections that make and override it."""

    native: str
    layers: tuple[Layer, ...]
    unread: Unknown | None = None  # why its properties cannot be known


def node_path(section: Section) -> str:
    if "parent" not in section.fields:
        return "."
    return posixpath.normpath(posixpath.join(section.text("parent"), section.text("name")))


def scene_nodes(
    document: Document, instanced: Callable[[Term], dict[str, SceneNode] | Unknown]
) -> dict[str, SceneNode]:
    """Nodes by path, the root as ".". `instanced` gives another scene's, or why it cannot."""
    nodes: dict[str, SceneNode] = {}
    source = document.source
    for section in document.sections:
        if section.tag != "node":
            continue
        path, layer = node_path(section), Layer(document, section)
        if (path == ".") == bool(nodes):
            rule = "every node but the first needs a parent" if nodes else "a root has no parent"
            raise source.error(f"Godot cannot make this scene: {rule}", section.start)
        makes_node = section.fields.keys() & {"type", "instance", "instance_placeholder"}
        needed = posixpath.dirname(path) or "." if makes_node else path
        if nodes and not _ensure_node(nodes, needed, layer):
            continue  # it or its parent has gone
        if not makes_node:
            if not nodes:
                raise source.error("the root node has no type", section.start)
            known = nodes[path]
            nodes[path] = SceneNode(known.native, (*known.layers, layer), known.unread)
        elif path in nodes:
            nodes[path] = SceneNode("Node", (layer,), Unknown("two nodes have this path"))
        elif "instance" in section.fields:
            inner = instanced(section.fields["instance"])
            if isinstance(inner, Unknown):
                inner = {".": SceneNode("Node", (), inner)}
            if len(nodes) + len(inner) > MAX_NODES:
                raise source.error(f"the scene has more than {MAX_NODES:,} nodes", section.start)
            prefix = "" if path == "." else f"{path}/"
            root = inner["."]
            nodes[path] = SceneNode(root.native, (*root.layers, layer), root.unread)
            nodes |= {prefix + name: node for name, node in inner.items() if name != "."}
        elif "instance_placeholder" in section.fields:
            later = Unknown("it is a placeholder, which the game loads later")
            nodes[path] = SceneNode("Node", (layer,), later)
        else:
            nodes[path] = SceneNode(section.text("type"), (layer,))
    return nodes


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
