"""Operators, indexing and built-in functions on any values."""

import math
import re
from collections.abc import Sequence
from typing import Any

from balance_lab.formulas.runtime import library
from balance_lab.formulas.runtime.conversion import coerce, coerce_item, make_struct
from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.operators import position
from balance_lab.formulas.runtime.values import (
    FLOAT,
    INT,
    STRUCT_FIELDS,
    Array,
    Container,
    Dictionary,
    NodePath,
    Object,
    ScriptError,
    Struct,
    Type,
    Unknown,
    UnsupportedError,
    check_contents,
    first_unknown,
    strict_key,
    trusted,
    type_name,
)

MAX_ITEMS = 100_000
_FORMAT = re.compile(r"%(0?\d{0,2})(\.\d)?(.)", re.DOTALL)


def known(value: Any) -> Any:
    if isinstance(found := trusted(value), Unknown):
        error = UnsupportedError(found.reason)
        error.unknown = found
        raise error
    return value


def fully_known(value: Any) -> Any:
    known(first_unknown(value))
    return value


def check_size(size: int) -> None:
    if size > MAX_ITEMS:
        raise UnsupportedError(f"it builds an array or text longer than {MAX_ITEMS:,}")


def check_writable(container: Container) -> None:
    if container.read_only:
        raise UnsupportedError("it changes a constant table, or one that others share")


def truth(value: Any) -> bool:
    if isinstance(value, Struct):
        blank = (0, 0, 0, 1) if value.type_name in ("Color", "Quaternion") else None
        return value.parts != blank if blank else any(map(truth, value.parts))
    return bool(value)


def apply(
    name: str,
    signatures: Sequence[library.Signature],
    arguments: Sequence[Any],
    *leading: Any,
    convert: bool = True,
) -> Any:
    """Call the signature that fits the arguments."""
    types = [type_name(argument) for argument in arguments]
    if (signature := library.pick(signatures, types, convert)) is None:
        error = ScriptError if set(types) <= {"int", "float", "bool", "Nil"} else UnsupportedError
        raise error(f"cannot apply '{name}' to ({', '.join(types)})")
    if tuple(types) != signature.parameters:
        pairs = zip(arguments, signature.parameters, strict=True)
        arguments = [coerce(argument, Type(wanted)) for argument, wanted in pairs]
    return signature.function(*leading, *arguments)


def unary(operator: str, value: Any) -> Any:
    if operator == "not":
        return not truth(value)
    if is_vector(value):
        return make_struct(value.type_name, [unary(operator, part) for part in value.parts])
    return apply(operator, library.OPERATORS[f"unary {operator}"], [value], convert=False)


def binary(operator: str, left: Any, right: Any) -> Any:
    if operator in ("in", "not in"):
        return contains(right, left) == (operator == "in")
    if not isinstance(left, int | float) or not isinstance(right, int | float):
        if operator in ("==", "!="):
            return _equal(left, right) == (operator == "==")
        if isinstance(left, str):
            return _on_text(operator, left, right)
        if operator == "+" and isinstance(left, Array) and type_name(left) == type_name(right):
            check_size(len(left) + len(right))
            return Array([*left, *right], left.type if left.type == right.type else None)
        if operator in ("+", "-", "*", "/", "%") and Struct in (type(left), type(right)):
            return _on_structs(operator, left, right)
    return apply(operator, library.OPERATORS[operator], [left, right], convert=False)


def is_vector(value: Any) -> bool:
    return isinstance(value, Struct) and value.type_name.startswith("Vector")


def _equal(left: Any, right: Any) -> bool:
    both_text = isinstance(left, str) and isinstance(right, str)
    if type_name(left) != type_name(right) and None not in (left, right) and not both_text:
        raise ScriptError(f"cannot compare {type_name(left)} with {type_name(right)}")
    if left is None or right is None:
        return left is right
    return strict_key(fully_known(left)) == strict_key(fully_known(right))


def _on_text(operator: str, left: str, right: Any) -> Any:
    if operator == "%":
        return _format(left, list(right) if isinstance(right, Array) else [right])
    if isinstance(right, str) and NodePath not in (type(left), type(right)):
        check_size(len(left) + len(right))
        if operator == "+":
            return left + right
        if operator in ("<", ">", "<=", ">=") and type(left) is type(right) is str:
            return library.OPERATORS[operator][0].function(left, right)
    raise UnsupportedError(f"cannot apply '{operator}' to ({type_name(left)}, {type_name(right)})")


