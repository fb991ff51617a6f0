"""Calls a formula from Python, in the interpreter."""

import numbers
import sys
from collections.abc import Mapping
from typing import Any

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.interpreter.evaluator import locate
from balance_lab.formulas.interpreter.frame import Frame, Random
from balance_lab.formulas.interpreter.objects import TOO_DEEP, instantiate, or_unknown
from balance_lab.formulas.interpreter.random_calls import RandomCalls
from balance_lab.formulas.interpreter.statements import LEFT_OUT, Interpreter
from balance_lab.formulas.runtime.conversion import coerce, flat_numbers, make_struct
from balance_lab.formulas.runtime.rng import HasState
from balance_lab.formulas.runtime.values import (
    STRUCT_FIELDS,
    VARIANT,
    Array,
    Dictionary,
    Object,
    Struct,
    Type,
    UnsupportedError,
)
from balance_lab.formulas.runtime.variants import fully_known

_PYTHON_FRAMES = 4800  # about twelve go to each GDScript call


def call(formula: Formula, arguments: Mapping[str, Any], stream: HasState | None) -> Any:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _PYTHON_FRAMES))
    try:
        return _to_python(fully_known(_run(formula, arguments, stream)))
    except RecursionError:
        raise formula.error(TOO_DEEP) from None
    except BalanceLabError as error:
        locate(error, formula.node, Frame(formula.function.owner))
        raise
    finally:
        sys.setrecursionlimit(limit)


def constant_value(formula: Formula) -> Any:
    """The value of an expression that takes no arguments, which may be an Unknown."""
    assert formula.site
    run = Interpreter(given=formula.fixed, own_class=formula.script)
    frame, declared = Frame(formula.function.owner), formula.site.stored_as
    return or_unknown(lambda: coerce(run.evaluate(formula.node, frame), declared))


def _run(formula: Formula, arguments: Mapping[str, Any], stream: HasState | None) -> Any:
    function, instance = formula.function, formula.owner
    run = Interpreter(strict=True, random_calls=RandomCalls(stream), own_class=formula.script)
    if instance is None and formula.site is None and not function.is_static:
        run.subject = instance = instantiate(formula.script)
    run.given, run.given_for = dict(formula.fixed), instance
    passed: list[Any] = [LEFT_OUT] * len(function.parameters)
    for index in formula.generators:
        passed[index] = Random()
    for name, argument in arguments.items():
        wanted = formula.inputs[name]
        value = coerce(from_python(argument, wanted.type), wanted.type)
        run.given |= {id(node): value for node in wanted.nodes}
        if wanted.parameter is not None:
            passed[wanted.parameter] = value
    if formula.site is None:
        return run.call(function, instance, passed)
    frame = Frame(function.owner, instance, function.node)
    return coerce(run.evaluate(formula.node, frame), formula.site.stored_as)


def from_python(value: Any, declared: Type = VARIANT) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**63:
            raise BalanceLabError("an argument does not fit in a 64-bit int")
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, list | tuple):
        is_struct = declared.name in STRUCT_FIELDS
        return make_struct(declared.name, value) if is_struct else Array(map(from_python, value))
    if isinstance(value, Mapping):
        return Dictionary((from_python(key), from_python(item)) for key, item in value.items())
    raise BalanceLabError(f"a Python {type(value).__name__} cannot be passed to GDScript")


def _to_python(value: Any) -> Any:
    if isinstance(value, Array):
        return [_to_python(item) for item in value]
    if isinstance(value, Dictionary):
        if any(isinstance(key, Array | Dictionary) for key in value):
            raise UnsupportedError("the result has keys that a Python dict cannot hold")
        return {_to_python(key): _to_python(item) for key, item in value.items()}
    if isinstance(value, Struct):
        return tuple(flat_numbers(value))
    if isinstance(value, Object):
        raise UnsupportedError("the result is an object, not a number")
    return str(value) if isinstance(value, str) else value
