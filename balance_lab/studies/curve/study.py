"""Works out a formula at each value of one argument, as the game is and with a what-if."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import numpy as np

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.curve import Curve
from balance_lab.formulas.runtime.values import FLOAT, Type
from balance_lab.gamedata.address import split
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.groups import names_one
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.documents import GameHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.cells import choose
from balance_lab.stats.means import Moments, t_interval
from balance_lab.studies.curve.arguments import Arguments, read_arguments

MAX_LINES = 6
DRAWS = 400  # at each point of a formula that rolls dice
OFFSET = "offset"  # the argument of a Curve resource


class CurvePoint(TypedDict):
    """The formula's result at one value of the argument."""

    x: int | float
    y: int | float | None  # null where there is an `error`
    ci_low: NotRequired[float]  # of a mean over draws, at 95%
    ci_high: NotRequired[float]
    error: NotRequired[str]


class CurveLine(TypedDict):
    """One line of the plot."""

    what_if: bool  # whether it is of the game with the overrides
    arguments: dict[str, Scalar]  # the others that were given
    points: list[CurvePoint]


class CurveResult(GameHeader):
    """What `curve` returns."""

    address: str
    over: str  # the argument along the x axis
    left_out: list[str]  # arguments that were not given, and have their defaults
    draws: int  # that each point is the mean of. 0 for a formula with no luck
    seed: NotRequired[int]  # of those
    lines: list[CurveLine]


@dataclass(frozen=True)
class _Function:
    """A formula or a Curve resource, in one version of the game."""

    address: str
    types: Mapping[str, Type]
    required: list[str]
    call: Callable[..., Any]
    dice: BoundFormula | None = None  # the formula, if it draws random numbers
    usual: str = ""  # the range to plot where none is given


@study
def curve(lab: Lab, formula: str, args: Arguments = ()) -> CurveResult:
    """`formula` is an address, or a name in the plan. A Curve resource will do too.

    `args` has texts such as `wave=1:20`, or values by name. The one with the most numbers is the
    x axis, and any other with several values gives a line for each.
    """
    games = [lab.project, *([lab.project.edited(lab.overrides)] if lab.overrides else [])]
    today, *others = (_function(lab, project, formula) for project in games)
    values = read_arguments(args or today.usual or (), today.types)
    if missing := [name for name in today.required if name not in values]:
        raise BalanceLabError(
            f"{today.address} needs a value for {', '.join(missing)}",
            hint=f"Give each with --arg, and one a range, as in --arg {missing[0]}=1:20",
        )
    over = _axis(today, values)
    xs = sorted(values.pop(over), key=float)
    if (count := len(games) * math.prod(map(len, values.values()))) > MAX_LINES:
        raise BalanceLabError(f"a plot has {MAX_LINES} lines at most, not {count:,}")
    lines = []
    with lab.monitor.task("Working out", count * len(xs)) as advance:
        for chosen in itertools.product(*values.values()):
            fixed = dict(zip(values, chosen, strict=True))
            for function in (today, *others):
                points = []
                for x in xs:
                    lab.monitor.check()
                    points.append(_point(function, {**fixed, over: x}, over, lab.seed))
                    advance(1)
                lines.append(
                    CurveLine(what_if=function is not today, arguments=fixed, points=points)
                )
    errors = [point.get("error") for line in lines for point in line["points"]]
    if all(errors):
        raise BalanceLabError(f"{today.address} gives a number at no point: {errors[0]}")
    result: CurveResult = {
        **lab.header("curve"),  # type: ignore[typeddict-item]
        "address": today.address,
        "over": over,
        "left_out": [name for name in today.types if name not in values and name != over],
        "draws": DRAWS if today.dice else 0,
        "lines": lines,
    }
    if today.dice:
        result["seed"] = lab.seed
    return result


def _function(lab: Lab, project: Project, asked: str) -> _Function:
    address, planned = project.from_here(asked), lab.plan.extraction.formulas
    if "::" not in address and not names_one(project, address):
        if not planned:
            hint = "Give an address such as rules.gd::damage. `inspect rules.gd` lists them."
            raise BalanceLabError(f"the plan has no formula '{asked}'", hint=hint)
        source = planned[choose("formula", asked, planned)[0]]
        with source.place.blamed():
            address, bound = source.at, project.formula(source.at, source.shape, source.args)
    elif names_one(project, address) and isinstance(project.location(address).value, Curve):
        found = project.location(address)
        low, high = (float(found.value.properties[end]) for end in ("min_domain", "max_domain"))
        return _Function(
            found.address.removesuffix("::"),
            {OFFSET: FLOAT},
            [OFFSET],
            lambda offset: found.value.sample(offset),
            usual=f"{OFFSET}={low:.7f}:{high:.7f}",
        )
    elif not split(address)[1]:
        raise BalanceLabError(f"{asked} is a whole file", hint="`inspect` it to see its formulas.")
    else:
        bound = project.formula(address)
    if bound.warning:
        message = f"{bound.address}: {bound.warning}"
        lab.notify(notice("CHANGED_AT_START_UP", message, bound.file, bound.line))
    inputs = bound.syntax.inputs
    return _Function(
        bound.address if project.lookup.script(address) else "::".join(split(address)),
        {name: one.type for name, one in inputs.items()},
        [name for name, one in inputs.items() if one.required],
        bound,
        bound if bound.uses_random else None,
    )


def _axis(function: _Function, values: Mapping[str, list[Scalar]]) -> str:
    ranges = [name for name, own in values.items() if own[1:] and {*map(type, own)} <= {int, float}]
    if ranges:
        return max(ranges, key=lambda name: len(values[name]))
    if not function.types:
        raise BalanceLabError(f"{function.address} takes no argument to plot it over")
    raise BalanceLabError(
        f"no argument of {function.address} is given a range",
        hint=f"Give --arg NAME=LOW:HIGH for one of: {', '.join(function.types)}.",
    )


def _point(function: _Function, arguments: Mapping[str, Any], over: str, seed: int) -> CurvePoint:
    """Every point has the same draws, so that luck makes no bumps in a line or gaps between two."""
    call = function.dice.seeded(seed) if function.dice else function.call
    x = arguments[over]
    try:
        results = [call(**arguments) for _ in range(DRAWS if function.dice else 1)]
    except BalanceLabError as error:
        return CurvePoint(x=x, y=None, error=str(error).splitlines()[0])
    for one in results:
        if not isinstance(one, int | float) or not abs(one) < 1e300:
            return CurvePoint(x=x, y=None, error=f"the result is {repr(one)[:60]}")
    if not function.dice:
        return CurvePoint(x=x, y=results[0] + 0)  # a boolean is 0 or 1
    mean, low, high = t_interval(Moments.of(np.array(results, float)))
    return CurvePoint(x=x, y=mean, ci_low=low, ci_high=high)
