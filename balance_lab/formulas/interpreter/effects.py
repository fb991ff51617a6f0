"""When code cannot be run, everything that it might have changed becomes unknown."""

from typing import Any

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.nodes import root_of
from balance_lab.formulas.analysis.changes import declarations
from balance_lab.formulas.interpreter.frame import Frame
from balance_lab.formulas.interpreter.script import Function, Instance, ScriptClass, method_of
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES
from balance_lab.formulas.runtime.library import RANDOM_NAMES
from balance_lab.formulas.runtime.methods import CHANGING, READING
from balance_lab.formulas.runtime.values import Array, Dictionary, Unknown, held_by
from balance_lab.formulas.runtime.variants import PURE_FUNCTIONS

# Calls that change nothing before the next frame, and do not call what they are given.
IDLE = frozenset(
    {"print", "prints", "printt", "printerr", "print_debug", "print_rich", "print_verbose"}
    | {"push_warning", "push_error", "assert", "call_deferred", "set_deferred", "disconnect"}
    | {"notify_property_list_changed", "update_configuration_warnings", "queue_redraw"}
)
EMITTING = frozenset({"emit", "emit_changed", "emit_signal"})
_BY_NAME = frozenset({"set", "set_indexed", "call", "callv", "set_script"})
_HARMLESS = (PURE_FUNCTIONS | BUILT_IN_TYPES | READING | {"add_child"}) - {"Callable"}


def has_effect(argument: Node, script: ScriptClass) -> bool:
    """Whether an argument of `print` or the like matters: it draws a number, or changes things."""
    for node in argument.walk():
        if node.kind in ("call", "method"):
            callee = script.function(node.value)
            if node.value in RANDOM_NAMES | CHANGING or (callee and not _only_reads(callee, True)):
                return True
    return False


def remember_listener(frame: Frame, call: Node) -> None:
    """Note what the instance's code attaches to a signal with `connect`."""
    receiver = call.children[0] if call.kind == "method" else Node("name", "self")
    is_own = receiver.kind == "name" or root_of(receiver).value == "self"
    if frame.instance and is_own:
        frame.instance.listeners += [(frame.script, part) for part in call.children]
    if frame.instance and (sender := _sender(call, frame)):
        frame.instance.watching += [(sender, frame.script, part) for part in call.children[1:]]


def _sender(call: Node, frame: Frame) -> Instance | ScriptClass | None:
    """The other object, or the autoload, in `stats.changed.connect(...)` or `Events.hit.emit()`."""
    held = _held(call.children[0], frame) if call.kind == "method" else None
    is_other = isinstance(held, Instance | ScriptClass) and held is not frame.instance
    return held if is_other else None


