"""The values of Godot's text format, as `.tres`, `.tscn` and `project.godot` write them."""

import base64
import binascii
import math
import re
from typing import Any

from balance_lab.formats.numbers import engine_float, engine_int
from balance_lab.formats.terms import MAX_DEPTH, Source, Term

# Possessive quantifiers throughout: no pattern backtracks, whatever the input.
GAP = r"(?:[\x01- ]++|;[^\n]*+)*+"
STRING = r'"(?:[^"\\]++|\\.)*+"'
_NUMBER = r"-?[0-9]++(?:\.[0-9]*+)?+(?:[eE][-+]?+[0-9]*+)?+"
_ELEMENT = rf"(?:{_NUMBER}|inf_neg|-?inf|nan)"

_TOKEN = re.compile(
    rf"{GAP}(?:(-?[0-9]++(?![.eE]))|({_NUMBER})|({STRING})"
    r'|((?:Ext|Sub)Resource\("[^"\\]*+"\))|(-?[A-Za-z_][A-Za-z0-9_]*+)'
    rf"|([&@]{STRING})|(#[0-9a-fA-F]*+)|(.|\Z))",
    re.DOTALL,
)
_INT, _FLOAT, _TEXT, _REFERENCE, _WORD, _NAME, _HEX_COLOR, _MARK = range(1, 9)
_NEXT = re.compile(rf"{GAP}(.|\Z)", re.DOTALL)
_IDENTIFIER = re.compile(rf"{GAP}([A-Za-z_][A-Za-z0-9_]*+)")
_NUMBERS = re.compile(rf"{GAP}\({GAP}(?:{_ELEMENT}{GAP}(?:,{GAP}{_ELEMENT}{GAP})*+)?+(\))?")
_ONE_NUMBER = re.compile(rf"{GAP}[(,]{GAP}({_ELEMENT})")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}

_WORDS = {
    "true": True, "false": False, "null": None, "nil": None,
    "inf": math.inf, "-inf": -math.inf, "inf_neg": -math.inf, "nan": math.nan,
}  # fmt: skip
# How many numbers each constructor takes; None for any number.
_SIZES = {
    "Vector2": 2, "Vector2i": 2, "Vector3": 3, "Vector3i": 3, "Vector4": 4, "Vector4i": 4,
    "Rect2": 4, "Rect2i": 4, "Color": 4, "Plane": 4, "Quaternion": 4, "AABB": 6,
    "Transform2D": 6, "Basis": 9, "Transform3D": 12, "Projection": 16,
    "PackedByteArray": None, "PackedInt32Array": None, "PackedInt64Array": None,
    "PackedFloat32Array": None, "PackedFloat64Array": None, "PackedVector2Array": None,
    "PackedVector3Array": None, "PackedVector4Array": None, "PackedColorArray": None,
}  # fmt: skip
_OLD_NAMES = {
    "Matrix32": "Transform2D", "Quat": "Quaternion", "Rect3": "AABB", "Matrix3": "Basis",
    "Transform": "Transform3D", "PackedIntArray": "PackedInt32Array",
    "PoolIntArray": "PackedInt32Array", "IntArray": "PackedInt32Array",
    "PackedRealArray": "PackedFloat32Array", "PoolRealArray": "PackedFloat32Array",
    "FloatArray": "PackedFloat32Array",
} | {
    f"{prefix}{item}Array": f"Packed{item}Array"
    for prefix in ("", "Pool")
    for item in ("Byte", "String", "Vector2", "Vector3", "Vector4", "Color")
}  # fmt: skip
_SPELLING = 'Godot writes numbers as 0.5 and -2, booleans as true and false, and text in "quotes".'


