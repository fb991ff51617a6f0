"""What a formula takes from outside itself: its arguments, and the constants that it reaches."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node, parse_expression
from balance_lab.formats.gdscript.nodes import root_of
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.analysis.changes import declarations
from balance_lab.formulas.analysis.sites import Site
from balance_lab.formulas.analysis.static_types import Scope
from balance_lab.formulas.interpreter.effects import EMITTING, IDLE
from balance_lab.formulas.interpreter.frame import (
    GENERATOR,
    EngineName,
    Random,
    global_value,
    is_generator,
    varies_in_play,
)
from balance_lab.formulas.interpreter.objects import evaluate_constant
from balance_lab.formulas.interpreter.script import (
    Function,
    Instance,
    Member,
    ScriptClass,
    class_of,
)
from balance_lab.formulas.runtime import library
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES, coerce
from balance_lab.formulas.runtime.methods import CHANGING
from balance_lab.formulas.runtime.values import VARIANT, Type, Unknown
from balance_lab.formulas.runtime.variants import PURE_FUNCTIONS

_CHAINS = ("name", "attribute", "index", "method", "call", "get_node")
_BUILT_IN_CALLS = PURE_FUNCTIONS | BUILT_IN_TYPES | library.RANDOM_NAMES | IDLE | EMITTING
_BUILT_IN_CALLS |= {"preload", "load", "super", "seed", "randomize"}


@dataclass
class Input:
    """An argument of a formula: a parameter, or a variable that it reads."""

    text: str  # as the game writes it
    type: Type = VARIANT
    required: bool = True
    parameter: int | None = None  # its position, if it is one of the function's own
    nodes: list[Node] = field(default_factory=list)  # otherwise, where it is read


def plain_text(node: Node) -> str:
    def without_self(part: Node) -> str | None:
        is_own = part.kind == "attribute" and part.children[0][:2] == ("name", "self")
        return part.value if is_own else None

    return show(node, without_self)


def changed_in(node: Node) -> set[str]:
    """The variables that the code assigns to, or changes the content of."""
    return {
        re.split(r"\W", plain_text(part.children[0]))[0]
        for part in node.walk()
        if part.kind == "assign" or (part.kind == "method" and part.value in CHANGING)
    }


class Formula:
    """A function, or one expression in it, with its arguments found and named.

    `names` maps an argument's name to the GDScript that it stands for. With an `owner`, the
    script's variables are that object's, and no arguments.
    """

    def __init__(
        self,
        script: ScriptClass,
        function: Function,
        site: Site | None,
        names: Mapping[str, str],
        owner: Instance | None = None,
    ) -> None:
        self.script, self.function, self.site, self.owner = script, function, site, owner
        self.node = site.node if site else function.node
        self.inputs: dict[str, Input] = {}
        self.fixed: dict[int, Any] = {}  # by the id of a node: local constants, and generators
        self.generators: list[int] = []  # parameters that take the stream
        self._wanted = {plain_text(parse_expression(text)): name for name, text in names.items()}
        if len(self._wanted) < len(names):
            raise self.error("two of its arguments stand for the same expression")
        self._given_names = set(names)
        self.called = self._own_functions()
        self._changed = set().union(*(changed_in(one.node) for one in self.called))
        self._find_inputs()
        if missing := [text for text, name in self._wanted.items() if name not in self.inputs]:
            read = ", ".join(one.text for one in self.inputs.values()) or "no variable"
            message = f"the formula does not read '{missing[0]}' as a value from outside"
            raise self.error(message, f"It reads {read}.")
        if set(names) == set(self.inputs):
            self.inputs = {name: self.inputs[name] for name in names}

    def error(self, message: str, hint: str = "") -> BalanceLabError:
        file = self.function.owner.path
        return BalanceLabError(message, file=file, line=self.node.line, hint=hint)

    def _own_functions(self) -> list[Function]:
        """The functions that run on the same object."""
        found = [] if self.site else [self.function]
        pending = [self.node]
        while pending:
            node = pending.pop()
            if self._wanted and node.line and plain_text(node) in self._wanted:
                continue  # an argument stands in for all of it
            pending += node.children
            if (function := self._callee(node)) and function not in found:
                found.append(function)
                pending.append(function.node)
        return found

    def _callee(self, node: Node) -> Function | None:
        on_self = node.kind == "method" and node.children[0][:2] == ("name", "self")
        return self.script.function(node.value) if node.kind == "call" or on_self else None

    def _find_inputs(self) -> None:
        if self.site:
            self._visit(self.node, Scope(self.function.owner, self.site.local), in_site=True)
        for index, parameter in enumerate(() if self.site else self.function.parameters):
            declared = Scope(self.function.owner).declared(parameter)
            if declared.class_name == GENERATOR:
                self.generators.append(index)
                continue
            name = self._wanted.get(parameter.value) or self._new_name(parameter.value)
            self.inputs[name] = Input(
                parameter.value, declared, not parameter.children[1].present, index
            )
        for function in self.called:
            self._visit(function.node, Scope(function.owner, declarations(function.node)), False)

    def _visit(self, node: Node, scope: Scope, in_site: bool) -> None:
        if node.kind in ("call", "method") and node.value in IDLE | EMITTING:
            return
        if self._wanted and node.line and self._is_named(node, scope, in_site):
            return
        children = node.children[:3] if node.kind == "func" else node.children  # no annotations
        if node.kind == "method" and self._draws(node, scope):
            if in_site or self._is_outside(children[0], scope, in_site=False):
                self.fixed[id(children[0])] = Random()
            children = children[1:]
        elif node.kind == "method" and node.value in ("sample", "sample_baked"):
            children = children[1:]  # a Curve is data, never an argument
        elif node.kind in _CHAINS and self._is_outside(node, scope, in_site):
            self._add(node, scope)
            return
        elif in_site and node.kind == "name" and node.value in scope.local:
            self.fixed[id(node)] = self._local_constants[node.value]
        for child in children:
            self._visit(child, scope, in_site)

    def _is_named(self, node: Node, scope: Scope, in_site: bool) -> bool:
        if plain_text(node) not in self._wanted:
            return False
        read = {part.value for part in node.walk() if part.kind in ("name", "attribute")}
        if read & self._changed or (not in_site and read & scope.local.keys()):
            return False
        self._add(node, scope)
        return True

    def _add(self, node: Node, scope: Scope) -> None:
        text = plain_text(node)
        same = (name for name, one in self.inputs.items() if one.text == text and one.nodes)
        name = next(same, None) or self._wanted.get(text) or self._new_name(text)
        required = self.site is not None or text in self._wanted
        self.inputs.setdefault(name, Input(text, scope.type_of(node), required)).nodes.append(node)

    def _new_name(self, text: str) -> str:
        name = re.sub(r"\W+", "_", text.strip('$%()[]"')) or "value"
        while name in self.inputs or name in self._given_names:
            name += "_"
        return name

    def _draws(self, call: Node, scope: Scope) -> bool:
        if call.value not in (*library.GENERATOR_METHODS, "rand_weighted"):
            return False
        receiver = call.children[0]
        is_class = receiver.kind == "name" and scope.script.find_type(receiver.value)
        return not (is_class or scope.type_of(receiver).script)

    def _is_outside(self, node: Node, scope: Scope, in_site: bool) -> bool:
        """Whether a chain such as `level.waves[i].count` begins at a variable of the game."""
        root = root_of(node)
        step = None if root is node else node  # the first one after the root
        while step and step.children[0] is not root:
            step = step.children[0]
        if not in_site and any(p.kind == "name" and p.value in scope.local for p in node.walk()):
            return False
        if root.kind == "call":
            return root.value not in _BUILT_IN_CALLS and not self.script.function(root.value)
        if root.kind != "name":
            return root.kind == "get_node"
        name = root.value
        if name in scope.local:
            return isinstance(self._local_constants[name], Unknown)
        if name == "super" or (name == "self" and (step is None or self._callee(step))):
            return False
        name = step.value if step and name == "self" else name
        if name in self._changed:
            return False
        if name in self.script.members:
            return self._varies(self.owner or self.script, self.script.members[name])
        found = global_value(scope.script, name) if name else None
        if isinstance(found, ScriptClass) and step and step.value in found.members:
            return self._varies(found, found.members[step.value])
        if isinstance(found, EngineName):
            is_made = step is not None and step.value in ("new", "is_editor_hint")
            return found.name not in BUILT_IN_TYPES and not is_made
        return isinstance(found, Unknown) and not scope.script.holder_of(name)

    @staticmethod
    def _varies(holder: Instance | ScriptClass, member: Member) -> bool:
        return not is_generator(member) and varies_in_play(holder, member)

    @cached_property
    def _local_constants(self) -> dict[str, Any]:
        """The value of each local that is set once, from constants. For the others an Unknown."""
        owner = self.function.owner
        changed = changed_in(self.function.node) | {one.value for one in self.function.parameters}
        values: dict[str, Any] = {}
        for name, node in self.site.local.items() if self.site else ():
            values[name] = Unknown(f"'{name}' is a variable")
            if node.kind in ("var", "const") and name not in changed and node.children[1].present:
                read = {part.value for part in node.walk() if part.kind == "name"} & values.keys()
                names = {one: values[one] for one in read}
                value = evaluate_constant(owner, node.children[1], names, in_play=True)
                # A table in a `var` could be changed through another name.
                if isinstance(value, int | float) or node.kind == "const":
                    values[name] = coerce(value, owner.resolve_type(node.children[0].value))
        return values

    def reachable(self) -> Iterator[Any]:
        """All the syntax that can run, and every constant that it names."""
        yield from (self.owner, *self.fixed.values())
        pending = [(self.function.owner, self.owner, self.node)]
        seen: set[tuple[int, int]] = set()
        while pending:
            script, instance, code = pending.pop()
            if (id(instance), id(code)) in seen:
                continue
            seen.add((id(instance), id(code)))
            yield code
            for value, callee in self._references(script, instance, code):
                holder = value if isinstance(value, Instance) else None
                yield value
                if callee:
                    pending.append((callee.owner, holder, callee.node))

    def _references(
        self, script: ScriptClass, instance: Instance | None, node: Node
    ) -> Iterator[tuple[Any, Function | None]]:
        if any(node is replaced for one in self.inputs.values() for replaced in one.nodes):
            return
        own = (instance and instance.script) or script
        own = self.script if own in self.script.lineage else own
        names = {"self": instance, **instance.values} if instance else {}
        is_load = node.kind == "call" and node.value in ("preload", "load")
        if is_load or node.kind in ("name", "attribute"):
            value = script.evaluate(node, names)
            if not isinstance(value, Unknown):
                yield value, None
                return
        if node.kind in ("call", "method"):
            target = node.children[0] if node.kind == "method" else Node("name", "self")
            if target.value == "self" or "super" in (target.value, node.value):
                for one in own.lineage:
                    called = one.functions.values() if node.value == "super" else ()
                    yield from ((instance, function) for function in called)
                    if node.value in one.functions:
                        yield instance, one.functions[node.value]
            else:
                held = script.evaluate(target, names)
                if holder := class_of(held):
                    yield held, holder.function(node.value)
        for child in node.children:
            yield from self._references(script, instance, child)