def _format(template: str, items: list[Any]) -> str:
    def fill(found: re.Match[str]) -> str:
        width, digits, letter = found.groups("")
        if found[0] == "%%":
            return "%"
        if not items or letter not in "sdf" or (letter != "f" and digits):
            raise UnsupportedError(f"the format '{found[0]}' is not evaluated")
        item = known(items.pop(0))
        if letter == "s":
            return to_text(item).rjust(int(width or 0))
        return format(coerce(item, INT if letter == "d" else FLOAT), width + digits + letter)

    text = _FORMAT.sub(fill, template)
    if items:
        raise ScriptError("the format has too few placeholders")
    check_size(len(text))
    return text


def _on_structs(operator: str, left: Any, right: Any) -> Struct:
    struct, other = (left, right) if isinstance(left, Struct) else (right, left)
    name = struct.type_name
    scales = operator == "*" or (operator in "/%" and struct is left)
    if type_name(other) == name:
        parts = other.parts
    elif scales and type(other) in (int, float):
        if isinstance(other, float):
            name = name.rstrip("i")
            if operator == "/" and other == 0 and name != struct.type_name:
                raise ScriptError("division by zero")
            struct = coerce(struct, Type(name))
        parts = make_struct(name, [other] * len(struct.parts)).parts if is_vector(struct) else ()
    else:
        parts = ()
    if not parts or not (is_vector(struct) or name == "Color"):
        raise UnsupportedError(f"'{operator}' on {name} and {type_name(other)} is not evaluated")
    pairs = zip(struct.parts, parts, strict=True)
    return make_struct(name, [binary(operator, a, b) for a, b in pairs])


def contains(container: Any, item: Any) -> bool:
    if isinstance(container, Dictionary):
        return _dictionary_key(container, item) in container
    if isinstance(container, Array):
        return find(container, item) >= 0
    if isinstance(container, str) and isinstance(item, str):
        return bool(item) and item in container
    raise UnsupportedError(f"'in' on a {type_name(container)} is not evaluated")


def find(array: Array, item: Any) -> int:
    wanted = strict_key(coerce_item(fully_known(item), array.type))
    keys = [strict_key(one) for one in fully_known(array)]
    return keys.index(wanted) if wanted in keys else -1


def _dictionary_key(dictionary: Dictionary, key: Any) -> Any:
    return coerce(fully_known(key), dictionary.type.item)


def _index(key: Any, size: int) -> int:
    if type(key) not in (int, float):
        raise ScriptError(f"a {type_name(key)} is not an index")
    return position(coerce(key, INT), size)


def _field(struct: Struct, key: Any) -> int:
    if not isinstance(key, str):
        return _index(key, len(struct.parts))
    if key not in STRUCT_FIELDS[struct.type_name]:
        raise UnsupportedError(f"{struct.type_name}.{key} is not evaluated")
    return STRUCT_FIELDS[struct.type_name].index(key)


def get_item(container: Any, key: Any) -> Any:
    """`container[key]` or `container.key`. The result may be an Unknown."""
    if isinstance(container, Dictionary):
        if (key := _dictionary_key(container, key)) not in container:
            raise ScriptError(f"the dictionary has no key {key!r}")
        return container[key]
    if isinstance(container, Array):
        return container.items[_index(key, len(container))]
    if isinstance(container, Struct):
        return container.parts[_field(container, key)]
    if isinstance(container, str):
        return container[_index(key, len(container))]
    what = "null" if container is None else f"a {type_name(container)}"
    raise ScriptError(f"{key!r} is read from {what}")


def set_item(container: Any, key: Any, value: Any) -> Any:
    """Change a container, or make a changed copy of a vector. Returns it."""
    if isinstance(container, Struct):
        parts = list(container.parts)
        index = _field(container, key)
        parts[index] = coerce(known(value), Type(type_name(parts[index])))
        if isinstance(parts[0], Struct):
            return Struct(container.type_name, tuple(parts))
        return make_struct(container.type_name, parts)
    if not isinstance(container, Array | Dictionary):
        raise ScriptError(f"cannot set {key!r} on a {type_name(container)}")
    check_writable(container)
    if isinstance(container, Array):
        container.items[_index(key, len(container))] = coerce_item(value, container.type)
    else:
        typed = container.type.items
        container[_dictionary_key(container, key)] = coerce(value, typed[1]) if typed else value
    return container


