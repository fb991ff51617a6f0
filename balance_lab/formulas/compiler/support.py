"""Everything that generated code may name."""

from collections.abc import Callable, Sequence
from typing import Any

from balance_lab.formulas.interpreter.statements import FORMULA_STEPS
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


NAMES: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        *(spend, find, f32, operators.to_int, operators.position, operators.add_ints),
        *(maths.dot, maths.length, curve.sample, curve.sample_baked, rng.randi, rng.rand_weighted),
        ScriptError,
    )
}
NAME_OF = {function: name for name, function in NAMES.items()}
_TABLES = (library.OPERATORS, library.FUNCTIONS, library.GLOBAL_RANDOM, library.GENERATOR_METHODS)
for _table in _TABLES:
    for _signature in (one for signatures in _table.values() for one in signatures):
        if _signature.function not in NAME_OF:
            _name = f"{_signature.function.__name__.strip('<>')}_{len(NAMES)}"
            NAMES[_name], NAME_OF[_signature.function] = _signature.function, _name
