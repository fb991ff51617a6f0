"""The numbers inside a piece of text, such as `2d6+1` or `CRIT,0.1`."""

import re
from decimal import Decimal
from typing import NamedTuple

from balance_lab.formats.numbers import engine_float, engine_int

MAX_LENGTH = 10_000  # of a text whose numbers have addresses

_DIGITS = r"(?:[0-9]++(?:\.[0-9]++)?+|(?<![\w.])\.[0-9]++)"
_NUMBER = re.compile(
    rf"(?P<count>(?<![\w.])[dD](?=[0-9]))|(?P<sign>[-+] *+)?(?P<digits>{_DIGITS})", re.ASCII
)
_ENDS_IN_DICE = re.compile(r"(?<![A-Za-z_])[dD][0-9]+ *\Z")
_DICE = re.compile(r"(?<!\w)[0-9]*[dD][1-9][0-9]*(?!\w)")
_WORD = r"[^\W\d]++"
_MARK = r"[-+*/%,;:|=()\[\] ]"
_CODED = re.compile(
    rf"(?:{_MARK}++|(?:{_DIGITS}(?:[dDx][0-9]++)?+|[dD][0-9]++|{_WORD})(?![\w.]))++"
)
_PROSE_OR_DATE = re.compile(r"[^\W\d]{2}[,;:]? +[^\W\d]{2}|[0-9]{1,4}([-/])[0-9]{1,2}\1[0-9]")
_JOINED = re.compile(r"[,;:|=] *[-+]?\.?[0-9]|[0-9] *(?:[%,;:|]|[-+*/] *[0-9])")


class TextNumber(NamedTuple):
    """A number at `text[start:end]`, with its sign if it has one."""

    value: int | float
    start: int
    end: int
    written: str
    keeps_sign: bool = False  # whether a `+` must stand before it, as in `2d6+1`

    def spell(self, new: int | float) -> str:
        digits = format(Decimal(repr(abs(new))), "f")
        if self.written.isalpha():
            return f"{new}{self.written}"
        sign = "-" if new < 0 else "+" if self.keeps_sign else ""
        return sign + " " * self.written.count(" ") + digits


def numbers_in_text(text: str) -> list[TextNumber]:
    """`d20` has two, as `1d20` has. A dash is a minus in `2d6-1` and `SLOW,-2`, not in `1-3`."""
    found = []
    for match in _NUMBER.finditer(text) if len(text) <= MAX_LENGTH else ():
        start, end = match.span()
        if match["count"]:
            found.append(TextNumber(1, start, end, match[0]))
            continue
        digits, sign = match["digits"], match["sign"] or ""
        value = engine_float(digits) if "." in digits else engine_int(digits)
        after_dice = bool(_ENDS_IN_DICE.search(text, max(start - 30, 0), start))
        is_dash = sign[:1] == "-" and (sign != "-" or text[start - 1 : start].isalnum())
        if is_dash and not after_dice:
            start, sign = match.start("digits"), ""
        value = -value if "-" in sign else value
        found.append(TextNumber(value, start, end, text[start:end], after_dice or "+" in sign))
    return found


def is_coded(text: str) -> bool:
    """Whether a game is likely to parse it: dice or a list, not a name, a path or a sentence."""
    if len(text) > 200 or not _CODED.fullmatch(text) or _PROSE_OR_DATE.search(text):
        return False
    return bool(_DICE.search(text) or _JOINED.search(text))
