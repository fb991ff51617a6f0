"""What follows `FILE.gd::` in an address: constants, variables, and numbers inside functions."""

import functools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.formats.csharp.values import spell as spell_csharp
from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.literals import spell
from balance_lab.formats.numbers import spell_float
from balance_lab.formulas.analysis.inputs import Formula
from balance_lab.formulas.analysis.sites import Site, sites_of
from balance_lab.formulas.analysis.static_types import Scope
from balance_lab.formulas.interpreter.calling import constant_value
from balance_lab.formulas.interpreter.csharp import CSharpClass
from balance_lab.formulas.interpreter.frame import initial_value
from balance_lab.formulas.interpreter.objects import get_property, instantiate
from balance_lab.formulas.interpreter.place import Place
from balance_lab.formulas.interpreter.script import Function, Instance, Member, ScriptClass
from balance_lab.formulas.runtime.conversion import type_of
from balance_lab.formulas.runtime.values import FLOAT, VARIANT, Type, Unknown
from balance_lab.gamedata.value import Limits, Scalar

_NAME = re.compile(r"[^.\[/#@]*")


@dataclass(frozen=True)
class ScriptValue:
    """A constant, variable or number of a script, and where it is written."""

    path: str
    value: Any
    place: Place
    type: Type = VARIANT
    limits: Limits | None = None
    labels: Mapping[str, int] = field(default_factory=dict)
    refusal: str = ""  # why it cannot be written, apart from being computed
    variable: tuple[ScriptClass, Member] | None = None  # with the class that was addressed


@dataclass(frozen=True)
class Code:
    """A function, or one expression in it."""

    script: ScriptClass  # the class that was addressed, which may have inherited the function
    prefix: str  # the function's own path
    function: Function
    site: Site | None = None

    @property
    def path(self) -> str:
        return f"{self.prefix}/{self.site.path}" if self.site else self.prefix

    @property
    def node(self) -> Node:
        return self.site.node if self.site else self.function.node


def script_roots(script: ScriptClass, prefix: str = "") -> dict[str, ScriptValue]:
    """The script's own constants, enums and variables, and those of its inner classes."""
    instance = _new_object(script) if script.variables else None
    found = [_constant(script, prefix, name) for name in (*script.constants, *script.enums)]
    found += [_variable(instance, prefix, one) for one in script.variables.values() if instance]
    roots = {one.path: one for one in sorted(found, key=lambda one: one.place.start)}
    for name, inner in script.classes.items():
        roots |= script_roots(inner, f"{prefix}{name}.")
    return roots


@functools.lru_cache(maxsize=32)
def _new_object(script: ScriptClass) -> Instance:
    """Making one for each variable would take time in the square of the script's size."""
    return instantiate(script)


def find_in_script(script: ScriptClass, path: str) -> tuple[ScriptValue, str]:
    """What the path begins with, and the steps into its value that are left."""
    holder, prefix, name, rest = _enter(script, path)
    if _function(holder, name, rest):
        code, rest = find_code(script, path)
        if rest.startswith("#"):
            number = _nth(code.node, rest, code.path, code.function.owner)
            return numbers_in(code)[number.start], ""
        return _expression(code), rest
    if name in holder.members:
        member = holder.members[name]
        found = _variable(_new_object(holder), prefix, member)
    elif holder.holder_of(name):
        found = _constant(holder, prefix, name)
    else:
        raise _no_such(holder, name)
    if not rest.startswith("#"):
        return found, rest
    number = _nth(found.place.node, rest, found.path, found.place.script)
    place = Place(found.place.script, number)
    path = f"{found.path}#{int(rest[1:])}"
    return ScriptValue(path, number.value, place, type_of(number.value)), ""


