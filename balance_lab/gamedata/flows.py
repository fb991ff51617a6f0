"""Where a game's scripts take each value: to its rules, to its looks, or to something else.

Objects are not told apart, so `foe.hp` stands for every `hp`. That can only add to where a value
ends up, which errs towards keeping it.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from enum import Enum

from balance_lab.errors import BalanceLabError
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.nodes import root_of
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.gamedata.engine_classes import ancestry
from balance_lab.gamedata.relevance import is_noise, is_play


class End(Enum):
    """What a value has a say in."""

    RULES = "rules"
    LOOKS = "looks"
    OTHER = "other"


# The engine's own properties and functions.
_LOOKS = re.compile(
    r"(self_)?modulate|\w*color|Color8?|z_index|frame|zoom|fov|skew|custom_minimum_size|texture"
    r"|\w*(volume|pitch)_\w+|linear_to_db|\w*(material|mesh|render_priority)\w*|queue_redraw"
    r"|draw_(arc|circle|colored_polygon|(dashed_|poly|multi)?line|polygon|rect|string|texture\w*)"
    r"|(pivot_|[hv]_)?offset(_\w+)?|(add|remove)_theme_\w+|set_(shader|anchor|trans|ease)\w*"
    r"|light_\w+|emitting|visible_(ratio|characters)|flip_[hv]|play|set_border\w*|set_corner\w*"
)
_RULES = re.compile(r"(linear_|angular_)?velocity|move_and_\w+|apply_\w*(force|impulse)|shape")
# A number that is printed, or that decides what is on show, is usually one about play.
_TELLS_NOTHING = re.compile(
    r"(tooltip_)?text|(max_|min_)?value|visible|show|hide|disabled|print\w*|push_(error|warning)"
    r"|assert|str|tr|create_tween|connect|disconnect|is_(node_ready|inside_tree)|super"
)
_PLACES = re.compile(r"(global_)?(position|rotation\w*|scale|size|transform)|tween_interval")
_VIEW = re.compile(r"Control|CanvasLayer|(Camera|Light|[CG]PUParticles|AudioStreamPlayer)([23]D)?")

Targets = tuple[Hashable, ...]


class Flows:
    """A graph of which variable, argument or condition has a say in which."""

    def __init__(self, scripts: Iterable[ScriptClass], autoloads: Iterable[str]) -> None:
        self._sources: dict[Hashable, set[Hashable]] = defaultdict(set)
        self.views: set[str] = set()  # scripts of nodes that are there to be seen or heard
        self.readers: dict[str, set[str]] = defaultdict(set)  # of `x.name` or "name", by name
        classes = [inner for script in scripts for inner in _with_inner(script)]
        self.functions = {name for one in classes for name in one.functions}
        self.variables = {name for one in classes for name in one.variables}
        for one in classes:
            with suppress(BalanceLabError):  # its base cannot be read
                _Reader(self, one).read()
        texts, shared = {one.path: one.text.lower() for one in classes}, set(autoloads)
        for one in classes:
            with suppress(BalanceLabError):
                self._link_readers(one, texts, one.path in shared)
        self._reaching = {end: self._upstream(end) for end in End}

    def ends(self, source: Hashable) -> set[End]:
        return {end for end, sources in self._reaching.items() if source in sources}

    def link(self, source: Hashable, targets: Targets) -> None:
        for target in targets:
            self._sources[target].add(source)

    def _link_readers(self, script: ScriptClass, texts: dict[str, str], shared: bool) -> None:
        """Many nodes have a `radius`, so a plain node's is read only by scripts that name it."""
        bases = ancestry(script.native)
        shared |= "Node" not in bases or any(one.startswith("CollisionObject") for one in bases)
        names = {script.name.lower(), script.path.rpartition("/")[2][:-3].lower()} - {""}
        for name in (*script.variables, *script.constants):
            targets: list[Hashable] = [key(name)]
            if not shared and name in script.variables:
                readers = (at for at in self.readers[name] if any(n in texts[at] for n in names))
                targets = [(key(name), path) for path in readers]
            self.link(member(script.path, name), tuple(targets))
            self.link(field(name), (member(script.path, name),))

    def _upstream(self, end: End) -> set[Hashable]:
        found: set[Hashable] = set()
        pending: list[Hashable] = [end]
        while pending:
            fresh = self._sources.get(pending.pop(), set()) - found
            found |= fresh
            pending += fresh
        return found


def member(path: str, name: str) -> Hashable:
    """A script's variable or constant."""
    return "member", path, name


def field(name: str) -> Hashable:
    """Every script's variable of this name."""
    return "field", name


def key(name: str) -> Hashable:
    """What any script reads as `x.name` or `x["name"]`."""
    return "key", name


def line(path: str, number: int) -> Hashable:
    """The expressions on a script's line."""
    return "line", path, number


def _with_inner(script: ScriptClass) -> list[ScriptClass]:
    return [script, *(one for inner in script.classes.values() for one in _with_inner(inner))]


