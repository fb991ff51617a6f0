"""Who uses each resource. An edit to one that several use changes them all."""

import re
from collections import defaultdict

from balance_lab.errors import BalanceLabError
from balance_lab.formats.resource_text import Document, Section
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.scenes import node_path

_LOAD = re.compile(r"""^[^#\n]*?load\(\s*["']([^"'\n]+)["']""", re.MULTILINE)


def find_users(loader: ProjectLoader) -> dict[str, list[str]]:
    """For each resource, the properties and scripts that refer to it."""
    users: dict[str, dict[str, None]] = defaultdict(dict)
    for path in loader.folder.glob("res://**"):
        try:
            if suffix(path) == ".gd":
                for target in _LOAD.findall(loader.source(path).text):
                    users[loader.folder.locate(target, beside=path)][path] = None
            elif suffix(path) in RESOURCE_SUFFIXES:
                document = loader.parsed(path)
                for section in document.sections:
                    for reference in section.references:
                        user = _user(document, section)
                        users[loader.target(document, reference)][user] = None
        except BalanceLabError:
            continue  # a file that cannot be read uses nothing
    return {identity: list(names) for identity, names in users.items()}


def _user(document: Document, section: Section) -> str:
    path = document.source.path
    if section.tag == "node":
        name = node_path(section)
        return path if name == "." else f"{path} (node {name})"
    return f"{path} (sub-resource {section.text('id')})" if section.tag == "sub_resource" else path


def describe(users: list[str]) -> str:
    """Their files, or where there is only one, the places in it."""
    files = list(dict.fromkeys(user.partition(" (")[0] for user in users))
    users = files if len(files) > 1 else users
    more = f" and {len(users) - 3} more" if len(users) > 3 else ""
    return ", ".join(users[:3]) + more
