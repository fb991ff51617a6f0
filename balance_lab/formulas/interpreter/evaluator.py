"""Evaluates expressions. `evaluate` gives a known value or raises; `attempt` may give Unknown."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.interpreter.effects import (
    EMITTING,
    IDLE,
    Taint,
    has_effect,
    remember_listener,
)
from balance_lab.formulas.interpreter.frame import (
    GENERATOR,
    EngineName,
    Frame,
    Random,
    changing,
    global_value,
    is_generator,
    settled_value,
    varies_in_play,
)
from balance_lab.formulas.interpreter.random_calls import RandomCalls
from balance_lab.formulas.interpreter.script import (
    Function,
    Instance,
    Member,
    ScriptClass,
    class_of,
    method_of,
)
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.constructors import construct, type_constant
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES, coerce
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.formulas.runtime.library import GLOBAL_RANDOM
from balance_lab.formulas.runtime.methods import call_method
from balance_lab.formulas.runtime.values import (
    Array,
    Dictionary,
    NodePath,
    Object,
    ScriptError,
    StringName,
    Type,
    Unknown,
    UnsupportedError,
    type_name,
)

# A step is one pass of a loop, one call, or this many items that a built-in visits.
ITEMS_A_STEP = 50
LOADING_STEPS = 20_000
FORMULA_STEPS = 1_000_000

# A loaded object has not entered the tree, and the game is not the editor.
_FALSE_WHEN_LOADED = ("is_inside_tree", "is_node_ready", "is_editor_hint")
# Methods whose time does not grow with the table.
_QUICK = ("size", "is_empty", "get", "front", "back", "append", "push_back", "pop_back")
SIGNAL_CALLS = EMITTING | IDLE | {"connect"}


def locate(error: BalanceLabError, node: Node, frame: Frame) -> None:
    if error.file is None:
        error.file, error.line = frame.script.path, node.line


def unknown_from(error: BalanceLabError) -> Unknown:
    return Unknown.of(error).at(error.file, error.line)


def is_instance(value: Any, wanted: Type) -> bool | None:
    """`value is Type`, or None where that takes the engine's own class tree."""
    if wanted.name != "Object" or not isinstance(value, Object):
        return wanted.name in ("Variant", type_name(value))
    if wanted.script:
        script = value.script if isinstance(value, Instance) else None
        return script is not None and wanted.script in script.lineage
    return wanted.class_name in ("Object", value.native) or None


