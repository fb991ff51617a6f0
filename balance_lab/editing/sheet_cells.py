"""Tells a cell that the user changed from one that a spreadsheet program only spelled anew."""

import math
import re
from collections.abc import Mapping, Set
from decimal import Decimal

from balance_lab.errors import BalanceLabError
from balance_lab.formats.numbers import DECIMAL
from balance_lab.formats.parameter_sheet import SheetRow, decimal_marks, meanings, readings
from balance_lab.gamedata import value_checks
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.term_values import shortest_float32, spell_scalar
from balance_lab.gamedata.value import Scalar

_DATE = re.compile(r"0[1-9]\.[0-9]{2}")  # 1.5, taken for the first of May
_PLAIN_NUMBERS = "Format the column as numbers: no dates, units or formulas."


def exported(value: object) -> str:
    """The cell that `params export` writes. It is empty for what gets no row."""
    if isinstance(value, float):
        return repr(shortest_float32(value))
    return spell_scalar(value) if isinstance(value, int) else ""


def typed_value(location: Location, number: str, scale: float = 0) -> Scalar | None:
    """For a number or a percentage whose decimal mark is a point. None where it changes nothing."""
    old, is_percentage = location.value, number.endswith("%")
    new = value_checks.parse(location, str(Decimal(number[:-1]) / 100) if is_percentage else number)
    # A spreadsheet keeps 15 digits, and may save a boolean as 0 or 1.
    if isinstance(new, int | float) and (
        value_checks.same(old, new)
        or (abs(new) < 1e308 and math.isclose(old, new, rel_tol=1e-14) and not isinstance(old, int))
        or (isinstance(old, bool) and old == new)
    ):
        return None
    if is_percentage:
        _refuse_doubtful_percentage(location, number, scale)
    return value_checks.convert(location, new)


def _refuse_doubtful_percentage(location: Location, text: str, scale: float) -> None:
    """15% is 0.15, unless the game seems to count in percent, or the cell to ask for a change."""
    points, old = float(text[:-1]), location.value
    if text.startswith("+") or (points < 0 <= old):
        hint = "Give the value itself. A spreadsheet's formula can work it out."
        raise BalanceLabError(f"'{text}' may mean a change of {old} by that much", hint=hint)
    typical = abs(old) or scale
    # Halfway between the two readings, as ratios go.
    if typical > 1 and typical > abs(points) / 10 > 0:
        raise BalanceLabError(
            f"'{text}' may mean {points / 100:g} or {points:g}, as the game has {typical:g} there",
            hint="Write the number that the game is to hold, in a cell with no percent format.",
        )


