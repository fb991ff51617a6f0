"""Who uses each resource. An edit to one that several use changes them all."""

import re
from collections import defaultdict
from contextlib import suppress

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_text import Document, Section
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.scenes import node_path
from balance_lab.gamedata.value import some

_LOAD = re.compile(r"""^[^#\n]*?load\(\s*["']([^"'\n]+)["']""", re.MULTILINE)


class Users:
    """The properties and scripts that refer to each resource. It parses only those that may."""

    def __init__(self, loader: ProjectLoader) -> None:
        self._loader = loader
        self._in_file: dict[str, dict[str, dict[str, None]]] = {}

    def of(self, identity: str) -> list[str]:
        file = identity.partition("::")[0]
        files = self._loader.overwrites.references.referrers(file)
        if "::" in identity:
            files = [file]
        return [
            user
            for one in files
            if not one.startswith("res://addons/")
            for user in self._used_by(one).get(identity, ())
        ]

    def _used_by(self, path: str) -> dict[str, dict[str, None]]:
        if path not in self._in_file:
            loader, users = self._loader, self._in_file.setdefault(path, defaultdict(dict))
            with suppress(BalanceLabError):  # a file that cannot be read uses nothing
                if suffix(path) == ".gd":
                    for target in _LOAD.findall(loader.source(path).text):
                        users[loader.folder.locate(target, beside=path)][path] = None
                elif suffix(path) in RESOURCE_SUFFIXES:
                    document = loader.parsed(path)
                    for section in document.sections:
                        user = _user(document, section)
                        for reference in section.references:
                            users[loader.target(document, reference)][user] = None
        return self._in_file[path]


def _user(document: Document, section: Section) -> str:
    path = document.source.path
    if section.tag == "node":
        name = node_path(section)
        return path if name == "." else f"{path} (node {name})"
    return f"{path} (sub-resource {section.text('id')})" if section.tag == "sub_resource" else path


def describe(users: list[str]) -> str:
    """Their files, or where there is only one, the places in it."""
    files = list(dict.fromkeys(user.partition(" (")[0] for user in users))
    return some(files if len(files) > 1 else users)
