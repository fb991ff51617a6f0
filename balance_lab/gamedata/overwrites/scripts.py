"""What the syntax of a script tells about its start-up, worked out once."""

import re
from collections import Counter

from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.script import Function, Member, ScriptClass
from balance_lab.gamedata.overwrites.symbols import Key, Values, Written
from balance_lab.gamedata.script_address import Code, numbers_in

_SOON = ("ready", "process_frame", "physics_frame", "tree_entered", "frame_post_draw")
_OF_DEVELOPERS = ("debug", "editor", "editor_hint", "editor_runtime")


class ScriptFacts:
    """A cache that the tracers of all scenes share."""

    def __init__(self) -> None:
        self.first_values: dict[tuple[str, str, str, Key], Values] = {}  # of all but nodes
        self.steps: dict[tuple[object, ...], Values] = {}
        self._literals: dict[tuple[int, str], Written] = {}
        self._numbers: dict[Function, dict[int, str]] = {}
        self._functions: dict[int, Function] = {}
        self._spawners: dict[ScriptClass, list[Function]] = {}
        self._late_setters: dict[ScriptClass, dict[str, Function]] = {}
        self._words: dict[ScriptClass, Counter[str]] = {}

    def same(self, accessor: Function) -> Function:
        """One object for a setter, which the script makes anew each time that it is asked."""
        return self._functions.setdefault(id(accessor.node), accessor)

    def literal(
        self, script: ScriptClass, function: Function | None, node: Node, address: str
    ) -> Written:
        if function and node.is_number and not script.outer:
            if function not in self._numbers:
                found = numbers_in(Code(script, function.node.value, function)).items()
                self._numbers[function] = {at: f"{script.path}::{one.path}" for at, one in found}
            address = self._numbers[function].get(node.start, "")
        key = (id(node), address)
        return self._literals.get(key) or self._literals.setdefault(
            key, Written(address, node.value, is_constant=True)
        )

    def spawners(self, script: ScriptClass) -> list[Function]:
        """Its functions that instantiate a scene, and those that call one of them."""
        if script not in self._spawners:
            found = []
            if any("instantiate" in one.text for one in script.lineage):
                own = (self.same(f) for one in script.lineage for f in one.all_functions())
                calls = {function: _called_by(function) for function in own}
                direct = {f.node.value for f, names in calls.items() if "instantiate" in names}
                found = [f for f, names in calls.items() if names & {"instantiate", *direct}]
            self._spawners[script] = found
        return self._spawners[script]

    def late_setters(self, script: ScriptClass) -> dict[str, Function]:
        """By variable, those that put their work off, as with `await ready`."""
        if script not in self._late_setters:
            members = script.members.items()
            self._late_setters[script] = {
                name: self.same(setter)
                for name, member in members
                if (setter := script.accessor(member, member.setter))
                and any(node.kind == "await" for node in setter.body.walk())
            }
        return self._late_setters[script]

    def is_reused(self, function: Function) -> bool:
        """Whether its script names it in more than one place, besides where it is declared."""
        if (script := function.owner) not in self._words:
            self._words[script] = Counter(re.findall(r"\w+", script.text))
        return self._words[script][function.node.value] > 2

    @staticmethod
    def is_copied_by_setter(member: Member) -> bool:
        """Whether its setter keeps something else than what it is given."""
        setter = member.owner.accessor(member, member.setter)
        return setter is not None and any(
            node.kind == "assign"
            and node.children[0].value == member.name
            and node.children[1].kind != "name"
            for node in setter.body.walk()
        )


def is_for_developers(condition: Node) -> bool:
    """Whether it holds only in the editor or in a debug build."""
    if condition[:2] == ("binary", "and"):
        return any(map(is_for_developers, condition.children))
    if condition[:2] == ("method", "has_feature"):
        return condition.children[-1].value in _OF_DEVELOPERS
    return condition.kind == "method" and condition.value in ("is_editor_hint", "is_debug_build")


def waits(node: Node, script: ScriptClass, follows_calls: bool = True) -> bool:
    """Whether a statement awaits a signal that may take a second or more."""
    if node.kind in ("var", "assign", "for", "while", "block"):
        return any(waits(one, script, follows_calls) for one in node.children)
    if node.kind != "await":
        return False
    if (signal := node.children[0]).kind in ("call", "method"):
        function = follows_calls and signal.kind == "call" and script.function(signal.value)
        return bool(function and waits(function.body, script, follows_calls=False))
    timer = signal.children[0] if signal.children else signal
    is_brief = timer.value == "create_timer" and any(one.value < 1 for one in timer.numbers())
    return signal.value not in _SOON and not is_brief


def _called_by(function: Function) -> set[str]:
    return {node.value for node in function.body.walk() if node.kind in ("call", "method")}
