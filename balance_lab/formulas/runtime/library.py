"""Every operator and built-in function on numbers, with its types.

The interpreter picks a signature by the values in hand, and the compiler by their static types.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from balance_lab.formulas.runtime import maths, operators, rng
from balance_lab.formulas.runtime.maths import ceilf, floorf, roundf
from balance_lab.formulas.runtime.operators import to_int
from balance_lab.jit import is_marked, kernel

CONSTANTS = {"PI": math.pi, "TAU": math.tau, "INF": math.inf, "NAN": math.nan}
_TYPES = {"i": "int", "f": "float", "b": "bool"}


class Signature(NamedTuple):
    """One overload of an operator or built-in function."""

    parameters: tuple[str, ...]
    result: str
    function: Callable[..., Any]
    alike: bool = False  # whether the first two arguments must be of one type


def _of(types: str, function: Callable[..., Any]) -> Signature:
    """`"if>b"` takes an int and a float, and gives a bool."""
    parameters, result = types.split(">")
    marked = function if is_marked(function) else kernel(function)
    return Signature(tuple(_TYPES[letter] for letter in parameters), _TYPES[result], marked)


def _from_maths() -> Iterator[tuple[str, Signature]]:
    for name, function in vars(maths).items():
        if is_marked(function) and function.__module__ == maths.__name__:
            *parameters, result = (kind.__name__ for kind in function.__annotations__.values())
            if set(parameters) <= set(_TYPES.values()):
                yield name, Signature(tuple(parameters), result, function)


def _ordering(function: Callable[[Any, Any], bool]) -> list[Signature]:
    return [_of(types, function) for types in ("bb>b", "ii>b", "ff>b")]


OPERATORS = {
    "+": [_of("ii>i", operators.add_ints), _of("ff>f", lambda a, b: a + b)],
    "-": [_of("ii>i", operators.subtract_ints), _of("ff>f", lambda a, b: a - b)],
    "*": [_of("ii>i", operators.multiply_ints), _of("ff>f", lambda a, b: a * b)],
    "/": [_of("ii>i", operators.divide_ints), _of("ff>f", operators.divide)],
    "%": [_of("ii>i", operators.remainder)],
    "**": [_of("ii>i", operators.power_of_ints), _of("ff>f", operators.power)],
    "<<": [_of("ii>i", operators.shift_left)],
    ">>": [_of("ii>i", operators.shift_right)],
    "&": [_of("ii>i", lambda a, b: a & b)],
    "|": [_of("ii>i", lambda a, b: a | b)],
    "^": [_of("ii>i", lambda a, b: a ^ b)],
    "==": _ordering(lambda a, b: a == b),
    "!=": _ordering(lambda a, b: a != b),
    "<": _ordering(lambda a, b: a < b),
    ">": _ordering(lambda a, b: a > b),
    "<=": _ordering(lambda a, b: a <= b)[1:],
    ">=": _ordering(lambda a, b: a >= b)[1:],
    "unary -": [_of("i>i", operators.negate_int), _of("f>f", lambda a: -a)],
    "unary +": [_of("i>i", lambda a: a), _of("f>f", lambda a: a)],
    "unary ~": [_of("i>i", lambda a: ~a)],
}

_TYPED = dict(_from_maths()) | {
    "absf": _of("f>f", lambda x: abs(x)),
    "signi": _of("i>i", maths.signi),  # which takes floats too, but only from `maths`
    "signf": _of("f>f", lambda x: float(maths.signi(x))),
    "floori": _of("f>i", lambda x: to_int(floorf(x))),
    "ceili": _of("f>i", lambda x: to_int(ceilf(x))),
    "roundi": _of("f>i", lambda x: to_int(roundf(x))),
    "mini": _of("ii>i", lambda a, b: a if a < b else b),
    "minf": _of("ff>f", lambda a, b: a if a < b else b),
    "maxi": _of("ii>i", lambda a, b: a if a > b else b),
    "maxf": _of("ff>f", lambda a, b: a if a > b else b),
    "clampi": _of("iii>i", maths.clampf),
    "pow": _of("ff>f", operators.power),
    "sin": _of("f>f", lambda x: math.nan if math.isinf(x) else math.sin(x)),
    "cos": _of("f>f", lambda x: math.nan if math.isinf(x) else math.cos(x)),
    "tan": _of("f>f", lambda x: math.nan if math.isinf(x) else math.tan(x)),
    "asin": _of("f>f", lambda x: math.asin(maths.clampf(x, -1.0, 1.0))),
    "acos": _of("f>f", lambda x: math.acos(maths.clampf(x, -1.0, 1.0))),
    "atan": _of("f>f", lambda x: math.atan(x)),
    "atan2": _of("ff>f", lambda y, x: math.atan2(y, x)),
    "sinh": _of("f>f", lambda x: x * math.inf if abs(x) > 710.4758600739439 else math.sinh(x)),
    "cosh": _of("f>f", lambda x: math.inf if abs(x) > 710.4758600739439 else math.cosh(x)),
    "tanh": _of("f>f", lambda x: math.tanh(x)),
    "asinh": _of("f>f", lambda x: math.asinh(x)),
    "acosh": _of("f>f", lambda x: 0.0 if x < 1 else math.acosh(x)),
    "atanh": _of("f>f", lambda x: x * math.inf if abs(x) >= 1 else math.atanh(x)),
    "deg_to_rad": _of("f>f", lambda x: x * (math.pi / 180.0)),
    "rad_to_deg": _of("f>f", lambda x: x * (180.0 / math.pi)),
    "linear_to_db": _of("f>f", lambda x: maths.log(x) * 8.685889638065037),
    "db_to_linear": _of("f>f", lambda x: maths.exp(x * 0.11512925464970228)),
    "lerp_angle": _of("fff>f", lambda a, b, t: a + maths.angle_difference(a, b) * t),
    "is_zero_approx": _of("f>b", lambda x: abs(x) < maths.EPSILON),
    "is_nan": _of("f>b", lambda x: math.isnan(x)),
    "is_inf": _of("f>b", lambda x: math.isinf(x)),
    "is_finite": _of("f>b", lambda x: math.isfinite(x)),
}
_WHOLE = _of("i>i", lambda x: x)

FUNCTIONS = {name: [signature] for name, signature in _TYPED.items()} | {
    "abs": [_TYPED["absi"], _TYPED["absf"]],
    "sign": [_TYPED["signi"], _TYPED["signf"]],
    "floor": [_WHOLE, _TYPED["floorf"]],
    "ceil": [_WHOLE, _TYPED["ceilf"]],
    "round": [_WHOLE, _TYPED["roundf"]],
    "snapped": [_TYPED["snappedi"], _TYPED["snappedf"]],
    "wrap": [_TYPED["wrapi"], _TYPED["wrapf"]],
    "lerp": [_TYPED["lerpf"]._replace(alike=True)],
}

# These take the generator first.
GLOBAL_RANDOM = {
    "randi": [_of(">i", rng.randi)],
    "randi_range": [_of("ii>i", rng.randi_range)],
    "randf": [_of(">f", rng.global_randf)],
    "randf_range": [_of("ff>f", rng.global_randf_range)],
    "randfn": [_of("ff>f", rng.global_randfn)],
}
GENERATOR_METHODS = GLOBAL_RANDOM | {
    "randf": [_of(">f", rng.randf)],
    "randf_range": [_of("ff>f", rng.randf_range)],
    "randfn": [_of(types, rng.randfn) for types in (">f", "f>f", "ff>f")],
}
RANDOM_NAMES = frozenset({*GLOBAL_RANDOM, "rand_weighted", "pick_random", "shuffle"})

# `min`, `max` and `clamp` return one of their arguments, with its own type.
SELECTORS = ("min", "max", "clamp")


def selector_steps(name: str, count: int) -> list[str] | None:
    """For each argument after the first: it takes over if `held OPERATOR argument`."""
    if name == "clamp":
        return ["<", ">"] if count == 3 else None
    return ["<" if name == "max" else ">"] * (count - 1) if count > 1 else None


def pick(signatures: Sequence[Signature], types: Sequence[str], convert: bool) -> Signature | None:
    """The first signature that fits. Only functions `convert` bools, and floats to ints."""
    matching = [signature for signature in signatures if len(signature.parameters) == len(types)]
    matching = [signature for signature in matching if not signature.alike or types[0] == types[1]]
    for signature in matching:
        pairs = zip(types, signature.parameters, strict=True)
        if all(have == want or (have, want) == ("int", "float") for have, want in pairs):
            return signature
    if convert and len(matching) == 1 and set(types) <= set(_TYPES.values()):
        return matching[0]
    return None
