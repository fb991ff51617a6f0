"""What Godot does to a value that is stored in a typed variable, parameter or container."""

from collections.abc import Sequence
from typing import Any

from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.operators import to_int
from balance_lab.formulas.runtime.values import (
    PACKED_ITEMS,
    STRUCT_FIELDS,
    VARIANT,
    Array,
    Dictionary,
    NodePath,
    Object,
    ScriptError,
    StringName,
    Struct,
    Type,
    Unknown,
    type_name,
)

TEXT_TYPES = {"String": str, "StringName": StringName, "NodePath": NodePath}
# Built-in types that hold no game numbers. Their values are always unknown.
OPAQUE_TYPES = frozenset(
    {"Transform2D", "Transform3D", "Basis", "Plane", "AABB", "Projection"}
    | {"RID", "Callable", "Signal"}
)
BUILT_IN_TYPES = frozenset(
    {"bool", "int", "float", "Array", "Dictionary"}
    | {*TEXT_TYPES, *STRUCT_FIELDS, *PACKED_ITEMS, *OPAQUE_TYPES}
)


def width(struct_name: str) -> int:
    """How many numbers a vector, Color or Rect2 is written with."""
    return 4 if struct_name.startswith("Rect2") else len(STRUCT_FIELDS[struct_name])


def make_struct(name: str, numbers: Sequence[float]) -> Struct:
    """A vector, Color or Rect2 from all its numbers, held as float32 or int32."""
    count = width(name)
    if len(numbers) != count or not all(isinstance(number, int | float) for number in numbers):
        raise ScriptError(f"{name} takes {count} numbers")
    if name.startswith("Rect2"):
        vector = name.replace("Rect", "Vector")
        return Struct(name, (make_struct(vector, numbers[:2]), make_struct(vector, numbers[2:])))
    if name.endswith("i"):
        return Struct(name, tuple(_int32(number) for number in numbers))
    return Struct(name, tuple(f32(float(number)) for number in numbers))


def flat_numbers(struct: Struct) -> list[Any]:
    if isinstance(struct.parts[0], Struct):
        return [number for part in struct.parts for number in part.parts]
    return list(struct.parts)


def _int32(number: float) -> int:
    if isinstance(number, float):
        return int(number) if abs(number) < 2**31 else -(2**31)
    return (number + 2**31) % 2**32 - 2**31


def default_of(declared: Type) -> Any:
    """The value of a variable that has no initializer."""
    name = declared.name
    if name in ("Color", "Quaternion"):
        return make_struct(name, [0, 0, 0, 1])
    if name in STRUCT_FIELDS:
        return make_struct(name, [0] * width(name))
    if name == "Array" or name in PACKED_ITEMS:
        return Array((), declared)
    if name == "Dictionary":
        return Dictionary((), declared)
    if name in TEXT_TYPES:
        return TEXT_TYPES[name]()
    if name in OPAQUE_TYPES:
        return Unknown(f"a {name} is not read")
    return {"bool": False, "int": 0, "float": 0.0}.get(name)


def type_of(value: Any) -> Type:
    """The type that `:=` infers from a value."""
    if isinstance(value, Array | Dictionary):
        return value.type
    return VARIANT if value is None or isinstance(value, Unknown) else Type(type_name(value))


def coerce(value: Any, declared: Type) -> Any:
    """The value as a variable of that type holds it. Raises ScriptError where Godot refuses."""
    name = declared.name
    if name == "Variant" or isinstance(value, Unknown):
        return value
    if isinstance(value, int | float):
        if name == "int":
            return to_int(value) if isinstance(value, float) else int(value)
        if name in ("float", "bool"):
            return float(value) if name == "float" else bool(value)
    if isinstance(value, str) and name in TEXT_TYPES:
        return TEXT_TYPES[name](value)
    if name == "Color" and isinstance(value, str | int):
        return Unknown("a Color given by name or code is not read")
    if isinstance(value, Struct) and value.type_name.rstrip("i") == name.rstrip("i"):
        return value if value.type_name == name else make_struct(name, flat_numbers(value))
    if isinstance(value, Array) and (name == "Array" or name in PACKED_ITEMS):
        if value.type.name == name and declared.items in ((), value.type.items):
            return value
        return value.taint or Array((coerce_item(item, declared) for item in value), declared)
    if isinstance(value, Dictionary) and name == "Dictionary":
        if declared.items in ((), value.type.items):
            return value
        keys, items = declared.items
        pairs = ((coerce(key, keys), coerce(item, items)) for key, item in value.items())
        return value.taint or Dictionary(pairs, declared)
    if name == "Object" and (value is None or isinstance(value, Object)):
        return value
    if name == "Object" and type(value) is int and declared.script is None:
        return value  # the name is not a class, but one of the engine's enums
    raise ScriptError(f"a {type_name(value)} cannot be stored as {declared.class_name or name}")


def coerce_item(item: Any, array: Type) -> Any:
    """The item as an array of that type holds it."""
    item = coerce(item, array.item)
    if isinstance(item, Unknown):
        return item
    if array.name == "PackedFloat32Array":
        return f32(item)
    if array.name == "PackedInt32Array":
        return _int32(item)
    return item % 256 if array.name == "PackedByteArray" else item
