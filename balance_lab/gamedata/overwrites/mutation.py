"""A change to a property, or to something further inside it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.gamedata.value import Overwrite


class Mutation(NamedTuple):
    """An overwrite, with the steps from a value to the part of it that is overwritten."""

    steps: tuple[str | int, ...]  # "" may be any
    overwrite: Overwrite


# By the node's path (or "") and the property's name. Each is a set that keeps its order.
Changes: TypeAlias = dict[tuple[str, str], dict[Mutation, None]]
Mutations: TypeAlias = dict[str, Changes]  # by the object's file


def doubts_of(script: ScriptClass, name: str) -> tuple[Mutation, ...]:
    """What a C# script's own code may do to one of its variables."""
    doubts = script.doubts.get(name, ())
    return tuple(
        Mutation(one.steps, Overwrite(one.cause, one.file, one.line, replaces=False))
        for one in doubts
    )


def mutations_within(mutations: tuple[Mutation, ...], step: str | int) -> tuple[Mutation, ...]:
    """Those that bear on the value one step further in."""
    return tuple(
        Mutation(steps[1:], overwrite)
        for steps, overwrite in mutations
        if not steps or step == "" or steps[0] in ("", step)
    )


def overwrite_by(mutations: Iterable[Mutation]) -> Overwrite | None:
    """The gravest of those that bear on the value itself, with the live addresses of all."""
    found = [overwrite for steps, overwrite in mutations if not steps]
    if not found:
        return None
    gravest = max(found, key=lambda one: (one.is_certain, one.replaces, bool(one.live)))
    live = (address for one in found if one.replaces for address in one.live)
    return replace(gravest, live=tuple(dict.fromkeys(live)))
