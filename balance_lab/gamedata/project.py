"""A Godot project, read lazily. A what-if is the same project with files patched in memory."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all
from balance_lab.formats.line_diff import unified_diff
from balance_lab.formats.terms import Source
from balance_lab.formulas.interpreter.script import Instance
from balance_lab.gamedata import editing, value_checks
from balance_lab.gamedata.address import resource_path, split, split_assignment
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.folder import Folder
from balance_lab.gamedata.loader import ProjectLoader
from balance_lab.gamedata.locations import Location
from balance_lab.gamedata.lookup import Lookup
from balance_lab.gamedata.sharing import Users, describe
from balance_lab.gamedata.value import Branch, Overwrite, Scalar, Tree, Value, leaves, some


@dataclass(frozen=True)
class Edit:
    """One changed value: its old and new content, its line, and notes for the user."""

    address: str
    old: Scalar | None  # None where it was unknown
    new: Scalar
    file: str
    line: int
    notes: tuple[str, ...]


class Project:
    """An immutable view of a Godot project. Each file is read once, when it is first needed."""

    def __init__(self, root: Path) -> None:
        self.root = Path(root)
        self.lookup = self._original = Lookup(ProjectLoader(Folder(self.root), {}))
        self._changed: dict[str, Scalar] = {}
        self._overwrites: dict[str, Overwrite | None] = {}

    def glob(self, pattern: str) -> list[str]:
        return self.lookup.loader.folder.glob(resource_path(pattern))

    def text(self, path: str) -> str:
        return self.lookup.loader.source(resource_path(path)).text

    def location(self, address: str) -> Location:
        with _within_the_stack(address):
            return self.lookup.location(address)

    def tree(self, address: str) -> Tree:
        with _within_the_stack(address):
            return self.lookup.tree(self.lookup.location(address))

    def read(self, address: str) -> Value:
        found = self.tree(address)
        if isinstance(found, Value):
            return found
        file, _ = split(address)
        if isinstance(found, Branch):
            inner = next((child.address for child in found.children.values() if child), "")
            hint = f"Go a step further, as in {inner}" if inner else ""
            message = f"{found.address.removesuffix('::')} is not a single value"
            raise BalanceLabError(message, file=found.file, line=found.line, hint=hint)
        raise BalanceLabError(f"{address} is null", file=file)

    def value(self, address: str) -> Scalar:
        found = self.read(address)
        if found.value is None:
            message = f"{found.address} is unknown: {found.reason}"
            raise BalanceLabError(message, file=found.file, line=found.line)
        return found.value

    def overwrite(self, address: str) -> Overwrite | None:
        """What may keep an edit of this value from the running game."""
        if address not in self._overwrites:
            self._overwrites[address] = self.location(address).overwrite
        return self._overwrites[address]

    def formula(
        self, at: str, shape: str | None = None, args: Mapping[str, str] | None = None
    ) -> BoundFormula:
        with _within_the_stack(at):
            script, path, owner = self.lookup.code(at)
            overwritten = partial(self.lookup.loader.overwrites.read_by, *self.lookup.owner_of(at))
            return BoundFormula(script, path, shape, args or {}, owner, overwritten)

    def from_here(self, address: str) -> str:
        """Lets a file go by its path from the working folder too, as a shell completes it."""
        file, marker, path = address.partition("::")
        with suppress(OSError, ValueError):  # not a path on this machine, or not in the project
            here, is_relative = Path(file).resolve(), not Path(file).is_absolute()
            if is_relative and ((self.root / file).exists() or file.startswith("res://")):
                return address
            found = f"res://{here.relative_to(self.root.resolve()).as_posix()}"
            if here.exists():
                return found + marker + path
            if marker and "*" in file and self.glob(found):
                if (
                    is_relative
                    and ".." not in file
                    and self.glob(file) not in ([], self.glob(found))
                ):
                    raise BalanceLabError(
                        f"'{file}' fits files from this folder, and others from the project's",
                        hint=f"Write {found} or {resource_path(file)}.",
                    )
                return found + marker + path
        return address

    def parse_assignment(self, assignment: str) -> tuple[str, Scalar]:
        """`ADDRESS=VALUE` as the address that is printed, and a value of the type held there."""
        address, text = split_assignment(assignment)
        location = self.location(self.from_here(address))
        return location.address, self.parsed(location, text)

    def parsed(self, location: Location, text: str) -> Scalar:
        new = value_checks.convert(location, value_checks.parse(location, text))
        return str(new) if isinstance(new, str) else new

    def edited(self, values: Mapping[str, Scalar]) -> "Project":
        """The project with these values. No file changes until `write`."""
        project, failures = self.try_edits(values)
        for error in failures.values():
            raise error
        return project

    def try_edits(
        self, values: Mapping[str, Scalar]
    ) -> tuple["Project", dict[str, BalanceLabError]]:
        """Like `edited`, but gives every refusal. The project is of no use if there is one."""
        with _within_the_stack("the edit"):
            outcome = editing.apply(self.lookup, values)
        project = Project(self.root)
        project.lookup, project._original = outcome.lookup, self._original
        project._changed = self._changed | outcome.changed
        return project, outcome.failures

    def with_files(self, new: Mapping[str, str], changed: Mapping[str, str]) -> "Project":
        """The project with these texts, by `res://` path. Its `edits` count from there."""
        loader, project = self.lookup.loader, Project(self.root)
        folder = loader.folder.adding(new) if new else loader.folder
        patches = {**loader.patches, **{path: Source(path, changed[path]) for path in changed}}
        lookup = Lookup(ProjectLoader(folder, patches)) if new or changed else self.lookup
        project.lookup = project._original = lookup
        return project

    @cached_property
    def patched_files(self) -> Mapping[str, bytes]:
        loader, folder = self.lookup.loader, self.lookup.loader.folder
        return {
            path.removeprefix("res://"): loader.source(path).text.encode()
            for path in sorted({*loader.patches, *folder.added})
            if path in folder.added or loader.source(path).text != folder.source(path).text
        }

    @cached_property
    def users(self) -> Users:
        return Users(self.lookup.loader)

    @cached_property
    def edits(self) -> Sequence[Edit]:
        edits = []
        for address, new in self._changed.items():
            before, after = self._original.location(address), self.lookup.location(address)
            if not value_checks.same(before.value, new):
                old, notes = before.as_value().value, tuple(self._notes(before, after))
                plain = str(new) if isinstance(new, str) else new
                edits.append(Edit(after.address, old, plain, after.file, after.line, notes))
        return edits

    def _notes(self, before: Location, after: Location) -> Iterator[str]:
        if before.addition:
            yield "This row had it from a default, and now has its own."
        elif before.origin == "script_default":
            yield "The file left this to its default, and now sets it."
        elif before.origin == "inherited" and before.file != after.file:
            yield f"This overrides {before.file}, which is unchanged."
        elif before.origin == "inherited":
            yield f"This is declared in {before.file}, so all that extend that script change."
        yield from self.reach_notes(after.address)
        if others := self._set_with(after):
            yield f"Its setter also changes {', '.join(others)}."
        if overwrite := after.overwrite:
            yield f"{overwrite.of_edit(after.address)}."
        if (unknown := after.as_value()).value is None:
            yield f"It is written, but what the game makes of it is unknown: {unknown.reason}"

    def reach_notes(self, address: str) -> list[str]:
        """Who else an edit here changes, and who it leaves as they are."""
        location, notes = self.location(address), []
        for identity in location.resources[::-1]:
            if len(users := self.users.of(identity)) > 1:
                notes = [f"This is in a shared resource: {identity} is used by {describe(users)}."]
                break
        if location.property_of and not location.overwrite:
            files = self.lookup.loader.overwrites.overriders(*location.property_of)
            if files:
                notes += [f"This is overridden in {some(files)}, where the edit changes nothing."]
        return notes

    def _set_with(self, location: Location) -> list[str]:
        """The other values of the same object that a property's setter has changed."""
        found = re.fullmatch(r"(.*[.:])(\w+)", location.address)
        if not found or not location.home:
            return []
        owner, name = found[1].removesuffix("."), found[2]
        instance = self.lookup.walker.instance(self.lookup.location(owner))
        member = isinstance(instance, Instance) and instance.members.get(name)
        if not member or not member.setter.present:
            return []
        trees = (
            side.tree(side.location(owner), references=False)
            for side in (self._original, self.lookup)
        )
        before, after = ({one.address: one.value for one in leaves(tree)} for tree in trees)
        return [
            f"{address.removeprefix(owner).lstrip('.')} from {before[address]} to {value}"
            for address, value in after.items()
            if address not in self._changed and repr(before.get(address, value)) != repr(value)
        ]

    def diff(self) -> str:
        """A unified diff of all that `write` would change."""
        folder = self.lookup.loader.folder
        return "".join(
            unified_diff(
                path, None if path in folder.added else folder.source(path).text, self.text(path)
            )
            for path in (f"res://{name}" for name in self.patched_files)
        )

    def write(self) -> None:
        """Saves every patched file, or none."""
        folder = self.lookup.loader.folder

        def check(name: str) -> None:
            if f"res://{name}" in folder.added:
                if os.path.lexists(self.root / name):
                    message = "already exists, so nothing was written"
                    raise BalanceLabError(message, file=f"res://{name}")
            elif (self.root / name).read_bytes() != folder.source(f"res://{name}").text.encode():
                raise BalanceLabError(
                    "the file changed after it was read, so nothing was written",
                    file=f"res://{name}",
                    hint="Run the command again.",
                )

        if self.patched_files:
            write_all(self.root, self.patched_files, check)


@contextmanager
def _within_the_stack(subject: str) -> Iterator[None]:
    """Nesting and chains of references each have a limit, but together can exceed the stack."""
    try:
        yield
    except RecursionError:
        raise BalanceLabError(f"{subject} is nested too deeply to read") from None
