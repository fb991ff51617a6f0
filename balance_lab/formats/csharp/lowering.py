"""Turns the types that a C# file declares into `class` and `enum` nodes."""

import functools
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from balance_lab.errors import BalanceLabError
from balance_lab.formats.csharp.changes import Routine, local_names, path_of
from balance_lab.formats.csharp.syntax import Part, Syntax, child, descend, parts
from balance_lab.formats.csharp.type_names import CSharpType, read_type
from balance_lab.formats.csharp.values import Shape, Values
from balance_lab.formats.gdscript.nodes import ABSENT, MAX_DEPTH, Node
from balance_lab.formats.terms import Source

# Routines that are no methods. `MAKING` is what of `new()` its `_init` node leaves out.
MAKING, CONSTRUCTORS = "new()", "new(...)"
_CLASSES = ("class_declaration", "struct_declaration", "record_declaration")
_TYPES = (*_CLASSES, "enum_declaration")
_IDLE = ("EmitChanged", "EmitSignal", "NotifyPropertyListChanged", "QueueRedraw")
_HINTS = {"Range": "PROPERTY_HINT_RANGE", "Enum": "PROPERTY_HINT_ENUM"}
_BY_BUILD = "an #if decides it"


@dataclass
class ClassFacts:
    """What a class does that its node has no place for."""

    is_partial: bool
    routines: dict[str, Routine] = field(default_factory=lambda: defaultdict(Routine))
    accessors: dict[str, tuple[str, int]] = field(default_factory=dict)  # that do more than store
    backing: dict[str, str] = field(default_factory=dict)  # the field of each property
    types: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CSharpFile:
    """The class that is named after the file, with the file's other types as if inside it."""

    node: Node
    facts: dict[int, ClassFacts]  # by the offset of the class
    number_types: dict[int, str]  # by the offset of the literal
    type_names: frozenset[str]  # of those that are inside no other


@functools.lru_cache(maxsize=2048)
def parse_csharp(path: str, text: str) -> CSharpFile:
    try:
        return _File(Syntax(Source(path, text))).lowered()
    except RecursionError:
        raise BalanceLabError("it is nested too deeply to read", file=path) from None