def copy(value: Any, deep: bool, read_only: bool = False) -> Any:
    if deep:
        check_contents(value)
    return _copy(value, deep, read_only)


def _copy(value: Any, deep: bool, read_only: bool) -> Any:
    if not isinstance(value, Array | Dictionary) or value.taint:
        return value
    if read_only and type(value) in (Array, Dictionary) and value.read_only:
        return value  # nothing can tell it from a copy

    def inner(item: Any) -> Any:
        return _copy(item, deep, read_only) if deep else item

    made: Container
    if isinstance(value, Array):
        made = Array(map(inner, value), value.type)
    else:
        made = Dictionary(((key, inner(item)) for key, item in value.items()), value.type)
    made.read_only = read_only
    return made


def items_of(iterable: Any) -> Sequence[Any]:
    """What `for` visits."""
    if type(iterable) is int:
        return range(iterable)
    if isinstance(iterable, float) and math.isfinite(iterable):
        check_size(math.ceil(iterable))
        return [float(step) for step in range(math.ceil(iterable))]
    if isinstance(iterable, Array):
        return iterable.items
    if isinstance(iterable, Dictionary | str):
        return list(iterable)
    raise UnsupportedError(f"a loop over a {type_name(iterable)} is not evaluated")


def range_of(arguments: Sequence[Any]) -> range:
    bounds = [coerce(argument, INT) for argument in arguments]
    if not 1 <= len(bounds) <= 3 or bounds[2:] == [0]:
        raise ScriptError("range() takes one to three numbers, and a step that is not zero")
    return range(*bounds)


def to_text(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "<null>"}[value]
    # Godot prints about 14 digits and no exponent; short numbers come out as in Python.
    is_short = isinstance(value, float) and len(repr(value)) < 14 and "e" not in repr(value)
    if isinstance(value, int | str) or (is_short and repr(value) != "-0.0"):
        return str(value)
    raise UnsupportedError(f"how Godot prints this {type_name(value)} is not evaluated")


def call_function(name: str, arguments: Sequence[Any]) -> Any:
    """One of the pure built-in functions in PURE_FUNCTIONS."""
    first = arguments[0] if arguments else None
    if name in library.SELECTORS:
        steps = library.selector_steps(name, len(arguments))
        if steps is None or not all(type(argument) in (int, float) for argument in arguments):
            raise UnsupportedError(f"{name}() is evaluated only on two or more numbers")
        for operator, argument in zip(steps, arguments[1:], strict=True):
            first = argument if binary(operator, first, argument) else first
        return first
    if name == "str":
        check_size(len(text := "".join(map(to_text, arguments))))
        return text
    if name == "range":
        check_size(len((numbers := range_of(arguments))[: MAX_ITEMS + 1]))
        return Array(numbers)
    if name == "len" and isinstance(first, Array | Dictionary | str):
        return len(first)
    if name == "is_instance_valid":
        return isinstance(first, Object)
    if name == "typeof" and type_name(first) in TYPE_NUMBERS:
        return TYPE_NUMBERS[type_name(first)]
    if name in ("abs", "sign", "floor", "ceil", "round") and is_vector(first):
        assert isinstance(first, Struct)
        return make_struct(first.type_name, [call_function(name, [part]) for part in first.parts])
    if name == "lerp" and is_vector(first) and len(arguments) == 3:
        weight = f32(coerce(arguments[2], FLOAT))
        return binary("+", first, binary("*", binary("-", arguments[1], first), weight))
    return apply(name, library.FUNCTIONS.get(name, []), arguments)


TYPE_NUMBERS = {"Nil": 0, "bool": 1, "int": 2, "float": 3, "String": 4, "Vector2": 5}
TYPE_NUMBERS |= {"Object": 24, "Dictionary": 27, "Array": 28}
PURE_FUNCTIONS = frozenset(
    {*library.FUNCTIONS, *library.SELECTORS, "str", "range", "len", "is_instance_valid", "typeof"}
)