class CellReader:
    """A reader of one sheet's values, which settles a doubtful cell by the other rows."""

    def __init__(self, separator: str, locations: Mapping[SheetRow, Location]) -> None:
        self._locations = locations
        kept = {row for row, at in locations.items() if row.text == exported(at.value)}
        # A program that writes semicolons may have kept the export's 0.5 as text.
        self._marks = decimal_marks(
            row.text for row in locations if separator != ";" or row not in kept
        )
        self._is_plain_csv = separator == "," and not self._marks
        self._has_own_numbers = any(_has_own_number(row, at) for row, at in locations.items())
        lost = sum(_lost_its_point(at, row.text) for row, at in locations.items())
        self._lost_every_point = lost > 1 and not any("." in row.text for row in kept)

    def new_value(self, row: SheetRow, scale: float = 0) -> Scalar | None:
        """None where the row changes nothing. `scale` is the largest number in its column."""
        location = self._locations[row]
        self._refuse_surplus(row, location)
        if issubclass(value_checks.wanted_type(location), str):
            return None if row.text == str(location.value).strip() else row.text
        is_known = isinstance(location.value, int | float)
        if is_known and row.text.endswith("%") and meanings(number := row.text[:-1].strip()):
            first, *others = readings(
                number, self._marks or {"."} if "." in number else self._marks
            )
            if not others:
                return typed_value(location, f"{first}%", scale)
        if _is_unchanged(location, row.text, self._marks):
            return None
        if not row.text:
            raise BalanceLabError(
                f"{location.address} has no value",
                hint=f"It is {location.value} now. Give it a value, or delete the row.",
            )
        self._refuse_lost_point(row, location)
        new = value_checks.parse(location, self._reading(row.text, location))
        if _DATE.fullmatch(row.text) or (isinstance(new, str) and re.search(r"\d", new)):
            raise value_checks.refuse(
                location, f"{row.text!r} is not a plain number", _PLAIN_NUMBERS
            )
        return value_checks.convert(location, new)

    def _refuse_surplus(self, row: SheetRow, location: Location) -> None:
        if row.joined and (
            row.overflows or not self._has_own_numbers or _is_unchanged(location, row.joined)
        ):
            aside = f" If {row.beside} is a cell of your own, move its column before the value."
            raise BalanceLabError(
                f"{row.joined} has a comma and no quotes, so it is two cells: "
                f"{row.text} and {row.beside}",
                hint="Write the number with a decimal point and no thousands separator, or in "
                f'quotes: "{row.joined}".{"" if row.overflows else aside}',
            )
        if row.overflows:
            raise BalanceLabError(
                "the row has more cells than the header",
                hint="Delete the others, or give their columns a header.",
            )

    def _refuse_lost_point(self, row: SheetRow, location: Location) -> None:
        """Ten or a hundred times the value is a likely edit, unless every fraction went so."""
        old = exported(location.value)
        is_suspect = self._lost_every_point or len(old.partition(".")[2]) >= 3
        if is_suspect and _lost_its_point(location, row.text):
            raise BalanceLabError(
                f"'{row.text}' is the game's {old} without its decimal point, which a spreadsheet "
                "may have taken for a thousands separator",
                hint="Open the exported sheet again with a point as the decimal mark. "
                "If you do mean this value, use `balance_lab set`.",
            )

    def _reading(self, text: str, location: Location) -> str:
        marks = self._marks
        # The export writes a float with a point, so a point there may still be its decimal mark.
        may_be_decimal = bool(marks) and isinstance(location.value, float)
        if "." in text and (self._is_plain_csv or may_be_decimal):
            marks = marks | {"."}
        # A cell that the other mark would leave as it is in the game stays in doubt.
        first, *others = readings(text) if _is_unchanged(location, text) else readings(text, marks)
        if others:
            raise BalanceLabError(
                f"'{text}' may mean {first} or {others[0]}",
                hint="Write it with no thousands separator, or with one more decimal place.",
            )
        return first


def _has_own_number(row: SheetRow, location: Location) -> bool:
    """Whether the row shows that the column after the value holds numbers of the user's."""
    if row.overflows or not meanings(row.beside):
        return False
    if not row.joined or row.beside == exported(location.value):
        return True
    is_whole_and_kept = type(location.value) is int and row.text == exported(location.value)
    return is_whole_and_kept and len(row.beside) != 3  # three digits may be thousands


def _lost_its_point(location: Location, text: str) -> bool:
    old = exported(location.value)
    if "." not in old or "e" in old or not location.value:
        return False
    digits = float(old.replace(".", ""))
    precision = 1e-5 if "E" in text else 1e-14
    return any(
        math.isclose(float(new), digits, rel_tol=precision) for new in meanings(text).values()
    )


def _is_unchanged(location: Location, text: str, marks: Set[str] = frozenset()) -> bool:
    """The export's own text counts under any mark: a program may have left it alone."""
    old = location.value
    return text.lower().removeprefix("'") == exported(old) != "" or any(
        value_checks.same(old, value_checks.parse(location, reading)) or _is_rounded(old, reading)
        for reading in readings(text, marks)
    )


def _is_rounded(old: object, number: str) -> bool:
    """A spreadsheet keeps 15 digits. It saves about ten, or fewer beside an exponent."""
    if isinstance(old, bool) or not isinstance(old, int | float) or not DECIMAL.fullmatch(number):
        return False
    if not 0 < abs(old) < math.inf or not math.isclose(float(number), old, rel_tol=0.5):
        return False
    written, new = Decimal(exported(old)), Decimal(number)
    size = written.adjusted()
    if "e" in number:  # typed by hand
        return False
    if "E" in number:
        coarsest = size - (2 if "e" in exported(old) else 5)
    elif size >= 15:
        return abs(new - written) < 10 ** (size - 14) and new.scaleb(14 - size) % 1 == 0
    else:
        coarsest = min(max(size, 0) - 8, 0)
    place = min(int(new.as_tuple().exponent), coarsest)
    # It rounds the nearest double, which a vast int is not.
    return abs(new - written) * 2 <= Decimal(10) ** place + Decimal(math.ulp(old))
