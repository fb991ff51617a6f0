"""Which values a command is about: those that the user names, the plan's, or a survey's."""

import hashlib
import json
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata import data_files
from balance_lab.gamedata.address import split
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, SCRIPT_SUFFIXES, suffix
from balance_lab.gamedata.groups import is_group, matches
from balance_lab.gamedata.listing import formulas_at, values_at
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.survey import Survey, file_problems, survey
from balance_lab.gamedata.value import Branch, Value, leaves
from balance_lab.lab.documents import GameHeader
from balance_lab.lab.lab import Lab


@dataclass
class Selection:
    """The values that a command's targets name."""

    project: Project
    is_named: bool  # some target is a file or an address
    is_tables: bool = False  # every target is the name of a table
    named: list[Value] = field(default_factory=list)  # all that is in the files and addresses given
    surveyed: Survey = field(default_factory=Survey)  # the gist of folders, patterns and classes

    def gist(self) -> "Selection":
        """Without what the survey leaves out."""
        return replace(self, surveyed=self.surveyed.gist())

    def tables(self) -> dict[str, dict[str, Branch]]:
        """The survey's, and the rows that lie inside what is named."""
        named = {one.address for one in self.named}
        files = dict.fromkeys(one.address.partition("::")[0] for one in self.named)
        tables = self.surveyed.ranked_tables()
        for name, rows in survey(self.project, files).tables.items():
            inside = {
                key: row
                for key, row in rows.items()
                if all(one.address in named or "#" in one.address for one in leaves(row))
            }
            if inside:
                tables[name] = tables.get(name, {}) | inside
        return tables

    def values(self) -> list[Value]:
        return list({one.address: one for one in (*self.named, *self.surveyed.values())}.values())


def plan_reads_values(lab: Lab) -> bool:
    wanted = lab.plan.extraction
    params = wanted.params
    return bool(
        lab.plan.model or wanted.catalogs or wanted.formulas or params.sources or params.addresses
    )


def select(lab: Lab, targets: Sequence[str]) -> Selection:
    project = lab.project.edited(lab.overrides)
    files: list[str] = [] if targets else project.glob("**")
    folder = project.lookup.loader.folder
    addresses, classes = [], []
    for target in map(project.from_here, targets):
        file, _ = split(target)
        if "::" in target or folder.exists(folder.listed_as(file)):
            addresses.append(target)
        elif found := project.glob(file) or project.glob(posixpath.join(file, "**")):
            files += found
        elif "/" in target or "." in target or "*" in target:
            known = project.glob("**")
            raise BalanceLabError(
                f"nothing in the project matches '{target}'", hint=suggest(file, known)
            )
        else:
            classes.append(target)
    selection = Selection(project, bool(addresses), surveyed=survey(project, dict.fromkeys(files)))
    gist = selection.surveyed.gist()
    if targets and not gist.values() and not gist.formulas:  # it is what was asked for
        selection.surveyed.left_out = {}
    if classes:
        selection.is_tables = len(classes) == len(targets)
        _add_tables(selection, classes)
    for address in addresses:
        if is_group(project, address):
            found_at = (project.tree(one.address) for one in matches(project, address))
            selection.named += [value for tree in found_at for value in leaves(tree)]
            continue
        formulas = formulas_at(project, address)
        selection.surveyed.formulas += formulas
        selection.surveyed.left_out.pop(folder.listed_as(split(address)[0]), None)
        selection.named += values_at(project, address, formulas)
        if suffix(file := folder.listed_as(split(address)[0])) in RESOURCE_SUFFIXES:
            selection.surveyed.problems += file_problems(project, file)
        else:
            selection.surveyed.problems += data_files.lost_keys(project.lookup, file)
    return selection


def _add_tables(selection: Selection, names: list[str]) -> None:
    tables = survey(selection.project, selection.project.glob("**")).tables
    by_lower = {short_title(name).lower(): name for name in tables}
    by_lower |= {name.lower(): name for name in tables}
    for name in names:
        if name.lower() not in by_lower:
            raise BalanceLabError(
                f"no file, folder or table is named '{name}'",
                hint=suggest(name, map(short_title, tables)),
            )
        selection.surveyed.tables[by_lower[name.lower()]] = tables[by_lower[name.lower()]]


def short_title(table: str) -> str:
    """A surveyed table's name, as short as a target can give it."""
    name = table.removeprefix("res://")
    return PurePosixPath(name).stem if name.endswith(SCRIPT_SUFFIXES) else name


def header_over(lab: Lab, command: str, content: Iterable[object]) -> GameHeader:
    """The first fields of a result that reads values of its own choice, not a plan's."""
    return lab.header(command, hashlib.sha256(json.dumps(list(content)).encode()).hexdigest())
