"""Follows code without running it, to see which values it may read and assign.

Every branch is taken, and an expression stands for all that it may be.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.script import Function, Member, ScriptClass
from balance_lab.formulas.runtime.methods import CHANGING
from balance_lab.gamedata.address import join
from balance_lab.gamedata.overwrites.holdings import TREE, Holdings
from balance_lab.gamedata.overwrites.objects import Objects
from balance_lab.gamedata.overwrites.scripts import ScriptFacts, is_for_developers, waits
from balance_lab.gamedata.overwrites.symbols import (
    ANY,
    Derived,
    Key,
    Ref,
    Values,
    Written,
    constants_in,
    copy_of,
    derived,
    refs_in,
    texts_in,
    union,
)

MAX_DEPTH = 16  # of calls
MAX_CALLS = 32  # of one function of one object, from one entry
MAX_UNROLLED = 32

_COMPONENTS = frozenset("xyzwrgba")
_SAME_ITEMS = ("values", "filter", "slice")
_ONE_ITEM = ("pick_random", "front", "back", "pop_front", "pop_back", "pop_at")
_NODE_SYNTAX = re.compile(r"""^\$|["']""")


class Write(NamedTuple):
    """An assignment or a mutating call that the code may make."""

    target: Ref
    operator: str  # "" for a call such as `append`
    sources: tuple[Ref | Written, ...]  # what the new value is made from
    script: ScriptClass
    line: int


@dataclass
class _Frame:
    """One call: its object, its code and its local variables."""

    self: Ref
    script: ScriptClass
    function: Function | None = None
    local: dict[str, Values] = field(default_factory=dict)
    returned: list[Values] = field(default_factory=list)
    is_conditional: bool = False
    tested: tuple[Ref | Written, ...] = ()  # by the condition of the branch that it is in


