"""Runs statements and functions."""

from collections.abc import Iterable, Sequence
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.evaluator import Evaluator, locate, unknown_from
from balance_lab.formulas.interpreter.frame import Frame, Random, Variable
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.interpreter.script import Function, Instance, Member, ScriptClass
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.conversion import coerce, default_of, type_of
from balance_lab.formulas.runtime.values import (
    PACKED_ITEMS,
    Array,
    Dictionary,
    Object,
    ScriptError,
    Struct,
    Unknown,
    UnsupportedError,
    held_by,
    strict_key,
    type_name,
)

LEFT_OUT = object()  # in place of an argument that takes its default

_JUMPS = ("return", "break", "continue", "await")
# How a block ended, and with what value. "lost" means that we cannot tell what ran after it.
Exit = tuple[str, Any] | None


class Interpreter(Evaluator):
    """A tree-walking interpreter of GDScript."""

    def call(self, function: Function, instance: Instance | None, arguments: Sequence[Any]) -> Any:
        self._step()
        name, parameters = function.node.value, function.parameters
        frame = Frame(function.owner, instance, function.node)
        if any(parameter.children[2].children for parameter in parameters):
            raise UnsupportedError(f"{name}() takes any number of arguments")
        if not len(function.required) <= len(arguments) <= len(parameters):
            names = ", ".join(parameter.value for parameter in parameters)
            raise ScriptError(f"{name}({names}) is given {len(arguments)} arguments")
        for index, parameter in enumerate(parameters):
            given = [one for one in arguments[index : index + 1] if one is not LEFT_OUT]
            self._declare(parameter, frame, given)
        kind, value = self.run(function.body, frame) or ("return", None)
        return value if kind == "lost" else coerce(value, function.returns)

    def _declare(self, node: Node, frame: Frame, given: Sequence[Any] = ()) -> None:
        written, initializer = node.children[0].value, node.children[1]
        declared = frame.script.resolve_type(written)
        if initializer.present and (written == ":=" or not given):
            value = self.attempt(initializer, frame)
            declared = type_of(value) if written == ":=" else declared
            if isinstance(value, Unknown):
                self.taint(value).alias(node.value, initializer, frame)
        else:
            value = default_of(declared)
        frame.local[node.value] = Variable(coerce(given[0] if given else value, declared), declared)

    def run(self, block: Node, frame: Frame) -> Exit:
        outer = len(frame.local)
        ended = None
        for statement in block.children:
            if ended:
                self.taint(ended[1]).code(statement, frame)
                continue
            try:
                ended = self._statement(statement, frame)
            except BalanceLabError as error:
                locate(error, statement, frame)
                if self.strict:
                    raise
                self.taint(reason := unknown_from(error)).code(statement, frame)
                jumps = any(node.kind in _JUMPS for node in statement.walk())
                if jumps or not isinstance(error, UnsupportedError):
                    ended = ("lost", reason)
            if ended and ended[0] != "lost":
                break
        while len(frame.local) > outer:
            frame.local.popitem()
        return ended

    def _statement(self, node: Node, frame: Frame) -> Exit:
        parts = node.children
        match node.kind:
            case "var" | "const":
                self._declare(node, frame)
            case "assign":
                self._assignment(node, frame)
            case "return":
                return "return", self.attempt(parts[0], frame) if parts[0].present else None
            case "break" | "continue":
                return node.kind, None
            case "if":
                for condition, block in zip(parts[:-1:2], parts[1::2], strict=True):
                    if self.test(condition, frame):
                        return self.run(block, frame)
                return self.run(parts[-1], frame)
            case "while":
                return self._loop(node, iter(lambda: self.test(parts[0], frame), False), frame)
            case "for":
                if parts[1][:2] == ("call", "range"):
                    numbers = ops.range_of(self._all(parts[1].children, frame))
                    return self._loop(node, numbers, frame)
                return self._loop(node, ops.items_of(self.evaluate(parts[1], frame)), frame)
            case "match":
                return self._match(node, frame)
            case "await" if not self.strict and parts[0].kind in ("name", "attribute"):
                return self._wait(parts[0], frame)
            case "method" | "call" if not self.strict:
                # Nobody needs this call's result, so it does not matter if that is unknown.
                (self._method if node.kind == "method" else self._call)(node, frame)
            case _:
                self.evaluate(node, frame)
        return None

    def _wait(self, signal: Node, frame: Frame) -> Exit:
        """The rest of the function runs only if the object emits that signal while it loads."""
        if signal.value in frame.local or frame.member(signal.value):
            raise UnsupportedError("it awaits a variable, which may be no signal")
        is_own = any(signal.value in one.signals for one in frame.actual_class.lineage)
        if is_own and frame.instance and frame.function:
            frame.instance.listeners.append((frame.script, frame.function))
        return "return", Unknown("it waits for a signal").at(frame.script.path, signal.line)

    def _loop(self, node: Node, items: Iterable[Any], frame: Frame) -> Exit:
        ended = None
        try:
            for item in items:
                self._step()
                if node.kind == "for":
                    declared = frame.script.resolve_type(node.children[0].value)
                    frame.local[node.value] = Variable(coerce(item, declared), declared)
                ended = self.run(node.children[-1], frame)
                if ended and ended[0] != "continue":
                    break
            if ended and ended[0] == "lost":
                self.taint(ended[1]).code(node, frame)
        finally:
            frame.local.pop(node.value, None)
        return ended if ended and ended[0] in ("return", "lost") else None

    def _match(self, node: Node, frame: Frame) -> Exit:
        subject = ops.fully_known(self.evaluate(node.children[0], frame))
        for patterns, guard, block in (arm.children for arm in node.children[1:]):
            outer = len(frame.local)
            try:
                fits = any(self._matches(pattern, subject, frame) for pattern in patterns.children)
                if fits and (not guard.present or self.test(guard, frame)):
                    return self.run(block, frame)
            finally:
                while len(frame.local) > outer:
                    frame.local.popitem()
        return None

    def _matches(self, pattern: Node, value: Any, frame: Frame) -> bool:
        if pattern.kind == "bind":
            frame.local[pattern.value] = Variable(value)
        if pattern.kind in ("bind", "wildcard"):
            return True
        if pattern.kind not in ("array", "dictionary"):
            is_nan = value != value
            return not is_nan and strict_key(self.evaluate(pattern, frame)) == strict_key(value)
        width = 1 if pattern.kind == "array" else 2
        parts = pattern.children
        is_open = bool(parts) and parts[-width].kind == "rest"
        count = len(parts) // width - is_open
        if not isinstance(value, Array if width == 1 else Dictionary):
            return False
        if len(value) < count or (len(value) > count and not is_open):
            return False
        for index in range(count):
            key = index if width == 1 else self.evaluate(parts[2 * index], frame)
            if width == 2 and key not in value:
                return False
            if not self._matches(parts[width * index + width - 1], ops.get_item(value, key), frame):
                return False
        return True

    def _assignment(self, node: Node, frame: Frame) -> None:
        target, source = node.children
        value = self.attempt(source, frame)
        if isinstance(value, Unknown):
            self.taint(value).alias(target.value, source, frame)
        place = Place(frame.script, source, exact=node.value == "=")
        self._assign(target, node.value[:-1], value, frame, place)

    def _assign(self, target: Node, operator: str, value: Any, frame: Frame, place: Place) -> None:
        def combined(old: Any) -> Any:
            return ops.binary(operator, ops.known(old), ops.known(value))

        if target.kind == "name":
            name = target.value
            new = combined(self.evaluate(target, frame)) if operator else value
            if name in frame.local:
                frame.local[name].value = coerce(new, frame.local[name].type)
            else:
                self._store_at(frame.instance or frame.script, name, new, frame, place)
            return
        if target.kind not in ("attribute", "index"):
            raise ScriptError("this cannot be assigned to")
        receiver = self.evaluate(target.children[0], frame)
        key = target.value or self.evaluate(target.children[1], frame)
        new = combined(self.fetch(receiver, key, frame)) if operator else value
        changed = self._store_at(receiver, key, new, frame, place)
        whole = Place(frame.script, target, exact=False)
        # Like a vector, a packed array is stored back, so its variable's setter runs.
        if isinstance(changed, Struct) or type_name(changed) in PACKED_ITEMS:
            self._assign(target.children[0], "", changed, frame, whole)
        elif isinstance(changed, Array | Dictionary) and frame.instance:
            self._note_change(target, frame.instance, whole)

    @staticmethod
    def _note_change(target: Node, instance: Instance, place: Place) -> None:
        for node in target.walk():
            held = instance.values.get(node.value) if node.kind in ("name", "attribute") else None
            if isinstance(held, Array | Dictionary):
                instance.written[node.value] = place

    def _store_at(self, receiver: Any, key: Any, value: Any, frame: Frame, place: Place) -> Any:
        before = receiver.written.get(key) if isinstance(receiver, Instance) else None
        changed = self.store(receiver, key, value, frame)
        # A setter that ran has already noted its own assignment, which is the one that counts.
        if isinstance(receiver, Instance) and receiver.written.get(key) is before:
            receiver.written[key] = place
        return changed

    def store(self, receiver: Any, key: Any, value: Any, frame: Frame) -> Any:
        if not isinstance(receiver, Object):
            return ops.set_item(receiver, key, value)
        if isinstance(receiver, Random):
            return self.random_calls.call_method(receiver, f"set_{key}", [ops.known(value)])
        if not isinstance(receiver, Instance) or (receiver.shared and receiver is not self.subject):
            raise UnsupportedError(f"it changes '{key}' of something that others share")
        if member := receiver.members.get(key):
            self.write(receiver, member, value, frame)
        else:
            receiver.natives[key] = value
        return receiver

    def write(self, instance: Instance, member: Member, value: Any, frame: Frame | None) -> None:
        if member.static:
            raise UnsupportedError(f"it changes the static variable '{member.name}'")
        assert instance.script
        value = coerce(value, member.type)
        setter = instance.script.accessor(member, member.setter)
        if setter and not (frame and frame.instance is instance and frame.is_inside(member.setter)):
            self.call(setter, instance, [value])
        else:
            instance.values[member.name] = value

    def create(self, script: ScriptClass | None, native: str, arguments: Sequence[Any]) -> Instance:
        instance = Instance(script, native)
        self.initialize(instance)
        if constructor := script and script.function("_init"):
            self.call(constructor, instance, arguments)
        return instance

    def initialize(self, instance: Instance) -> None:
        """Run the initializers. Setters do not see them, and `@onready` ones have not run yet."""
        self._step()
        own = [member for member in instance.members.values() if not member.static]
        instance.values = {member.name: default_of(member.type) for member in own}
        strict, self.strict = self.strict, False  # a variable that nobody reads may be unknown
        try:
            for member in own:
                if member.initializer.present and "onready" not in member.annotations:
                    instance.values[member.name] = self._initial(instance, member)
        finally:
            self.strict = strict

    def _initial(self, instance: Instance, member: Member) -> Any:
        try:
            value = self.attempt(member.initializer, Frame(member.owner, instance))
            return coerce(value, member.type)
        except BalanceLabError as error:
            locate(error, member.node, Frame(member.owner))
            return unknown_from(error)

    def duplicate(self, original: Instance, deep: bool) -> Instance:
        made = self.create(original.script, original.native, [])
        made.natives = dict(original.natives)
        for member in original.script.stored if original.script else ():
            value = self.read(original, member, None)
            if deep or original.shared:  # a loaded original must keep its file's values
                value = ops.copy(value, deep=True)
            self.write(made, member, _without_objects(value) if deep else value, None)
        return made


def _without_objects(value: Any) -> Any:
    """Which resources a deep duplicate copies differs between versions of Godot."""
    for item in held_by(value) or [value]:
        if isinstance(item, Instance) and item.script:
            return Unknown("it is a deep duplicate of a resource")
    return value
