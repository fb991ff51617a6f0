"""Turns a game's like resources, like scenes and tables into catalogs, and picks its levels."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.catalog import read_catalog
from balance_lab.gamedata.extraction import CatalogSource, Place, Placed
from balance_lab.gamedata.fields import rename_fields
from balance_lab.gamedata.folder import RESOURCE_SUFFIXES, SCRIPT_SUFFIXES, suffix
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.relevance import ENTITY_WORDS, is_noise, is_only_looks, is_play
from balance_lab.gamedata.shapes import is_number, is_reference
from balance_lab.gamedata.survey import Survey, exporting_classes
from balance_lab.gamedata.value import Branch, Tree, Value
from balance_lab.scaffold import naming

MAX_CATALOGS = 16
# What games call what one run plays, likeliest first.
LEVEL_WORDS = ("level", "stage", "map", "mission", "milestone", "tier", "battle", "encounter")
_NOWHERE = Place("", None)
_LEVEL_SCENE = re.compile(r"(level|stage|map|mission)[ _-]?[0-9]+", re.IGNORECASE)


@dataclass(frozen=True)
class Catalog:
    """A catalog proposed for a first plan, with the rows that it would have."""

    name: str
    sources: list[str]
    rows: Mapping[str, Branch]
    ignores_id: bool  # the rows' `id` fields are missing or alike
    scripts: frozenset[str] = frozenset()  # of its rows, and their bases
    variables: tuple[str, ...] = ()  # numbers that rows keep in scripts of their own, unexported

    @property
    def numbers(self) -> list[str]:
        """The names of its numeric fields, those about play first and those about looks last."""
        names = (name for row in self.rows.values() for name, _ in own_numbers(row))
        return sorted(dict.fromkeys(names), key=lambda name: is_noise(name) - is_play(name))


@dataclass(frozen=True)
class Levels:
    """A game's likely levels, and the catalog that holds them, if any."""

    places: Mapping[str, str]  # where each is, by its id
    catalog: str | None = None


def own_numbers(tree: Tree, path: str = "") -> Iterator[tuple[str, Value]]:
    """Those that are not another file's, each by its path with no index: `waves.count`."""
    if isinstance(tree, Value):
        if is_number(tree) and not tree.label:
            yield path, tree
    elif tree and not tree.children.keys() <= set("xyzrgba"):
        for key, child in tree.children.items():
            if not is_reference(child):
                inner = path if tree.kind == "array" else f"{path}.{key}".lstrip(".")
                yield from own_numbers(child, inner)


def find_catalogs(project: Project, found: Survey) -> tuple[list[Catalog], list[str]]:
    """The catalogs, most promising first, and the files that stand alone in their class."""
    catalogs, lone = [], []
    for kind, files in _files_by_class(project, found).items():
        name = _name_for_files(kind, files)
        if len(files) == 1 and (name, suffix(files[0])) != ("levels", ".tres"):
            lone += files
        elif catalog := _read(project, name, _patterns(project, files), len(files)):
            catalogs.append(_with_scripts(project, found, catalog))
    catalogs = [one for one in catalogs if _relevance(one, found)]
    covered = {row.address.partition("::")[0] for one in catalogs for row in one.rows.values()}
    for address, rows in found.tables.items():
        file, _, path = address.partition("::")
        is_one_table = all(row.address.startswith(address) for row in rows.values())
        if (path or suffix(file) not in SCRIPT_SUFFIXES) and is_one_table and file not in covered:
            name = _name_for_table(file, path)
            catalog = _read(project, name, [address.removeprefix("res://")], len(rows))
            if catalog and _relevance(catalog, found):
                catalogs.append(catalog)
    named: dict[str, Catalog] = {}
    for one in sorted(catalogs, key=lambda one: -_relevance(one, found))[:MAX_CATALOGS]:
        home = PurePosixPath(one.sources[0].partition("::")[0].partition("*")[0]).stem
        name = naming.unused(named, one.name, naming.snake(f"{home} {one.name}"))
        named[name] = replace(one, name=name)
    return list(named.values()), lone


def find_levels(project: Project, found: Survey, catalogs: list[Catalog]) -> Levels:
    for word in LEVEL_WORDS:
        for one in catalogs:
            if one.name == naming.plural(word):
                places = {key: row.address.removesuffix("::") for key, row in one.rows.items()}
                return Levels(places, one.name)
    scenes = [file for file in project.glob("**/*.tscn") if file not in found.aside]
    chosen = [file for file in scenes if _LEVEL_SCENE.fullmatch(PurePosixPath(file).stem)]
    chosen = chosen or [one for one in scenes if PurePosixPath(one.lower()).parent.name == "levels"]
    places = {PurePosixPath(file).stem: file for file in chosen}
    return Levels(places if len(places) == len(chosen) > 1 else {})


def _with_scripts(project: Project, found: Survey, catalog: Catalog) -> Catalog:
    uses: Counter[str] = Counter()
    for row in catalog.rows.values():
        record = project.lookup.walker.record(project.location(row.address))
        if record and (script := record.instance.script):
            uses.update({member.owner.path for member in script.members.values()})
    names = (
        one.address.partition("::")[2]
        for one in found.constants
        if uses[one.file] == 1 < len(catalog.rows) and one.address not in found.defaults
    )
    fields = {
        name: Placed(name, _NOWHERE)
        for name in names
        if name.isidentifier() and name.islower() and is_play(name)
    }
    rows = rename_fields(project, dict(catalog.rows), fields, {})
    return replace(catalog, rows=rows, scripts=frozenset(uses), variables=tuple(fields))


