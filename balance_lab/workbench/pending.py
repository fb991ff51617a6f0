"""Edits that are not written yet: a what-if, with its undo, and its conflicts with the disk."""

import hashlib
import json
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from balance_lab.editing.set_values import SetResult, finish
from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.groups import place_of
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar, some
from balance_lab.gamedata.value_checks import same
from balance_lab.lab.lab import Lab

UNDO_STEPS = 200


class Edit(NamedTuple):
    """A new value, with the one that was on disk when it was made."""

    old: Scalar | None
    new: Scalar


Edits: TypeAlias = Mapping[str, Edit]  # by address


class PendingEdits:
    """The edits of one game. `edits` is replaced and never changed, so any thread may read it."""

    def __init__(self, edits: Edits) -> None:
        self.edits = edits
        self.conflicts: Mapping[str, Scalar | None] = {}  # what the disk has in place of `old`
        self.edited: Project | None = None  # the game with `values`, if there are any
        self.problem: BalanceLabError | None = None  # why the game on disk does not take them
        self.undone: list[Edits] = []
        self.earlier: deque[Edits] = deque(maxlen=UNDO_STEPS)

    @property
    def values(self) -> dict[str, Scalar]:
        """The what-if. An edit that is in conflict is no part of it."""
        return {at: one.new for at, one in self.edits.items() if at not in self.conflicts}

    def set(self, project: Project, values: Mapping[str, Scalar]) -> None:
        """All of them or, if the game refuses one, none."""
        made = {at: Edit(project.read(at).value, new) for at, new in values.items()}
        # A shared resource has an address by each route to it, and the newest edit counts.
        places = {_place(project, at) for at in values} if self.values.keys() - values else set()
        routes = {at for at in self.values.keys() - values if _place(project, at) in places}
        kept = {at: one for at, one in self.edits.items() if at not in routes}
        standing = {at: one for at, one in self.values.items() if at not in routes}
        edited = project.edited(standing | dict(values))
        self._step(kept | made)
        self.follow(project, edited)

    def discard(self, project: Project, addresses: Iterable[str]) -> None:
        gone = set(addresses)
        self._step({at: one for at, one in self.edits.items() if at not in gone})
        self.follow(project)

    def undo(self, project: Project) -> None:
        if self.earlier:
            self.undone.append(self.edits)
            self.edits = self.earlier.pop()
            self.follow(project)

    def redo(self, project: Project) -> None:
        if self.undone:
            self.earlier.append(self.edits)
            self.edits = self.undone.pop()
            self.follow(project)

    def follow(self, project: Project, edited: Project | None = None) -> None:
        """Drop the edits that the disk has by now, and find those that it has moved under."""
        on_disk = {address: _value_at(project, address) for address in self.edits}
        self.edits = {at: one for at, one in self.edits.items() if not same(on_disk[at], one.new)}
        self.conflicts = conflicts(project, self.edits)
        self.edited = self.problem = None
        try:
            self.edited = (edited or project.edited(self.values)) if self.values else None
        except BalanceLabError as error:
            self.problem = error

    def _step(self, edits: Edits) -> None:
        if edits != self.edits:
            self.earlier.append(self.edits)
            self.edits, self.undone = edits, []


def conflicts(project: Project, edits: Edits) -> dict[str, Scalar | None]:
    on_disk = {address: _value_at(project, address) for address in edits}
    return {at: now for at, now in on_disk.items() if repr(now) != repr(edits[at].old)}


def preview(lab: Lab, edits: Edits) -> SetResult:
    """What `set` would print. `write` takes its `seal`."""
    return _finish(lab, edits, write=False)


def seal(shown: SetResult) -> str:
    return hashlib.sha256(shown["diff"].encode(errors="backslashreplace")).hexdigest()


def write(lab: Lab, edits: Edits, sealed: str) -> SetResult:
    """Only the very diff that the user was shown."""
    if seal(preview(lab, edits)) != sealed:
        message = "the change is no longer the one that was shown, so nothing was written"
        raise BalanceLabError(message, hint="Look at the diff again.")
    return _finish(lab, edits, write=True)


def as_overrides(values: Mapping[str, Scalar]) -> list[str]:
    """As they would follow `--set`."""
    return [f"{address}={_typed(value)}" for address, value in values.items()]


def _typed(value: Scalar) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    return value if value and value == value.strip().strip('"') else f'"{value}"'


def _finish(lab: Lab, edits: Edits, *, write: bool) -> SetResult:
    if moved := conflicts(lab.project, edits):
        message = f"{some(list(moved))} changed on disk meanwhile, so nothing was written"
        raise BalanceLabError(message, hint="Keep your value, or take the one on disk.")
    values = {address: one.new for address, one in edits.items()}
    return finish(lab, "set", lab.project.edited(values), values, write)


def _place(project: Project, address: str) -> Hashable:
    return place_of(project, project.location(address))


def _value_at(project: Project, address: str) -> Scalar | None:
    try:
        return project.read(address).value
    except BalanceLabError:  # its file or its row is gone
        return None
