"""What a survey takes from a file that is no script, resource or scene, and what it must miss."""

import posixpath
import re

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_text import parse_sections
from balance_lab.gamedata import settings
from balance_lab.gamedata.folder import CONFIG_SUFFIXES, DATA_SUFFIXES, RESOURCE_SUFFIXES, suffix
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.lookup import Lookup

_UNREAD = ".db .sqlite .sqlite3 .cdb .dat .json5 .jsonl .ldtk .tmx .tmj .lua"
_UNREAD_IF_USED = ".xml .yaml .yml .toml .jsonc .txt .bin .xlsx .xls .ods"
_DATA_FOLDER = re.compile(r"data|config|tables?/|db/", re.IGNORECASE)
_OF_TOOLS = "export_presets.cfg plugin.cfg setup.cfg desktop.ini tox.ini pytest.ini mypy.ini"


def surveyed(lookup: Lookup, path: str) -> list[Location]:
    """Raises for a file that may hold the game's numbers in a format that is not read."""
    kind = suffix(path)
    if kind in _UNREAD.split() or (kind in _UNREAD_IF_USED.split() and _seems_used(lookup, path)):
        hint = "Any numbers in it are missed. JSON, CSV and .cfg files are read."
        raise BalanceLabError(f"{kind} files are not read", file=path, hint=hint)
    if kind not in DATA_SUFFIXES or _is_of_a_tool(path):
        return []
    root = lookup.location(path)
    if path in (settings.PROJECT, settings.OVERRIDES):
        return settings.own_settings(root, lookup.walker)
    return list(lookup.walker.children(root).values()) if kind == ".pandora" else [root]


def lost_keys(lookup: Lookup, path: str) -> list[BalanceLabError]:
    """The stray text that Godot passes over in a settings file, a resource or a scene."""
    if suffix(path) in RESOURCE_SUFFIXES:
        strays = lookup.loader.parsed(path).strays
    elif suffix(path) in CONFIG_SUFFIXES and not _is_of_a_tool(path):
        strays = parse_sections(lookup.loader.source(path))[1]
    else:
        return []
    message = "Godot takes this text for part of the next property's name, and loses that property"
    hint = "A comment starts with ';', and a number looks like 1000 or 1.5."
    return [lookup.loader.source(path).error(message, offset, hint) for offset in strays]


def _is_of_a_tool(path: str) -> bool:
    return posixpath.basename(path).lower() in _OF_TOOLS.split()


def _seems_used(lookup: Lookup, path: str) -> bool:
    is_among_data = _DATA_FOLDER.search(posixpath.dirname(path) + "/")
    return bool(is_among_data or lookup.loader.overwrites.references.mentions(path))
