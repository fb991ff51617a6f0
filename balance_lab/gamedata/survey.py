"""Finds a game's numbers with no plan to say where they are."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.interpreter.script import Enum, ScriptClass
from balance_lab.formulas.runtime.values import Unknown
from balance_lab.gamedata import data_files, flows
from balance_lab.gamedata.folder import SCRIPT_SUFFIXES, text_suffix
from balance_lab.gamedata.left_out import Judge, Reason
from balance_lab.gamedata.listing import with_text_numbers
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.records import Record, UnreadFile
from balance_lab.gamedata.relevance import is_entity, is_noise, relevance_score
from balance_lab.gamedata.scenes import own_sections
from balance_lab.gamedata.script_listing import Candidate, candidate_formulas
from balance_lab.gamedata.shapes import (
    AXES,
    is_long_table,
    is_number,
    is_numbers_by_name,
    is_reference,
    is_row,
    is_table,
    match_tables,
    own_fields,
)
from balance_lab.gamedata.value import Branch, Tree, Value, leaves

_PLAIN_NUMBER = re.compile(r"-?[0-9][0-9._]*")
_OUR_SHEET = re.compile(r"(?i)balance_lab sheet [0-9]|\A\W*address\W+value\b[^\n]*\n[^\n]*::")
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
    # Files, values and formulas that have no bearing on balance, by address.
    left_out: dict[str, Reason] = field(default_factory=dict)
    aside: Container[str] = ()  # every test and tool, with numbers or without

    def gist(self) -> "Survey":
        """Without what is left out."""

        def kept(tree: Tree) -> Tree:
            if isinstance(tree, Value):
                return None if is_left_out(tree.address, self.left_out) else tree
            if not tree or not tree.children:
                return tree
            children = {key: one for key, child in tree.children.items() if (one := kept(child))}
            return replace(tree, children=children) if children else None

        tables = {
            name: {key: one for key, row in rows.items() if isinstance(one := kept(row), Branch)}
            for name, rows in self.tables.items()
        }
        return replace(
            self,
            tables={name: rows for name, rows in tables.items() if rows},
            constants=[one for one in self.constants if kept(one)],
            formulas=[one for one in self.formulas if not is_left_out(one.address, self.left_out)],
        )

    def ranked_tables(self) -> dict[str, dict[str, Branch]]:
        """Those that a designer is likeliest to want come first."""
        ranks = {name: -_interest(name, rows, self.left_out) for name, rows in self.tables.items()}
        return {name: self.tables[name] for name in sorted(ranks, key=ranks.__getitem__)}

    def values(self) -> list[Value]:
        rows = (row for table in self.tables.values() for row in table.values())
        return [*(value for row in rows for value in leaves(row)), *self.constants]


def is_left_out(address: str, left_out: Container[str]) -> bool:
    return address in left_out or address.partition("::")[0] in left_out


def _interest(name: str, rows: Mapping[str, Branch], left_out: Container[str]) -> float:
    """Tables with many different numbers of their own about play come first."""
    numbers: dict[object, float] = {}
    for row in rows.values():
        # Data is there to be tuned, and a node deep in a scene is more often a part of its works.
        weight = 1 if row.address.endswith(":") and not row.address.endswith(("::", ".:")) else 3
        for path, value in own_fields(row):
            if isinstance(value, Value) and is_number(value) and not value.label:
                file = row.address.partition("::")[0]
                is_own = value.file == file or value.origin == "script_default"
                if is_own and not is_left_out(value.address, left_out):
                    score = relevance_score(f"{name} {'' if weight > 1 else file}::{name} {path}")
                    numbers[path, value.value] = weight * 3.0 ** (score - 2 * is_noise(path))
    title = re.split(r"[/:]", name)[-1]
    is_dull = "addons/" in name or is_noise(title)
    return (
        sum(numbers.values())
        * (0.1 if is_dull else 3 if is_entity(title) else 1)
        * min(len(rows), 3)
    )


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
    problems = data_files.lost_keys(project.lookup, path)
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
        self._judge = Judge(project)
        self._objects: list[tuple[list[str], Branch]] = []  # each with its classes, nearest first
        self._reported: set[str] = set()
        self._has_read = False

    def report(self, error: BalanceLabError, path: str) -> None:
        error = BalanceLabError(
            error.message, file=error.file or path, line=error.line, hint=error.hint
        )
        if str(error) not in self._reported:
            self._reported.add(str(error))
            self.found.problems.append(error)

    def read(self, path: str) -> None:
        kind, self._has_read = text_suffix(path), True
        if kind in SCRIPT_SUFFIXES:
            self._script(self.lookup.loader.script(path))
        elif kind in (".csv", ".tsv") and _OUR_SHEET.search(self.project.text(path)[:2000]):
            return
        elif kind not in (".tres", ".tscn"):
            for location in data_files.surveyed(self.lookup, path):
                self._data(self._sifted(self._tree(location), None), has_rows=kind == ".pandora")
            for problem in data_files.lost_keys(self.lookup, path):
                self.report(problem, path)
        elif not self.lookup.loader.folder.is_art(path):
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
        return with_text_numbers(self.project, self.lookup.tree(location, references=False))

    def _sifted(self, tree: Tree, script: ScriptClass | None) -> Tree:
        """`script` is that of the object itself, where it is known."""
        if not isinstance(tree, Branch) or (is_reference(tree) and not tree.children):
            return tree
        if list(tree.children) == _COLOR:
            return None
        children: dict[str | int, Tree] = {}
        for key, child in tree.children.items():
            name, kept = str(key), self._sifted(child, None)
            if kept is None:
                continue
            # A row's id is no field's name: a game may well sell a camera.
            is_field = tree.kind == "object" or (tree.kind == "dictionary" and not is_row(kept))
            owner = script.members[name].owner.path if script and name in script.members else ""
            source = flows.member(owner, name) if owner else flows.field(name)
            if tree.kind == "dictionary" or name in AXES:
                source = flows.key(name)
            if not is_field or name in AXES or self._keeps(kept, name, source, owner):
                children[key] = kept
        return replace(tree, children=children) if children else None

    def _keeps(self, tree: Tree, name: str, source: Hashable, script: str) -> bool:
        """Notes what is about looks. What is also named so is not listed at all."""
        values = list(leaves(tree))
        if not any(is_number(one) or one.value is None for one in values) and not is_noise(name):
            return True
        if not self._judge.is_looks(name, source, script, is_key=source == flows.key(name)):
            return True
        dropped = is_noise(name)
        noted = (one.address for one in values if is_number(one) or not dropped)
        self.found.left_out |= dict.fromkeys(noted, "looks")
        return not dropped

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
        if isinstance(row, Branch) and record.node_path:
            children = {
                name: child
                for name, child in row.children.items()
                if (script and name in script.members) or name == "wait_time"
            }
            row = replace(row, children=children)
        elif not script and record.native != "Curve":
            return
        row = self._sifted(row, script)
        if not isinstance(row, Branch):
            return
        if record.node_path:
            # A copy that changes nothing is already listed under the scene that it comes from.
            numbers = [value for value in leaves(row) if is_number(value) or value.value is None]
            is_copy = len(record.layers) > 1 and record.node_path != "."
            if not any(value.origin == "file" or not is_copy for value in numbers):
                return
        # A list of similar rows, such as a level's waves, reads better as a table of its own.
        lists = {name: one for name, one in row.children.items() if is_long_table(one)}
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
        root = self.lookup.with_built_tables(script)
        # A C# property and its field are one value, which goes by the name that files use.
        pairs = script.backing.items()
        twins = {field if script.members[name].exported else name for name, field in pairs}
        for name, location in self.lookup.walker.children(root).items():
            member, declared = script.members.get(str(name)), location.type.name
            if location.origin != "file" or declared in _NOT_NUMBERS or name in twins:
                continue
            is_enum = isinstance(location.value, Enum) or (location.refusal and not member)
            if location.built and isinstance(location.value, Unknown):
                why = f"code builds {name}, whose numbers are unknown: {location.value.reason}"
                self.report(location.error(why), location.file)
            if is_enum or (isinstance(location.value, Unknown) and declared not in _NUMBERS):
                continue
            tree = self._tree(location)
            if isinstance(tree, Branch) and tree.kind == "object":
                continue  # a resource has its own row, and a lone vector is a place or a size
            tree = self._sifted(tree, None)
            # A variable that starts at nothing, or that only the running game knows, is state.
            if member and not any(
                is_number(value) and (member.exported or value.value not in (0, -1))
                for value in leaves(tree)
            ):
                continue
            if not self._keeps(tree, str(name), flows.member(script.path, str(name)), script.path):
                continue
            if member and member.exported:
                self.found.defaults.add(location.address)
            self._data(tree)
        first = len(self.found.constants)
        for formula in candidate_formulas(script):
            steps = formula.address.rpartition("::")[2].split("/")
            name = next(filter(is_noise, reversed(steps)), steps[-1])
            if self._judge.is_looks(name, flows.line(script.path, formula.line), script.path):
                self.found.left_out[formula.address] = "looks"
                if is_noise(name):
                    continue
            if _PLAIN_NUMBER.fullmatch(formula.text):
                self._data(self.project.read(formula.address))
            else:
                self.found.formulas.append(formula)
        self.found.tables |= match_tables(self.found.constants[first:])

    def _data(self, tree: Tree, has_rows: bool = False) -> None:
        """Rows that have the same fields make a table. The rest are single numbers."""
        if isinstance(tree, Value):
            if is_number(tree) or tree.value is None:
                self.found.constants.append(tree)
        elif tree and (has_rows or is_table(tree)):
            rows = {str(key): row for key, row in tree.children.items() if isinstance(row, Branch)}
            self.found.tables[tree.address.removesuffix("::")] = rows
        elif tree and not tree.children.keys() <= AXES:
            if is_numbers_by_name(tree):
                self.found.tables[tree.address.removesuffix("::")] = {
                    str(key): Branch(one.address, "dictionary", {"value": one}, one.file, one.line)
                    for key, one in tree.children.items()
                    if one
                }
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
        held = [one.address for one in self.found.values()]
        held += [one.address for one in self.found.formulas]
        files = dict.fromkeys(address.partition("::")[0] for address in held)
        aside = self.found.aside = self._judge.files if self._has_read else {}
        looks = {at: why for at, why in self.found.left_out.items() if not is_left_out(at, aside)}
        self.found.left_out = {file: aside[file] for file in files if file in aside} | looks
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