class _Reader:
    """Adds one class to the graph. A function is a condition on all that its body does."""

    def __init__(self, flows: Flows, script: ScriptClass) -> None:
        self.flows, self.script, self.link = flows, script, flows.link
        self.is_view = any(map(_VIEW.fullmatch, ancestry(script.native)))
        self.function, self.locals = "", set[str]()

    def read(self) -> None:
        script = self.script
        if self.is_view and not script.outer:
            self.flows.views.add(script.path)
        for one in (*script.variables.values(), *script.constants.values()):
            self._flow(one.initializer, (member(script.path, one.name),), None)
        for function in script.all_functions():
            self.function = function.node.value
            declared = (one for one in function.node.walk() if one.kind in ("var", "const", "for"))
            self.locals = {one.value for one in declared}
            for index, given in enumerate(function.parameters):
                self.link(("argument", self.function, index), (self._local(given.value),))
                self._flow(given.children[1], (self._local(given.value),), None)
            self.link(("call", self.function), (self._local("()"),))
            self.link(self._local("return"), (("result", self.function),))
            self._flow(function.body, (), self._local("()"))

    def _local(self, name: str) -> Hashable:
        return self.script.path, self.function, name

    def _variable(self, name: str) -> Hashable | None:
        if name in self.locals:
            return self._local(name)
        variable = self.script.members.get(name)
        owner = variable.owner if variable else self.script.holder_of(name)
        return member(owner.path, name) if owner else None

    def _flow(self, node: Node, to: Targets, guard: Hashable) -> None:
        """`to` takes the node's value, and `guard` decides whether it runs."""
        parts = node.children
        self.link(line(self.script.path, node.line), to)
        match node.kind:
            case "name" if variable := self._variable(node.value):
                self.link(variable, to)
            case "name" if self.script.function(node.value):  # a callback
                self.link(guard, (("call", node.value),))
            case "attribute" if parts[0].kind == "name" and parts[0].value == "self":
                self._flow(node._replace(kind="name", children=()), to, guard)
            case "attribute" | "literal" | "string_name" if isinstance(node.value, str):
                self.flows.readers[node.value].add(self.script.path)
                self.link(key(node.value), to)
                self.link((key(node.value), self.script.path), to)
                for part in parts:
                    self._flow(part, to, guard)
            case "var" | "const":
                self._flow(parts[1], (self._local(node.value),), guard)
            case "assign":
                self._effect(parts[1:], self._written(parts[0]), guard)
            case "return":
                self._effect(parts, (self._local("return"),), guard)
                if guard != self._local("()"):  # it decides whether the rest runs
                    self.link(guard, (self._local("()"),))
            case "if" | "while" | "for" | "match" | "arm":
                inner = self._local(f"{node.kind} {node.start}")
                self.link(guard, (inner,))
                tested = (inner, self._local(node.value)) if node.kind == "for" else (inner,)
                for part in parts:
                    self._flow(part, () if part.kind in ("block", "arm") else tested, inner)
            case "call" | "method":
                self._call(node, to, guard)
            case _:
                for part in parts:
                    self._flow(part, to, guard)

    def _effect(self, inputs: Iterable[Node], to: Targets, guard: Hashable) -> None:
        self.link(guard, to)
        for one in inputs:
            self._flow(one, to, guard)

    def _call(self, node: Node, to: Targets, guard: Hashable) -> None:
        name, first = node.value, int(node.kind == "method")
        receivers, arguments = node.children[:first], node.children[first:]
        if name in self.flows.functions:
            self.link(("result", name), to)
            self._effect(receivers, (("call", name),), guard)
            for index, argument in enumerate(arguments):
                # A `play` may be the game's own or an AnimationPlayer's.
                self._flow(
                    argument, (("argument", name, index), *(self._engine(name) or ())), guard
                )
            return
        if name == "tween_property" and arguments[1:] and isinstance(arguments[1].value, str):
            name = arguments[1].value.partition(":")[0]
        ends = self._engine(name)
        if ends is None and to:  # such as min() or x.length(), which only give a value
            for part in node.children:
                self._flow(part, to, guard)
            return
        if ends is None:  # such as items.append(x), or a signal
            ends = self._written(receivers[0]) if receivers else (End.OTHER,)
        self._effect(node.children, (*ends, *to), guard)

    def _written(self, target: Node) -> Targets:
        """What an assignment to `a.b.c` decides: the innermost part that is understood."""
        while target.kind in ("attribute", "index", "method"):
            name = target.children[1].value if target.kind == "index" else target.value
            is_named = target.kind != "index" or target.children[1].kind != "name"
            if is_named and isinstance(name, str):
                ends = self._engine(name)
                if name in self.flows.variables and not _is_shape(target):
                    return (field(name), *_of_play(name), *(ends or ()))
                if ends is not None or _of_play(name):
                    return _of_play(name) if ends is None else ends
            target = target.children[0]
        name = str(root_of(target).value)
        if variable := self._variable(name):
            return (variable,) if name in self.locals else (variable, *self._held(name))
        ends = self._engine(name)
        return (End.OTHER,) if ends is None else ends

    def _held(self, name: str) -> Targets:
        """A variable may hold a node or a signal, so what is done to it may go anywhere."""
        variable = self.script.members.get(name)
        is_node = variable is not None and "onready" in variable.annotations
        return (End.OTHER,) if is_node else _of_play(name)

    def _engine(self, name: str) -> Targets | None:
        """None for a name that is not known."""
        if _TELLS_NOTHING.fullmatch(name):
            return ()
        if _RULES.fullmatch(name):
            return (End.RULES,)
        if _LOOKS.fullmatch(name):
            return (End.LOOKS,)
        if _PLACES.fullmatch(name):
            return (End.LOOKS if self.is_view else End.OTHER,)
        return None


def _is_shape(target: Node) -> bool:
    return bool(target.children[0].value == "shape")


def _of_play(name: str) -> Targets:
    return (End.RULES,) if is_play(name) and not is_noise(name) else ()
