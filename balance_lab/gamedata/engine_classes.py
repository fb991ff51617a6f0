"""The built-in properties of Godot's own classes. `tools/engine_classes.gd` writes the table."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from balance_lab.formulas.runtime.conversion import coerce
from balance_lab.formulas.runtime.machine import f32
from balance_lab.formulas.runtime.values import ScriptError, Type, Unknown
from balance_lab.gamedata.value import Limits


@dataclass(frozen=True)
class BuiltIn:
    """A property of one of the engine's own classes."""

    type: Type
    default: str  # as a resource file would write it
    limits: Limits | None
    kind: str  # "exact", "float32", or "" where the engine does more than hold the value

    def held(self, name: str, value: Any) -> Any:
        """What the engine holds after being given this value."""
        if not self.kind:
            return Unknown(f"the engine works out {name} in a way that is not followed")
        try:
            value = coerce(value, self.type)
        except ScriptError as error:
            return Unknown(error.message)
        if isinstance(value, int | float) and self.limits and self.limits.excludes(value):
            return Unknown(f"the engine may refuse or clamp {name} = {value}")
        return f32(value) if self.kind == "float32" and isinstance(value, float) else value


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return table


@cache
def ancestry(class_name: str) -> tuple[str, ...]:
    """The class and its bases. Empty for one that is not a node or resource of Godot 4.6."""
    if class_name not in _table():
        return ()
    return (class_name, *ancestry(_table()[class_name][0]))


@cache
def is_known(class_name: str) -> bool:
    """In any letter case, as C# has `GpuParticles2D` for `GPUParticles2D`."""
    return class_name.lower() in map(str.lower, _table())


@cache
def built_ins(class_name: str) -> dict[str, BuiltIn]:
    if class_name not in _table():
        return {}
    base, own = _table()[class_name]
    return built_ins(base) | {
        name: BuiltIn(Type(type_name), default, Limits(*ends) if ends else None, kind)
        for name, (type_name, default, ends, kind) in own.items()
    }
