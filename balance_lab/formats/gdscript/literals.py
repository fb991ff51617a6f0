"""Numbers and strings as GDScript spells them."""

import re

from balance_lab.errors import BalanceLabError
from balance_lab.formats.numbers import engine_float

_ESCAPES = dict(zip("abfnrtv'\"\\", "\a\b\f\n\r\t\v'\"\\", strict=True)) | {"\n": "", "\r\n": ""}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|\r\n|.)", re.DOTALL)


def read_number(text: str) -> int | float:
    digits = text.replace("_", "").lower()
    base = 16 if "x" in digits else 2 if "b" in digits else 10
    if base == 10 and ("." in digits or "e" in digits):
        return engine_float(digits)
    if len(digits) > 80 or not -(2**63) <= (number := int(digits, base)) < 2**63:
        raise BalanceLabError(f"{text[:40]} does not fit in a 64-bit int")
    return number


def read_string(text: str) -> str:
    raw = text[0] == "r"
    text = text.removeprefix("r")
    body = text[3:-3] if text[:3] in ('"""', "'''") else text[1:-1]
    if raw or "\\" not in body:
        return body
    try:
        # The round trip joins the halves of a surrogate pair.
        return _ESCAPE.sub(_unescape, body).encode("utf-16", "surrogatepass").decode("utf-16")
    except (KeyError, ValueError):
        raise BalanceLabError("a string has an invalid escape") from None


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 2 else _ESCAPES[escape[1]]


def spell(value: bool | int | float | str | None) -> str:
    """GDScript for a value."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str):
        special = {code: f"\\u{code:04x}" for code in range(32)}
        special |= {ord(_ESCAPES[letter]): f"\\{letter}" for letter in 'nrt"\\'}
        return f'"{value.translate(special)}"'
    return repr(value).replace("inf", "INF").replace("nan", "NAN")
