"""One running call, and what its names mean."""

from dataclasses import dataclass, field
from typing import Any

from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.interpreter.script import Instance, Member, ScriptClass
from balance_lab.formulas.runtime.constructors import GLOBAL_CONSTANTS
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES, coerce, default_of
from balance_lab.formulas.runtime.rng import Generator
from balance_lab.formulas.runtime.values import (
    VARIANT,
    Container,
    Object,
    ScriptError,
    Type,
    Unknown,
    UnsupportedError,
    contents,
)
from balance_lab.formulas.runtime.variants import copy

GENERATOR = "RandomNumberGenerator"


@dataclass(frozen=True)
class EngineName(Object):
    """A built-in type or one of the engine's classes, as in `Vector2.ZERO` or `Node.new()`."""

    name: str


class Random(Object):
    """A RandomNumberGenerator. Until a script seeds it, it draws from the formula's stream."""

    native = GENERATOR
    own: Generator | None = None


@dataclass
class Variable:
    """A local variable's value and declared type."""

    value: Any
    type: Type = VARIANT
    place: Place | None = None  # where its value is written, for an interpreter that traces that


@dataclass
class Frame:
    """A stack frame: one running call."""

    script: ScriptClass  # the class whose code is running
    instance: Instance | None = None
    function: Node | None = None
    local: dict[str, Variable] = field(default_factory=dict)
    changed_through: set[str] | None = None  # names whose content the function changes: see Taint

    @property
    def actual_class(self) -> ScriptClass:
        return (self.instance and self.instance.script) or self.script

    def member(self, name: str) -> Member | None:
        script: ScriptClass | None = self.script
        while script:  # an inner class sees the static variables of the classes around it
            if (member := script.members.get(name)) and (script is self.script or member.static):
                return member
            script = script.outer
        return None

    def is_inside(self, accessor: Node) -> bool:
        """Inside its own setter or getter a variable is reached directly."""
        return self.function is not None and self.function.value == accessor.value


def global_value(script: ScriptClass, name: str) -> Any:
    """What a name that is no variable means. It may be an Unknown."""
    if script.holder_of(name):
        return script.constant(name)
    if name in GLOBAL_CONSTANTS:
        return GLOBAL_CONSTANTS[name]
    if name in BUILT_IN_TYPES:
        return EngineName(name)
    if found := script.find_global(name):
        return found
    if name[0].isupper() and (not name.isupper() or name == "OS"):
        return EngineName(name)
    return Unknown(f"'{name}' is known only to the running game")


def is_generator(member: Member) -> bool:
    made = member.initializer
    is_made = made.kind == "method" and made.children[0].value == GENERATOR
    return is_made or member.type.class_name == GENERATOR


def initial_value(member: Member) -> Any:
    if not member.initializer.present:
        return default_of(member.type)
    try:
        return coerce(member.owner.evaluate(member.initializer), member.type)
    except ScriptError as error:
        return Unknown.of(error)


def settled_value(script: ScriptClass, member: Member) -> Any:
    """A variable read with no instance at hand: known only if it is a constant in all but name.

    That is a static variable, a filled table or a preloaded resource that no script changes.
    """
    is_open = member.has_accessor or member.exported
    if is_open or any(member.name in one.changed_names for one in script.lineage):
        return changing(member)
    if member.settled is None:
        member.settled = Unknown(f"'{member.name}' is defined by itself")
        member.settled = _constant_in_all_but_name(member)
    return member.settled


def _constant_in_all_but_name(member: Member) -> Any:
    value = initial_value(member)
    is_data = bool(value) and isinstance(value, Container | Object)
    if not (
        (member.static and value is not None) or (is_data and member.initializer.value != "new")
    ):
        return changing(member)
    if place := member.owner.loader.mutator_of(member):
        return Unknown(f"the variable '{member.name}' is changed at {place}", varies=True)
    try:
        for item in contents(value):
            if isinstance(item, Instance):
                item.shared = True  # every reader gets this one object
    except UnsupportedError as error:
        return Unknown.of(error)
    return copy(value, deep=True, read_only=True)


def changing(member: Member) -> Unknown:
    return Unknown(f"the variable '{member.name}' can change while the game runs", varies=True)


def varies_in_play(holder: Instance | ScriptClass, member: Member) -> bool:
    """Whether a model has to be told the variable's value, rather than take its first one."""
    if isinstance(holder, Instance) and holder.script and not member.static:
        changed = any(member.name in one.changed_in_play for one in holder.script.lineage)
        return changed or "onready" in member.annotations
    script = holder if isinstance(holder, ScriptClass) else member.owner
    return not isinstance(settled_value(script, member), Container | Object)
