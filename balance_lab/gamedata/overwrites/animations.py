"""The properties that a scene's animations set."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from balance_lab.formats.resource_text import Document
from balance_lab.formats.terms import Term
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.overwrites.mutation import Mutation, Mutations
from balance_lab.gamedata.overwrites.objects import Objects
from balance_lab.gamedata.overwrites.symbols import Ref
from balance_lab.gamedata.records import Layer, last_assignment
from balance_lab.gamedata.value import Overwrite

_TRACK_PATH = re.compile(r"(tracks/[0-9]+)/path")


def animated(objects: Objects, scene: str) -> Mutations:
    """Also by the players of the scenes that it instances, which may reach out of them."""
    found: Mutations = defaultdict(lambda: defaultdict(dict))
    tracks: dict[tuple[str, str, str], list[tuple[str, Overwrite]]] = {}
    for path, node in objects.nodes(scene).items():
        if "AnimationMixer" not in ancestry(node.native):
            continue
        start = str(_setting(node.layers, "root_node", ".."))
        roots = objects.get_node(Ref(scene, path), start, scene)
        for name, identity in _animations(objects, node.layers):
            if not (role := _role(node.layers, name)):
                continue
            if (key := (identity, name, role)) not in tracks:
                tracks[key] = list(_tracks(objects, identity, name, role))
            for target, overwrite in tracks[key]:
                where, *steps = target.split(":")
                for ref in (one for root in roots for one in objects.get_node(root, where, scene)):
                    for holder, rest in _holders(objects, ref, steps):
                        mutation = Mutation(tuple(rest[1:]), overwrite)
                        found[holder.file][holder.node, rest[0]][mutation] = None
    return found


def _setting(layers: Sequence[Layer], name: str, default: Any) -> Any:
    found = last_assignment(layers, name)
    return found.entry.term.value if found else default


def _role(player: Sequence[Layer], name: str) -> str:
    """When the animation takes effect, or "" if it never does."""
    if name == _setting(player, "autoplay", ""):
        return "from the start"
    if name.rpartition("/")[2] != "RESET":
        return "when it plays"
    is_applied = name == "RESET" and _setting(player, "reset_on_save", True)
    return "whenever the editor saves the scene" if is_applied else ""


def _animations(objects: Objects, player: Sequence[Layer]) -> Iterator[tuple[str, str]]:
    """Each one's name and identity. Godot 4.6 writes `libraries/NAME`, and earlier ones a table."""
    libraries: dict[str, str] = {}
    for document, section in player:
        for entry in section.properties:
            if entry.name == "libraries":
                libraries = dict(_resources_in(objects, document, entry.term))
            elif entry.name.startswith("libraries/") and entry.term.kind.endswith("Resource"):
                libraries[entry.name.partition("/")[2]] = objects.loader.target(
                    document, entry.term
                )
    for library, identity in libraries.items():
        if data := last_assignment(objects.layers(Ref(identity)), "_data"):
            for name, animation in _resources_in(objects, data.document, data.entry.term):
                yield f"{library}/{name}".removeprefix("/"), animation


def _resources_in(objects: Objects, document: Document, table: Term) -> Iterator[tuple[str, str]]:
    for key, item in table.value if table.kind == "dictionary" else ():
        if item.kind.endswith("Resource"):
            yield str(key.value), objects.loader.target(document, item)


def _tracks(
    objects: Objects, identity: str, name: str, role: str
) -> Iterator[tuple[str, Overwrite]]:
    """The path of each track that sets a property."""
    for document, section in objects.layers(Ref(identity)):
        terms = {entry.name: entry.term for entry in section.properties}
        for key, path in terms.items():
            found = _TRACK_PATH.fullmatch(key)
            if not (found and isinstance(path.value, str) and ":" in path.value):
                continue
            kind, enabled, keys = (
                terms.get(f"{found[1]}/{k}") for k in ("type", "enabled", "keys")
            )
            is_on = enabled is None or enabled.value
            if not (kind and kind.value in ("value", "bezier") and is_on and keys):
                continue
            parts = keys.value if keys.kind == "dictionary" else ()
            lists = (v.value for k, v in parts if k.value == "values" and v.kind == "array")
            values = next(lists, None)  # a Bezier track has none
            if values == []:
                continue
            address = f"{identity}::{found[1]}/keys"
            live = [f"{address}.values[{n}]" for n in range(len(values or ()))] or [address]
            file, line = document.source.path, document.source.line(path.start)
            cause = f"the animation '{name}' at {file}:{line} sets it {role}"
            is_reset = name == "RESET" and role != "from the start"
            yield path.value, Overwrite(cause, file, line, () if is_reset else tuple(live))


def _holders(objects: Objects, ref: Ref, steps: list[str]) -> Iterator[tuple[Ref, list[str]]]:
    """The node, and each resource that a path such as `Hit:stats:damage` passes through."""
    yield ref, steps
    for held in (objects.assigned(ref, steps[0]) or ()) if steps[1:] else ():
        if isinstance(held, Ref):
            yield from _holders(objects, held, steps[1:])