def find_code(script: ScriptClass, path: str) -> tuple[Code, str]:
    holder, prefix, name, rest = _enter(script, path)
    function = _function(holder, name, rest)
    if function is None:
        if name in holder.members or holder.holder_of(name):
            hint = "A formula is a function, or an expression in one, as in spawn/growth."
            raise BalanceLabError(f"'{name}' is not a function", file=script.path, hint=hint)
        raise _no_such(holder, name)
    rest = rest[4:] if name in holder.members else rest
    name += path[len(prefix + name) : len(path) - len(rest)]
    code = Code(holder, prefix + name, function)
    if not rest.startswith("/"):
        return code, rest
    site, rest = _find_site(code, rest[1:])
    return replace(code, site=site), rest


def numbers_in(code: Code) -> dict[int, ScriptValue]:
    """Its numbers by offset, each under the address of the outermost expression that holds it."""
    sites = [code.site] if code.site else sites_of(code.function)
    found: dict[int, ScriptValue] = {}
    for holder in (*(replace(code, site=site) for site in sites), code):
        for ordinal, number in enumerate(holder.node.numbers(), 1):
            if number.start not in found:
                is_whole = holder.node is number and holder.site and holder.site.stored_as == FLOAT
                value = float(number.value) if is_whole else number.value
                path, place = f"{holder.path}#{ordinal}", Place(code.function.owner, number)
                found[number.start] = ScriptValue(path, value, place, type_of(value))
    return found


def literal_text(place: Place, new: Scalar) -> str:
    """Code for a new value, spelled like the literal that it replaces."""
    old = place.script.text[place.start : place.end]
    if isinstance(place.script, CSharpClass):
        return spell_csharp(new, old, place.script.number_type(place.node))
    if isinstance(new, str):
        text = spell(new)
        if old.endswith("'") and not {"'", '"'} & set(new):
            text = f"'{text[1:-1]}'"
        return old[0] + text if old[0] in "&^" else text
    if isinstance(new, float) and math.isfinite(new):
        # An int literal holds a float only where the variable's type converts it.
        was_int = any(type(number.value) is int for number in place.node.numbers())
        return (
            str(int(new)) if was_int and new.is_integer() and abs(new) < 2**53 else spell_float(new)
        )
    if type(new) is int and new >= 0 and old[:2] in ("0x", "0b"):
        return old[:2] + format(new, "X" if old[1] == "x" else "b")
    return spell(new)


def _enter(script: ScriptClass, path: str) -> tuple[ScriptClass, str, str, str]:
    """Past any inner classes: the class, their names, the first name in it, and what is left."""
    prefix = ""
    while True:
        name = next(_NAME.finditer(path))[0]
        rest = path[len(name) :]
        if name not in script.classes or not rest.startswith("."):
            return script, prefix, name, rest
        script, prefix, path = script.classes[name], f"{prefix}{name}.", rest[1:]


def _function(script: ScriptClass, name: str, rest: str) -> Function | None:
    if script.is_csharp:
        return None
    if name in script.functions:
        return script.functions[name]
    if name in script.constants or name in script.enums:
        return None
    if (member := script.members.get(name)) and re.match(r"\.[gs]et(?:[/#]|\Z)", rest):
        return script.accessor(member, member.getter if rest[1] == "g" else member.setter)
    return script.function(name)


def _no_such(script: ScriptClass, name: str) -> BalanceLabError:
    names = [
        known
        for one in script.lineage
        for known in (*one.constants, *one.variables, *one.enums, *one.functions, *one.classes)
    ]
    if script.is_csharp:
        message = f"the script has no constant, field or property '{name}'"
        hint = suggest(name, (one for one in names if one != "_init"))
        return BalanceLabError(message, file=script.path, hint=f"{hint} C# methods are not read.")
    message = f"the script has no constant, variable or function '{name}'"
    return BalanceLabError(message, file=script.path, hint=suggest(name, names))


def _constant(script: ScriptClass, prefix: str, name: str) -> ScriptValue:
    holder = script.holder_of(name)
    assert holder
    value = holder.constant(name)
    if name not in holder.constants:
        node = holder.enums.get(name) or holder.classes[name].node
        return ScriptValue(prefix + name, value, Place(holder, node))
    member = holder.constants[name]
    declared = Scope(holder).declared(member.node)
    refusal = "" if member.initializer.present else "it follows from its position in the enum"
    return ScriptValue(prefix + name, value, member.place, declared, None, declared.labels, refusal)


