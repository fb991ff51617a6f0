"""Whether a new value suits a location, and what typed text means there."""

import math
import re
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.numbers import DECIMAL, INT_MAX
from balance_lab.formulas.runtime.conversion import TEXT_TYPES
from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.records import Asset
from balance_lab.gamedata.value import Scalar

_TYPES: dict[str, type] = {"bool": bool, "int": int, "float": float, **TEXT_TYPES}
_INT = re.compile(r"[-+]?[0-9]{1,30}")


def refuse(location: Location, why: str, hint: str = "") -> BalanceLabError:
    return location.error(f"cannot set {location.address}: {why}", hint)


def wanted_type(location: Location) -> type:
    value: Any = location.value
    if isinstance(value, Unknown) and not isinstance(value, Asset):
        if location.refusal:
            raise refuse(location, location.refusal)
        if location.type.name in _TYPES:
            return _TYPES[location.type.name]
        if location.term is None or location.term.kind != "scalar" or location.term.value is None:
            raise refuse(location, f"its type is unknown, as {value.reason}")
        value = location.term.value
    if not isinstance(value, bool | int | float | str):
        what = "null" if value is None else "not a single value"
        hint = f"To see what is there: inspect '{location.address}'"
        raise refuse(location, f"it is {what}", hint)
    return type(value)


def parse(location: Location, text: str) -> Scalar:
    """What a user means by typing `text` for this location."""
    wanted = wanted_type(location)
    if issubclass(wanted, str) and not (is_cell(location) and location.value == ""):
        is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
        return text[1:-1] if is_quoted else text
    text = text.strip().replace("\u2212", "-")
    labels = {name.lower(): number for name, number in location.labels.items()}
    if text.lower() in labels:
        return labels[text.lower()]
    if _INT.fullmatch(text):
        if is_cell(location) and re.match("0[0-9]", text) and int(text) != location.value:
            why = f"{text} would be written as {int(text)}, which as an id names another row"
            raise refuse(location, why, f"Give {int(text)} if it is a number, or edit the file.")
        return int(text)
    if DECIMAL.fullmatch(text):
        return float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def convert(location: Location, new: Any) -> Scalar:
    """The new value, converted to the location's own type."""
    wanted = wanted_type(location)
    if hasattr(new, "item"):
        new = new.item()  # a numpy number
    if not isinstance(new, bool | int | float | str):
        raise refuse(location, f"{new!r} is not a number, a boolean or text")
    is_number = isinstance(new, int | float) and not isinstance(new, bool)
    if isinstance(new, str) and wanted is int and new in location.labels:
        return location.labels[new]
    if is_cell(location) and location.value == "":
        wanted = type(new)  # an empty cell has no type to keep
    if issubclass(wanted, str):
        if not isinstance(new, str):
            raise refuse(location, f"it takes text, not {new!r}")
        if re.search("[\0\ud800-\udfff]", new):
            raise refuse(location, "Godot's text cannot hold that character")
        return wanted(new)
    if wanted is bool:
        if not isinstance(new, bool):
            raise refuse(location, f"it takes true or false, not {new!r}")
        return new
    if isinstance(new, str) or not is_number:
        hint = suggest(str(new), location.labels) if location.labels else ""
        if isinstance(new, str) and DECIMAL.fullmatch(new.replace(",", ".")) and "," in new:
            hint = "Write it with a decimal point and no thousands separator."
        raise refuse(location, f"it takes a number, not {new!r}", hint)
    if not abs(new) <= (INT_MAX if wanted is int else 1e308) and not same(location.value, new):
        raise refuse(location, f"{new} is not a number that it can hold")
    if wanted is int and new != int(new):
        if is_cell(location) and location.term and "float" in location.term.types:
            return new
        hint = f"Use {math.floor(new)} or {math.ceil(new)}, or make it a float in the game."
        raise refuse(location, f"it takes a whole number, not {new}", hint)
    return int(new) if wanted is int else float(new)


def check_limits(location: Location, new: Scalar) -> None:
    allowed = location.limits.choices if location.limits else ()
    if isinstance(new, str) and allowed and new not in allowed:
        raise refuse(location, f"{new!r} is not one of its choices", suggest(new, allowed))
    if isinstance(new, bool | str):
        return
    if location.labels and new not in location.labels.values():
        choices = ", ".join(f"{name} ({number})" for name, number in location.labels.items())
        raise refuse(location, f"{new} is not a member of its enum", f"Its members: {choices}.")
    if (limits := location.limits) and limits.excludes(new):
        bounds = {"at least": limits.low, "at most": limits.high}
        ends = [f"{word} {end:g}" for word, end in bounds.items() if end is not None]
        raise refuse(
            location,
            f"{new} is outside its range: it must be {' and '.join(ends)}",
            "Choose a value inside the range, or widen the @export_range if a script declares it.",
        )


def same(held: Any, asked: Any) -> bool:
    """Whether the game holds what was asked for, as nearly as its storage and parser allow."""
    if isinstance(held, float) and isinstance(asked, int | float) and not isinstance(asked, bool):
        if not abs(asked) <= 1e308:
            return repr(held) == repr(asked)
        is_rounded = held == f32(asked) and math.isfinite(held)
        return is_rounded or math.isclose(held, asked, rel_tol=1e-15)
    return isinstance(held, bool) == isinstance(asked, bool) and bool(held == asked)


def is_cell(location: Location) -> bool:
    return suffix(location.file) in (".csv", ".tsv")