class Taint:
    """A taint analysis: it marks as unknown, for one reason, all that some code may change."""

    def __init__(self, reason: Unknown, subject: Instance | None) -> None:
        self._reason = reason
        self._subject = subject  # the one loaded object that may be changed
        self._seen: set[tuple[int, int]] = set()

    def code(self, node: Node, frame: Frame) -> None:
        if node.kind in ("call", "method"):
            if node.value == "connect":
                remember_listener(frame, node)
            if node.value in IDLE or node.value in ("connect", "is_connected"):
                for argument in node.children:
                    if node.value in IDLE and has_effect(argument, frame.actual_class):
                        self.code(argument, frame)
                return
            self._call(node, frame)
        elif node.kind == "assign":
            self._assign(node.children[0], frame)
            self.alias(node.children[0].value, node.children[1], frame)
        elif node.kind in ("var", "for"):
            self.alias(node.value, node.children[1], frame)
        elif node.kind in ("name", "attribute") and _is_own(node, frame):
            self._function(frame.actual_class.function(node.value), frame.instance)
            if member := frame.member(node.value):
                self._function(frame.actual_class.accessor(member, member.getter), frame.instance)
        for child in node.children:
            self.code(child, frame)

    def alias(self, name: str, source: Node, frame: Frame) -> None:
        """What the source holds may be changed later under a name whose value we have lost."""
        if self._is_changed_later(name, frame):
            self._escape(source, frame)

    def emission(self, call: Node, frame: Frame) -> None:
        """Whatever is connected to a signal may run."""
        sender = _sender(call, frame)
        is_ours = isinstance(sender, Instance) and not sender.shared
        for instance in (frame.instance, sender if is_ours else None):
            if isinstance(instance, Instance) and self._is_new(instance, instance.listeners):
                instance.emits += 1
                for script, node in list(instance.listeners):
                    self.code(node, Frame(script, instance))
        self._heard(sender or frame.instance)

    def _heard(self, sender: object) -> None:
        """What the object that is being loaded has connected to the sender's signals may run."""
        subject = self._subject
        if subject and self._is_new(sender, subject.watching):
            for source, script, node in list(subject.watching):
                if source is sender:
                    self.code(node, Frame(script, subject))

    def everything_in(self, instance: Instance) -> None:
        instance.values.update(dict.fromkeys(instance.values, self._reason))

    def _is_new(self, first: object, second: object) -> bool:
        key = (id(first), id(second))
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    @staticmethod
    def _is_changed_later(name: str, frame: Frame) -> bool:
        if frame.changed_through is None:  # a long function may ask on every line
            frame.changed_through = {
                root_of(node.children[0]).value
                for node in (frame.function.walk() if frame.function else ())
                if (node.kind == "method" and node.value not in READING)
                or (node.kind == "assign" and node.children[0].kind != "name")
            }
        return name in frame.changed_through

    def _function(self, function: Function | None, instance: Instance | None) -> None:
        if function and self._is_new(function.node, instance):
            self.code(function.body, Frame(function.owner, instance, function.node))

    def _call(self, node: Node, frame: Frame) -> None:
        name, instance = node.value, frame.instance
        receiver = node.children[0] if node.kind == "method" else None
        arguments = node.children[receiver is not None :]
        target = receiver.value if receiver and receiver.kind == "name" else None
        if name in EMITTING:
            self.emission(node, frame)
            return
        callee = None
        if "super" in (name, target) and frame.script.base and frame.function:
            callee = frame.script.base.function(name if target else frame.function.value)
            self._function(callee, instance)
        elif receiver is None or target == "self":
            self._function(callee := frame.actual_class.function(name), instance)
            if instance and not callee and name in _BY_NAME:
                self.everything_in(instance)
            elif instance and not callee and name.startswith("set_"):
                instance.natives[name.removeprefix("set_")] = self._reason
        elif name not in READING or isinstance(_held(receiver, frame), Instance):
            callee = self._call_on(receiver, name, frame)
        is_safe = _only_reads(callee) if callee else name in _HARMLESS or name in CHANGING
        if not is_safe:
            for argument in arguments:
                self._escape(argument, frame)

    def _call_on(self, receiver: Node, name: str, frame: Frame) -> Function | None:
        held = _held(receiver, frame)
        callee = method_of(held, name)
        is_kept = frame.member(root_of(receiver).value) and not isinstance(held, Instance)
        if name in ("call", "callv") and is_kept and frame.instance:
            self.everything_in(frame.instance)  # a Callable in a variable may be any of its code
        if isinstance(held, Instance) and receiver.kind == "name":
            is_csharp = held.script and held.script.is_csharp  # whose methods are not read
            if callee and not held.shared:
                self._function(callee, held)
            elif (
                (callee and not _only_reads(callee, members_too=True))
                or name in _BY_NAME
                or is_csharp
            ):
                self._value(held, frame)
        elif name in CHANGING or receiver.kind != "name":
            self._escape(receiver, frame)
        return callee

    def _assign(self, target: Node, frame: Frame) -> None:
        instance = frame.instance
        if target.kind == "name" and target.value in frame.local:
            frame.local[target.value].value = self._reason
        elif _is_own(target, frame):
            if instance and (member := frame.member(target.value)):
                instance.values[target.value] = self._reason
                self._function(frame.actual_class.accessor(member, member.setter), instance)
            elif instance and not _declares(frame.function, target.value):
                instance.natives[target.value] = self._reason
        elif target.kind in ("attribute", "index"):
            held = _held(target, frame)
            if isinstance(held, Array | Dictionary | Instance):
                self._value(held, frame)
            elif held is not None and not isinstance(held, Unknown):
                self._assign(target.children[0], frame)  # a vector is changed where it is held
            else:
                self._escape(target.children[0], frame)
                if instance and target.kind == "attribute":
                    instance.outside_writes[target.value] = self._reason

    def _escape(self, node: Node, frame: Frame) -> None:
        """The expression's value gets into code that may change it."""
        if node.kind in ("array", "dictionary", "ternary", "cast"):
            for child in node.children:
                self._escape(child, frame)
            return
        root = root_of(node)
        callee = frame.actual_class.function(root.value) if root.kind == "call" else None
        if callee and self._is_new(callee, frame.instance):
            inside = Frame(callee.owner, frame.instance, callee.node)
            for part in callee.body.walk():
                if part.kind in ("return", "var"):
                    self._escape(part.children[part.kind == "var"], inside)
        held = _held(node, frame)
        if node.kind == "attribute" and node.children[0].kind == "name":
            values = held.values if isinstance(held, Instance) else {}
            held = held if _is_own(node, frame) else values.get(node.value, held)
        self._value(held, frame)

    def _value(self, value: Any, frame: Frame) -> None:
        if not self._is_new(value, None):
            return
        if isinstance(value, Instance):
            self._heard(value)  # changing it may make it emit
        if isinstance(value, Array | Dictionary) and not value.read_only:
            value.taint = self._reason
            for item in held_by(value):
                self._value(item, frame)
        elif isinstance(value, Instance) and (not value.shared or value is self._subject):
            self.everything_in(value)
        elif isinstance(value, Array | Dictionary | Instance):
            # Its own file keeps its values. Only what is seen of it from here is tainted.
            if isinstance(value, Instance) and self._subject:
                self._subject.changed_others[id(value)] = self._reason
            for variable in frame.local.values():
                variable.value = self._reason if variable.value is value else variable.value
            for holder in filter(None, (frame.instance, self._subject)):
                if not holder.shared or holder is self._subject:
                    held = [name for name, item in holder.values.items() if item is value]
                    holder.values.update(dict.fromkeys(held, self._reason))


