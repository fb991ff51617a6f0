"""Stops a run where machine arithmetic would go on with another number than Python's.

Only a model's own code is checked. The game's formulas wrap and saturate as Godot's do.
"""

# numba has no types to check against.
# mypy: allow-untyped-decorators, allow-subclassing-any

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import ir as numba_ir
from numba.core import rewrites
from numba.extending import intrinsic

from balance_lab.model.memory import TOO_LARGE
from balance_lab.runners.kernel.native_types import INT, fail_if
from balance_lab.runners.kernel.source import is_model_code

FLOAT = ir.DoubleType()
_INT_LIMIT = FLOAT(2.0**63)


def _guard(kind: Any, message: str, is_wrong: Callable[..., Any]) -> Any:
    """A call that raises if `is_wrong` of its two arguments, both taken as `kind`."""

    def typer(typing_context: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            fail_if(context, builder, is_wrong(builder, *args), message)
            return context.get_dummy_value()

        return types.none(kind, kind), generate

    return intrinsic(typer)


def _call(builder: Any, name: str, *values: Any) -> Any:
    return builder.call(builder.module.declare_intrinsic(name, [FLOAT]), values)


def _is_beyond_int(builder: Any, value: Any, _: Any = None) -> Any:
    return builder.or_(
        builder.fcmp_unordered(">=", value, _INT_LIMIT),
        builder.fcmp_ordered("<", value, FLOAT(-(2.0**63))),
    )


def _is_power_beyond_int(builder: Any, base: Any, exponent: Any) -> Any:
    floats = (builder.sitofp(value, FLOAT) for value in (base, exponent))
    return _is_beyond_int(builder, _call(builder, "llvm.pow", *floats))


_PRODUCT = _guard(
    types.int64,
    f"a product of ints {TOO_LARGE}",
    lambda builder, left, right: builder.extract_value(builder.smul_with_overflow(left, right), 1),
)
_POWER = _guard(types.int64, f"a power of ints {TOO_LARGE}", _is_power_beyond_int)
_EXPONENT = _guard(
    types.int64,
    "an int was raised to a negative power: make the base a float",
    lambda builder, _, exponent: builder.icmp_signed("<", exponent, INT(0)),
)
_WHOLE = _guard(
    types.float64, f"a float that was made an int is NaN, or {TOO_LARGE}", _is_beyond_int
)
_ROOT = _guard(
    types.float64,
    "the square root of a negative number",
    lambda builder, value, _: builder.fcmp_ordered("<", value, FLOAT(0.0)),
)
_LOGARITHM = _guard(
    types.float64,
    "the logarithm of zero or a negative number",
    lambda builder, value, _: builder.fcmp_ordered("<=", value, FLOAT(0.0)),
)

_OF_TWO_INTS: dict[object, tuple[Any, ...]] = {
    **dict.fromkeys((operator.mul, operator.imul), (_PRODUCT,)),
    **dict.fromkeys((operator.pow, operator.ipow, pow), (_EXPONENT, _POWER)),
}
_OF_ONE_FLOAT: dict[object, Any] = dict.fromkeys(
    (int, round, math.floor, math.ceil, math.trunc), _WHOLE
)
_OF_ONE_NUMBER: dict[object, Any] = {
    math.sqrt: _ROOT,
    **dict.fromkeys((math.log, math.log2, math.log10), _LOGARITHM),
}


def _guards_for(value: Any, typemap: Any) -> list[tuple[Any, list[Any]]]:
    operation = getattr(value, "op", None)
    if operation in ("binop", "inplace_binop"):
        function, arguments = value.fn, [value.lhs, value.rhs]
    elif (
        operation == "call"
        and not value.kws
        and isinstance(typemap[value.func.name], types.Function)
    ):
        function, arguments = typemap[value.func.name].typing_key, list(value.args)
    else:
        return []
    kinds = [typemap[argument.name] for argument in arguments]
    if len(kinds) == 2 and all(isinstance(kind, types.Integer) and kind.signed for kind in kinds):
        return [(guard, arguments) for guard in _OF_TWO_INTS.get(function, ())]
    if len(kinds) == 1 and isinstance(kinds[0], types.Float) and function in _OF_ONE_FLOAT:
        return [(_OF_ONE_FLOAT[function], arguments * 2)]
    if len(kinds) == 1 and isinstance(kinds[0], types.Number) and function in _OF_ONE_NUMBER:
        return [(_OF_ONE_NUMBER[function], arguments * 2)]
    return []


@rewrites.register_rewrite("after-inference")
class _GuardArithmetic(rewrites.Rewrite):
    """A numba pass that puts a guard before each risky operation in a model's code."""

    def __init__(self, state: Any) -> None:
        self.context = state.typingctx
        self.guarded: set[int] = set()  # a block is offered again after each rewrite

    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        if id(block) in self.guarded or not is_model_code(function.func_id.func):
            return False
        self.block, self.typemap, self.calltypes = block, typemap, calltypes
        return True

    def apply(self) -> Any:
        body = []
        for statement in self.block.body:
            if isinstance(statement, numba_ir.Assign):
                for guard, arguments in _guards_for(statement.value, self.typemap):
                    body += self._call(guard, arguments, statement.loc)
            body.append(statement)
        self.block.body = body
        self.guarded.add(id(self.block))
        return self.block

    def _call(self, guard: Any, arguments: list[Any], place: Any) -> list[Any]:
        callee, result = (self.block.scope.redefine(name, place) for name in ("$guard", "$guarded"))
        call = numba_ir.Expr.call(callee, arguments, (), place)
        kind = self.context.resolve_value_type(guard)
        self.typemap[callee.name], self.typemap[result.name] = kind, types.none
        given = [self.typemap[argument.name] for argument in arguments]
        self.calltypes[call] = self.context.resolve_function_type(kind, given, {})
        return [
            numba_ir.Assign(numba_ir.Global("guard", guard, place), callee, place),
            numba_ir.Assign(call, result, place),
        ]