def _relevance(catalog: Catalog, found: Survey) -> float:
    """Zero for a table that has nothing to do with play. Data needs no telling name to count."""
    held = (one for row in catalog.rows.values() for one in own_numbers(row))
    numbers = {path for path, value in held if value.address not in found.left_out}
    words = set(map(naming.singular, naming.words(catalog.name)))
    is_entity = bool(ENTITY_WORDS & words) and not is_only_looks(catalog.name)
    is_levels = catalog.name in map(naming.plural, LEVEL_WORDS)
    plays = sum(map(is_play, numbers))
    # Scenes often share a base class, such as a trigger, that has nothing to do with their numbers.
    rows = catalog.rows.values()
    playing = sum(any(is_play(path) for path, _ in own_numbers(row)) for row in rows)
    is_data = not catalog.sources[0].endswith(".tscn")
    if not is_data:
        plays *= playing * 2 > len(rows)
        is_entity &= bool(numbers)
    has_data = is_data and not all(map(is_noise, numbers)) and not is_only_looks(catalog.name)
    if not (has_data or plays or is_levels or is_entity or not "".join(numbers).isascii()):
        return 0
    return 100 * is_levels + 3 * is_entity + min(plays, 5) + min(len(catalog.rows), 10) / 5


def _files_by_class(project: Project, found: Survey) -> dict[str, list[str]]:
    """A resource, or a scene by its root, goes under its nearest class that has other files."""
    lookup = project.lookup
    classes: dict[str, list[tuple[str, str]]] = {}
    for file in project.glob("**"):
        if suffix(file) in RESOURCE_SUFFIXES and file not in found.aside:
            with suppress(BalanceLabError, RecursionError):  # the survey reports these
                location = (
                    lookup.node(file, ".") if suffix(file) == ".tscn" else lookup.location(file)
                )
                record = lookup.walker.record(location)
                if record and not isinstance(record.instance, Unknown):
                    names = exporting_classes(record.instance.script)
                    classes[file] = [(name, suffix(file)) for name in names]
    sizes = Counter(kind for kinds in classes.values() for kind in kinds)
    nearest = {
        file: next((kind for kind in kinds if sizes[kind] > 1), kinds[0])
        for file, kinds in classes.items()
        if kinds
    }
    # Where several files are plain cards, the cards of a subclass belong with them.
    members = Counter(nearest.values())
    groups: dict[str, list[str]] = {}
    for file, own in nearest.items():
        name, _ = next((kind for kind in classes[file][::-1] if members[kind] > 1), own)
        groups.setdefault(name, []).append(file)
    return groups


def _name_for_files(kind: str, files: list[str]) -> str:
    """Their folder's name if it is a plural, such as `enemies`, and else their class's."""
    folders = {PurePosixPath(file.removeprefix("res://")).parent.name for file in files}
    folder = naming.snake(folders.pop()) if len(folders) == 1 and files[1:] else ""
    if folder not in naming.FILLER and naming.singular(folder) != folder:
        return folder
    return _plural_name(PurePosixPath(kind).stem)


def _name_for_table(file: str, path: str) -> str:
    last = re.split(r"[.:]", path)[-1]
    is_telling = set(naming.words(last)) - naming.FILLER
    return _plural_name(last if is_telling else PurePosixPath(file).stem)


def _plural_name(name: str) -> str:
    words = naming.words(name)
    return naming.plural("_".join([one for one in words if one not in naming.FILLER] or words))


def _patterns(project: Project, files: list[str]) -> list[str]:
    """Few patterns that match these files and no other, so that a new file is picked up."""
    names = [file.removeprefix("res://") for file in files]
    folders: dict[str, list[str]] = {}
    for name in names:
        folders.setdefault(posixpath.dirname(name), []).append(name)
    if pattern := _one_pattern(project, names, len(folders) > 1):
        return [pattern]
    patterns = []
    for inside in folders.values():
        pattern = _one_pattern(project, inside, False)
        patterns += [pattern] if pattern else inside
    return patterns


def _one_pattern(project: Project, names: list[str], is_deep: bool) -> str | None:
    folder = posixpath.commonpath([posixpath.dirname(name) for name in names])
    stems = [PurePosixPath(name).stem for name in names]
    start, end = _shared_start(stems), _shared_start([stem[::-1] for stem in stems])[::-1]
    for stem in ("*", f"{start}*", f"*{end}") if names[1:] else ():
        pattern = posixpath.join(folder, "**" if is_deep else "", stem + suffix(names[0]))
        with suppress(BalanceLabError):
            if set(project.glob(pattern)) == {f"res://{name}" for name in names}:
                return pattern
    return None


def _shared_start(names: list[str]) -> str:
    """With no digit at its end, so that `level_1` and `level_10` give `level_`."""
    return posixpath.commonprefix(names).rstrip("0123456789")


def _read(project: Project, name: str, sources: list[str], size: int) -> Catalog | None:
    """As the plan will read it, so that no catalog is written that would stop the plan."""
    placed = [Placed(source, _NOWHERE) for source in sources]
    for id_field in (None, False):
        with suppress(BalanceLabError):
            source = CatalogSource(placed, Placed(id_field, _NOWHERE), {}, {})
            rows = read_catalog(project, name, source)
            if len(rows) == size:
                return Catalog(name or "rows", sources, rows, id_field is False)
    return None
