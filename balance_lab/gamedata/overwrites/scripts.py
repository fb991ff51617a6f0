"""What the syntax of a script tells about its start-up, worked out once."""

import re
from collections import Counter

from balance_lab.formats.gdscript import Node
from balance_lab.formulas.interpreter.script import Function, Member, ScriptClass
from balance_lab.gamedata.overwrites.symbols import Key, Values, Written
from balance_lab.gamedata.script_address import Code, numbers_in


class ScriptFacts:
    """A cache that the tracers of all scenes share."""

    def __init__(self) -> None:
        self.first_values: dict[tuple[str, str, str, Key], Values] = {}  # of all but nodes
        self.steps: dict[tuple[object, ...], Values] = {}
        self._literals: dict[tuple[int, str], Written] = {}
        self._numbers: dict[Function, dict[int, str]] = {}
        self._functions: dict[int, Function] = {}
        self._spawners: dict[ScriptClass, list[Function]] = {}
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


def _called_by(function: Function) -> set[str]:
    return {node.value for node in function.body.walk() if node.kind in ("call", "method")}
