"""Tells which files a game's own text could name, outright or by building a path."""

import fnmatch
import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

_ROOTED = re.compile(rb"""res://([^"'\r\n,;\t\\]*)""")
_SUFFIX_AND_QUOTE = re.compile(rb"""\.[a-zA-Z]\w{0,11}(?=\\?["'])""")
_BARE_WORD = re.compile(rb"""["']([\w-]+)\\?["']""")
_PLACEHOLDER = re.compile(r"%[-+\d.]*[a-zA-Z]|\{\w*\}")
_CALENDAR = re.compile(rb"\bget_date(?:_string|(?:time)?_dict)_from_system")
_LONGEST_NAME = 255


class Mentions:
    """The paths, parts of paths and words that are quoted in scripts, scenes and data files."""

    def __init__(self) -> None:
        self.words: set[str] = set()  # of scripts alone
        self.reads_environment = self.reads_calendar = False
        self._starts: set[bytes] = set()
        self._ends: set[bytes] = set()

    def add(self, text: bytes, *, is_script: bool) -> None:
        self._starts.update(_ROOTED.findall(text))
        if is_script:
            self.reads_environment |= b"_environment" in text
            self.reads_calendar |= bool(_CALENDAR.search(text))
            self.words.update(word.decode() for word in _BARE_WORD.findall(text))
        for suffix in _SUFFIX_AND_QUOTE.finditer(text):
            before = text[max(0, suffix.start() - _LONGEST_NAME) : suffix.end()]
            if b"user://" not in before.rpartition(b'"')[2]:
                self._ends.add(re.split(rb"""["'/\r\n]""", before)[-1])

    def reach(self, names: Iterable[str], others: Collection[str]) -> tuple[set[str], set[str]]:
        """Of `names`, those that are meant by name or by folder, and all that could be meant.

        A mention of one of the `others` is taken to mean that file alone.
        """
        whole = {*others, *(name.rpartition("/")[2] for name in others)}
        starts, ends = (
            {text.decode(errors="replace") for text in texts} - whole
            for texts in (self._starts, self._ends)
        )
        globs = {f"{_glob(start)}*" for start in starts} | {f"*{_glob(end)}" for end in ends}
        # Such as `res://` or `%s.json`, which fit this tool's own reports too.
        wide = {glob for glob in globs if re.fullmatch(r"\**(\.\w+\**)?", glob)}
        is_meant, could_be = (_any_of(some) for some in (globs - wide, wide))
        names = list(names)
        meant = {
            name for name in names if is_meant.match(name) or PurePosixPath(name).name in self.words
        }
        return meant, meant | {name for name in names if could_be.match(name)}


def _glob(path: str) -> str:
    return _PLACEHOLDER.sub("*", re.sub(r"[\[?]", "?", path))


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", re.IGNORECASE)
