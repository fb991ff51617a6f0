"""What the data parsers return: values as they are written, each with its span."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from balance_lab.errors import BalanceLabError

MAX_DEPTH = 100


@dataclass(slots=True)
class Term:
    """One written value, at `text[start:end]`.

    kind                         value
    "scalar"                     None, a bool, an int, a float or a str
    "StringName", "NodePath"     a str
    "array"                      a list of terms
    "dictionary"                 a list of (key, value) terms
    "ExtResource", "SubResource" an id
    "Resource"                   the uid and path given, in a list
    "PackedStringArray"          a list of terms
    "Vector2" and the like       None: `resource_values.numbers` reads them on demand
    "unread"                     why it gives no value
    """

    kind: str
    value: Any
    start: int
    end: int
    types: tuple[str, ...] = ()  # of a typed array's items, or a typed dictionary's keys and values
    spelling: str = ""  # of a CSV cell that was taken for more than text


@dataclass(frozen=True)
class Source:
    """A file's path and text, which turns offsets into lines and errors."""

    path: str
    text: str

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.end() for found in re.finditer("\n", self.text)]

    def line(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    def error(self, message: str, offset: int, hint: str = "") -> BalanceLabError:
        return BalanceLabError(message, file=self.path, line=self.line(offset), hint=hint)

    def unexpected(self, wanted: str, offset: int, hint: str = "") -> BalanceLabError:
        if conflict := re.search(r"^(<{7} |={7}\r?$|>{7} )", self.text, re.MULTILINE):
            return self.error(
                "the file holds merge conflict markers", conflict.start(), "Finish the merge."
            )
        rest = self.text[offset : offset + 24].splitlines()
        found = repr(rest[0]) if rest else "the end of the file"
        return self.error(f"expected {wanted}, found {found}", offset, hint)

    def too_deep(self, offset: int) -> BalanceLabError:
        return self.error(f"values are nested more than {MAX_DEPTH} deep", offset)
