"""Spares a what-if the reading of rows that its edits cannot have changed.

Tuning each of 100 levels makes thousands of what-ifs, and each changes one file. The other rows are
kept only where that is certain: no code runs while the catalogs are read, and nothing that is read
refers to the edited files.
"""

from collections.abc import Iterable, Mapping
from weakref import WeakKeyDictionary

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.interpreter.script import ScriptClass
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES
from balance_lab.gamedata.address import split
from balance_lab.gamedata.catalog import Found, catalog_of, find_rows
from balance_lab.gamedata.extraction import Extraction
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.lookup import Lookup
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch


class _Kept:
    """The rows of one project, and the files that can change with no effect on any other row."""

    def __init__(self, base: Project, extraction: Extraction) -> None:
        self.extraction = extraction
        self.rows: dict[str, Found] = {}
        self.apart: set[str] = set()
        # A loader of its own, so that it knows what the catalogs alone have needed.
        project, old = Project(base.root), base.lookup.loader
        project.lookup = Lookup(loader := ProjectLoader(old.folder, old.patches, old))
        try:
            for name, source in extraction.catalogs.items():
                self.rows[name] = find_rows(project, source)
                catalog_of(project, name, source, self.rows[name])
        except BalanceLabError:  # which a what-if may mend
            return
        if all(map(_runs_no_code, loader.scripts())):
            places = [split(row.address) for rows in self.rows.values() for _, row in rows]
            self.apart = {file for file, _ in places if suffix(file) == ".tres"}
            self.apart -= {file for file, path in places if path} | loader.referred


_KEPT: WeakKeyDictionary[Project, _Kept | None] = WeakKeyDictionary()


def kept_rows(
    base: Project, edited: Project, extraction: Extraction, addresses: Iterable[str]
) -> Mapping[str, Found]:
    """The rows of each catalog in `edited`, which is `base` with new values at these addresses.

    It is empty where they all have to be read.
    """
    if base not in _KEPT:  # one what-if would not repay it
        _KEPT[base] = None
        return {}
    kept = _KEPT[base]
    if kept is None or kept.extraction is not extraction:
        kept = _KEPT[base] = _Kept(base, extraction)
    before, after = base.lookup.loader.patches, edited.lookup.loader.patches
    files = {path for path in after if after[path] is not before.get(path)}
    # The way to a value is loaded too.
    if not kept.apart.issuperset([*files, *(split(address)[0] for address in addresses)]):
        return {}
    changed = {f"{file}::" for file in files}

    def now(row: Branch) -> Branch:
        tree = edited.tree(row.address) if row.address in changed else row
        assert isinstance(tree, Branch)  # an edit changes only single values
        return tree

    return {name: [(key, now(row)) for key, row in rows] for name, rows in kept.rows.items()}


def _runs_no_code(script: ScriptClass) -> bool:
    """Whether making and filling one of its objects calls none of the game's functions."""
    members = [*script.variables.values(), *script.constants.values()]
    calls = (
        node
        for member in members
        for node in member.initializer.walk()
        if node.kind in ("call", "method", "lambda", "await")
    )
    return (
        suffix(script.path) == ".gd"
        and not any(name.startswith("_") for name in script.functions)  # the engine calls those
        and not any(one.setter.present or one.getter.present for one in script.variables.values())
        and all(one.kind == "call" and one.value in {*BUILT_IN_TYPES, "preload"} for one in calls)
        and all(map(_runs_no_code, script.classes.values()))
    )
