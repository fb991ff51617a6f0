"""Compiles functions: one copy for each set of argument kinds."""

from dataclasses import dataclass
from itertools import zip_longest

from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.compiler.expressions import Arguments, Body
from balance_lab.formulas.compiler.kinds import NUMBER, Kind, Operand, row, zero
from balance_lab.formulas.compiler.statements import Statements
from balance_lab.formulas.interpreter.frame import Frame
from balance_lab.formulas.interpreter.script import Function, Instance
from balance_lab.formulas.runtime.values import ScriptError, UnsupportedError

MAX_ATTEMPTS = 400  # at compiling a function, over the whole formula
MAX_CALL_DEPTH = 1024  # Godot's own
_RESULT = 0  # the key of a function's result among the kinds of its variables

# A function, the object that it runs on, and the kind of each argument that is passed.
Key = tuple[Function, Instance | None, tuple[Kind | None, ...]]


@dataclass
class Compiled:
    """A function as compiled for one set of argument kinds."""

    name: str
    result: Kind | None = None
    is_recursive: bool = False


class Functions(Statements):
    """The whole compiler: its top layer, which compiles functions and calls."""

    def __init__(self, formula: Formula) -> None:
        super().__init__(formula)
        self.definitions: list[str] = []
        self.context = ["ints", "floats", "rng", "fuel"]  # what every function is passed
        self._compiled: dict[Key, Compiled] = {}
        self._open: list[Key] = []
        self._attempts = 0

    def call(self, function: Function, on: Instance | None, arguments: Arguments) -> Operand:
        if len(arguments) > len(function.parameters):
            raise ScriptError(f"{function.node.value}() is given too many arguments")
        passed: list[Operand | None] = []
        for parameter, argument in zip_longest(function.parameters, arguments):
            if argument is None and not parameter.children[1].present:
                raise ScriptError(f"{function.node.value}() needs '{parameter.value}'")
            declared = function.owner.resolve_type(parameter.children[0].value)
            passed.append(argument and self.settle(self.coerce(argument, declared)))
        key = (function, on, tuple(one and one.kind for one in passed))
        values = [one for one in passed if one]
        if key in self._open:
            return self._recurse(key, values)
        if key not in self._compiled:
            self._define(key)
        compiled = self._compiled[key]
        assert compiled.result is not None
        name, codes = self.new_name(), ", ".join([*self.context, *(one.code for one in values)])
        self.emit("fuel = spend(fuel)")
        self.emit(f"{name}, fuel = {compiled.name}({codes})")
        return Operand(name, compiled.result)

    def emit_return(self, value: Operand) -> None:
        returns = self._open[-1][0].returns
        self.emit(f"return {self.hold(_RESULT, self.coerce(value, returns))}, fuel")

    def _define(self, key: Key) -> None:
        function, on, kinds = key
        compiled = self._compiled[key] = Compiled(self.new_name("function"))
        names = [f"a{index}" for index, kind in enumerate(kinds) if kind is not None]
        outer = self.body
        self.body = Body(Frame(function.owner, on, function.node), widened=True)
        self._open.append(key)
        lines: list[str] = []
        while self.body.widened:  # until the kinds of its variables have stopped growing
            self._attempts += 1
            if self._attempts > MAX_ATTEMPTS:
                raise UnsupportedError("it has too many functions, or types that keep changing")
            lines, self.body.widened, self.body.local = [], False, {}
            with self.aside(lines):
                self._write_body(function, kinds)
        compiled.result = self.body.kinds.get(_RESULT)
        self._open.pop()
        self.body = outer
        if compiled.result is None:
            raise UnsupportedError(f"{function.node.value}() returns no value")
        if compiled.is_recursive:
            self._write_recursive(compiled, names, lines)
        else:
            self.write_function(compiled.name, [*self.context, *names], lines)

    def _write_body(self, function: Function, kinds: tuple[Kind | None, ...]) -> None:
        for index, (parameter, kind) in enumerate(zip(function.parameters, kinds, strict=True)):
            written, default = parameter.children[0].value, parameter.children[1]
            value = self.expression(default) if kind is None or written == ":=" else None
            if kind is not None:
                given = Operand(f"a{index}", kind)
                value = self.coerce(given, self.inferred_type(value)) if value else given
            self.declare(parameter, value)
        self.run(function.body)
        self.emit("raise ScriptError('a formula returns no value')")

    def write_function(self, name: str, parameters: list[str], lines: list[str]) -> None:
        header = f"def {name}({', '.join(parameters)}):"
        self.definitions += ["@kernel", header, *(f"    {line}" for line in lines)]

    def _recurse(self, key: Key, values: list[Operand]) -> Operand:
        """Numba cannot inline a function into itself, so a call that has no answer yet is queued.

        The caller gives up, and is run again once the answer is there. It has no effects to repeat.
        """
        function = key[0]
        if key != self._open[-1] or not values:
            raise UnsupportedError(f"{function.node.value}() calls itself through another function")
        self._compiled[key].is_recursive = True
        declared = function.returns.name
        result = self.body.kinds.setdefault(
            _RESULT, declared if declared in ("bool", "int", "float") else NUMBER
        )
        wanted = self.keep(*row("", values)).code
        with self.block(f"if {wanted} not in answers:"):
            self.emit(f"queue.append({wanted})")
            self.emit(f"return {zero(result)}, fuel")
        return self.keep(f"answers[{wanted}]", result)

    def _write_recursive(self, compiled: Compiled, names: list[str], lines: list[str]) -> None:
        assert compiled.result is not None
        if any("(rng" in line for line in (*self.definitions, *lines)):
            raise UnsupportedError("a function that calls itself is mixed with random calls")
        shared = [*self.context, "answers", "queue"]
        self.write_function(f"{compiled.name}_try", [*shared, *names], lines)
        unpacked = ", ".join([*shared, *(f"wanted[{index}]" for index in range(len(names)))])
        driver = [
            f"first = ({', '.join(names)},)",
            "queue = [first]",
            f"answers = {{first: {zero(compiled.result)}}}",
            "answers.clear()",
            "while len(queue) > 0:",
            "    depth, wanted, fuel = len(queue), queue[-1], spend(fuel)",
            f"    if depth > {MAX_CALL_DEPTH}:",
            "        raise ScriptError('a formula calls itself too deeply')",
            f"    answer, fuel = {compiled.name}_try({unpacked})",
            "    if len(queue) == depth:",
            "        answers[queue.pop()] = answer",
            "return answers[first], fuel",
        ]
        self.write_function(compiled.name, [*self.context, *names], driver)
