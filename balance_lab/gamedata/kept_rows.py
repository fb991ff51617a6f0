"""Spares a what-if the reading of rows that its edits cannot have changed.

Tuning makes thousands of what-ifs, and each changes a number or two. All rows are kept if no edited
file was needed to read them. Otherwise no code may run while they are read. A number is then put in
wherever its resource appears, or a row that nothing refers to is read again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.interpreter.script import Instance, ScriptClass
from balance_lab.formulas.runtime.conversion import BUILT_IN_TYPES
from balance_lab.gamedata.address import split
from balance_lab.gamedata.catalog import Found, catalog_of, find_rows
from balance_lab.gamedata.extraction import Extraction
from balance_lab.gamedata.folder import suffix
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.lookup import Lookup
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Branch, Tree, Value

Route: TypeAlias = tuple[str | int, ...]  # from a row to something inside it


class _Number(NamedTuple):
    """The new value of a resource's property."""

    identity: str
    name: str | int
    value: Value


class _Kept:
    """The rows of one project, and what a change to each of its files can do to them."""

    def __init__(self, base: Project, extraction: Extraction) -> None:
        self.extraction = extraction
        self.rows: dict[str, Found] = {}
        self.apart: set[str] = set()  # the files that are one row each, and no part of any other
        # The catalog, row and route at which each resource appears, if nothing can copy from one.
        self.routes: dict[str, list[tuple[str, int, Route]]] = defaultdict(list)
        # A loader of its own, so that it knows what the catalogs alone have needed.
        project, old = Project(base.root), base.lookup.loader
        project.lookup = Lookup(loader := ProjectLoader(old.folder, old.patches, old))
        self.needed = loader.read
        try:
            for name, source in extraction.catalogs.items():
                self.rows[name] = find_rows(project, source)
                catalog_of(project, name, source, self.rows[name])
        except BalanceLabError:  # which a what-if may mend
            self.rows = {}
            return
        if not all(map(_runs_no_code, loader.scripts())):
            return
        places = [split(row.address) for rows in self.rows.values() for _, row in rows]
        self.apart = {file for file, _ in places if suffix(file) == ".tres"}
        self.apart -= {file for file, path in places if path} | loader.referred
        nodes = (node for script in loader.scripts() for node in script.node.walk())
        # As in `var hp = preload("boss.tres").hp`.
        if not any(node.kind == "call" and node.value == "preload" for node in nodes):
            for name, rows in self.rows.items():
                for index, (_, row) in enumerate(rows):
                    for identity, route in _routes(row):
                        self.routes[identity].append((name, index, route))


_KEPT: WeakKeyDictionary[Project, _Kept | None] = WeakKeyDictionary()


def kept_rows(
    base: Project, edited: Project, extraction: Extraction, addresses: Collection[str]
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
    files = {path for path in after if after[path] is not before.get(path)} & kept.needed
    rows = {name: list(found) for name, found in kept.rows.items()}
    for file, numbers in _numbers_set(base, edited, addresses).items() if kept.routes else ():
        if file in files and numbers is not None:
            files.remove(file)
            for identity, name, value in numbers:
                for catalog, index, route in kept.routes[identity]:
                    key, row = rows[catalog][index]
                    rows[catalog][index] = key, _with_value(row, (*route, name), value)
    # The way to a value is loaded too, and may run code.
    ways = {split(address)[0] for address in addresses}
    if files and not (kept.apart >= files and kept.needed >= ways):
        return {}
    changed = {f"{file}::" for file in files}

    def now(row: Branch) -> Branch:
        tree = edited.tree(row.address) if row.address in changed else row
        assert isinstance(tree, Branch)  # an edit changes only single values
        return tree

    return {name: [(key, now(row)) for key, row in found] for name, found in rows.items()}


def _numbers_set(
    base: Project, edited: Project, addresses: Iterable[str]
) -> dict[str, list[_Number] | None]:
    """By file. None for one with any other edit than of a number that a resource's line holds."""
    found: dict[str, list[_Number] | None] = {}
    for address in addresses:
        old, new = base.location(address), edited.location(address)
        number = _number_set(base, old, new)
        so_far = found.get(new.file, [])
        found[new.file] = None if number is None or so_far is None else [*so_far, number]
    return found


def _number_set(base: Project, old: Location, new: Location) -> _Number | None:
    is_number = type(old.value) is type(new.value) and type(new.value) in (int, float)
    is_in_place = old.term and not old.borrowed and old.file == new.file
    if not (is_number and is_in_place and old.resources and suffix(old.file) == ".tres"):
        return None
    identity = old.resources[-1]
    owner = base.location(f"{identity}::")
    instance = base.lookup.walker.instance(owner)
    for name, child in base.lookup.walker.children(owner).items():
        # Not a property of the engine's, such as a Curve's, which others may follow from.
        if child.term is old.term and isinstance(instance, Instance) and name in instance.members:
            return _Number(identity, name, new.as_value())
    return None


def _with_value(branch: Branch, route: Route, new: Value) -> Branch:
    key, rest = route[0], route[1:]
    child = branch.children.get(key)
    if isinstance(child, Branch):
        child = _with_value(child, rest, new)
    elif child:
        child = replace(child, value=new.value, label=new.label, spelling=new.spelling)
    else:  # a reference back to a resource on the way here has no children
        return branch
    return replace(branch, children={**branch.children, key: child})


def _routes(tree: Tree, route: Route = ()) -> Iterator[tuple[str, Route]]:
    """Each resource in a tree, by its identity."""
    if isinstance(tree, Branch):
        yield tree.identity, route
        for key, child in tree.children.items():
            yield from _routes(child, (*route, key))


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
