"""Script classes, their members and their instances."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node, parse_script
from balance_lab.formulas.analysis.changes import changes_by
from balance_lab.formulas.interpreter.hints import (
    CUSTOM_HINTS,
    Limits,
    labels_of,
    limits_of,
    split_hints,
)
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES, coerce, type_of
from balance_lab.formulas.runtime.values import (
    INT,
    VARIANT,
    Dictionary,
    Object,
    ScriptError,
    Type,
    Unknown,
    UnsupportedError,
)
from balance_lab.formulas.runtime.variants import copy

MAX_ANCESTORS = 64
_NOT_EXPORTS = ("export_category", "export_group", "export_subgroup", "export_tool_button")


class Loader(Protocol):
    """A script's view of its project. A BalanceLabError here makes whatever asked unknown."""

    def load(self, path: str) -> Any:
        """The ScriptClass, Instance, Curve or Unknown at a `res://` path or a `uid://`.

        One path gives the same object every time.
        """

    def global_class(self, name: str) -> "ScriptClass | None":
        """The script that declares this `class_name`."""

    def mutator_of(self, member: "Member") -> str:
        """A file and line where another script changes the variable, or ""."""

    def autoload(self, name: str) -> "ScriptClass | None":
        """The script of this autoload, or of its scene's root."""

    def csharp_files(self, name: str) -> "list[ScriptClass]":
        """The C# scripts that may declare a type of this name."""


class Doubt(NamedTuple):
    """Code that is not run here, and may change a variable or what is at `steps` inside it."""

    steps: tuple[str, ...]
    cause: str
    file: str
    line: int


class Enum(Dictionary):
    """A named enum. To scripts it is a constant dictionary."""

    read_only = True


@dataclass(frozen=True, eq=False)
class Function:
    """A function's syntax, with the class that declares it."""

    owner: "ScriptClass"
    node: Node

    @property
    def parameters(self) -> tuple[Node, ...]:
        return self.node.children[0].children

    @property
    def required(self) -> list[str]:
        """The names of the parameters that have no default."""
        return [one.value for one in self.parameters if not one.children[1].present]

    @property
    def body(self) -> Node:
        return self.node.children[2]

    @property
    def is_static(self) -> bool:
        return any(mark.value == "static" for mark in self.node.children[3].children)

    @property
    def returns(self) -> Type:
        return self.owner.resolve_type(self.node.children[1].value)


class Member:
    """A variable or constant of a class."""

    def __init__(self, owner: "ScriptClass", node: Node) -> None:
        self.owner, self.node = owner, node
        self.name: str = node.value
        self.line = node.line
        _, self.initializer, marks, self.setter, self.getter = node.children
        self.annotations = {mark.value: mark.children for mark in marks.children}
        self.static = "static" in self.annotations
        self.exported = any(
            name.startswith("export") and name not in _NOT_EXPORTS for name in self.annotations
        )
        self.has_accessor = self.setter.present or self.getter.present
        self.settled: Any = None  # kept by `frame.settled_value`
        given = self.initializer.present
        self.place = Place(owner, self.initializer if given else node, given)

    @cached_property
    def type(self) -> Type:
        written = self.node.children[0].value
        if written != ":=":
            return self.owner.resolve_type(written)
        from balance_lab.formulas.analysis.static_types import Scope

        inferred = Scope(self.owner).type_of(self.initializer)
        return type_of(self.owner.evaluate(self.initializer)) if inferred == VARIANT else inferred

    @cached_property
    def limits(self) -> Limits | None:
        return limits_of(self._hints("range"), self._hints("enum"), self.type)

    @cached_property
    def labels(self) -> dict[str, int]:
        """The names of the values of an enum, or of an `@export_enum` int."""
        if self.type.name not in ("int", "Variant"):
            return {}
        return {**self.type.labels, **labels_of(self._hints("enum"))}

    def _hints(self, kind: str) -> list[Any]:
        """The arguments of `@export_KIND`, or the same from the text of an `@export_custom`."""
        custom = self.annotations.get("export_custom", ())
        if custom[1:] and custom[0].value in CUSTOM_HINTS[kind]:
            return split_hints(self.owner.evaluate(custom[1]), kind)
        return [self.owner.evaluate(hint) for hint in self.annotations.get(f"export_{kind}", ())]


