"""Godot's binary form of a Variant. Unlike its JSON, this keeps ints, NaN and every digit."""

import struct
from collections.abc import Mapping
from typing import Any

_NIL, _BOOL, _INT, _FLOAT, _STRING, _STRING_NAME, _DICTIONARY, _ARRAY = 0, 1, 2, 3, 4, 21, 27, 28
_WIDE = 1 << 16
_NUMBERS = {
    _INT: struct.Struct("<i"),
    _INT | _WIDE: struct.Struct("<q"),
    _FLOAT: struct.Struct("<f"),
    _FLOAT | _WIDE: struct.Struct("<d"),
}
_WORD = struct.Struct("<I")


def encode(value: object) -> bytes:
    if value is None:
        return _WORD.pack(_NIL)
    if isinstance(value, bool):
        return struct.pack("<II", _BOOL, value)
    if isinstance(value, int):
        return struct.pack("<Iq", _INT | _WIDE, value)
    if isinstance(value, float):
        return struct.pack("<Id", _FLOAT | _WIDE, value)
    if isinstance(value, str):
        text = value.encode()
        return struct.pack("<II", _STRING, len(text)) + text + bytes(-len(text) % 4)
    if isinstance(value, Mapping):
        entries = b"".join(encode(key) + encode(item) for key, item in value.items())
        return struct.pack("<II", _DICTIONARY, len(value)) + entries
    if isinstance(value, list | tuple):
        return struct.pack("<II", _ARRAY, len(value)) + b"".join(map(encode, value))
    raise TypeError(f"a {type(value).__name__} cannot be sent to Godot")


def decode(content: bytes) -> Any:
    return _decode_at(content, 0)[0]


def _decode_at(content: bytes, at: int) -> tuple[Any, int]:
    (kind,) = _WORD.unpack_from(content, at)
    at += 4
    if kind == _NIL:
        return None, at
    if number := _NUMBERS.get(kind):
        return number.unpack_from(content, at)[0], at + number.size
    (size,) = _WORD.unpack_from(content, at)
    at += 4
    if kind == _BOOL:
        return bool(size), at
    if kind in (_STRING, _STRING_NAME):
        return content[at : at + size].decode(errors="replace"), at + size + -size % 4
    if kind not in (_DICTIONARY, _ARRAY):
        raise ValueError(f"Godot sent a Variant of type {kind}")
    items = []
    for _ in range(size * 2 if kind == _DICTIONARY else size):
        item, at = _decode_at(content, at)
        items.append(item)
    return (dict(zip(items[::2], items[1::2], strict=True)) if kind == _DICTIONARY else items), at
