"""Makes one resource or node: its script, then each property in the order of the files."""

from collections.abc import Callable
from functools import partial
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formats.resource_text import Document, Property, Section
from balance_lab.formats.terms import Term
from balance_lab.formulas.interpreter.objects import (
    get_property,
    instantiate,
    local_copy,
    or_unknown,
    set_property,
    taint_function,
)
from balance_lab.formulas.interpreter.script import Instance, ScriptClass
from balance_lab.formulas.runtime.values import (
    PACKED_ITEMS,
    Array,
    Dictionary,
    Unknown,
    held_by,
    strict_key,
)
from balance_lab.formulas.runtime.variants import fully_known
from balance_lab.gamedata.engine_classes import ancestry, built_ins, is_known
from balance_lab.gamedata.records import Asset, Assignment, Layer, Record, UnreadFile
from balance_lab.gamedata.scenes import node_path
from balance_lab.gamedata.term_values import evaluate

Follow = Callable[[Document, Term], Any]
CURVE_DATA = ("_data", "_limits")
_EARLY_NOTIFICATIONS = tuple(
    f"NOTIFICATION_{name}" for name in ("SCENE_INSTANTIATED", "PARENTED", "CHILD_ORDER_CHANGED")
)
_LOCAL_COPY = "the resource is local to its scene, and its code changes the scene's copy"


def build(record: Record, follow: Follow) -> None:
    record.instance = instantiate(None, record.native)
    for document, section in record.layers:
        references = node_references(section)
        for entry in section.properties:
            if entry.name == "script":
                script = evaluate(document.source.text, entry.term, partial(follow, document))
                try:
                    _attach(record, script)
                except BalanceLabError as error:
                    record.instance = Unknown(str(error).splitlines()[0])
            elif not isinstance(record.instance, Unknown) and entry.name not in references:
                emits = record.instance.emits
                _assign(record, document, entry, follow)
                if record.instance.emits > emits:
                    record.emitting.append(Layer(document, section))
        if record.node_path and not isinstance(record.instance, Unknown):
            for name in references:  # the engine sets these last, when all nodes exist
                set_property(record.instance, name, Asset("it refers to a node"))
            if section is not record.layers[-1].section:
                _connect(record.instance, document, node_path(section))
    if record.node_path and not isinstance(record.instance, Unknown):
        _notify(record.instance)
        _localize(record.instance)


def _connect(instance: Instance, document: Document, path: str) -> None:
    """The connections of an instanced scene are live by the time that its overrides are set."""
    for section in document.sections if instance.script else ():
        if section.tag == "connection" and section.text("from") == section.text("to") == path:
            assert instance.script
            instance.listeners.append((instance.script, Node("name", section.text("method"))))


def _notify(instance: Instance) -> None:
    for script in instance.script.lineage if instance.script else ():
        handler = script.functions.get("_notification")
        names = (node.value for node in handler.body.walk()) if handler else ()
        if early := next((name for name in names if name in _EARLY_NOTIFICATIONS), None):
            taint_function(instance, "_notification", f"{early} may change it")


def _localize(node: Instance) -> None:
    """The node gets copies of resources that are local to its scene. What differs is unknown."""
    pending, seen = list(node.values.values()), set()
    while pending:
        value = pending.pop()
        if id(value) in seen or not isinstance(value, Array | Dictionary | Instance):
            continue
        seen.add(id(value))
        if not isinstance(value, Instance):
            pending += held_by(value)
        elif value.script and value.natives.get("resource_local_to_scene") is True:
            pending += value.values.values()
            made = local_copy(value)
            for name in value.values:
                held = [or_unknown(partial(_key, one, name)) for one in (value, made)]
                if held[0] != held[1]:
                    node.outside_writes[name] = Unknown(_LOCAL_COPY)


def _key(instance: Instance, name: str) -> Any:
    value = get_property(instance, name)
    # An object that _init makes is another in each copy, and no other for that.
    return value.script if isinstance(value, Instance) else strict_key(fully_known(value))


def node_references(section: Section) -> list[str]:
    names = section.fields.get("node_paths")
    return (
        [name.value for name in names.value] if names and names.kind == "PackedStringArray" else []
    )


def _attach(record: Record, script: Any) -> None:
    old = record.instance
    if isinstance(old, Unknown):
        return
    if script is not None and not isinstance(script, ScriptClass):
        reason = script.reason if isinstance(script, Unknown) else "its script is not a script"
        record.instance = script if isinstance(script, UnreadFile) else Unknown(reason)
        return
    if script and script.is_csharp and not script.name:
        record.instance = Unknown(f"Godot drops {script.path}: no class in it has the file's name")
        return
    bases = ancestry(record.native)
    if script and bases and ancestry(script.native) and script.native not in bases:
        record.instance = Unknown(
            f"Godot drops its script: {script.path} extends {script.native}, not {record.native}"
        )
        return
    if script and (constructor := script.function("_init")) and constructor.required:
        record.instance = Unknown(f"Godot drops {script.path}: its _init() needs arguments")
        return
    if script is old.script and not record.node_path:
        return
    new = record.instance = old if script is old.script else instantiate(script, record.native)
    new.natives = old.natives | new.natives
    new.outside_writes |= old.outside_writes
    for name, member in old.members.items():
        # A node, unlike a resource, hands its exported values on to its next script.
        kept = record.node_path and member.exported and script and name in script.members
        if kept and set_property(new, name, get_property(old, name)):
            record.kept[name] = record.kept.get(name) or old.written.get(name) or member.place
        elif new is not old:
            record.assignments.pop(name, None)


def _is_plain_data(native: str, name: str) -> bool:
    """A Curve's points and an Animation's keys, which the engine lists as no property."""
    is_keys = native == "Animation" and name.startswith("tracks/") and name.endswith("/keys")
    return is_keys or (native == "Curve" and name in CURVE_DATA)


def _assign(record: Record, document: Document, entry: Property, follow: Follow) -> None:
    instance, name = record.instance, entry.name
    read = partial(evaluate, document.source.text, entry.term, partial(follow, document))
    assignment = Assignment(document, entry)
    if name in instance.members:
        # One kind of packed array does not convert to another.
        declared, written = instance.members[name].type.name, entry.term.kind
        is_misfit = declared != written and {declared, written} <= PACKED_ITEMS.keys()
        is_misfit &= not instance.members[name].owner.is_csharp
        if is_misfit or not set_property(instance, name, read()):
            record.ignored.append(assignment)
            return
    elif name.startswith("metadata/") or _is_plain_data(record.native, name):
        instance.natives[name] = read()
    elif built_in := built_ins(record.native).get(name):
        instance.natives[name] = built_in.held(name, read() if built_in.kind else None)
    elif instance.script and instance.script.is_csharp and not is_known(instance.script.native):
        instance.natives[name] = read()  # its base class is in a library, and may well have it
    else:
        if instance.script:
            # A script's `_set` may take any name, and so may change any variable.
            set_property(instance, name, read())
            instance.natives.pop(name, None)
        record.ignored.append(assignment)
        return
    record.assignments[name] = assignment
