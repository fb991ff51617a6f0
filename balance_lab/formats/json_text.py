"""JSON with spans, read as Godot reads it: every number is a float, and a last comma may stay."""

import json
import re

from balance_lab.formats.numbers import engine_float
from balance_lab.formats.terms import MAX_DEPTH, Source, Term

_TOKEN = re.compile(
    r"[\x01- ]*+(?:(-?[0-9]++(?:\.[0-9]*+)?+(?:[eE][-+]?[0-9]++)?+)"
    r'|("(?:[^"\\]++|\\.)*+")|([A-Za-z]++|.|\Z))',
    re.DOTALL,
)
_NUMBER, _TEXT, _OTHER = 1, 2, 3
_WORDS = {"true": True, "false": False, "null": None}


def parse_json(source: Source) -> Term:
    term = _value(source, int(source.text.startswith("\ufeff")), 0)
    _, rest, start, _ = _token(source, term.end)
    if rest:
        raise source.unexpected("the end of the file", start)
    return term


def _token(source: Source, position: int) -> tuple[int, str, int, int]:
    found = _TOKEN.match(source.text, position)
    assert found is not None  # the last alternative matches anything
    group = found.lastindex or _OTHER
    return group, found[group], found.start(group), found.end()


def _value(source: Source, position: int, depth: int) -> Term:
    group, word, start, end = _token(source, position)
    if group == _NUMBER:
        return Term("scalar", engine_float(word), start, end)
    if group == _TEXT:
        try:
            text = json.loads(word, strict=False)
            text.encode()  # half of a surrogate pair is no text
        except ValueError:
            raise source.error("this string has an invalid escape", start) from None
        return Term("scalar", text, start, end)
    if word in _WORDS:
        return Term("scalar", _WORDS[word], start, end)
    if word not in ("[", "{"):
        raise source.unexpected("a JSON value", start)
    if depth >= MAX_DEPTH:
        raise source.too_deep(start)
    return _container(source, start, depth + 1)


def _container(source: Source, start: int, depth: int) -> Term:
    is_array = source.text[start] == "["
    closer = "]" if is_array else "}"
    entries: list[Term | tuple[Term, Term]] = []
    position = start + 1
    while True:
        group, word, at, end = _token(source, position)
        if word == closer:
            break
        if not is_array and group != _TEXT:
            raise source.unexpected("a key in double quotes", at)
        item = first = _value(source, position, depth)
        if not is_array:
            _, word, at, position = _token(source, first.end)
            if word != ":":
                raise source.unexpected("':'", at)
            item = _value(source, position, depth)
        entries.append(item if is_array else (first, item))
        _, word, at, end = _token(source, item.end)
        if word == closer:
            break
        if word != ",":
            raise source.unexpected(f"',' or '{closer}'", at)
        position = end
    return Term("array" if is_array else "dictionary", entries, start, end)
