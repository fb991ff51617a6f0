"""The errors that users see. Each reads like a compiler's: place, cause, what to do."""

import difflib
import sys
from collections.abc import Iterable


class BalanceLabError(Exception):
    """Bad usage, a bad plan or input file, or a value that cannot be known."""

    exit_code = 2

    def __init__(
        self, message: str, *, file: str | None = None, line: int | None = None, hint: str = ""
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.line = line
        self.hint = hint

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = f"{place}: {self.message}" if place else self.message
        return f"{text}\n{self.hint}" if self.hint else text


class RunError(BalanceLabError):
    """Playing broke: a model error, a Godot script error, a crash or a timeout."""

    exit_code = 3


def missing_extra(feature: str, extra: str) -> BalanceLabError:
    return BalanceLabError(
        f"{feature} needs the `{extra}` extra",
        hint=f'Install balance_lab again with it: pip install ".[{extra}]" in a clone, or put '
        f"[{extra}] after a wheel's name.",
    )


def may_be_open(error: OSError) -> str:
    """A hint for Windows, which lets nobody replace a file that a spreadsheet has open."""
    is_likely = sys.platform == "win32" and isinstance(error, PermissionError)
    return "If another program has it open, close it there." if is_likely else ""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that the word may be a misspelling of."""
    by_lower = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return by_lower[near[0]] if near else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint for an unknown name: the nearest known one, else the choices."""
    names = list({name.lower(): name for name in known}.values())
    if (near := nearest(word, names)) is not None:
        return f"Did you mean '{near}'?"
    more = f" and {len(names) - 12} more" if len(names) > 12 else ""
    return f"Known: {', '.join(names[:12])}{more}." if names else ""


def check_count(name: str, count: object, most: int) -> None:
    if not isinstance(count, int) or not 1 <= count <= most:
        raise BalanceLabError(f"{name} must be a whole number from 1 to {most:,}, not {count}")
