"""Relative edits: a number times, plus, minus or over another, in its own type and range."""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeAlias

from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.term_values import shortest_float32
from balance_lab.gamedata.value import Limits, some
from balance_lab.gamedata.value_checks import is_cell, refuse, wanted_type
from balance_lab.notices import Notice, notice

Number: TypeAlias = int | float
OPERATIONS = {"*": operator.mul, "/": operator.truediv, "+": operator.add, "-": operator.sub}
_DIGITS = 12  # that a float keeps: a third has no last digit


@dataclass(frozen=True)
class Quantity:
    """A number of the game, with what a product of it is rounded to."""

    address: str
    today: Number
    unit: Number | None  # counted from the bottom of the range
    bottom: Number
    limits: Limits  # that it stops at

    def exact(self, sign: str, amount: Number) -> Decimal:
        """In decimals, so that 0.1 times 3 is 0.3."""
        result: Decimal = OPERATIONS[sign](Decimal(str(self.today)), Decimal(str(amount)))
        return result

    def after(self, sign: str, amount: Number) -> Number:
        new = self.exact(sign, amount)
        if new == Decimal(str(self.today)):
            return self.today
        if self.unit and sign in "*/":
            bottom, unit = Decimal(str(self.bottom)), Decimal(str(self.unit))
            new = bottom + ((new - bottom) / unit).to_integral_value(ROUND_HALF_UP) * unit
        elif sign == "/":
            new = Decimal(f"{new:.{_DIGITS}g}")
        is_int, low, high = isinstance(self.today, int), self.limits.low, self.limits.high
        # One that is outside its range already is not thrown the other way.
        if low is not None and new < low:
            return min(self.today, math.ceil(low) if is_int else float(low))
        if high is not None and new > high:
            return max(self.today, math.floor(high) if is_int else float(high))
        return int(new) if is_int and new == int(new) else float(new)


def quantities(locations: Sequence[Location], *, is_group: bool) -> list[Quantity]:
    """A group's numbers stop at the ends of their ranges, where an edit of one is refused."""
    filled = [one for one in locations if not (is_group and is_cell(one) and one.value == "")]
    # JSON makes every number a float, but a column that is written whole is often of counts.
    are_counts = is_group and all(map(is_written_whole, filled))
    return [_quantity(one, are_counts, is_group) for one in filled]


def is_written_whole(location: Location) -> bool:
    source, term = location.source, location.term
    return bool(source and term and source.text[term.start : term.end].lstrip("-").isdigit())


def _quantity(location: Location, is_count: bool, stops: bool) -> Quantity:
    today = location.value
    if isinstance(today, Unknown):
        raise refuse(location, f"its present value is unknown, as {today.reason}")
    label = location.as_value().label if wanted_type(location) is int else ""
    if isinstance(today, bool | str) or label or not math.isfinite(today):
        raise refuse(location, f"it holds {label or repr(today)}, which is not a quantity")
    limits = location.limits or Limits(None, None)
    takes_fractions = location.term is not None and "float" in location.term.types
    is_int = isinstance(today, int) and not takes_fractions
    is_count &= suffix(location.file) == ".json"
    today = shortest_float32(today) if isinstance(today, float) else today
    unit: Number | None = 1 if is_int or is_count else None
    bottom = 0.0
    if step := limits.step:
        steps = (Decimal(str(today)) - Decimal(str(limits.low or 0))) / Decimal(str(step))
        if steps == int(steps) and not (is_int and step % 1):
            unit, bottom = step, limits.low or 0
    return Quantity(location.address, today, unit, bottom, limits if stops else Limits(None, None))


def held_back(group: Iterable[Quantity], sign: str, amount: Number) -> list[Notice]:
    """Of the numbers that rounding keeps as they are or makes 0, or that their range stops."""
    held = []
    for one in group:
        exact, new = one.exact(sign, amount), one.after(sign, amount)
        is_off = exact != Decimal(str(new))
        if is_off and (new in (one.today, 0) or one.limits.excludes(float(exact))):
            held.append(f"{one.address} is {new} and not {float(exact):.6g}")
    message = f"to keep their types and ranges under {sign}={amount}, {some(held)}"
    return [notice("EDIT_HELD_BACK", message)] if held else []
