"""Names for what a plan reads, and how alike two names are."""

import re
from collections.abc import Container

# Words that say where or how something is kept, not what it is.
_FILLER = """
    asset assets base config content data database db def definition definitions defs game global
    globals info json list res resource resources scene scenes script scripts src stats table
    tables template tres type types
"""
FILLER = frozenset(_FILLER.split())
# Each line holds words that games use for one concept.
_SYNONYMS = """
    hp health hitpoint life
    damage dmg attack atk
    armor armour defense defence def
    cash gold money coin currency bounty reward budget
    cost price
    count amount num number quantity
    interval delay cooldown
    energy mana mp
    xp exp experience
    start starting initial
    scale multiplier mult factor
    chance probability odd
    enemy monster mob creep zombie foe
    weapon gun tower turret
    level map stage mission battle milestone tier
    unit battler character fighter hero
    skill ability action spell move
    generator producer building
    rate output production income
"""
_CANONICAL = {word: line.split()[0] for line in _SYNONYMS.splitlines() for word in line.split()}
_STOP_WORDS = FILLER | {"max", "per", "of", "point", "value", "get", "calculate", "current"}


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def snake(name: str) -> str:
    return "_".join(words(name))


def singular(word: str) -> str:
    if word.endswith("ies") and word != "zombies":
        return word[:-3] + "y"
    if word.endswith(("sses", "uses", "xes", "ches", "oes")):
        return word[:-2]
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")


def plural(name: str) -> str:
    if not name.isascii() or not name[-1:].isalpha() or singular(name) != name:
        return name
    if re.search("[^aeiou]y$", name):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh", "hero")) else "s")


def unused(taken: Container[str], *choices: str) -> str:
    """The first choice that is free, or else the last with a number."""
    names = [choice for choice in choices if choice] or ["value"]
    name, number = next((one for one in names if one not in taken), names[-1]), 1
    while name in taken:
        number += 1
        name = f"{names[-1]}_{number}"
    return name


def similarity(one: str, other: str) -> float:
    """From 0 to 1, by the words that they share. Only the same words in order give 1."""
    if snake(one) == snake(other):
        return 1.0
    plain = [{singular(word) for word in words(name)} - _STOP_WORDS for name in (one, other)]
    senses = [{_CANONICAL.get(word, word) for word in side} for side in plain]
    return 0.7 * _jaccard(*senses) + 0.2 * _jaccard(*plain)


def stands_for(wanted: str, found: str) -> float:
    """Their similarity, if the found name has the wanted head noun: `base_hp` is no `hp_scale`."""
    head = [word for word in words(wanted.partition("_per_")[0]) if word not in _STOP_WORDS][-1:]
    senses = [{_CANONICAL.get(x, x) for x in map(singular, side)} for side in (head, words(found))]
    return similarity(wanted, found) * (senses[0] <= senses[1])


def _jaccard(left: set[str], right: set[str]) -> float:
    return len(left & right) / max(len(left | right), 1)
