"""Methods of arrays, dictionaries, text, vectors and Curves."""

from collections.abc import Callable, Sequence
from typing import Any

from balance_lab.formulas.runtime import curve, maths
from balance_lab.formulas.runtime import variants as ops
from balance_lab.formulas.runtime.constructors import number_from_text
from balance_lab.formulas.runtime.conversion import coerce, coerce_item, default_of
from balance_lab.formulas.runtime.operators import position
from balance_lab.formulas.runtime.values import (
    FLOAT,
    INT,
    PACKED_ITEMS,
    Array,
    Dictionary,
    ScriptError,
    Struct,
    Type,
    UnsupportedError,
    type_name,
)

Methods = dict[str, Callable[..., Any]]


def _append(array: Array, item: Any) -> bool | None:
    ops.check_size(len(array) + 1)
    array.items.append(coerce_item(item, array.type))
    return False if array.type.name in PACKED_ITEMS else None


def _assign(array: Array, items: Any) -> None:
    ops.check_size(len(items := list(items)))
    array.items[:] = [coerce_item(item, array.type) for item in items]


def _resize(array: Array, size: Any) -> int:
    ops.check_size(size := coerce(size, INT))
    if size < 0:
        raise ScriptError("an array cannot have a negative size")
    added = [default_of(array.type.item) for _ in range(size - len(array))]
    _assign(array, array.items[:size] + added)
    return 0


def _erase(array: Array, item: Any) -> bool | None:
    if (index := ops.find(array, item)) >= 0:
        del array.items[index]
    return index >= 0 if array.type.name in PACKED_ITEMS else None


def _slice(array: Array, start: int, end: int | None = None) -> Array:
    first, last, _ = slice(start, end).indices(len(array))
    if first > last:
        raise ScriptError("the slice ends before it begins")
    return Array(array.items[first:last], array.type)


def _take(array: Array, index: Any) -> Any:
    return array.items.pop(position(coerce(index, INT), len(array)))


def _remove_at(array: Array, index: Any) -> None:
    _take(array, index)


def _sort(array: Array) -> None:
    kinds = set(map(type, array))
    if kinds not in ({int}, {float}, {str}, set()) or any(item != item for item in array):
        raise UnsupportedError("only arrays of one plain type are sorted")
    array.items.sort()


def _extreme(name: str, array: Array) -> Any:
    return ops.call_function(name, [array.items[0], *array]) if array.items else None


def _merge(dictionary: Dictionary, other: Dictionary, overwrite: bool = False) -> None:
    for key, value in other.items():
        if overwrite or key not in dictionary:
            ops.set_item(dictionary, key, value)


def _merged(dictionary: Dictionary, other: Dictionary, overwrite: bool = False) -> Any:
    _merge(made := ops.copy(dictionary, deep=False), other, overwrite)
    return made


def _clear(dictionary: Dictionary) -> None:
    for key in list(dictionary):
        dictionary.erase(key)


def _get(dictionary: Dictionary, key: Any, default: Any = None) -> Any:
    return ops.get_item(dictionary, key) if ops.contains(dictionary, key) else default


def _normalized(vector: Struct) -> Any:
    length = maths.length(vector.parts)
    if length:
        return ops.binary("/", vector, length)
    return vector if len(vector.parts) == 2 else default_of(Type(vector.type_name))