def quote(text: str) -> str:
    """Text as the engine writes it: line ends and all of Unicode stay as they are."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def numbers(text: str, term: Term) -> list[Term]:
    """The numbers inside a constructor such as `Vector2(1, 2)`."""
    if isinstance(term.value, bytes):
        return [Term("scalar", byte, term.start, term.start) for byte in term.value]
    found = []
    position = term.start
    while text[position].isalnum():
        position += 1
    while match := _ONE_NUMBER.match(text, position, term.end):
        word = match[1]
        if word in _WORDS:
            value = _WORDS[word]
        else:
            value = engine_int(word) if word.lstrip("-").isdigit() else engine_float(word)
        position = match.end()
        found.append(Term("scalar", value, match.start(1), position))
    return found


class ValueParser:
    """A parser of one value at a time. `references` collects the resources that they name."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.references: list[Term] = []

    def value(self, position: int, depth: int = 0) -> Term:
        token = _TOKEN.match(self.text, position)
        assert token is not None  # the last alternative matches anything
        group = token.lastindex or _MARK
        word = token[group]
        start, end = token.span(group)
        if group == _INT:
            return Term("scalar", engine_int(word), start, end)
        if group == _FLOAT:
            return Term("scalar", engine_float(word), start, end)
        if group == _TEXT:
            return Term("scalar", self.unquote(word, start), start, end)
        if group == _REFERENCE:
            reference = Term(word[:11], word[13:-2], start, end)
            self.references.append(reference)
            return reference
        if group == _WORD:
            if word in _WORDS:
                return Term("scalar", _WORDS[word], start, end)
            return self._constructor(_OLD_NAMES.get(word, word), start, end, depth)
        if group == _NAME:
            return Term("StringName", self.unquote(word[1:], start), start, end)
        if group == _HEX_COLOR:
            return Term("unread", "a color in hexadecimal is not read", start, end)
        if word == "[":
            items, end = self._items(end, "]", depth)
            return Term("array", items, start, end)
        if word == "{":
            pairs, end = self._items(end, "}", depth, keyed=True)
            return Term("dictionary", pairs, start, end)
        if word == '"':
            raise self.source.error("this text has no closing quote", start)
        raise self.source.unexpected("a value", start, _SPELLING)

    def unquote(self, quoted: str, offset: int) -> str:
        if "\\" not in quoted:
            return quoted[1:-1]

        def unescape(escape: re.Match[str]) -> str:
            code = escape[1]
            if code in "uU":
                raise self.source.error("malformed \\u escape in a string", offset)
            if len(code) == 1:
                return _ESCAPED.get(code, code)
            # The engine takes an escape for one byte of UTF-8, not for a character.
            point = int(code[1:], 16)
            return chr(point) if point < 0x80 else chr(0xDC00 + point) if point < 0x100 else " "

        text = _ESCAPE.sub(unescape, quoted[1:-1])
        return text.encode(errors="surrogateescape").decode(errors="replace")

    def peek(self, position: int) -> tuple[str, int]:
        """The next character that counts, or "" at the end, and the offset after it."""
        found = _NEXT.match(self.text, position)
        assert found is not None
        return found[1], found.end()

    def expect(self, mark: str, position: int) -> int:
        found, end = self.peek(position)
        if found != mark:
            raise self.source.unexpected(f"'{mark}'", end - len(found))
        return end

    def word(self, position: int) -> tuple[str, int]:
        found = _IDENTIFIER.match(self.text, position)
        if found is None:
            mark, end = self.peek(position)
            raise self.source.unexpected("a name", end - len(mark))
        return found[1], found.end()

    def _items(
        self, position: int, closer: str, depth: int, keyed: bool = False
    ) -> tuple[list[Any], int]:
        """The terms up to `closer`, or if `keyed` the (key, value) pairs, and the offset after."""
        if depth >= MAX_DEPTH:
            raise self.source.too_deep(position)
        items = []
        mark, end = self.peek(position)
        while mark != closer:
            item = key = self.value(position, depth + 1)
            if keyed:
                item = self.value(self.expect(":", key.end), depth + 1)
            items.append((key, item) if keyed else item)
            mark, position, end = self._after_item(item.end, closer)
        return items, end

    def _after_item(self, position: int, closer: str) -> tuple[str, int, int]:
        """Skips a comma. Gives the next character, where to read on, and the offset after it."""
        mark, position = self.peek(position)
        if mark == ",":
            mark, end = self.peek(position)
            return mark, position, end
        if mark != closer:
            raise self.source.unexpected(f"',' or '{closer}'", position - len(mark))
        return mark, position, position

    def _constructor(self, name: str, start: int, position: int, depth: int) -> Term:
        if name in _SIZES:
            return self._numeric(name, start, position)
        if name in ("Array", "Dictionary"):
            return self._typed(name, start, position, depth)
        if name == "Object":
            _, position = self.word(self.expect("(", position))
            _, end = self._items(self.expect(",", position), ")", depth, keyed=True)
            return Term("unread", "an object written in place is not read", start, end)
        if name not in ("PackedStringArray", "NodePath", "RID", "Signal", "Callable") and (
            name not in ("ExtResource", "SubResource", "Resource")
        ):
            raise self.source.unexpected("a value", start, _SPELLING)
        items, end = self._items(self.expect("(", position), ")", depth)
        if name in ("RID", "Signal", "Callable"):
            return Term("scalar", None, start, end)
        values = [item.value if item.kind == "scalar" else None for item in items]
        all_text = all(isinstance(value, str) for value in values)
        if name == "PackedStringArray" and all_text:
            return Term(name, items, start, end)
        if name == "NodePath" and all_text and len(items) == 1:
            return Term(name, values[0], start, end)
        if name == "Resource" and all_text and len(items) in (1, 2):
            self.references.append(Term(name, values, start, end))
        elif name.endswith("Resource") and len(items) == 1 and type(values[0]) in (str, int):
            self.references.append(Term(name, str(values[0]), start, end))
        else:
            raise self.source.error(f"wrong arguments for {name}", start)
        return self.references[-1]

    def _numeric(self, name: str, start: int, position: int) -> Term:
        match = _NUMBERS.match(self.text, position)
        if match is None:
            raise self.source.unexpected(f"'(' after {name}", position)
        end = match.end()
        if match[1] is None:
            if name == "PackedByteArray" and self.text.startswith('"', end):
                return self._base64(start, end)
            raise self.source.unexpected(f"a number, ',' or ')' in {name}", end, _SPELLING)
        term = Term(name, None, start, end)
        size = _SIZES[name]
        if size is not None:
            written = match[0]
            count = len(numbers(self.text, term)) if ";" in written else written.count(",") + 1
            if count != size:
                raise self.source.error(f"{name} takes {size} numbers", start)
        return term

    def _base64(self, start: int, position: int) -> Term:
        encoded = self.value(position)
        try:
            content = base64.b64decode("".join(encoded.value.split()), validate=True)
        except (binascii.Error, ValueError):
            raise self.source.error("this PackedByteArray is not valid base64", start) from None
        return Term("PackedByteArray", content, start, self.expect(")", encoded.end))

    def _typed(self, name: str, start: int, position: int, depth: int) -> Term:
        types = []
        for mark in "[" if name == "Array" else "[,":
            before = self.expect(mark, position)
            type_name, position = self.word(before)
            if type_name.endswith("Resource") and self.peek(position)[0] == "(":
                if depth >= MAX_DEPTH:
                    raise self.source.too_deep(position)
                type_name, position = "Object", self.value(before, depth + 1).end
            types.append(type_name)
        position = self.expect("(", self.expect("]", position))
        self.expect("[" if name == "Array" else "{", position)
        inner = self.value(position, depth)
        return Term(inner.kind, inner.value, start, self.expect(")", inner.end), tuple(types))
