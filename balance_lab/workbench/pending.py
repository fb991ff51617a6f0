"""Edits that are not written yet: a what-if, with its undo, and its conflicts with the disk."""

import hashlib
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from balance_lab.editing.set_values import SetResult, finish
from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all
from balance_lab.gamedata.groups import place_of
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar, some
from balance_lab.gamedata.value_checks import same
from balance_lab.jobs.command import Result
from balance_lab.lab.lab import Lab
from balance_lab.lab.players_file import PLAYERS_FILE
from balance_lab.views.present.fix import edits_pass
from balance_lab.workbench.listed_cells import CellName, ListedCells
from balance_lab.workbench.tasks import Task

UNDO_STEPS = 200
SAVES_PLAYERS = f"Apply also saves the players that adapted to this fix, in {PLAYERS_FILE}."


class Edit(NamedTuple):
    """A new value, with the one that was on disk when it was made."""

    old: Scalar | None
    new: Scalar
    cell: CellName | None = None  # which it follows, where its row can move in a list


Edits: TypeAlias = Mapping[str, Edit]  # by address


class PendingEdits:
    """The edits of one game. `edits` is replaced and never changed, so any thread may read it."""

    def __init__(self, edits: Edits) -> None:
        self.edits = edits
        self.cells = ListedCells()  # of the game on disk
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
        made = {
            at: Edit(project.read(at).value, new, self.cells.name_of(at))
            for at, new in values.items()
        }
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
        kept = {}
        for last, one in self.edits.items():
            at = self.cells.address_of(one.cell, last) if one.cell else last
            if not same(_value_at(project, at or last), one.new):
                kept[at or _nowhere(one)] = one
        self.edits = kept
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


def of_fix(result: Result | None) -> Edits:
    """What --write would save of a search, which may have left some levels out."""
    if not result or result["command"] not in ("tune", "bruteforce") or result["written"]:
        return {}
    found = result["edits"] if edits_pass(result) else ()
    return {one["address"]: Edit(one["old"], one["new"]) for one in found}


def players_for(lab: Lab, edits: Edits, tasks: Iterable[Task]) -> bytes | None:
    """The players that adapted to a fix, if these edits make the very game that it was tried in.

    None if the saved players are no longer those that its search began with.
    """
    for task in tasks:
        if task.adapted_players and (result := task.result) and (fix := of_fix(result)):
            tried = result.get("overrides", {}) | {at: one.new for at, one in fix.items()}
            made = {
                at: edits[at].new if at in edits else _value_at(lab.project, at) for at in tried
            }
            if edits.keys() <= tried.keys() and all(same(made[at], tried[at]) for at in tried):
                with suppress(BalanceLabError):  # their file is damaged, or a later release's
                    saved = lab.workspace.players
                    if saved and saved.digest == result["trained_players"]["hash"]:
                        return task.adapted_players
    return None


def preview(lab: Lab, edits: Edits) -> SetResult:
    """What `set` would print. `write` takes its `seal`."""
    return _finish(lab, edits, write=False)


def seal(shown: SetResult) -> str:
    return hashlib.sha256(shown["diff"].encode(errors="backslashreplace")).hexdigest()


def write(lab: Lab, edits: Edits, sealed: str, players: bytes | None) -> SetResult:
    """Only the very diff that the user was shown, and then the players that go with it."""
    if seal(preview(lab, edits)) != sealed:
        message = "the change is no longer the one that was shown, so nothing was written"
        raise BalanceLabError(message, hint="Look at the diff again.")
    written = _finish(lab, edits, write=True)
    if players:
        write_all(lab.plan.root, {PLAYERS_FILE: players})
    return written


def _nowhere(edit: Edit) -> str:
    """In place of the address of a row that is gone, which another row may have now."""
    file, _, row, column = edit.cell or ("",) * 4
    return f"{file}::(row {row}).{column}"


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