class Tracer:
    """A follower of the code of one running scene."""

    def __init__(self, objects: Objects, facts: ScriptFacts, running: str) -> None:
        self.objects, self.facts, self.running = objects, facts, running
        self.writes: list[Write] = []
        self.holdings = Holdings(objects, facts, running, self._initial)
        self.skipped: set[int] = set()  # expressions, by id
        self.follows: Callable[[Function, Values], bool] = lambda function, given: True
        self._results: dict[tuple[Function, Ref, tuple[Values, ...]], Values] = {}
        self._calls: Counter[tuple[Function, Ref]] = Counter()
        self._depth = self._unrolled = 0

    def enter(self, ref: Ref, function: Function, arguments: Sequence[Values] = ()) -> None:
        self._calls.clear()
        self._depth = self._unrolled = 0
        self._invoke(ref, function, arguments)

    def evaluate(self, ref: Ref, function: Function, node: Node, local: Iterable[str]) -> None:
        self._value(node, _Frame(ref, function.owner, function, dict.fromkeys(local, ())))

    def _invoke(self, ref: Ref, function: Function, arguments: Sequence[Values]) -> Values:
        key = (function, ref, tuple(arguments))
        if key not in self._results:
            self._calls[function, ref] += 1
            if self._depth > MAX_DEPTH or self._calls[function, ref] > MAX_CALLS:
                return ()
            self._results[key] = ()
            frame = _Frame(ref, function.owner, function)
            for index, parameter in enumerate(function.parameters):
                frame.local[parameter.value] = arguments[index] if arguments[index:] else ()
            self._depth += 1
            self._block(function.body, frame)
            self._depth -= 1
            self._results[key] = union(frame.returned)
        return self._results[key]

    def _block(self, block: Node, frame: _Frame) -> None:
        for statement in block.children:
            self.holdings.statement_id = id(statement)
            self._statement(statement, frame)
            if waits(statement, frame.script):
                return  # what follows is play

    def _statement(self, node: Node, frame: _Frame) -> None:
        parts = node.children
        match node.kind:
            case "var" | "const":
                frame.local[node.value] = self._value(parts[1], frame) or (Derived(),)
            case "assign":
                self._assign(node, frame)
            case "return":
                frame.returned.append(self._value(parts[0], frame))
            case "if":
                for condition, block in zip(parts[:-1:2], parts[1::2], strict=True):
                    self._branch(condition, block, frame)
                self._block(parts[-1], replace(frame, is_conditional=True))
            case "while":
                self._branch(parts[0], parts[1], frame)
            case "for":
                self._loop(node, frame)
            case "match":
                self._match(node, replace(frame, is_conditional=True))
            case _:
                self._value(node, frame)

    def _loop(self, node: Node, frame: _Frame) -> None:
        """`for key in stats: set(key, stats[key])` is followed key by key, to keep them apart."""
        items = self.holdings.iterated(self._value(node.children[1], frame))
        is_unrolled = len(items) <= MAX_UNROLLED and bool(texts_in(items)) and self._unrolled < 2
        self._unrolled += is_unrolled
        for some in [(one,) for one in items] if is_unrolled else [items]:
            frame.local[node.value] = some
            self._block(node.children[2], frame)
        self._unrolled -= is_unrolled

    def _branch(self, condition: Node, block: Node, frame: _Frame) -> None:
        if is_for_developers(condition):
            return
        is_equality = condition[:2] == ("binary", "==")
        sides = [
            self._value(one, frame) for one in (condition.children if is_equality else [condition])
        ]
        left, right = constants_in(sides[0]), constants_in(sides[-1])
        if left and right and not (any(one in right for one in left) if is_equality else any(left)):
            return
        test = condition.children[0] if condition[:2] == ("binary", "and") else condition
        name = test.children[0].value if test.kind == "is" else None
        if name in frame.local and isinstance(
            kind := frame.script.find_type(test.value), ScriptClass
        ):
            # `if child is Goblin:` is about the goblins alone.
            others = (one for one in frame.local[name] if isinstance(one, Ref) and one.script)
            dropped = {one for one in others if one.script and kind not in one.script.lineage}
            kept = tuple(one for one in frame.local[name] if one not in dropped)
            frame = replace(frame, local={**frame.local, name: kept})
        self._block(block, replace(frame, is_conditional=True, tested=derived(sides).sources))

    def _match(self, node: Node, frame: _Frame) -> None:
        subjects = constants_in(self._value(node.children[0], frame))
        for arm in node.children[1:]:
            patterns = arm.children[0].children
            frame.local |= {one.value: () for one in arm.children[0].walk() if one.kind == "bind"}
            if not subjects or any(p.kind != "literal" or p.value in subjects for p in patterns):
                self._block(arm.children[2], frame)

    def _assign(self, node: Node, frame: _Frame) -> None:
        target, source = node.children
        new = self._value(source, frame)
        if target.kind == "name" and target.value in frame.local:
            given = new if node.value == "=" else (derived([new]),)
            frame.local[target.value] = union([frame.local[target.value], given or (Derived(),)])
            return
        if target.kind == "name":
            holders, keys = (frame.self,), [target.value]
            self._set(holders, keys, new, node, frame)
        elif target.kind in ("attribute", "index"):
            holder, keys = target.children[0], self._keys(target, frame)
            # A local vector is a copy.
            if not (
                holder.kind == "name" and holder.value in frame.local and {*keys} <= _COMPONENTS
            ):
                self._set(self._value(holder, frame), keys, new, node, frame)

    def _set(
        self, holders: Values, keys: Sequence[Key], new: Values, node: Node, frame: _Frame
    ) -> None:
        operator = node.value if node.kind == "assign" else "="
        sources = derived([new]).sources
        # `if xp > needed: level += 1`, in a function that `_ready` calls only to fill a label.
        is_count = operator in ("+=", "-=") and frame.is_conditional and self._depth > 1
        is_play = is_count and frame.function and self.facts.is_reused(frame.function)
        for holder in refs_in(holders):
            members = holder.script.members if holder.script and not holder.steps else {}
            for key in members if keys == [ANY] and members else keys:
                target = holder._replace(steps=(*holder.steps, key))
                member = members.get(str(key))
                setter = member and holder.script and holder.script.accessor(member, member.setter)
                is_in_setter = setter and frame.function and setter.node is frame.function.node
                # `hp = hp` is there to run the setter.
                is_idle = (
                    operator == "=" and target in new and new == self.holdings.step(holder, key)
                )
                if not (is_in_setter or is_play or is_idle or _is_own_copy(node, new)):
                    # After `if hp <= 0: hp = 10`, the old value still has a say.
                    made_from = (*sources, target) if target in frame.tested else sources
                    self.writes.append(Write(target, operator, made_from, frame.script, node.line))
                if member and operator == "=":
                    old = self.holdings.step(holder, key)[1:] if frame.is_conditional else ()
                    kept = () if any(one.made_by == "duplicate" for one in refs_in(new)) else old
                    self.holdings.assign(holder, key, union([kept, new]))
                if setter and not is_in_setter and keys != [ANY]:
                    self._call(holder, self.facts.same(setter), [new])

    def _keys(self, node: Node, frame: _Frame) -> list[Key]:
        if node.kind == "attribute":
            return [node.value]
        index = node.children[1]
        if index.kind == "literal" and type(index.value) is int and index.value >= 0:
            return [index.value]
        return [*texts_in(self._value(index, frame))] or [ANY]

    def _value(self, node: Node, frame: _Frame, address: str = "") -> Values:
        """`address` is that of the variable or constant whose initializer this is a part of."""
        parts = node.children
        match "" if id(node) in self.skipped else node.kind:
            case "" | "absent" | "lambda":
                return ()
            case "literal" | "string_name" | "node_path":
                return (self.facts.literal(frame.script, frame.function, node, address),)
            case "array" | "dictionary":
                return (self._container(node, frame, address),)
            case "name":
                return self._name(node.value, frame)
            case "get_node":
                path = _NODE_SYNTAX.sub("", node.value)
                return self.objects.get_node(frame.self, path, self.running)
            case "attribute" | "index":
                return self.holdings.steps(self._value(parts[0], frame), self._keys(node, frame))
            case "cast" | "await":
                return self._value(parts[0], frame, address)
            case "ternary":
                self._value(parts[1], frame)
                return union(self._value(one, frame) or (Derived(),) for one in parts[::2])
            case "call" | "method":
                return self._called(node, frame)
        return (derived(self._value(part, frame) for part in parts),)

    def _container(self, node: Node, frame: _Frame, address: str) -> Written:
        entries: Iterable[tuple[Any, Node]] = enumerate(node.children)
        if node.kind == "dictionary":
            keys = (one.value if not one.children else ANY for one in node.children[::2])
            entries = zip(keys, node.children[1::2], strict=True)
        items: dict[Key, Values] = {}
        for key, item in entries:
            key = key if type(key) in (str, int) else ANY
            inner = join(address, key) if address and key != ANY else ""
            items[key] = (*items.get(key, ()), *self._value(item, frame, inner))
        return Written(address, items=items)

    def _name(self, name: str, frame: _Frame) -> Values:
        if name in frame.local:
            return frame.local[name]
        if name in ("self", "super"):
            return (frame.self,)
        if holder := frame.script.holder_of(name):
            return self.holdings.step(Ref(holder.path, script=holder), name)
        if name not in frame.script.members:
            if name in self.objects.autoloads:
                return self.objects.root(self.objects.autoloads[name])
            if paths := self.objects.loader.folder.class_names.get(name):
                return self.objects.root(paths[0])
        return self.holdings.step(frame.self, name)

    def _initial(self, ref: Ref, member: Member) -> Values:
        is_in_file = member.exported and ref.script and ref.file != ref.script.path
        address = join(ref.address if is_in_file else f"{member.owner.path}::", member.name)
        address = "" if member.owner.outer else address
        held = self._value(member.initializer, _Frame(ref, member.owner), address)
        if member.node.kind == "const":
            return held
        return tuple(
            replace(one, is_constant=False) if isinstance(one, Written) else one for one in held
        )

    def _called(self, node: Node, frame: _Frame) -> Values:
        name, parts = node.value, node.children
        receivers: Values = (frame.self,)
        if node.kind == "method":
            receiver, parts = parts[0], parts[1:]
            if name in ("call_deferred", "call") and receiver.kind in ("name", "attribute"):
                holders = (
                    self._value(receiver.children[0], frame) if receiver.children else receivers
                )
                if any(
                    ref.script and ref.script.function(receiver.value) for ref in refs_in(holders)
                ):
                    given = [self._value(part, frame) for part in parts]
                    return self._send(holders, receiver.value, given, node, frame)
            receivers = self._value(receiver, frame)
        arguments = [self._value(part, frame) for part in parts]
        if "super" in (name, node.kind == "method" and node.children[0].value):
            name = frame.function.node.value if name == "super" and frame.function else name
            inherited = frame.script.base and frame.script.base.function(name)
            return self._call(frame.self, inherited, arguments) if inherited else ()
        if name in ("load", "preload") and arguments:
            locate = self.objects.loader.folder.locate
            paths = (
                locate(path, beside=frame.script.path) for path in texts_in(arguments[0], True)
            )
            return union(map(self.objects.loaded, paths))
        return self._send(receivers, name, arguments, node, frame)

    def _call(self, ref: Ref, function: Function, arguments: Sequence[Values]) -> Values:
        if not self.follows(function, union([(ref,), *arguments])):
            return ()
        return self._invoke(ref, function, arguments)

    def _send(
        self, receivers: Values, name: str, arguments: Sequence[Values], node: Node, frame: _Frame
    ) -> Values:
        found, plain = [], []
        for one in receivers:
            script = one.script if isinstance(one, Ref) and not one.steps else None
            if isinstance(one, Ref) and script and (function := script.function(name)):
                found.append(self._call(one, function, arguments))
            else:
                plain.append(one)
        if plain or not found:
            found.append(self._built_in(tuple(plain), name, arguments, node, frame))
        return union(found)

    def _built_in(
        self, receivers: Values, name: str, arguments: Sequence[Values], node: Node, frame: _Frame
    ) -> Values:
        """The engine's own methods."""
        first, last = (arguments[0], arguments[-1]) if arguments else ((), ())
        objects = [one for one in refs_in(receivers) if not one.steps]
        if name in ("set", "set_deferred", "set_indexed", "set_meta") and arguments[1:]:
            for text in texts_in(first) or [ANY]:
                *above, key = (
                    f"metadata/{text}".split(":") if name == "set_meta" else text.split(":")
                )
                holders = receivers
                for step in above:
                    holders = self.holdings.steps(holders, [step])
                self._set(holders, [key], last, node, frame)
        elif name.startswith("set_") and len(arguments) == 1:
            built_in = (
                one for one in objects if not one.script or name[4:] not in one.script.members
            )
            self._set(tuple(built_in), [name[4:]], last, node, frame)
        elif name == "start" and arguments:
            nodes = ((one, self.objects.nodes(one.file).get(one.node)) for one in objects)
            timers = tuple(one for one, found in nodes if found and found.native == "Timer")
            self._set(timers, ["wait_time"], last, node, frame)
        elif name in CHANGING:
            changed = (one for one in refs_in(receivers) if one.steps)
            self.writes += (Write(one, "", (), frame.script, node.line) for one in changed)
        elif name in ("call", "call_deferred", "callv"):
            given = arguments[1:] if name != "callv" else ()
            return union(self._send(tuple(objects), m, given, node, frame) for m in texts_in(first))
        elif name in ("call_group", "set_group") and arguments[1:]:
            members = self.holdings.found(TREE, "get_nodes_in_group", first)
            self._send(members, name.removesuffix("_group"), arguments[1:], node, frame)
        elif name == "get" and arguments:
            return union(
                [self.holdings.steps(receivers, [*texts_in(first)] or [ANY]), *arguments[1:]]
            )
        elif name.startswith("duplicate"):
            return (*map(copy_of, objects), *(one for one in receivers if isinstance(one, Written)))
        elif name in (*_SAME_ITEMS, "keys"):
            items = (
                self.holdings.iterated(receivers)
                if name == "keys"
                else self.holdings.steps(receivers, [ANY])
            )
            return (Written(items={ANY: items}),)
        elif name.startswith(("get_", "find_", "instantiate")):
            found = union(self.holdings.found(one, name, first) for one in objects)
            is_list = name in ("get_children", "find_children", "get_nodes_in_group")
            return (Written(items={ANY: found}),) if is_list else found or (derived(arguments),)
        if name in _ONE_ITEM:
            return self.holdings.steps(receivers, [ANY])
        return (derived([*arguments, receivers if node.kind == "method" else ()]),)


def _is_own_copy(node: Node, new: Values) -> bool:
    """`stats = stats.duplicate()`, or a method of the game's that does the same."""
    if node.kind != "assign" or (source := node.children[1]).kind != "method":
        return False
    is_copy = source.value.startswith("duplicate") or any(
        one.made_by == "duplicate" and not one.steps for one in refs_in(new)
    )
    return is_copy and source.children[0][:2] == node.children[0][:2]
