"""Notices of values that the game does not play with, and of edits that a model cannot see."""

from collections import defaultdict
from collections.abc import Iterable

from balance_lab.gamedata.address import split
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.data_files import lost_keys
from balance_lab.gamedata.project import Edit, Project
from balance_lab.gamedata.relevance import is_noise
from balance_lab.gamedata.value import Overwrite
from balance_lab.lab.workspace import Workspace
from balance_lab.notices import Notice, notice


def edit_notices(project: Project, addresses: Iterable[str]) -> list[Notice]:
    """For `set`, a what-if or a knob, on either runner. Each has the place that overwrites it."""
    addresses = list(addresses)
    return [
        notice("EDIT_MAY_NOT_REACH", overwrite.of_edit(address), overwrite.file, overwrite.line)
        for address in addresses
        if (overwrite := project.overwrite(address))
    ] + lost_key_notices(project, (split(address)[0] for address in addresses))


def model_notices(workspace: Workspace, data: GameData) -> list[Notice]:
    """A model sees only what the plan reads, and only as it was loaded."""
    lost = lost_key_notices(data.project, data.files())
    return [*_unseen_overrides(workspace, data), *start_up_notices(data), *lost]


def lost_key_notices(project: Project, files: Iterable[str]) -> list[Notice]:
    """A key that is lost leaves a gap or a default, and a group passes over its row."""
    exists = project.lookup.loader.folder.exists
    return [
        notice("KEY_LOST", f"{problem.message}. {problem.hint}", problem.file, problem.line)
        for file in filter(exists, dict.fromkeys(files))
        for problem in lost_keys(project.lookup, file)
    ]


def start_up_notices(data: GameData) -> list[Notice]:
    """Of values that the running game may not keep: one for each cause."""
    read = {
        value.address: value.overwrite
        for value in data.values()
        if isinstance(value.value, int | float) and not is_noise(value.address.rpartition(":")[2])
    }
    for formula in data.formulas.values():
        read |= formula.overwritten
    changed: dict[str, list[tuple[str, Overwrite]]] = defaultdict(list)
    for address, overwrite in read.items():
        if overwrite:
            changed[overwrite.cause].append((address, overwrite))
    return [
        notice(
            "CHANGED_AT_START_UP",
            f"the plan reads {address}{f' and {len(rest)} more' if rest else ''} as loaded, "
            f"but {first}",
            first.file,
            first.line,
        )
        for (address, first), *rest in changed.values()
    ]


def _unseen_overrides(workspace: Workspace, data: GameData) -> list[Notice]:
    """Any such what-if would seem harmless."""
    if not data.overrides:
        return []
    values, edits = data.values(), data.project.edits
    read, lines = {value.address for value in values}, {(one.file, one.line) for one in edits}
    edits = [edit for edit in edits if edit.address not in read]
    # A group has many edits, and reading the game without each would take their square.
    places = {data.place(one.address) for one in values if edits and (one.file, one.line) in lines}

    def unseen(part: list[Edit]) -> list[Edit]:
        undone = {edit.address for edit in part}
        rest = {address: new for address, new in data.overrides.items() if address not in undone}
        if not part or workspace.game(rest).hash == data.hash:
            return part
        half = len(part) // 2
        return [*unseen(part[:half]), *unseen(part[half:])] if half else []

    return [
        notice(
            "EDIT_NOT_READ",
            f"setting {edit.address} changes nothing that the plan reads, so the model cannot "
            "see it. Bind it in the plan, or use the engine runner.",
            edit.file,
            edit.line,
        )
        for edit in unseen([edit for edit in edits if data.place(edit.address) not in places])
    ]