def _is_own(node: Node, frame: Frame) -> bool:
    """Whether this is `name` or `self.name`, and no local variable."""
    if node.kind == "attribute":
        return bool(node.children[0].value == "self")
    return node.kind == "name" and node.value not in frame.local


def _held(node: Node, frame: Frame) -> Any:
    """What the variable at the root of the expression holds now."""
    while node.kind in ("attribute", "index", "method") and not _is_own(node, frame):
        node = node.children[0]
    if node.kind == "name" and node.value in frame.local:
        return frame.local[node.value].value
    if not _is_own(node, frame):
        return None
    if node.value == "self":
        return frame.instance
    if frame.instance and node.value in frame.instance.values:
        return frame.instance.values[node.value]
    return frame.script.find_type(node.value) if node.value[0].isupper() else None


def _declares(function: Node | None, name: str) -> bool:
    return function is not None and name in declarations(function)


def _only_reads(function: Function, members_too: bool = False, depth: int = 4) -> bool:
    """Whether the function plainly leaves its arguments, and perhaps its object, as they are."""
    for node in function.body.walk():
        if node.kind == "assign":
            target = node.children[0]
            if target.kind != "name" or (
                members_too and not _declares(function.node, target.value)
            ):
                return False
        elif node.kind in ("call", "method") and node.value not in _HARMLESS | IDLE | EMITTING:
            callee = function.owner.function(node.value) if node.kind == "call" else None
            if not (callee and depth and _only_reads(callee, members_too, depth - 1)):
                return False
    return True
