"""From a formula and the types of its arguments to a function for kernels."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.compiler.functions import Functions
from balance_lab.formulas.compiler.kinds import NUMBER, Operand, Row, constant, describe, row
from balance_lab.formulas.compiler.support import NAMES
from balance_lab.formulas.interpreter.evaluator import FORMULA_STEPS, locate
from balance_lab.formulas.interpreter.frame import Frame, Random
from balance_lab.formulas.runtime.values import Array, UnsupportedError
from balance_lab.jit import kernel


@dataclass(frozen=True)
class CompiledFormula:
    """A formula as a function for kernels, and the numbers that it must be passed."""

    source: str  # holds none of the game's numbers
    function: Callable[..., Any]  # (ints, floats, rng, *arguments)
    ints: tuple[int, ...]
    floats: tuple[float, ...]
    returns: type  # bool, int, float or tuple. What may be an int or a float comes as a float.


def compile_formula(formula: Formula, argument_types: Mapping[str, type]) -> CompiledFormula:
    compiler = Functions(formula)
    try:
        result = _write(compiler, formula, argument_types)
        source = "\n".join(compiler.definitions) + "\n"
        function = _load(source)
    except (RecursionError, SyntaxError):  # Python allows only 20 loops inside one another
        raise formula.error("cannot compile this formula: it is nested too deeply") from None
    except BalanceLabError as error:
        locate(error, formula.node, Frame(formula.function.owner))
        error.message = f"cannot compile this formula: {error.message}"
        raise
    returns = {"bool": bool, "int": int, "float": float}.get(str(result.kind), tuple)
    return CompiledFormula(source, function, tuple(compiler.ints), tuple(compiler.floats), returns)


def _write(compiler: Functions, formula: Formula, argument_types: Mapping[str, type]) -> Operand:
    names = [f"x{index}" for index in range(len(argument_types))]
    parameters: list[Operand | None] = [None] * len(formula.function.parameters)
    for index in formula.generators:
        parameters[index] = constant(Random())
    compiler.emit(f"fuel = {FORMULA_STEPS}")
    for code, (name, given) in zip(names, argument_types.items(), strict=True):
        if given not in (bool, int, float):
            raise UnsupportedError(f"the argument '{name}' is not a bool, an int or a float")
        if wanted := formula.inputs.get(name):
            plain = compiler.keep(f"{given.__name__}({code})", given.__name__)
            value = compiler.keep(*compiler.coerce(plain, wanted.type))
            if wanted.parameter is not None:
                parameters[wanted.parameter] = value
            else:
                compiler.context.append(value.code)
                compiler.given |= {id(node): value for node in wanted.nodes}
    if formula.site:
        result = compiler.coerce(compiler.expression(formula.node), formula.site.stored_as)
    else:
        result = compiler.call(formula.function, formula.owner, parameters)
    result = _as_result(compiler, result)
    compiler.emit(f"return {result.code}")
    compiler.write_function("formula", ["ints", "floats", "rng", *names], compiler.lines)
    return result


def _as_result(compiler: Functions, value: Operand) -> Operand:
    value = compiler.settle(value)
    if value.kind == NUMBER:
        return compiler.convert(value, "float")
    items = value.items
    if value.is_constant and isinstance(value.options[0], Array):
        items = [constant(item) for item in value.options[0]]
    if items or isinstance(value.kind, Row):
        return row("Array", [_as_result(compiler, item) for item in items])
    if value.options:
        raise UnsupportedError(f"it gives {describe(value.kind)}, not a number")
    return value


@functools.lru_cache(maxsize=512)
def _load(source: str) -> Callable[..., Any]:
    """One source gives one function, so numba compiles it once whatever its numbers are."""
    names: dict[str, Any] = {**NAMES, "kernel": kernel, "__name__": __name__}
    exec(compile(source, "<compiled formula>", "exec"), names)
    function: Callable[..., Any] = names["formula"]
    return function
