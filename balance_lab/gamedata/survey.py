"""Finds a game's numbers with no plan to say where they are."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.interpreter.script import Enum, ScriptClass
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata.folder import TABLE_SUFFIXES, suffix
from balance_lab.gamedata.loader import NOT_READ
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.records import Record, UnreadFile
from balance_lab.gamedata.relevance import is_noise
from balance_lab.gamedata.scenes import own_sections
from balance_lab.gamedata.script_listing import Candidate, candidate_formulas
from balance_lab.gamedata.value import Branch, Tree, Value, leaves

_PLAIN_NUMBER = re.compile(r"-?[0-9][0-9._]*")
_NUMBERS = ("int", "float")
_COLOR = ["r", "g", "b", "a"]
_NOT_NUMBERS = ("String", "StringName", "NodePath", "bool", "Object", "Color", "Callable", "Signal")


@dataclass
class Survey:
    """The tables, numbers and formulas found in a game without a plan."""

    tables: dict[str, dict[str, Branch]] = field(default_factory=dict)  # rows by id
    constants: list[Value] = field(default_factory=list)  # numbers that belong to no table
    defaults: set[str] = field(default_factory=set)  # those of them that files may override
    formulas: list[Candidate] = field(default_factory=list)
    problems: list[BalanceLabError] = field(default_factory=list)

    def values(self) -> list[Value]:
        rows = (row for table in self.tables.values() for row in table.values())
        return [*(value for row in rows for value in leaves(row)), *self.constants]


def is_number(value: Value) -> bool:
    return type(value.value) in (int, float)


def survey(project: Project, files: Iterable[str]) -> Survey:
    surveyor = _Surveyor(project)
    for path in files:
        try:
            surveyor.read(path)
        except BalanceLabError as error:
            surveyor.report(error, path)
        except RecursionError:
            surveyor.report(BalanceLabError("it is nested too deeply to read"), path)
    return surveyor.finish()


def file_problems(project: Project, path: str) -> list[BalanceLabError]:
    """What the engine passes over in a resource or scene that it loads."""
    loader = project.lookup.loader
    document = loader.document(path)
    problems = [
        document.source.error(
            "Godot takes this text for part of the next property's name, and loses that property",
            offset,
            "A comment starts with ';', and a number looks like 1000 or 1.5.",
        )
        for offset in document.strays
    ]
    for section in document.sections:
        for reference in section.references:
            try:
                if reference.kind == "ExtResource":
                    loader.check_uid(document, reference)
                    loader.require(document, reference)
            except BalanceLabError as error:
                problems.append(error)
    return problems


class _Surveyor:
    """A builder of a survey, file by file."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.lookup = project.lookup
        self.found = Survey()
        self._objects: list[tuple[list[str], Branch]] = []  # each with its classes, nearest first
        self._reported: set[str] = set()

    def report(self, error: BalanceLabError, path: str) -> None:
        error = BalanceLabError(
            error.message, file=error.file or path, line=error.line, hint=error.hint
        )
        if str(error) not in self._reported:
            self._reported.add(str(error))
            self.found.problems.append(error)

    def read(self, path: str) -> None:
        kind = suffix(path)
        if kind in NOT_READ:
            raise BalanceLabError(NOT_READ[kind])
        if kind == ".gd":
            self._script(self.lookup.loader.script(path))
        elif kind in TABLE_SUFFIXES:
            self._data(self._tree(self.lookup.location(path)))
        elif kind in (".tres", ".tscn"):
            for problem in file_problems(self.project, path):
                self.report(problem, path)
            if kind == ".tres":
                self._object(self.lookup.location(path))
            else:
                self._scene(path)
            for name, section in self.lookup.loader.document(path).internals.items():
                if section.text("type") == "GDScript" and section.properties:
                    self._script(self.lookup.loader.script(f"{path}::{name}"))

    def _tree(self, location: Location) -> Tree:
        return _without_noise(self.lookup.tree(location, references=False))

    def _scene(self, path: str) -> None:
        nodes = self.lookup.loader.scene(path)
        for name in own_sections(nodes, self.lookup.loader.document(path)).values():
            if nodes[name].native == "Timer" or nodes[name].assignment("script"):
                self._object(self.lookup.node(path, name))

    def _object(self, location: Location) -> None:
        record = self.lookup.walker.record(location)
        assert record is not None
        if isinstance(record.instance, Unknown):
            if not isinstance(record.instance, UnreadFile):  # which is reported by itself
                self.report(location.error(record.instance.reason), location.file)
            return
        self._report_ignored(record)
        script = record.instance.script
        row = self._tree(location)
        if not isinstance(row, Branch):
            return
        if record.node_path:
            children = {
                name: child
                for name, child in row.children.items()
                if (script and name in script.members) or name == "wait_time"
            }
            row = replace(row, children=children)
            # A copy that changes nothing is already listed under the scene that it comes from.
            numbers = [value for value in leaves(row) if is_number(value) or value.value is None]
            is_copy = len(record.layers) > 1 and record.node_path != "."
            if not any(value.origin == "file" or not is_copy for value in numbers):
                return
        elif not script and record.native != "Curve":
            return
        # A list of similar rows, such as a level's waves, reads better as a table of its own.
        lists = {name: one for name, one in row.children.items() if _is_long_table(one)}
        row = replace(row, children={k: one for k, one in row.children.items() if k not in lists})
        for inner in lists.values():
            self._data(inner)
        if any(leaves(row)):
            fallback = (script.name or script.path) if script else record.native
            self._objects.append((exporting_classes(script) or [fallback], row))

    def _report_ignored(self, record: Record) -> None:
        for document, entry in record.ignored:
            # A node has built-in properties that come and go, such as theme overrides.
            is_stale = record.native == "Resource" or entry.name in record.instance.members
            if is_stale and isinstance(entry.term.value, int | float) and entry.name.isidentifier():
                why = "no variable of this name and type exists at this point"
                problem = document.source.error(f"Godot ignores {entry.name}: {why}", entry.start)
                self.report(problem, document.source.path)

    def _script(self, script: ScriptClass) -> None:
        root = self.lookup.location(f"{script.path}::")
        for name, location in self.lookup.walker.children(root).items():
            member, declared = script.members.get(str(name)), location.type.name
            if location.origin != "file" or is_noise(str(name)) or declared in _NOT_NUMBERS:
                continue
            is_enum = isinstance(location.value, Enum) or (location.refusal and not member)
            if is_enum or (isinstance(location.value, Unknown) and declared not in _NUMBERS):
                continue
            tree = self._tree(location)
            if isinstance(tree, Branch) and tree.kind == "object":
                continue  # a resource has its own row, and a lone vector is a place or a size
            # A variable that starts at nothing, or that only the running game knows, is state.
            if member and not any(
                is_number(value) and (member.exported or value.value not in (0, -1))
                for value in leaves(tree)
            ):
                continue
            if member and member.exported:
                self.found.defaults.add(location.address)
            self._data(tree)
        for formula in candidate_formulas(script):
            if any(map(is_noise, formula.address.rpartition("::")[2].split("/"))):
                continue
            if _PLAIN_NUMBER.fullmatch(formula.text):
                self._data(self.project.read(formula.address))
            else:
                self.found.formulas.append(formula)

    def _data(self, tree: Tree) -> None:
        """Rows that have the same fields make a table. The rest are single numbers."""
        if isinstance(tree, Value):
            if is_number(tree) or tree.value is None:
                self.found.constants.append(tree)
        elif tree and _is_table(tree):
            rows = {str(key): row for key, row in tree.children.items() if isinstance(row, Branch)}
            self.found.tables[tree.address.removesuffix("::")] = rows
        elif tree and not tree.children.keys() <= {"x", "y", "z"}:
            for child in tree.children.values():
                self._data(child)

    def finish(self) -> Survey:
        """An object goes in the table of its nearest class that has other objects too."""
        sizes = Counter(name for classes, _ in self._objects for name in classes)
        groups: dict[str, list[Branch]] = {}
        for classes, row in self._objects:
            name = next((name for name in classes if sizes[name] > 1), classes[0])
            groups.setdefault(name, []).append(row)
        tables = {name: _by_short_name(rows) for name, rows in groups.items()}
        self.found.tables = tables | self.found.tables
        return self.found


