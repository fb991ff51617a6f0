"""Finds the asserts that do some of a game's work. A release build leaves them out whole."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from balance_lab.runners.engine.script_text import end_of_brackets, line_at

_ASSERT = re.compile(rb"(?<![\w.])assert\s*(?=\()")
_FUNCTION = re.compile(
    rb"^([ \t]*)(?:static +)?func +(\w+)(.*(?:\n(?:\1[ \t)].*|[ \t\r]*$))*)", re.MULTILINE
)
# The name that a chain such as `a.b[0].c` begins with, and the method that is called at its end.
_CALL = re.compile(rb"(?:(\w+)[\w.\[\]]*\.)?(\w+)\(")
_ASSIGNMENT = re.compile(
    rb"(?:^|:)[ \t]*(\w+)((?:\.\w+|\[[^\]\n]*\])*) *(?:[-+*/%|&^]|<<|>>|\*\*)?=(?!=)", re.MULTILINE
)
_DECLARATION = re.compile(rb"\b(?:var|const) +\w+[^=\n]*=")
_LOCAL = re.compile(rb"\b(?:var|for) +(\w+)")
# The engine's methods that both change something and give a value to assert on.
_CHANGES = re.compile(
    rb"pop_(?:back|front|at)|erase|insert|resize|append|push_back|get_or_add|connect|emit_signal"
    rb"|change_scene_to_\w+|reload_current_scene|move_and_\w+|save|store_\w+|emit"
)
_LUCK_OR_NODES = re.compile(
    rb"\b(?:await\b|(?:rand(?:[if]n?|[if]_range|_weighted|omize)|seed|shuffle|pick_random"
    rb"|queue_free|free|add_child|remove_child|set|set_deferred|call|call_deferred|clear|sort\w*|remove_at|set_meta|start|stop)\()"
)


class Asserts:
    """Those of one game. It takes each script's `code_of`, by name."""

    def __init__(self, scripts: Mapping[str, bytes]) -> None:
        self._scripts = scripts

    def lines_with_effects(self, name: str) -> Iterator[int]:
        code = self._scripts[name]
        for found in _ASSERT.finditer(code):
            if self._calls_a_change(code[found.end() : end_of_brackets(code, found.end())], set()):
                yield line_at(code, found.start())

    def leaves_a_trace(self, function: bytes) -> bool:
        """Whether a function, or one that it calls, may change anything, draw luck or wait."""
        bodies, seen = [function], set[bytes]()
        for body in bodies:
            if _LUCK_OR_NODES.search(body) or self._changes(body, set()):
                return True
            called = {name for _, name in _CALL.findall(body)} - seen
            seen |= called
            bodies += [one for name in called for one in self._bodies.get(name, ())]
        return False

    @cached_property
    def _bodies(self) -> Mapping[bytes, list[bytes]]:
        bodies = defaultdict(list)
        for code in self._scripts.values():
            for _, function, body in _FUNCTION.findall(code):
                bodies[function].append(body)
        return dict(bodies)

    def _calls_a_change(self, code: bytes, entered: set[bytes]) -> bool:
        own = set(_LOCAL.findall(code))
        for holder, function in _CALL.findall(code):
            if holder in own or function in entered:
                continue
            if bodies := self._bodies.get(function):
                entered.add(function)
                # Which class's function of that name is meant cannot be told, so all must agree.
                if all(self._changes(body, entered) for body in bodies):
                    return True
            elif _CHANGES.fullmatch(function):
                return True
        return False

    def _changes(self, body: bytes, entered: set[bytes]) -> bool:
        opening = body.find(b"(")
        signature_end = end_of_brackets(body, opening)
        parameters = re.findall(rb"\w+", body[opening:signature_end])
        statements = _DECLARATION.sub(b"", body[signature_end:])
        for name, member in _ASSIGNMENT.findall(statements):
            if name not in _LOCAL.findall(body) and (member or name not in parameters):
                return True
        return self._calls_a_change(body[signature_end:], entered)
