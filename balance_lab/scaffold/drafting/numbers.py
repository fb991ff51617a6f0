"""The numbers of a game that may tell a player how things stand, or how far a run has come."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from balance_lab.formats.gdscript import Node
from balance_lab.formats.gdscript.literals import spell
from balance_lab.gamedata.relevance import is_noise, is_play
from balance_lab.scaffold import naming
from balance_lab.scaffold.drafting.ends import NOT_THE_PLAYERS, PLAYER
from balance_lab.scaffold.drafting.source import Holder, Script, Source, phrase, stem

MAX_NUMBERS = 80
# What counts a run's progress, the likeliest first.
_STEPS = ("wave", "floor", "round", "day", "turn", "depth", "room", "time", "score", "kill", "coin")
_NO_COUNT = re.compile(r"\b(max|high|best|this|per|wait|next|count|spawn|last|delay|left|timer)\b")
_NO_STATE = {"max", "rng", "seed", "id", "index", "weight", "limit", "hi", "high"}
_LIMIT = re.compile(r"\b(max|total|count|last|final|goal|target|limit|num|to win)\b")


@dataclass(frozen=True)
class Number:
    """A variable, and how a bot reads it."""

    name: str
    owner: str
    read: str
    is_central: bool
    step: int | None  # its place among the counts of progress
    limit: str  # GDScript for what it counts up to, if that was found


def find_numbers(source: Source, central: Sequence[Script]) -> list[Number]:
    found = []
    for holder in source.holders:
        owner = phrase(stem(holder.node_script.path))
        is_central = holder.node_script in central or bool(re.fullmatch(PLAYER, owner))
        for name, member in holder.script.of_kind("var").items():
            words = [naming.singular(word) for word in naming.words(name)]
            steps = [index for index, word in enumerate(_STEPS) if word in words]
            step = steps[0] if steps and not _NO_COUNT.search(phrase(name)) else None
            step = None if NOT_THE_PLAYERS.search(owner) and "spawn" not in owner else step
            is_telling = is_play(name) or step is not None or is_central
            is_bare = not (member.children[0].value or member.children[1].present)
            may_count = _is_number(member) or (
                is_bare and name in ("score", "health", "hp", "lives")
            )
            if may_count and is_telling and not is_noise(name) and not _NO_STATE & {*words}:
                read = _read(holder, name)
                limit = "" if step is None else _limit(source, holder, name, _STEPS[step])
                found.append(Number(naming.snake(name), holder.what, read, is_central, step, limit))
    found.sort(key=lambda one: (not one.is_central and one.step is None, not is_play(one.name)))
    return found[:MAX_NUMBERS]


def _is_number(member: Node) -> bool:
    declared, first = member.children[:2]
    is_inferred = declared.value == ":=" and first.kind == "name"
    return (
        declared.value in ("int", "float")
        or first.is_number
        or (is_inferred and is_play(first.value))
    )


def _read(holder: Holder, name: str) -> str:
    return f"run.game.read({spell(holder.what)}, {spell(holder.prefix + name)})"


def _limit(source: Source, holder: Holder, counter: str, word: str) -> str:
    def is_limit(name: str) -> bool:
        words = phrase(name)
        rest = _LIMIT.sub("", words).replace("number of", "").split()
        return name != counter and words != word and list(map(naming.singular, rest)) == [word]

    for name, member in holder.script.of_kind("var").items():
        if is_limit(name) and _is_number(member):
            return _read(holder, name)
    for script in (holder.script, *source.scripts.values()):
        for name, member in script.of_kind("const").items():
            if is_limit(name) and member.children[1].is_number:
                owner = source.global_name(script) or script.tree.value
                return f"{owner}.{name}" if owner else spell(member.children[1].value)
    return ""
