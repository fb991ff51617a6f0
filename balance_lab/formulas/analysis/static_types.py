"""The declared type of an expression, as far as declarations tell it without running anything."""

from collections.abc import Mapping
from contextlib import suppress

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.script import Enum, ScriptClass
from balance_lab.formulas.runtime import library
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES, type_of
from balance_lab.formulas.runtime.values import (
    BOOL,
    FLOAT,
    INT,
    PACKED_ITEMS,
    STRUCT_FIELDS,
    VARIANT,
    Type,
)

_TESTS = ("and", "or", "not", "in", "not in", "==", "!=", "<", ">", "<=", ">=")


class Scope:
    """A class, and the declarations of the local variables that are visible at some point."""

    def __init__(self, script: ScriptClass, local: Mapping[str, Node] | None = None) -> None:
        self.script = script
        self.local = local or {}
        self._declared: dict[str, Type] = {}

    def type_of(self, node: Node) -> Type:
        """VARIANT where nothing is declared."""
        with suppress(BalanceLabError, RecursionError):
            return self._type_of(node)
        return VARIANT

    def declared(self, declaration: Node) -> Type:
        written, value = declaration.children[0].value, declaration.children[1]
        if declaration.kind == "for" and not written:
            over = INT if value.value == "range" else self.type_of(value)
            return over if over in (INT, FLOAT) else over.item
        if written == ":=" or (declaration.kind == "const" and not written):
            return self.type_of(value)
        return self.script.resolve_type(written)

    def _type_of(self, node: Node) -> Type:
        name, parts = node.value, node.children
        match node.kind:
            case "literal":
                return type_of(name)
            case "name":
                return self._name(name)
            case "cast":
                return self.script.resolve_type(name)
            case "unary" | "binary":
                if name in _TESTS:
                    return BOOL
                signatures = library.OPERATORS[name if parts[1:] else f"unary {name}"]
                types = [self._type_of(part).name for part in parts]
                signature = library.pick(signatures, types, convert=False)
                return Type(signature.result) if signature else VARIANT
            case "ternary":
                either = self._type_of(parts[0])
                return either if either == self._type_of(parts[2]) else VARIANT
            case "attribute":
                return self._attribute(parts[0], name)
            case "index":
                container = self._type_of(parts[0])
                return container.items[-1] if container.items else container.item
            case "call" if name in BUILT_IN_TYPES:
                return Type(name)
            case "call":
                if function := self.script.function(name):
                    return function.returns
                typed = library.FUNCTIONS.get(name) or library.GLOBAL_RANDOM.get(name, [])
                return Type(typed[0].result) if len(typed) == 1 and name != "lerp" else VARIANT
            case "method":
                return self._method(parts[0], name)
        return VARIANT

    def _name(self, name: str) -> Type:
        if name not in self.local:
            if name == "self":
                return Type("Object", script=self.script)
            return FLOAT if name in library.CONSTANTS else _member_type(self.script, name)
        if name not in self._declared:
            self._declared[name] = VARIANT  # `var hp := hp` must not ask about itself
            declaration = self.local[name]
            self._declared[name] = self.declared(declaration) if declaration.children else VARIANT
        return self._declared[name]

    def _class_of(self, node: Node) -> ScriptClass | Enum | None:
        """The class or enum that the node names, or the class that it is an instance of."""
        found = self._type_of(node).script
        if found is None and node.kind == "name" and node.value not in self.local:
            found = self.script.find_type(node.value)
        elif found is None and node.kind == "attribute":
            outer = self._class_of(node.children[0])
            found = outer.constant(node.value) if isinstance(outer, ScriptClass) else None
        return found if isinstance(found, ScriptClass | Enum) else None

    def _attribute(self, receiver: Node, name: str) -> Type:
        holder = self._class_of(receiver)
        if isinstance(holder, Enum):
            return Type("int", labels=dict(holder.items()))
        if holder is not None:
            return _member_type(holder, name)
        struct = self._type_of(receiver).name
        if name in STRUCT_FIELDS.get(struct, ()) and not struct.startswith("Rect2"):
            return INT if struct.endswith("i") else FLOAT
        return VARIANT

    def _method(self, receiver: Node, name: str) -> Type:
        holder = self._class_of(receiver)
        script = holder if isinstance(holder, ScriptClass) else None
        if name == "new":
            return Type("Object", class_name=str(receiver.value), script=script)
        if script and (function := script.function(name)):
            return function.returns
        return INT if name == "size" and self._type_of(receiver).name in _SIZED else VARIANT


_SIZED = {"Array", "Dictionary", *PACKED_ITEMS}


def _member_type(script: ScriptClass, name: str) -> Type:
    if name in script.members:
        return script.members[name].type
    return type_of(script.constant(name))