class _File:
    """A translator of one file."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.facts: dict[int, ClassFacts] = {}
        classes = (one for one in descend(syntax.root, ("block",)) if one.type in _CLASSES)
        self.values = Values(syntax, {syntax.name(one): self._shape(one) for one in classes})

    def lowered(self) -> CSharpFile:
        stem = posixpath.splitext(posixpath.basename(self.syntax.source.path))[0]
        types = [self.type_node(one) for one in _top_types(self.syntax.root)]
        named = (one for one in types if one[:2] == ("class", stem))
        main = next(named, Node("class", "", (ABSENT,), -1, line=1))
        node = main._replace(children=(*main.children, *(one for one in types if one is not main)))
        if _depth(node) > MAX_DEPTH:
            raise RecursionError
        names = frozenset(one.value for one in types)
        return CSharpFile(node, self.facts, self.values.number_types, names)

    def _shape(self, declaration: Part) -> Shape:
        body, syntax = child(declaration, "body"), self.syntax
        lists = parts(declaration, "parameter_list")
        lists += [one for made in parts(body, "constructor_declaration") for one in parts(made)]
        constructors = [self.parameters(one) for one in lists if one.type == "parameter_list"]
        members = {syntax.name(one): kind for _, one, kind in self.variables(body)}
        return Shape(members, constructors)

    def parameters(self, listed: Part | None) -> dict[str, CSharpType]:
        syntax = self.syntax
        return {syntax.name(one): read_type(syntax, child(one, "type")) for one in parts(listed)}

    def variables(self, body: Part | None) -> Iterator[tuple[Part, Part, CSharpType]]:
        """Each field and property: its declaration, the part that names it, and its type."""
        for member in parts(body, "field_declaration", "property_declaration"):
            for declared in parts(member, "variable_declaration") or [member]:
                kind = read_type(self.syntax, child(declared, "type"))
                for named in parts(declared, "variable_declarator") or [member]:
                    yield member, named, kind

    def type_node(self, part: Part) -> Node:
        if part.type in _CLASSES:
            return _Class(self, part).lowered()
        entries = []
        for entry in parts(child(part, "body"), "enum_member_declaration"):
            given = child(entry, "value")
            value = self.values.read(given, CSharpType("long")) if given else ABSENT
            if self.syntax.is_conditional(entry, part):
                value = self.values.unread(entry, _BY_BUILD)
            entries.append(self.variable(entry, "const", "", value))
        return self.syntax.node(part, "enum", self.syntax.name(part), *entries)

    def variable(
        self,
        named: Part,
        kind: str,
        type_name: str,
        value: Node,
        marks: tuple[Node, ...] = (),
        accessors: tuple[Node, Node] = (ABSENT, ABSENT),
    ) -> Node:
        children = (Node("type", type_name), value, Node("block", None, marks), *accessors)
        return self.syntax.node(named, kind, self.syntax.name(named), *children)


class _Class:
    """A translator of one class, struct or record."""

    def __init__(self, file: _File, part: Part) -> None:
        self._file, self._syntax, self._values = file, file.syntax, file.values
        self._part, self._body = part, child(part, "body")
        self._facts = ClassFacts("partial" in file.syntax.modifiers(part))
        file.facts[part.start_byte] = self._facts
        self._variables = list(file.variables(self._body))
        self._types = {file.syntax.name(named): kind for _, named, kind in self._variables}
        self._facts.types = {name: kind.name for name, kind in self._types.items()}
        self._set_statically: dict[str, int] = {}

    def lowered(self) -> Node:
        syntax, part = self._syntax, self._part
        constructors = []
        for method in parts(self._body, "method_declaration", "constructor_declaration"):
            if method.type == "method_declaration":
                self._note(syntax.name(method), method)
            elif "static" in syntax.modifiers(method):  # it may set all that it names
                names = (one for one in descend(method) if one.type == "identifier")
                self._set_statically = {syntax.text(one): syntax.line(one) for one in names}
            else:
                self._note(CONSTRUCTORS, method)
                constructors.append(method)
        members = [self._variable(*one) for one in self._variables]
        members += map(self._file.type_node, parts(self._body, *_TYPES))
        extends = ABSENT
        for base in [one for listed in parts(part, "base_list") for one in parts(listed)][:1]:
            name = read_type(syntax, child(base, "type") or base).name
            extends = syntax.node(base, "extends", "", syntax.node(base, "name", name))
        members += self._init(constructors)
        return syntax.node(part, "class", syntax.name(part), extends, *members)

    def _note(self, routine: str, code: Part) -> None:
        self._facts.routines[routine].take(self._syntax, code, local_names(self._syntax, code))

    def _variable(self, member: Part, named: Part, kind: CSharpType) -> Node:
        syntax, values, name = self._syntax, self._values, self._syntax.name(named)
        modifiers, objects = syntax.modifiers(member), values.made_objects
        is_static = "static" in modifiers
        accessors = (ABSENT, ABSENT)
        if member is named:
            value, accessors = self._property(member, kind, is_static)
        else:
            given = parts(named)[1:]
            value = values.read(given[-1], kind) if given else ABSENT
        if syntax.is_conditional(member, self._part):
            value, accessors = values.unread(named, _BY_BUILD), (ABSENT, ABSENT)
        elif is_static and name in self._set_statically:
            why = f"the static constructor may change it, at line {self._set_statically[name]}"
            value = values.unread(named, why)
        marks = (*self._export(member), *[Node("call", "static")] * is_static)
        type_name = kind.in_gdscript()
        if values.made_objects > objects:
            is_exported = marks and marks[0].value != "static"
            value, type_name = (values.unread(named), type_name) if is_exported else (value, "")
        is_constant = "const" in modifiers or {"static", "readonly"} <= modifiers
        if is_constant and value.present:
            return self._file.variable(named, "const", type_name, value)
        return self._file.variable(named, "var", type_name, value, marks, accessors)

    def _export(self, member: Part) -> Iterator[Node]:
        syntax = self._syntax
        for mark in (one for listed in parts(member, "attribute_list") for one in parts(listed)):
            if syntax.name(mark).rpartition(".")[2] in ("Export", "ExportAttribute"):
                listed = next(iter(parts(mark, "attribute_argument_list")), None)
                given = [parts(one)[-1] for one in parts(listed)]
                if given[1:] and (hint := _HINTS.get(syntax.name(given[0]))):
                    text = self._values.read(given[1], CSharpType())
                    yield Node("call", "export_custom", (Node("name", hint), text))
                else:
                    yield Node("call", "export")

    def _property(
        self, part: Part, kind: CSharpType, is_static: bool
    ) -> tuple[Node, tuple[Node, Node]]:
        """Its first value, and its setter and getter. Those store and return, whatever C#'s do."""
        syntax, facts, name = self._syntax, self._facts, self._syntax.name(part)
        given = child(part, "value")
        code: dict[str, Part] = {}
        if given and given.type == "arrow_expression_clause":
            code["get"] = given
            given = None
        for accessor in parts(child(part, "accessors")):
            if body := child(accessor, "body"):
                is_getter = any(one.type == "get" for one in accessor.children)
                code["get" if is_getter else "set"] = body
        value = self._values.read(given, kind) if given else ABSENT
        returned = _returned(code["get"]) if "get" in code else None
        backing = self._own_name(returned) if "get" in code else "field"
        if setter := code.get("set"):
            self._note(f"set {name}", setter)
            if not self._only_stores(setter, backing):
                facts.accessors[name] = "setter", syntax.line(setter)
        if backing == "field":
            return value, (ABSENT, ABSENT)
        if backing and not is_static:
            facts.backing[name] = backing
            stored = syntax.node(part, "name", backing)
            store = syntax.node(part, "assign", "=", stored, syntax.node(part, "name", "value"))
            setting = self._function(part, f"{name}.set", [store], "value") if setter else ABSENT
            fetch = syntax.node(part, "return", None, stored)
            return ABSENT, (setting, self._function(part, f"{name}.get", [fetch]))
        value = self._values.read(returned, kind) if returned else ABSENT
        if (
            setter
            or not value.present
            or any(one.kind in ("name", "unread") for one in value.walk())
        ):
            facts.accessors.setdefault(name, ("getter", syntax.line(code["get"])))
            value = self._values.unread(part, "its getter computes it, and C# is not run")
        return value, (ABSENT, ABSENT)

    def _own_name(self, part: Part | None) -> str:
        steps = path_of(self._syntax, part)
        steps = steps[1:] if steps[:1] == ("this",) else steps
        return steps[0] if len(steps) == 1 else ""

    def _assignment(self, statement: Part) -> tuple[str, Part] | None:
        """The name and the value in `name = value`."""
        left, right = child(statement, "left"), child(statement, "right")
        is_plain = self._syntax.text(child(statement, "operator")) == "="
        return (self._own_name(left), right) if right and is_plain else None

    def _only_stores(self, setter: Part, backing: str) -> bool:
        others = [
            self._assignment(one)
            for one in _statements(setter)
            if not self._own_name(child(one, "function")).startswith(_IDLE)
        ]
        stores = [(one[0], self._syntax.text(one[1])) if one else None for one in others]
        return stores == [(backing, "value")]

    def _function(self, part: Part, name: str, body: list[Node], *parameters: str) -> Node:
        none = Node("block")
        inputs = (
            Node("var", one, (Node("type", ""), ABSENT, none, ABSENT, ABSENT)) for one in parameters
        )
        heading = Node("block", None, tuple(inputs)), Node("type", "")
        return self._syntax.node(
            part, "func", name, *heading, Node("block", None, tuple(body)), none
        )

    def _init(self, constructors: list[Part]) -> list[Node]:
        """The plain assignments of the constructor that Godot calls, which has no parameters."""
        own = next((one for one in constructors if not parts(child(one, "parameters"))), None)
        if own is None:
            self._facts.routines[MAKING].calls |= {CONSTRUCTORS} if constructors else set()
            return []
        body = list(self._constructor(own, {}, [one for one in constructors if one != own]))
        self._values.arguments = {}
        return [self._function(own, "_init", body)]

    def _constructor(
        self, part: Part, given: dict[str, Node], others: list[Part]
    ) -> Iterator[Node]:
        syntax, values, left_out = self._syntax, self._values, self._facts.routines[MAKING]
        first = next(iter(parts(part, "constructor_initializer")), None)
        arguments = [one for listed in parts(first, "argument_list") for one in parts(listed)]
        is_own = first is not None and any(one.type == "this" for one in first.children)
        fitting = [one for one in others if len(parts(child(one, "parameters"))) == len(arguments)]
        if is_own and len(fitting) == 1 and not any(map(syntax.name, arguments)):
            kinds, values.arguments = self._file.parameters(child(fitting[0], "parameters")), given
            pairs = zip(kinds.items(), arguments, strict=False)
            passed = {name: values.read(parts(one)[-1], kind) for (name, kind), one in pairs}
            rest = [one for one in others if one != fitting[0]]
            yield from self._constructor(fitting[0], passed, rest)
        elif is_own or arguments:
            left_out.calls.add(CONSTRUCTORS)
        else:
            yield syntax.node(part, "call", "super")
        local, is_sure = local_names(syntax, part), not syntax.is_conditional(part, self._part)
        values.arguments = {name: values.unread(part, f"it is made from {name}") for name in local}
        values.arguments |= given
        for statement in _statements(child(part, "body")):
            name, value = self._assignment(statement) or ("", None)
            is_member = name not in local or syntax.text(statement).startswith("this.")
            if is_sure and name and value and is_member:
                target = syntax.node(statement, "name", name)
                new = values.read(value, self._types.get(name, CSharpType()))
                yield syntax.node(statement, "assign", "=", target, new)
                left_out.take(syntax, value, local)
            else:
                left_out.take(syntax, statement, local)
                # It may return, or change a parameter or what the next line reads.
                is_sure = is_sure and statement.type == "invocation_expression"


def _top_types(part: Part | None) -> Iterator[Part]:
    for inner in parts(part):
        if inner.type in _TYPES:
            yield inner
        elif inner.type.endswith("namespace_declaration"):
            yield from _top_types(child(inner, "body") or inner)


def _statements(body: Part | None) -> list[Part]:
    """Those of a block, or the one after an arrow. An expression stands for its statement."""
    return [parts(one)[0] if one.type == "expression_statement" else one for one in parts(body)]


def _returned(getter: Part) -> Part | None:
    found = _statements(getter)
    if getter.type == "block":
        found = parts(found[0]) if [one.type for one in found] == ["return_statement"] else []
    return found[0] if found else None


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.children), default=0)
