"""A formula of the game: callable from Python, and compiled for kernels."""

import copy
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.printing import show
from balance_lab.formulas.analysis.fingerprint import fingerprint
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.analysis.shape import match_shape, parse_shape, show_shape
from balance_lab.formulas.compiler import CompiledFormula, compile_formula
from balance_lab.formulas.interpreter.calling import call
from balance_lab.formulas.interpreter.script import Instance, ScriptClass
from balance_lab.formulas.runtime.library import RANDOM_NAMES
from balance_lab.formulas.runtime.rng import Generator
from balance_lab.gamedata.script_address import ScriptValue, find_code, find_in_script, numbers_in
from balance_lab.gamedata.value import Origin, Overwrite, Value


class BoundFormula:
    """A function or expression of a script. With an `owner`, its variables are that object's."""

    def __init__(
        self,
        script: ScriptClass,
        path: str,
        shape: str | None,
        args: Mapping[str, str],
        owner: Instance | None,
        overwritten: Callable[[Formula], Mapping[str, Overwrite]],
    ) -> None:
        self._overwritten = overwritten
        code, rest = find_code(script, path)
        if rest:
            hint = f"The formula is {code.path}."
            raise BalanceLabError(f"{path} is a part of a formula", file=script.path, hint=hint)
        self._code = code
        self.syntax = Formula(code.script, code.function, code.site, args, owner)
        self._stream: Generator | None = None
        self.address = f"{code.script.path}::{code.path}"
        self.file = code.function.owner.path
        self.line = code.node.line
        self.arguments = tuple(self.syntax.inputs)
        self._slots = None if shape is None else self._match(parse_shape(shape))
        self.shape = show(code.node) if shape is None else show_shape(parse_shape(shape))

    def __repr__(self) -> str:
        return f"<formula {self.address}({', '.join(self.arguments)})>"

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        """Godot's result. Arguments go by position, in the order of `arguments`, or by name."""
        given = dict(zip(self.arguments, values, strict=False))
        if len(values) > len(given) or given.keys() & named.keys():
            raise self.syntax.error(f"too many arguments for {self._signature()}")
        for name in named.keys() - set(self.arguments):
            message = f"{self._signature()} has no argument '{name}'"
            raise self.syntax.error(message, suggest(name, self.arguments))
        self._check_complete(given | named)
        return call(self.syntax, given | named, self._stream)

    def seeded(self, seed: int) -> "BoundFormula":
        """The same formula, whose random calls draw from one stream that has this seed."""
        other = copy.copy(self)
        other._stream = Generator(seed)
        return other

    def compile(self, argument_types: Mapping[str, type]) -> CompiledFormula:
        """A function `(ints, floats, rng, *arguments)` that runs in Python and in numba."""
        self._check_complete(argument_types)
        unused = [name for name in argument_types if name not in self.arguments]
        if unused and not set(self.arguments) <= set(argument_types):  # so perhaps a misspelling
            message = f"{self._signature()} has no argument '{unused[0]}'"
            raise self.syntax.error(message, suggest(unused[0], self.arguments))
        return compile_formula(self.syntax, argument_types)

    @cached_property
    def coefficients(self) -> Mapping[str, Value]:
        """By their names in the shape. With no shape, every number: `#1`, `#2` and so on."""
        if self._slots is not None:
            return self._slots
        numbers = enumerate(self._code.node.numbers(), 1)
        return {f"#{n}": self._value(self._numbers[one.start]) for n, one in numbers}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.syntax)

    @cached_property
    def overwritten(self) -> Mapping[str, Overwrite]:
        """The values that it takes as loaded, and the running game may not keep, by address."""
        return self._overwritten(self.syntax)

    @property
    def warning(self) -> str:
        first = next(iter(self.overwritten.items()), None)
        return f"it reads {first[0]} as loaded, but {first[1]}" if first else ""

    @cached_property
    def uses_random(self) -> bool:
        code = (one for one in self.syntax.reachable() if isinstance(one, Node))
        replaced = [node for one in self.syntax.inputs.values() for node in one.nodes]
        outside = {id(part) for node in replaced for part in node.walk()}
        calls = (node for one in code for node in one.walk() if node.kind in ("call", "method"))
        return any(node.value in RANDOM_NAMES and id(node) not in outside for node in calls)

    @cached_property
    def _numbers(self) -> dict[int, ScriptValue]:
        return numbers_in(self._code)

    def _signature(self) -> str:
        return f"{self._code.path}({', '.join(self.arguments)})"

    def _check_complete(self, given: Mapping[str, Any]) -> None:
        for name, wanted in self.syntax.inputs.items():
            if wanted.required and name not in given:
                raise self.syntax.error(
                    f"{self._signature()} needs a value for '{name}'",
                    f"The game reads `{wanted.text}` here. In a plan, `args` gives it another "
                    f"name. Given: {', '.join(given) or 'nothing'}.",
                )

    def _match(self, shape: Node) -> dict[str, Value]:
        node = self._code.node
        if self._code.site is None:
            body = self._code.function.body.children
            if [statement.kind for statement in body] != ["return"]:
                raise self.syntax.error(
                    f"a shape describes one expression, and {self._code.path} is more than that",
                    f"Leave out `shape`, or address an expression, as in {self._code.path}/return.",
                )
            node = body[0].children[0]
        slots = match_shape(shape, node)
        values = [(name, self._coefficient(part)) for name, part in slots or ()]
        named = {name: value for name, value in values if value}
        if slots is None or not all(value for _, value in values):
            raise self.syntax.error(
                f"{self.address} has changed shape\n"
                f"  the plan: {show_shape(shape)}\n  the game: {show(node)}",
                "Check that the model still fits, then update `shape`. A {name} stands for one "
                "number or constant.",
            )
        for name, value in values:
            if value != named[name]:
                message = f"the shape uses {{{name}}} for two numbers"
                raise self.syntax.error(message, "Give each its own name.")
        return named

    def _coefficient(self, node: Node) -> Value | None:
        if node.is_number:
            return self._value(self._numbers[node.start])
        *path, root = [part for part in node.walk() if part.kind in ("attribute", "name")] or [node]
        local = self._code.site.local if self._code.site else {}
        if len(path) + 1 != len(list(node.walk())) or root.kind != "name" or root.value in local:
            return None
        script, names = self._code.function.owner, [root.value, *(p.value for p in path[::-1])]
        if type(value := script.evaluate(node)) not in (int, float):
            return None
        while names[1:] and isinstance(other := script.find_type(names[0]), ScriptClass):
            script, names = other, names[1:]
        if not (holder := script.holder_of(names[0])):
            return None
        found, _ = find_in_script(holder, names[0])
        place = found.place
        for key in names[1:]:
            place = place.child(key)
        inner = "".join(f"{one.name}." for one in _nesting(holder))
        address = f"{holder.path}::{inner}{'.'.join(names)}"
        return Value(address, value, "file", place.file, place.line)

    def _value(self, found: ScriptValue) -> Value:
        address = f"{self._code.script.path}::{found.path}"
        inherited = found.place.file != self._code.script.path
        origin: Origin = "inherited" if inherited else "file"
        return Value(address, found.value, origin, found.place.file, found.place.line)


def _nesting(script: ScriptClass) -> list[ScriptClass]:
    return [*_nesting(script.outer), script] if script.outer else []
