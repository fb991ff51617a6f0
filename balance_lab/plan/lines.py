"""The line of every key and array item in a TOML text, which tomllib does not keep."""

import re
import tomllib
from typing import TypeAlias

KeyPath: TypeAlias = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | "{3} (?:[^"\\] | \\. | "(?!""))* "{3,5}
    | '{3} .*? '{3,5}
    | " (?:[^"\\] | \\.)* "
    | ' [^']* '
    | [\[\]{}=,\n]
    | [^\s\[\]{}=,\#"']+
    """,
    re.VERBOSE | re.DOTALL,
)


def key_lines(text: str) -> dict[KeyPath, int]:
    """The first line that names each path. `text` must be valid TOML."""
    return _Scanner(text).scan()


class _Scanner:
    """A reader of TOML text that notes the line of each key."""

    def __init__(self, text: str) -> None:
        self.lines: dict[KeyPath, int] = {}
        self.table_counts: dict[KeyPath, int] = {}
        tokens: list[tuple[str, int]] = []
        line = 1
        for token in _TOKEN.findall(text + "\n"):
            if not token.startswith("#"):
                tokens.append((token, line))
            line += token.count("\n")
        self.stack = tokens[::-1]

    def scan(self) -> dict[KeyPath, int]:
        table: KeyPath = ()
        while self.stack:
            if self.take("["):
                table = self.header()
            elif not self.take("\n"):
                self.pair(table)
        return self.lines

    def take(self, token: str) -> bool:
        found = self.stack[-1][0] == token
        if found:
            self.stack.pop()
        return found

    def mark(self, path: KeyPath) -> None:
        for length in range(1, len(path) + 1):
            self.lines.setdefault(path[:length], self.stack[-1][1])

    def key(self, end: str) -> list[str]:
        text = ""
        while not self.take(end):
            text += self.stack.pop()[0]
        parts, nested = [], tomllib.loads(f"{text} = 0")
        while nested:
            ((part, nested),) = nested.items()
            parts.append(part)
        return parts

    def header(self) -> KeyPath:
        is_array = self.take("[")
        *parents, name = self.key("]")
        path: KeyPath = ()
        for parent in parents:
            path += (parent,)
            if path in self.table_counts:
                path += (self.table_counts[path] - 1,)
        path += (name,)
        if is_array:
            self.take("]")
            self.table_counts[path] = self.table_counts.get(path, 0) + 1
            path += (self.table_counts[path] - 1,)
        self.mark(path)
        return path

    def pair(self, table: KeyPath) -> None:
        self.value((*table, *self.key("=")))

    def value(self, path: KeyPath) -> None:
        self.mark(path)
        if self.take("["):
            index = 0
            while not self.take("]"):
                if not (self.take(",") or self.take("\n")):
                    self.value((*path, index))
                    index += 1
        elif self.take("{"):
            while not self.take("}"):
                if not (self.take(",") or self.take("\n")):
                    self.pair(path)
        else:
            while self.stack[-1][0] not in {",", "]", "}", "\n"}:
                self.stack.pop()
