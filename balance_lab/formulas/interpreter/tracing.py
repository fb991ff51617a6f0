"""Runs the code that builds a script's tables, and notes where each value in them is written."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.frame import Frame
from balance_lab.formulas.interpreter.objects import instantiate, run_on
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.interpreter.script import Function, Instance, Member, ScriptClass
from balance_lab.formulas.interpreter.statements import Exit, Interpreter
from balance_lab.formulas.runtime.values import (
    Array,
    Dictionary,
    Unknown,
    UnsupportedError,
    strict_key,
)

START_UP = ("_enter_tree", "_ready")
START_UP_STEPS = 200_000


@dataclass
class Trace:
    """Where the entries of tables, and the variables of objects, got their values."""

    # By the id of the holder, which is kept so that no other takes its id, and by the key.
    slots: dict[tuple[int, Hashable], tuple[Any, Place]] = field(default_factory=dict)
    # By the id of a literal or a declaration. What another object's code runs counts as often.
    runs: Counter[int] = field(default_factory=Counter)
    declared: dict[int, tuple[Instance, Place]] = field(default_factory=dict)  # the `var` of each

    def place(self, holder: Any, key: Any) -> Place | None:
        return self.slots.get((id(holder), strict_key(key)), (None, None))[1]


def traced(script: ScriptClass, *, is_ready: bool, is_alone: bool) -> tuple[Instance, Trace]:
    """A new object, perhaps after its start-up. `is_alone`: no scene or script sets it up."""
    trace = Trace()
    instance = instantiate(script, runner=partial(_Tracer, trace=trace))
    if is_ready:
        run_on(_StartUp(instance, trace=trace, is_alone=is_alone), _StartUp.start)
    return instance, trace


class _Arguments(list[Any]):
    """Values, with where each is written."""

    places: Sequence[Place] = ()


@dataclass(eq=False)
class _Tracer(Interpreter):
    """An interpreter that follows each literal through local variables, calls and tables."""

    trace: Trace = field(default_factory=Trace)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._last: dict[int, tuple[Any, Place]] = {}  # by node, from its latest evaluation
        self._passed: dict[int, Place] = {}  # by parameter
        self._fetched: Place | None = None

    def _origin(self, place: Place) -> Place:
        return self._last.get(id(place.node), (None, place))[1] if place.exact else place

    def _count(self, node: Node, frame: Frame) -> None:
        self.trace.runs[id(node)] += 1 if frame.instance in (None, self.subject) else 2

    def _note(self, holder: Any, key: Any, place: Place) -> None:
        self.trace.slots[id(holder), strict_key(key)] = holder, self._origin(place)

    def evaluate(self, node: Node, frame: Frame) -> Any:
        self._last.pop(id(node), None)
        value, here, origin = super().evaluate(node, frame), Place(frame.script, node), None
        if here.is_literal:
            self._count(node, frame)
        elif node.kind == "name" and node.value in frame.local:
            origin = frame.local[node.value].place
        elif node.kind in ("attribute", "index"):
            origin = self._fetched
        elif node.kind == "array":
            for index, item in enumerate(node.children):
                self._note(value, index, Place(frame.script, item))
        elif node.kind == "dictionary":
            for key, item in zip(node.children[::2], node.children[1::2], strict=True):
                self._note(value, self._last[id(key)][0], Place(frame.script, item))
        elif node.kind == "method" and node.value in ("append", "push_back") and node.children[1:]:
            array = self._last.get(id(node.children[0]), (None,))[0]
            if isinstance(array, Array):
                self._note(array, len(array) - 1, Place(frame.script, node.children[1]))
        self._last[id(node)] = value, origin or here
        return value

    def fetch(self, receiver: Any, key: Any, frame: Frame | None = None) -> Any:
        value = super().fetch(receiver, key, frame)
        self._fetched = self.trace.place(receiver, key)
        return value

    def _attempts(self, nodes: Sequence[Node], frame: Frame) -> list[Any]:
        arguments = _Arguments(super()._attempts(nodes, frame))
        arguments.places = [self._origin(Place(frame.script, node)) for node in nodes]
        return arguments

    def call(self, function: Function, instance: Instance | None, arguments: Sequence[Any]) -> Any:
        places = arguments.places if isinstance(arguments, _Arguments) else ()
        self._passed = dict(zip(map(id, function.parameters), places, strict=False))
        return super().call(function, instance, arguments)

    def _declare(self, node: Node, frame: Frame, given: Sequence[Any] = ()) -> None:
        passed, initializer = self._passed.get(id(node)), node.children[1]
        super()._declare(node, frame, given)
        variable = frame.local[node.value]
        if given:
            variable.place = passed
        elif initializer.present:
            variable.place = self._origin(Place(frame.script, initializer))
            if initializer[:2] == ("method", "new") and isinstance(variable.value, Instance):
                self._count(node, frame)
                self.trace.declared[id(variable.value)] = variable.value, Place(frame.script, node)

    def _assign(self, target: Node, operator: str, value: Any, frame: Frame, place: Place) -> None:
        super()._assign(target, operator, value, frame, place)
        if target.kind == "name" and target.value in frame.local:
            frame.local[target.value].place = self._origin(place)

    def _store_at(self, receiver: Any, key: Any, value: Any, frame: Frame, place: Place) -> Any:
        changed = super()._store_at(receiver, key, value, frame, place)
        if isinstance(receiver, Array | Dictionary | Instance):
            self._note(receiver, key, place)
        return changed


@dataclass(eq=False)
class _StartUp(_Tracer):
    """The same for a node that has entered the tree."""

    is_alone: bool = False

    def start(self) -> None:
        instance = self.subject
        assert instance and instance.script
        self._budget = START_UP_STEPS
        for member in instance.members.values():
            if member.exported and not self.is_alone:
                instance.values[member.name] = Unknown(f"a scene may set {member.name}")
        for name in START_UP:
            for member in instance.members.values() if name == "_ready" else ():
                if "onready" in member.annotations and member.initializer.present:
                    instance.values[member.name] = self._initial(instance, member)
            if function := instance.script.function(name):
                self.call(function, instance, [])

    def read(self, holder: Instance | ScriptClass, member: Member, frame: Frame | None) -> Any:
        value = super().read(holder, member, frame)
        is_open = (
            holder is self.subject and not self.is_alone and isinstance(value, int | float | str)
        )
        if is_open and (place := member.owner.loader.mutator_of(member)):
            return Unknown(f"{place} may set {member.name} first")
        return value

    def _wait(self, signal: Node, frame: Frame) -> Exit:
        raise UnsupportedError("it waits for a signal")

    def _call_engine(
        self, instance: Instance | None, call: Node, nodes: Sequence[Node], frame: Frame
    ) -> Any:
        if call.value in ("is_inside_tree", "is_node_ready"):
            raise UnsupportedError(f"{call.value}() needs the running game")
        return super()._call_engine(instance, call, nodes, frame)