class ScriptClass(Object):
    """A script, or a class inside one. All but its syntax is worked out when first asked for."""

    is_csharp = False
    doubts: Mapping[str, Sequence[Doubt]] = MappingProxyType({})  # by variable
    backing: Mapping[str, str] = MappingProxyType({})  # the field that each C# property returns

    def __init__(
        self, path: str, text: str, loader: Loader, inside: "tuple[ScriptClass, Node] | None" = None
    ) -> None:
        self.path, self.text, self.loader = path, text, loader
        self.outer: ScriptClass | None = inside[0] if inside else None
        self.node: Node = inside[1] if inside else self._parse()
        self.name: str = self.node.value
        self.variables: dict[str, Member] = {}
        self.constants: dict[str, Member] = {}
        self.functions: dict[str, Function] = {}
        self.classes: dict[str, ScriptClass] = {}
        self.enums: dict[str, Node] = {}
        self.signals: set[str] = set()
        self._unnamed: dict[str, Node] = {}  # the nameless enum that each constant is part of
        self._values: dict[str, Any] = {}
        self._types: dict[str, Type] = {}
        self._finding_base = False
        for node in self.node.children[1:]:
            self._declare(node)

    def _parse(self) -> Node:
        return parse_script(self.text, self.path)

    def as_stored(self, member: Member, value: Any) -> Any:
        """A file's value as the variable holds it, where its type is narrower than Godot's."""
        return value

    def _declare(self, node: Node) -> None:
        if node.kind in ("var", "const"):
            members = self.variables if node.kind == "var" else self.constants
            members[node.value] = Member(self, node)
        elif node.kind == "func":
            self.functions[node.value] = Function(self, node)
        elif node.kind == "class":
            self.classes[node.value] = type(self)(self.path, self.text, self.loader, (self, node))
        elif node.kind == "signal":
            self.signals.add(node.value)
        elif node.value:
            self.enums[node.value] = node
        else:
            self.constants |= {entry.value: Member(self, entry) for entry in node.children}
            self._unnamed |= {entry.value: node for entry in node.children}

    @cached_property
    def base(self) -> "ScriptClass | None":
        """The script that this one extends. Raises if it should have one that cannot be read."""
        extends = self.node.children[0]
        names = [name.value for name in extends.children]
        if not extends.present:
            return None
        if self._finding_base:
            raise ScriptError("the script extends itself", file=self.path, line=extends.line)
        self._finding_base = True
        try:
            if extends.value:
                found = self.load(extends.value)
            else:
                first = names.pop(0)
                outer = self.outer and self.outer.holder_of(first)
                found = outer.constant(first) if outer else self.loader.global_class(first)
                if found is None:
                    return None
        finally:
            self._finding_base = False
        for name in names:
            found = found.constant(name) if isinstance(found, ScriptClass) else found
        if not isinstance(found, ScriptClass):
            cause = f": {found.reason}" if isinstance(found, Unknown) else ""
            message = f"the class that it extends cannot be read{cause}"
            raise UnsupportedError(message, file=self.path, line=extends.line)
        return found

    @cached_property
    def lineage(self) -> list["ScriptClass"]:
        """This class, then its ancestors."""
        classes = [self]
        while base := classes[-1].base:
            classes.append(base)
            if len(classes) > MAX_ANCESTORS:
                message = f"the script extends itself, or has over {MAX_ANCESTORS} ancestors"
                raise ScriptError(message, file=self.path, line=self.node.children[0].line)
        return classes

    @property
    def native(self) -> str:  # type: ignore[override]
        """The engine's class that its instances have."""
        names = self.lineage[-1].node.children[0].children
        return str(names[0].value) if names else "RefCounted"

    @cached_property
    def members(self) -> dict[str, Member]:
        """All variables, the inherited ones first."""
        classes = reversed(self.lineage)
        return {name: member for one in classes for name, member in one.variables.items()}

    @cached_property
    def stored(self) -> list[Member]:
        """The exported variables in the order that the engine copies them: its own first."""
        variables = (member for one in self.lineage for member in one.variables.values())
        return [member for member in variables if member.exported and not member.static]

    def function(self, name: str) -> Function | None:
        return next((one.functions[name] for one in self.lineage if name in one.functions), None)

    def all_functions(self) -> Iterator[Function]:
        """Its own functions, setters and getters."""
        yield from self.functions.values()
        for member in self.variables.values():
            accessors = (member.setter, member.getter)
            yield from (Function(self, node) for node in accessors if node.kind == "func")

    def accessor(self, member: Member, node: Node) -> Function | None:
        """The function that is a member's setter or getter."""
        if node.kind == "name":
            return self.function(node.value)
        return Function(member.owner, node) if node.present else None

    @cached_property
    def changed_names(self) -> frozenset[str]:
        """Every name that code in this class assigns to, or changes the content of."""
        names = self._changed_by(self.all_functions())
        for inner in self.classes.values():
            names |= inner.changed_names
        if start := self.functions.get("_static_init"):  # it is not run, so all that it names
            names |= {node.value for node in start.body.walk() if node.kind == "name"}
        return names

    @cached_property
    def changed_in_play(self) -> frozenset[str]:
        """The same, leaving out what `_init` and setters do while an object is loaded."""
        loading = {"_init", *(member.setter.value for member in self.variables.values())}
        return self._changed_by(f for name, f in self.functions.items() if name not in loading)

    def _changed_by(self, code: Iterable[Function]) -> frozenset[str]:
        names: set[str] = set()
        for change in changes_by(function.node for function in code):
            names.add(change.root.value)
            if change.root.value in ("self", self.name):
                names.update(change.steps[:1])
        return frozenset(names)

    def holder_of(self, name: str) -> "ScriptClass | None":
        """The class that declares the constant, enum or inner class that this name means here."""
        if self._declares(name):
            return self
        if not self._finding_base:
            for ancestor in self.lineage[1:]:
                if ancestor._declares(name):
                    return ancestor
        return self.outer.holder_of(name) if self.outer else None

    def _declares(self, name: str) -> bool:
        return name in self.constants or name in self.enums or name in self.classes

    def constant(self, name: str) -> Any:
        """The value of a constant, an enum or an inner class, which may be an Unknown."""
        holder = self.holder_of(name)
        if holder is None:
            return Unknown(f"{self.name or self.path} has no constant '{name}'")
        if name not in holder._values:
            holder._values[name] = Unknown(f"'{name}' is defined by itself")
            holder._values[name] = holder._work_out(name)
        return holder._values[name]

    def _work_out(self, name: str) -> Any:
        if name in self.classes:
            return self.classes[name]
        if name in self.enums:
            # Entered before it is filled, since an entry may name the enum.
            self._values[name] = entries = Enum()
            self._fill_enum(self.enums[name], entries)
            return entries
        member = self.constants[name]
        if name in self._unnamed:
            self._fill_enum(self._unnamed[name], self._values)
            return self._values[name]
        try:
            declared = self.resolve_type(member.node.children[0].value)
            return copy(coerce(self.evaluate(member.initializer), declared), True, read_only=True)
        except BalanceLabError as error:
            return Unknown.of(error)

    def _fill_enum(self, enum: Node, entries: Enum | dict[str, Any]) -> None:
        number: Any = -1
        earlier: dict[str, Any] = {}
        for entry in enum.children:
            if (given := entry.children[1]).present:
                named = (node.value for node in given.walk() if node.value in earlier)
                number = self.evaluate(given, {name: earlier[name] for name in named})
            elif isinstance(number, int):
                number += 1
            entries[entry.value] = earlier[entry.value] = number

    def evaluate(self, node: Node, names: dict[str, Any] | None = None) -> Any:
        """An expression that needs no instance. It may be an Unknown."""
        from balance_lab.formulas.interpreter.objects import evaluate_constant

        return evaluate_constant(self, node, names or {})

    def load(self, path: str) -> Any:
        if "://" not in path:
            folder = posixpath.dirname(self.path.partition("::")[0].removeprefix("res://"))
            path = "res://" + posixpath.normpath(posixpath.join(folder, path))
        try:
            return self.loader.load(path)
        except BalanceLabError as error:
            return Unknown(str(error).partition("\n")[0])

    def find_type(self, written: str) -> Any:
        """The ScriptClass or Enum that a type's name means, if it is one of the project's."""
        first, *rest = written.split(".")
        try:
            found = self.constant(first) if self.holder_of(first) else self.find_global(first)
            for name in rest:
                found = found.constant(name) if isinstance(found, ScriptClass) else None
        except BalanceLabError:
            return None
        return found if isinstance(found, ScriptClass | Enum) else None

    def find_global(self, name: str) -> "ScriptClass | None":
        if name == self.name:
            return self
        return self.loader.global_class(name) or self.loader.autoload(name)

    def resolve_type(self, written: str) -> Type:
        if written not in self._types:
            self._types[written] = self._resolve_type(written)
        return self._types[written]

    def _resolve_type(self, written: str) -> Type:
        name, _, items = written.removesuffix("]").partition("[")
        if name in ("", ":=", "Variant", "void"):
            return VARIANT
        if name in BUILT_IN_TYPES:
            return Type(name, tuple(self.resolve_type(item) for item in items.split(",") if item))
        found = self.find_type(name)
        if isinstance(found, Enum):
            return Type("int", labels=dict(found.items()), class_name=name)
        if found is None and ("." in name or name in _ENGINE_ENUMS):
            return INT if self.find_type(name.partition(".")[0]) is None else VARIANT
        return Type("Object", class_name=name, script=found)


