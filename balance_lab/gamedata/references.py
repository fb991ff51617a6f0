"""Which files name each file, found in their text, so that none has to be parsed to ask."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.formats.terms import Source
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, TABLE_SUFFIXES, Folder, suffix

_CODE = (".gd", ".cs")
_STORIES_AND_MAPS = (".txt", ".xml", ".yaml", ".yml", ".dialogue", ".dtl", ".ldtk", ".tmx", ".tmj")
_SETTINGS = (".godot", ".cfg", ".toml", ".ini")
_SCANNED = (*_CODE, *RESOURCE_SUFFIXES, *TABLE_SUFFIXES, *_SETTINGS, *_STORIES_AND_MAPS)
_DECLARATION = re.compile(r'\[(?:ext_resource|gd_scene|gd_resource) (?:[^\]"\n]++|"[^"\n]*+")*+\]')
_FIELD = re.compile(r'\b(path|uid)="([^"]*)"')
_PATH = re.compile(r"""(?<=")\*?((?:res|uid)://[^"\\\n]*)|((?:res|uid)://[^"'\\\n,;]*)""")
_RELATIVE = re.compile(r"""["']([^"'\n:]+\.(?:tscn|tres|gd))["']""")
_CSHARP_USE = re.compile(
    r"(?:\bnew\s|:)\s*+(?:\w++\.)*+(\w++)|\b(\w++)\??\s++\w++\s*+(?:\{[^{}]*+\}\s*+)?=\s*+new\s*+\("
)
_PLACEHOLDER = re.compile(r"[%{]")
_OUR_RESULT = re.compile(r'"(?:game_data_hash|source_hash)"')


class Mention(NamedTuple):
    """A place where a file is named."""

    file: str
    line: int
    is_declared: bool  # as an `ext_resource`, so that the file's sections say what it is for


class References:
    """An index of the paths and the words in a project's files."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def mentions(self, path: str) -> list[Mention]:
        return self._mentions.get(path, [])

    def referrers(self, path: str) -> list[str]:
        return list(dict.fromkeys(one.file for one in self.mentions(path)))

    def computed_from(self, path: str) -> Mention | None:
        """Where code has the start of this path, as in `"res://units/%s.tscn" % name`."""
        starts = (path[:end] for end in range(len(path) - 1, len("res://") - 1, -1))
        found = (one for start in starts for one in self.mentions(start))
        own = (one for one in found if not one.file.startswith("res://addons/"))
        return next((one for one in own if suffix(one.file) != ".godot"), None)

    def scripts_with(self, word: str) -> list[str]:
        return self._words.get(word, [])

    @cached_property
    def unread_suffixes(self) -> set[str]:
        """Those of the project's files whose references cannot all be seen."""
        return {".cs", ".res", ".scn"} & set(map(suffix, self._folder.files))

    @cached_property
    def made_in_csharp(self) -> set[str]:
        """The names of the classes that C# seems to extend, or to make with `new`."""
        texts = (source.text for source in self._sources((".cs",)))
        return {"".join(names) for text in texts for names in _CSHARP_USE.findall(text)}

    @cached_property
    def _mentions(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = defaultdict(list)
        for source in self._sources(_SCANNED):
            if suffix(source.path) == ".json" and _OUR_RESULT.search(source.text):
                continue
            line, position = 1, 0
            for offset, path, uid, is_declared in sorted(_paths_in(source)):
                line, position = line + source.text.count("\n", position, offset), offset
                target = self._folder.locate(path, uid, source.path)
                for one in self._folder.sharing_uid(uid or path) or [target]:
                    found[one].append(Mention(source.path, line, is_declared))
        return found

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for source in self._sources((".gd",)):
            for word in set(re.findall(r"\w+", source.text)):
                found[word].append(source.path)
        return found

    def _sources(self, suffixes: tuple[str, ...]) -> Iterator[Source]:
        for path in self._folder.files:
            if suffix(path) in suffixes:
                with suppress(BalanceLabError):  # reported when something needs the file
                    yield self._folder.glance(path)


def _paths_in(source: Source) -> Iterator[tuple[int, str, str, bool]]:
    """Each with its offset, its uid and whether it is declared. A pattern gives its start."""
    body = 0
    if suffix(source.path) in RESOURCE_SUFFIXES:
        for heading in _DECLARATION.finditer(source.text):
            fields, body = dict(_FIELD.findall(heading[0])), heading.end()
            if "path" in fields:
                yield heading.start(), fields["path"], fields.get("uid", ""), True
    if source.text.find("://", body) >= 0:
        for found in _PATH.finditer(source.text, body):
            path, is_inside, _ = _PLACEHOLDER.split(found[1] or found[2])[0].partition("::")
            if not is_inside:  # an address, as in a parameter sheet, instantiates nothing
                yield found.start(), path, "", False
    for found in _RELATIVE.finditer(source.text) if suffix(source.path) in _CODE else ():
        yield found.start(), found[1], "", False
        # `load`, unlike `preload`, starts from the project's folder.
        yield found.start(), f"res://{_PLACEHOLDER.split(found[1])[0]}", "", False
