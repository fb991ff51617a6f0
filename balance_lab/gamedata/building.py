"""Makes one resource or node: its script, then each property in the order of the files."""

from collections.abc import Callable
from functools import partial
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_text import Document, Property, Section
from balance_lab.formats.terms import Term
from balance_lab.formulas.interpreter import get_property, instantiate, set_property
from balance_lab.formulas.script import ScriptClass
from balance_lab.formulas.values import PACKED_ITEMS, Unknown
from balance_lab.gamedata.engine_classes import ancestry, built_ins
from balance_lab.gamedata.records import Asset, Assignment, Record
from balance_lab.gamedata.term_values import evaluate

Follow = Callable[[Document, Term], Any]
CURVE_DATA = ("_data", "_limits")


def build(record: Record, follow: Follow) -> None:
    record.instance = instantiate(None, record.native)
    for document, section in record.layers:
        node_references = _node_references(section)
        for entry in section.properties:
            if entry.name == "script":
                script = evaluate(document.source.text, entry.term, partial(follow, document))
                try:
                    _attach(record, script)
                except BalanceLabError as error:
                    record.instance = Unknown(str(error).splitlines()[0])
            elif isinstance(record.instance, Unknown):
                pass
            elif entry.name in node_references:
                set_property(record.instance, entry.name, Asset("it refers to a node"))
            else:
                _assign(record, document, entry, follow)


def _node_references(section: Section) -> list[str]:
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
        record.instance = Unknown(reason)
        return
    bases = ancestry(record.native)
    if script and bases and ancestry(script.native) and script.native not in bases:
        record.instance = Unknown(
            f"Godot drops its script: {script.path} extends {script.native}, not {record.native}"
        )
        return
    if script is old.script and not record.node_path:
        return
    new = record.instance = old if script is old.script else instantiate(script, record.native)
    new.natives = old.natives | new.natives
    new.outside_writes |= old.outside_writes
    for name, member in old.script.members.items() if old.script else ():
        # A node, unlike a resource, hands its exported values on to its next script.
        kept = record.node_path and member.exported and script and name in script.members
        if kept and set_property(new, name, get_property(old, name)):
            record.kept[name] = record.kept.get(name) or old.written.get(name) or member.place
        elif new is not old:
            record.assignments.pop(name, None)


def _assign(record: Record, document: Document, entry: Property, follow: Follow) -> None:
    instance, name = record.instance, entry.name
    read = partial(evaluate, document.source.text, entry.term, partial(follow, document))
    assignment = Assignment(document, entry)
    if instance.script and name in instance.script.members:
        # One kind of packed array does not convert to another.
        declared, written = instance.script.members[name].type.name, entry.term.kind
        is_misfit = declared != written and {declared, written} <= PACKED_ITEMS.keys()
        if is_misfit or not set_property(instance, name, read()):
            record.ignored.append(assignment)
            return
    elif name.startswith("metadata/") or (record.native == "Curve" and name in CURVE_DATA):
        instance.natives[name] = read()
    elif built_in := built_ins(record.native).get(name):
        instance.natives[name] = built_in.held(name, read() if built_in.kind else None)
    else:
        if instance.script:
            # A script's `_set` may take any name, and so may change any variable.
            set_property(instance, name, read())
            instance.natives.pop(name, None)
        record.ignored.append(assignment)
        return
    record.assignments[name] = assignment