_ENGINE_ENUMS = frozenset(
    {"Key", "KeyModifierMask", "MouseButton", "MouseButtonMask", "JoyButton", "JoyAxis", "Side"}
    | {"Corner", "Orientation", "HorizontalAlignment", "VerticalAlignment", "Error", "EulerOrder"}
    | {"ClockDirection", "ProcessMode", "PropertyHint", "InlineAlignment"}
)


class Instance(Object):
    """A resource or node. `interpreter` makes it and runs its setters and getters."""

    def __init__(self, script: ScriptClass | None, native: str) -> None:
        self.script, self.native = script, native
        self.values: dict[str, Any] = {}  # the script's variables
        self.natives: dict[str, Any] = {}  # the engine's own properties, where they were set
        self.written: dict[str, Place] = {}  # where code last assigned a variable
        # Properties that its code may have set on objects out of our reach, such as child nodes.
        self.outside_writes: dict[str, Unknown] = {}
        # Loaded objects, by id, that its code may have changed. Their own files keep their values.
        self.changed_others: dict[int, Unknown] = {}
        self.listeners: list[tuple[ScriptClass, Node]] = []  # connected to its own signals
        # The same for the signals of others, each after the object or autoload that has the signal.
        self.watching: list[tuple[Object, ScriptClass, Node]] = []
        self.emits = 0  # how often its code may have emitted a signal
        self.shared = False  # loaded from a file, so that other objects' code must not change it

    @property
    def members(self) -> dict[str, Member]:
        return self.script.members if self.script else {}


def class_of(value: Any) -> ScriptClass | None:
    """The script class that the value is, or is an instance of."""
    script = value.script if isinstance(value, Instance) else value
    return script if isinstance(script, ScriptClass) else None


def method_of(value: Any, name: str) -> Function | None:
    """The function of a script that `value.name()` calls."""
    return script.function(name) if (script := class_of(value)) else None