@dataclass(eq=False)
class Evaluator(ABC):
    """The half of the interpreter that evaluates expressions, within a budget of steps."""

    subject: Instance | None = None  # the object that is being loaded
    strict: bool = False  # whether what cannot be run raises, or leaves unknowns
    random_calls: RandomCalls = field(default_factory=RandomCalls)
    in_play: bool = False  # whether objects may have changed since they were loaded
    # A formula's arguments: values that stand in for nodes, by their id, on one object.
    given: dict[int, Any] = field(default_factory=dict)
    given_for: Instance | None = None
    own_class: ScriptClass | None = None  # whose overrides count when there is no object

    def __post_init__(self) -> None:
        self._budget = FORMULA_STEPS if self.strict else LOADING_STEPS
        self._steps = 0

    @abstractmethod
    def call(self, function: Function, instance: Instance | None, arguments: Sequence[Any]) -> Any:
        """Run a script's function."""

    @abstractmethod
    def create(self, script: ScriptClass | None, native: str, arguments: Sequence[Any]) -> Instance:
        """`new()`"""

    @abstractmethod
    def store(self, receiver: Any, key: Any, value: Any, frame: Frame) -> Any:
        """`receiver[key] = value`"""

    @abstractmethod
    def duplicate(self, original: Instance, deep: bool) -> Instance:
        """`Resource.duplicate()`"""

    def count_steps(self, value: Any) -> Any:
        """Count the work of visiting or building each item of a table. Gives the value back."""
        if isinstance(value, Array | Dictionary):
            self._step(len(value) // ITEMS_A_STEP)
        return value

    def _step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > self._budget:
            raise ScriptError(f"it does not finish within {self._budget:,} steps")

    def taint(self, reason: Unknown) -> Taint:
        return Taint(reason, self.subject)

    def attempt(self, node: Node, frame: Frame) -> Any:
        try:
            return self.evaluate(node, frame)
        except UnsupportedError as error:
            if self.strict or any(part.kind == "await" for part in node.walk()):
                raise
            self.taint(reason := unknown_from(error)).code(node, frame)
            return reason

    def evaluate(self, node: Node, frame: Frame) -> Any:
        if id(node) in self.given and frame.instance is self.given_for:
            return self.given[id(node)]
        try:
            return ops.known(self._expression(node, frame))
        except BalanceLabError as error:
            locate(error, node, frame)
            raise

    def _expression(self, node: Node, frame: Frame) -> Any:
        parts = node.children
        match node.kind:
            case "literal":
                return node.value
            case "name":
                return self._name(node.value, frame)
            case "binary":
                return self._binary(node, frame)
            case "call":
                return self._call(node, frame)
            case "method":
                return self._method(node, frame)
            case "attribute" | "index":
                receiver, *keys = self._all(parts, frame)
                return self.fetch(receiver, keys[0] if keys else node.value, frame)
            case "unary":
                return ops.unary(node.value, self.evaluate(parts[0], frame))
            case "ternary":
                yes, condition, no = parts
                return self.evaluate(yes if self.test(condition, frame) else no, frame)
            case "cast" | "is":
                return self._type_test(node, frame)
            case "array":
                return Array(self._attempts(parts, frame))
            case "dictionary":
                return Dictionary(
                    (ops.fully_known(self.evaluate(key, frame)), self.attempt(value, frame))
                    for key, value in zip(parts[::2], parts[1::2], strict=True)
                )
            case "string_name":
                return StringName(node.value)
            case "node_path":
                return NodePath(node.value)
            case "unread":
                raise UnsupportedError(node.value)
        what = {"get_node": f"the node {node.value}", "lambda": "a lambda"}
        raise UnsupportedError(f"{what.get(node.kind, repr(node.kind))} needs the running game")

    def _name(self, name: str, frame: Frame) -> Any:
        instance = frame.instance
        if name in frame.local:
            return frame.local[name].value
        if name == "self":
            return instance or self.own_class or Unknown("'self' needs an object")
        if member := frame.member(name):
            return self.read(instance or frame.script, member, frame)
        if instance and name in instance.natives:
            return instance.natives[name]
        return global_value(frame.script, name)

    def read(self, holder: Instance | ScriptClass, member: Member, frame: Frame | None) -> Any:
        has_no_object = isinstance(holder, ScriptClass) or member.static
        if (has_no_object or self.in_play) and is_generator(member):
            return Random()
        if self.in_play and varies_in_play(holder, member):
            return member.settled if isinstance(member.settled, Unknown) else changing(member)
        if self.strict and "onready" in member.annotations:
            return Unknown(f"'{member.name}' is set only when its node is ready")
        if isinstance(holder, ScriptClass) or member.static:
            return settled_value(class_of(holder) or member.owner, member)
        assert holder.script
        if self.subject and id(holder) in self.subject.changed_others:
            return self.subject.changed_others[id(holder)]
        if frame and not frame.script.is_csharp and member.name in holder.script.doubts:
            return Unknown(f"{member.name}: {holder.script.doubts[member.name][0].cause}")
        getter = holder.script.accessor(member, member.getter)
        if getter and not (frame and frame.instance is holder and frame.is_inside(member.getter)):
            return coerce(self.call(getter, holder, []), member.type)
        value = holder.values[member.name]
        is_foreign = holder.shared and holder is not self.subject
        return ops.copy(value, deep=True, read_only=True) if is_foreign else value

    def fetch(self, receiver: Any, key: Any, frame: Frame | None = None) -> Any:
        """`receiver[key]` or `receiver.key`. It may be an Unknown."""
        if not isinstance(receiver, Object):
            return ops.get_item(receiver, key)
        if isinstance(receiver, EngineName):
            return type_constant(receiver.name, key)
        if isinstance(receiver, Instance | ScriptClass) and (script := class_of(receiver)):
            if key in script.members:
                return self.read(receiver, script.members[key], frame)
            if script.holder_of(key):
                return script.constant(key)
        if isinstance(receiver, Instance | Curve):
            stored = receiver.natives if isinstance(receiver, Instance) else receiver.properties
            if key in stored:
                return stored[key]
        return Unknown(f"the property '{key}' is known only to the running game")

    def _all(self, nodes: Sequence[Node], frame: Frame) -> list[Any]:
        return [self.evaluate(node, frame) for node in nodes]

    def _attempts(self, nodes: Sequence[Node], frame: Frame) -> list[Any]:
        return [self.attempt(node, frame) for node in nodes]

    def test(self, node: Node, frame: Frame) -> bool:
        return ops.truth(self.evaluate(node, frame))

    def _binary(self, node: Node, frame: Frame) -> Any:
        left, right = node.children
        if node.value == "and":
            return self.test(left, frame) and self.test(right, frame)
        if node.value == "or":
            return self.test(left, frame) or self.test(right, frame)
        first, second = self.evaluate(left, frame), self.evaluate(right, frame)
        if isinstance(second, Array):
            self.count_steps(second)
        return self.count_steps(ops.binary(node.value, first, second))

    def _type_test(self, node: Node, frame: Frame) -> Any:
        value = self.evaluate(node.children[0], frame)
        wanted = frame.script.resolve_type(node.value)
        if node.kind == "cast" and wanted.name != "Object":
            is_parsed = isinstance(value, str) and wanted.name in ("int", "float")
            return construct(wanted.name, [value]) if is_parsed else coerce(value, wanted)
        fits = is_instance(value, wanted)
        if fits is None or (fits and wanted.items):
            raise UnsupportedError(f"cannot tell whether this is a {node.value}")
        return fits if node.kind == "is" else value if fits else None

    def _signal_call(self, node: Node, frame: Frame) -> bool:
        """Run a call that has no result and no effect but on signals. False if it is not one."""
        if node.value == "connect":
            remember_listener(frame, node)
        elif node.value in EMITTING:
            if self.strict and frame.instance and frame.instance.listeners:
                raise UnsupportedError("what a signal sets off is not followed")
            reason = Unknown("a signal may change it").at(frame.script.path, node.line)
            self.taint(reason).emission(node, frame)
        elif node.value in IDLE:
            for argument in node.children:
                if has_effect(argument, frame.actual_class):
                    if node.value == "assert":
                        raise UnsupportedError("this assert has effects, but only in debug builds")
                    self.attempt(argument, frame)
            if node.value == "assert" and not self.strict and self._fails(node.children, frame):
                raise ScriptError("an assert fails, which ends the function in debug builds only")
        return node.value in SIGNAL_CALLS

    def _fails(self, arguments: Sequence[Node], frame: Frame) -> bool:
        try:
            return bool(arguments) and not self.test(arguments[0], frame)
        except BalanceLabError:
            return False

    def _has_function(self, target: Node, name: str, frame: Frame) -> bool:
        """Whether a script gives the receiver its own `emit`, `connect` or the like."""
        if name not in SIGNAL_CALLS or any(p.kind in ("call", "method") for p in target.walk()):
            return False
        try:
            receiver = self.evaluate(target, frame)
        except BalanceLabError:
            return False
        return method_of(receiver, name) is not None

    def _call(self, node: Node, frame: Frame) -> Any:
        name, nodes = node.value, node.children
        if name in ops.PURE_FUNCTIONS:
            return self.count_steps(ops.call_function(name, self._all(nodes, frame)))
        if name in BUILT_IN_TYPES:
            return construct(name, self._all(nodes, frame))
        if name in GLOBAL_RANDOM or name in ("seed", "randomize"):
            return self.random_calls.call_global(name, self._all(nodes, frame))
        if name in ("preload", "load") and nodes:
            path = coerce(self.evaluate(nodes[0], frame), Type("String"))
            is_from_root = name == "load" and "://" not in path
            return frame.script.load(f"res://{path}" if is_from_root else path)
        if name == "super" and frame.function:
            return self._call_base(frame.function.value, nodes, frame)
        if function := self.own_function(name, frame):
            return self.call(function, frame.instance, self._attempts(nodes, frame))
        return self._call_engine(frame.instance, node, nodes, frame)

    def own_function(self, name: str, frame: Frame) -> Function | None:
        if frame.instance is None and self.own_class and frame.script in self.own_class.lineage:
            return self.own_class.function(name)
        return frame.actual_class.function(name)

    def _call_base(self, name: str, nodes: Sequence[Node], frame: Frame) -> Any:
        if function := method_of(frame.script.base, name):
            return self.call(function, frame.instance, self._attempts(nodes, frame))
        return None if name == "_init" else Unknown(f"super.{name}() needs the running game")

    def _method(self, node: Node, frame: Frame) -> Any:
        name, (target, *nodes) = node.value, node.children
        if target.kind == "name" and target.value == "super":
            return self._call_base(name, nodes, frame)
        if not self._has_function(target, name, frame) and self._signal_call(node, frame):
            return None
        receiver = self.evaluate(target, frame)
        if isinstance(receiver, ScriptClass) and name == "new":
            return self.create(receiver, receiver.native, self._attempts(nodes, frame))
        if isinstance(receiver, EngineName) and name == "new":
            return Random() if receiver.name == GENERATOR else self.create(None, receiver.name, [])
        instance = receiver if isinstance(receiver, Instance) else None
        if function := method_of(receiver, name):
            return self.call(function, instance, self._attempts(nodes, frame))
        if isinstance(receiver, Random) or name in ("pick_random", "shuffle"):
            return self.random_calls.call_method(receiver, name, self._all(nodes, frame))
        if isinstance(receiver, Object) and not isinstance(receiver, Curve):
            return self._call_engine(instance, node, nodes, frame)
        if name not in _QUICK and not (name in ("has", "erase") and type(receiver) is not Array):
            self.count_steps(receiver)
        evaluate_all = self._attempts if name in ("append", "push_back") else self._all
        return call_method(receiver, name, evaluate_all(nodes, frame))

    def _call_engine(
        self, instance: Instance | None, call: Node, nodes: Sequence[Node], frame: Frame
    ) -> Any:
        name = call.value
        if self._signal_call(call, frame):
            return None
        if name in _FALSE_WHEN_LOADED and (name == "is_editor_hint" or not self.strict):
            return False
        if instance and name == "get" and len(nodes) == 1:
            return self.fetch(instance, self.evaluate(nodes[0], frame))
        if instance and name == "set" and len(nodes) == 2:
            key, value = self._all(nodes, frame)
            self.store(instance, key, value, Frame(frame.script))
            return None
        if instance and name == "duplicate" and instance.native == "Resource":
            return self.duplicate(instance, any(self._all(nodes, frame)))
        callee = f"{show(call.children[0])}.{name}" if call.kind == "method" else name
        raise UnsupportedError(f"{callee[-60:]}() is a call into the engine that is not evaluated")