_COMMON: Methods = {
    "size": len,
    "is_empty": lambda container: not container,
    "has": ops.contains,
    "duplicate": lambda container, deep=False: ops.copy(container, deep),
}
_READ_ARRAY: Methods = _COMMON | {
    "get": ops.get_item,
    "front": lambda array: ops.get_item(array, 0),
    "back": lambda array: ops.get_item(array, -1),
    "find": ops.find,
    "count": lambda array, item: sum(ops.contains(Array([one], array.type), item) for one in array),
    "min": lambda array: _extreme("min", array),
    "max": lambda array: _extreme("max", array),
    "slice": _slice,
}
_CHANGE_ARRAY: Methods = {
    "append": _append,
    "push_back": _append,
    "push_front": lambda array, item: _assign(array, [item, *array]),
    "append_array": lambda array, items: _assign(array, [*array, *items]),
    "assign": _assign,
    "fill": lambda array, item: _assign(array, [item] * len(array)),
    "clear": lambda array: _assign(array, ()),
    "resize": _resize,
    "erase": _erase,
    "remove_at": _remove_at,
    "pop_at": _take,
    "pop_back": lambda array: array.items.pop() if array else None,
    "pop_front": lambda array: array.items.pop(0) if array else None,
    "reverse": lambda array: array.items.reverse(),
    "sort": _sort,
}
_READ_DICTIONARY: Methods = _COMMON | {
    "get": _get,
    "keys": Array,
    "values": lambda dictionary: Array(value for _, value in dictionary.items()),
    "merged": _merged,
}
_CHANGE_DICTIONARY: Methods = {"erase": Dictionary.erase, "clear": _clear, "merge": _merge}
_TEXT: Methods = {
    "length": len,
    "is_empty": lambda text: not text,
    "to_upper": lambda text: "".join(c.upper() if len(c.upper()) == 1 else c for c in text),
    "to_lower": lambda text: "".join(letter.lower()[0] for letter in text),
    "begins_with": str.startswith,
    "ends_with": str.endswith,
    "contains": ops.contains,
    "strip_edges": lambda text: text.strip("".join(map(chr, range(33)))),
    "to_int": lambda text: number_from_text("int", text),
    "to_float": lambda text: number_from_text("float", text),
}
_VECTOR: Methods = {
    "length": lambda a: maths.length(a.parts),
    "length_squared": lambda a: maths.dot(a.parts, a.parts),
    "dot": lambda a, b: maths.dot(a.parts, b.parts),
    "distance_to": lambda a, b: maths.length(ops.binary("-", a, b).parts),
    "distance_squared_to": lambda a, b: _VECTOR["length_squared"](ops.binary("-", a, b)),
    "normalized": _normalized,
    "direction_to": lambda a, b: _normalized(ops.binary("-", b, a)),
    "lerp": lambda *arguments: ops.call_function("lerp", arguments),
    "abs": lambda a: ops.call_function("abs", [a]),
    "floor": lambda a: ops.call_function("floor", [a]),
    "ceil": lambda a: ops.call_function("ceil", [a]),
    "round": lambda a: ops.call_function("round", [a]),
}
_CURVE: Methods = {
    "sample": lambda shape, x: curve.sample(shape.numbers, 0, coerce(x, FLOAT)),
    "sample_baked": lambda shape, x: curve.sample_baked(shape.numbers, 0, coerce(x, FLOAT)),
}

# Every method of a container that changes it, whether or not it is evaluated here.
CHANGING = frozenset(
    {*_CHANGE_ARRAY, *_CHANGE_DICTIONARY, "insert", "shuffle"}
    | {"sort_custom", "set", "get_or_add", "encode_half", "encode_float", "encode_double"}
    | {f"encode_{sign}{bits}" for sign in "su" for bits in (8, 16, 32, 64)}
)
READING = frozenset({*_READ_ARRAY, *_READ_DICTIONARY, *_TEXT, *_VECTOR, *_CURVE, "pick_random"})


def call_method(receiver: Any, name: str, arguments: Sequence[Any]) -> Any:
    methods: Methods = {}
    if isinstance(receiver, Array | Dictionary):
        is_array = isinstance(receiver, Array)
        methods = _READ_ARRAY if is_array else _READ_DICTIONARY
        if name in CHANGING:
            ops.check_writable(receiver)
            methods = _CHANGE_ARRAY if is_array else _CHANGE_DICTIONARY
    elif isinstance(receiver, str):
        methods = _TEXT
    elif isinstance(receiver, curve.Curve):
        methods = _CURVE
    elif ops.is_vector(receiver) and not receiver.type_name.endswith("i"):
        methods = _VECTOR
    elif receiver is None:
        raise ScriptError(f"{name}() is called on null")
    if name in methods:
        try:
            return methods[name](receiver, *arguments)
        except (TypeError, AttributeError, IndexError):
            pass  # the script passed arguments of another number or type than the entry takes
    raise UnsupportedError(f"this call of {type_name(receiver)}.{name}() is not evaluated")
