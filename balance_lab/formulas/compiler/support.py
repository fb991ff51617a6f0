"""Everything that generated code may name."""

from collections.abc import Callable, Sequence
from typing import Any

from balance_lab.formulas.interpreter.evaluator import FORMULA_STEPS
from balance_lab.formulas.runtime import curve, library, maths, operators, rng
from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.values import ScriptError
from balance_lab.jit import kernel

_ENDLESS = f"a formula does not finish within {FORMULA_STEPS:,} steps"


@kernel
def spend(fuel: int) -> int:
    """Every pass of a loop and every call spends one step, so nothing can run for ever."""
    if fuel <= 0:
        raise ScriptError(_ENDLESS)
    return fuel - 1


@kernel
def find(numbers: Sequence[float], start: int, count: int, wanted: float) -> int:
    for index in range(count):
        if numbers[start + index] == wanted:
            return index
    return -1


_TABLES = (library.OPERATORS, library.FUNCTIONS, library.GLOBAL_RANDOM, library.GENERATOR_METHODS)
_OVERLOADS = [one.function for table in _TABLES for group in table.values() for one in group]
_WRITTEN_OUT: tuple[Callable[..., Any], ...] = (
    *(spend, find, f32, operators.to_int, operators.position, operators.add_ints, ScriptError),
    *(maths.dot, maths.length, curve.sample, curve.sample_baked, rng.randi, rng.rand_weighted),
)
NAME_OF = {one: f"{one.__name__.strip('<>')}_{index}" for index, one in enumerate(_OVERLOADS)}
NAME_OF |= {one: one.__name__ for one in _WRITTEN_OUT}
NAMES = {name: function for function, name in NAME_OF.items()}