def exporting_classes(script: ScriptClass | None) -> list[str]:
    """The script and its bases, as far as they export anything of their own."""
    owners = [one.owner for one in script.members.values() if one.exported] if script else []
    return list(dict.fromkeys(owner.name or owner.path for owner in reversed(owners)))


def _by_short_name(rows: list[Branch]) -> dict[str, Branch]:
    def short(row: Branch) -> str:
        file, _, node = row.address.partition("::")
        name = posixpath.basename(file)
        return name if node in ("", ".:") else f"{name}::{node[:-1]}"

    counts = Counter(short(row) for row in rows)
    return {
        short(row)
        if counts[short(row)] == 1
        else row.address.removeprefix("res://").rstrip(":"): row
        for row in rows
    }


def _is_long_table(tree: Tree) -> bool:
    return isinstance(tree, Branch) and len(tree.children) > 2 and _is_table(tree)


def _is_table(branch: Branch) -> bool:
    rows = [row for row in branch.children.values() if isinstance(row, Branch)]
    if not 2 <= len(rows) == len(branch.children) or any(row.kind == "array" for row in rows):
        return False
    fields = Counter(name for row in rows for name in row.children)
    if fields.keys() <= {"x", "y", "z"}:
        return False
    alike = sum(count for count in fields.values() if count > 1) * 2 > fields.total()
    return alike and any(is_number(value) for value in leaves(branch))


def _without_noise(tree: Tree) -> Tree:
    if not isinstance(tree, Branch):
        return tree
    if list(tree.children) == _COLOR:
        return None
    # A row's id is no field's name: a game may well sell a camera.
    children = {
        key: kept
        for key, child in tree.children.items()
        if _is_row(child) or not is_noise(str(key))
        if (kept := _without_noise(child)) is not None
    }
    return replace(tree, children=children) if children else None


def _is_row(tree: Tree) -> bool:
    return isinstance(tree, Branch) and tree.kind == "dictionary"
