"""`ADDRESS#2`: the second number inside a text."""

import re
from dataclasses import replace

from balance_lab.formats.gdscript import Node
from balance_lab.formats.terms import Term
from balance_lab.formats.text_numbers import TextNumber, numbers_in_text
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.runtime.conversion import type_of
from balance_lab.gamedata.locations import Location

NUMBERED = re.compile(r"(.*)#([0-9]{1,9})", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", re.DOTALL)


def number_in(text: Location, ordinal: int) -> Location:
    numbers = numbers_of(text)
    if not 1 <= ordinal <= len(numbers):
        listed = ", ".join(f"#{n} is {one.value}" for n, one in enumerate(numbers[:12], 1))
        hint = f"Its numbers: {listed}." if numbers else "No number is written in it."
        raise text.error(f"{text.address} has no #{ordinal}", hint)
    return numbers[ordinal - 1]


def numbers_of(text: Location) -> list[Location]:
    held = numbers_in_text(text.value)
    written, offset = _as_written(text)
    is_editable = [one.value for one in held] == [one.value for one in written]
    found = []
    for index, number in enumerate(held):
        location = replace(
            text, address=f"{text.address}#{index + 1}", value=number.value,
            type=type_of(number.value), limits=None, term=None, place=None, addition=None,
        )  # fmt: skip
        if is_editable:
            start, end = written[index].start + offset, written[index].end + offset
            location.spell = written[index].spell
            if text.place:
                node = Node("literal", number.value, (), start, end, text.place.line)
                location.place = Place(text.place.script, node)
            else:
                location.term = Term("scalar", number.value, start, end)
        elif not (text.borrowed or text.refusal):
            location.refusal = f"no file has this number as it stands: set all of {text.address}"
        found.append(location)
    return found


def _as_written(text: Location) -> tuple[list[TextNumber], int]:
    """The numbers between the quotes in its file, and the offset that they count from."""
    if text.addition:
        return [], 0
    if text.place and text.place.is_literal:
        whole, start, end = text.place.script.text, text.place.start, text.place.end
    elif text.source and text.term:
        whole, start, end = text.source.text, text.term.start, text.term.end
    else:
        return [], 0
    written = whole[start:end]
    if written != text.value:  # a CSV cell has no escapes
        written = _ESCAPE.sub(lambda escape: "\\" * len(escape[0]), written)
    return numbers_in_text(written), start