def _variable(instance: Instance, prefix: str, member: Member) -> ScriptValue:
    """Its value in a new object, or for an `@onready` variable that of its initializer."""
    stored = instance.members.get(member.owner.backing.get(member.name, ""), member)
    if "onready" in member.annotations:
        value, place = initial_value(member), member.place
    else:
        value = get_property(instance, member.name)
        place = instance.written.get(stored.name, stored.place)
    refusal = "" if place.node is not stored.node else "the script gives it no value to change"
    path = prefix + member.name
    variable = (instance.script or member.owner, member)
    return ScriptValue(
        path, value, place, member.type, member.limits, member.labels, refusal, variable
    )


def _expression(code: Code) -> ScriptValue:
    place = Place(code.function.owner, code.node)
    hint = f"address one of its numbers, as in {code.path}#1"
    if code.site is None:
        reason = f"it is a function: call it as a formula, or {hint}"
        return ScriptValue(code.path, Unknown(reason), place, refusal=reason)
    formula = Formula(code.script, code.function, code.site, {})
    if formula.inputs:
        read = ", ".join(one.text for one in formula.inputs.values())
        reason = f"it is computed from {read}" + (f": {hint}" if code.node.numbers() else "")
        return ScriptValue(code.path, Unknown(reason), place, refusal=reason)
    declared = code.site.stored_as
    return ScriptValue(code.path, constant_value(formula), place, declared, None, declared.labels)


def _nth(node: Node, mark: str, path: str, script: ScriptClass) -> Node:
    numbers = node.numbers()
    if re.fullmatch(r"#[0-9]{1,9}", mark) and 1 <= int(mark[1:]) <= len(numbers):
        return numbers[int(mark[1:]) - 1]
    listed = ", ".join(f"#{n} is {one.value}" for n, one in enumerate(numbers[:12], 1))
    hint = f"Its numbers: {listed}." if numbers else "No number is written in it."
    raise BalanceLabError(f"{path} has no {mark}", file=script.path, line=node.line, hint=hint)


@functools.lru_cache(maxsize=32)
def _sites_by_name(function: Function) -> dict[str, list[Site]]:
    sites = sites_of(function)
    names: dict[str, list[Site]] = {}
    for site in sites:
        names.setdefault(site.name, []).append(site)
        if site.arms:
            names.setdefault(site.arms + site.name, []).append(site)
    for site in sites:
        if site.ordinal or site.arms:
            names[site.path] = [site]
        if not site.ordinal:
            names[f"{site.path}~1"] = [site]
    # An expression outside any `match` keeps its plain name whatever the arms hold.
    return names | {site.path: [site] for site in sites}


def _find_site(code: Code, path: str) -> tuple[Site, str]:
    """The site with the longest name that the path begins with."""
    sites, names = sites_of(code.function), _sites_by_name(code.function)
    path = re.sub(r'\["([\w.+-]+)"\]/', r"[\1]/", path)
    heads = (path[: end.start()] for end in re.finditer(r"[#.\[@]|\Z", path))
    matching = [head for head in heads if head in names]
    file, line = code.function.owner.path, code.function.node.line
    if not matching:
        wanted = path.partition("#")[0]
        hint = suggest(wanted, [site.path for site in sites if not site.nested])
        message = f"{code.prefix} has no expression '{wanted}'"
        raise BalanceLabError(message, file=file, line=line, hint=hint)
    name = max(matching, key=len)
    if len(names[name]) > 1:
        choices = (f"{code.prefix}/{one.path} (line {one.node.line})" for one in names[name][:12])
        message = f"'{name}' names {len(names[name])} expressions in {code.prefix}"
        raise BalanceLabError(message, file=file, line=line, hint=f"Choose: {', '.join(choices)}.")
    return names[name][0], path[len(name) :]
