"""Writes lines of code, keeps every number out of them, and converts between kinds.

No text from the game reaches the code: names are made up here, and numbers go into two tables.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from balance_lab.formulas.compiler.kinds import (
    NUMBER,
    VECTORS,
    Choice,
    Kind,
    Operand,
    Row,
    describe,
    join,
    row,
)
from balance_lab.formulas.runtime.values import UnsupportedError, type_name

MAX_NUMBERS = 200_000


class Emitter:
    """The compiler's bottom layer: the lines written so far, and the two tables of numbers."""

    def __init__(self) -> None:
        self.ints: list[int] = []
        self.floats: list[float] = []
        self.lines: list[str] = []
        self._names = 0

    def new_name(self, prefix: str = "t") -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def emit(self, line: str) -> None:
        self.lines.append(line)

    def keep(self, code: str, kind: Kind) -> Operand:
        """Work the code out now, once."""
        self.emit(f"{(name := self.new_name())} = {code}")
        return Operand(name, kind)

    def fail_if(self, condition: str, message: str) -> None:
        with self.block(f"if {condition}:"):
            self.emit(f"raise ScriptError({message!r})")

    @contextlib.contextmanager
    def aside(self, lines: list[str]) -> Iterator[None]:
        outer, self.lines = self.lines, lines
        try:
            yield
        finally:
            self.lines = outer

    @contextlib.contextmanager
    def block(self, header: str) -> Iterator[None]:
        inner: list[str] = []
        with self.aside(inner):
            yield
        self.lines += [header, *(f"    {line}" for line in inner or ["pass"])]

    def store(self, numbers: Sequence[Any], kind: str) -> int:
        """Add numbers to a table, and give the position of the first."""
        table: list[Any] = self.floats if kind == "float" else self.ints
        table += map(float if kind == "float" else int, numbers)
        if len(table) > MAX_NUMBERS:
            raise UnsupportedError(f"its tables hold more than {MAX_NUMBERS:,} numbers")
        return len(table) - len(numbers)

    def column(self, numbers: Sequence[Any], kind: str, index: str) -> Operand:
        """The number at an index that is known only while running."""
        start = self.store(numbers, kind)
        place = str(start) if index == "0" else f"{start} + {index}"
        return Operand(f"{kind}({'floats' if kind == 'float' else 'ints'}[{place}])", kind)

    def settle(self, operand: Operand) -> Operand:
        """Turn a choice of numbers or vectors into the number or vector itself."""
        options, index = operand.options, operand.code
        names = set(map(type_name, options))
        if names == {"int", "float"}:
            flags = self.column([isinstance(one, float) for one in options], "bool", index)
            ints = self.column(
                [one if isinstance(one, int) else 0 for one in options], "int", index
            )
            floats = self.column(options, "float", index)
            return self.keep(f"({flags.code}, {ints.code}, {floats.code})", NUMBER)
        name = names.pop() if len(names) == 1 else ""
        if name in VECTORS:
            axes = zip(*(vector.parts for vector in options), strict=True)
            return self.keep(*row(name, [self.column(axis, "float", index) for axis in axes]))
        return self.column(options, name, index) if name in ("bool", "int", "float") else operand

    def widen(self, operand: Operand, kind: Kind) -> str:
        """The same value, held as a kind that `join` gave."""
        if operand.kind == kind:
            return operand.code
        if isinstance(kind, Row):
            pairs = zip(operand.items, kind.items, strict=True)
            return row("", [Operand(self.widen(item, wide), wide) for item, wide in pairs]).code
        if isinstance(kind, Choice) and isinstance(operand.kind, Choice):
            places = {key: place for place, key in enumerate(kind.keys)}
            return self.column([places[key] for key in operand.kind.keys], "int", operand.code).code
        code = operand.code
        return (
            f"(True, 0, {code})" if operand.kind == "float" else f"(False, {code}, float({code}))"
        )

    def convert(self, operand: Operand, name: str) -> Operand:
        """As a variable of type bool, int or float would hold it."""
        code, kind = self.settle(operand)
        if not isinstance(kind, str):
            raise UnsupportedError(f"{describe(kind)} is used where a {name} is needed")
        if kind == NUMBER and name == "int":
            return self.keep(f"to_int({code}[2]) if {code}[0] else {code}[1]", name)
        if kind == NUMBER:
            code, kind = f"{code}[2]", "float"
        if (kind, name) == ("bool", "float"):  # numba makes no float of a bool
            code = f"int({code})"
        if kind != name:
            function = "to_int" if (kind, name) == ("float", "int") else name
            code = f"({code} != 0)" if name == "bool" else f"{function}({code})"
        return Operand(code, name)

    def choose(self, condition: str, *alternatives: Callable[[], Operand]) -> Operand:
        """One of two values. Only the code of the chosen one runs."""
        branches: list[tuple[list[str], Operand]] = []
        for alternative in alternatives:
            lines: list[str] = []
            with self.aside(lines):
                branches.append((lines, self.settle(alternative())))
        kind = functools.reduce(join, (value.kind for _, value in branches))
        name = self.new_name()
        for header, (lines, value) in zip((f"if {condition}:", "else:"), branches, strict=True):
            with self.block(header):
                self.lines += lines
                self.emit(f"{name} = {self.widen(value, kind)}")
        return Operand(name, kind)
