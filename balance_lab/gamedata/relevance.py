"""Guesses from a name whether it is about how a game plays or how it looks and sounds."""

import re
from functools import cache

_PLAY = """
    accuracy aggro agility ammo amount armor armour attack atk bonus bounty budget buff burn
    capacity cash chance charge charges coin coins cooldown cost crit critical currency damage
    decay def defence defense difficulty dmg dodge drop energy evasion exp experience gain gold
    growth heal health hp income knockback level life lives loot mana money mp mult multiplier
    odds penalty pierce poison power price probability rarity regen reload resist resistance
    reward score shield spawn stacks stamina strength threshold tier upgrade wave waves weight xp
    block enemy enemies production
"""
_COSMETIC = """
    align alignment alpha anchor anim animation animations arc atlas audio blink blur border
    camera color colors colour column columns coordinates cursor db debug easing editor fade flash
    flip font fps gizmo glow hover hue icon label layer layers layout margin mask modulate music
    offset opacity order outline padding parallax particle particles pitch pivot pixel pixels pos
    position px rect resolution rotation screen scroll sfx shader shadow shake sort sound spacing
    sprite texture theme tint tooltip transition tween uv version viewport volume window zoom
"""
_ENTITIES = """
    ability battle battler boss building card character encounter enemy generator hero item level
    map milestone mission monster player recipe relic skill spell stage status team tier tower
    turret unit upgrade weapon worker
"""
ENTITY_WORDS = frozenset(_ENTITIES.split())
PLAY_WORDS, COSMETIC_WORDS = frozenset(_PLAY.split()), frozenset(_COSMETIC.split())
_ONLY_COSMETIC = frozenset({"anim", "animation", "audio", "color", "font", "icon", "sfx", "tween"})
_WITH_PLURALS = PLAY_WORDS | ENTITY_WORDS | _ONLY_COSMETIC
_COSMETIC_FOLDERS = frozenset(
    {"ui", "gui", "hud", "menu", "menus", "fx", "vfx", "test", "tests", "addons"}
)


@cache
def _words(name: str) -> frozenset[str]:
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return frozenset(words | ({word.removesuffix("s") for word in words} & _WITH_PLURALS))


def is_only_looks(name: str) -> bool:
    """It has a word that no game uses for anything else."""
    return bool(_words(name) & _ONLY_COSMETIC) or name.startswith("create_timer")


def is_noise(name: str) -> bool:
    """Layout, art or sound."""
    if name.startswith("create_timer"):
        return True  # nearly always a pause for effect
    words = _words(name)
    plays = words & (PLAY_WORDS - {"level", "spawn", "enemy"})
    return bool(words & _ONLY_COSMETIC or (words & COSMETIC_WORDS and not plays))


def is_play(name: str) -> bool:
    return bool(_words(name) & PLAY_WORDS)


def is_entity(name: str) -> bool:
    """A kind of thing that games keep a table of."""
    return bool(_words(name) & ENTITY_WORDS)


def relevance_score(address: str) -> int:
    """Higher for what is likelier to matter to balance."""
    file, _, path = address.partition("::")
    is_cosmetic = bool(_words(file) & (_COSMETIC_FOLDERS | COSMETIC_WORDS))
    return 2 * bool(_words(path) & PLAY_WORDS) + bool(_words(file) & PLAY_WORDS) - 2 * is_cosmetic
