"""A model sees only what the plan reads, and only as it was loaded. These say where that bites."""

from collections import defaultdict

from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Value
from balance_lab.lab.workspace import Workspace
from balance_lab.notices import Notice, notice


def model_notices(workspace: Workspace, data: GameData) -> list[Notice]:
    return [*_unseen_overrides(workspace, data), *start_up_notices(data)]


def start_up_notices(data: GameData) -> list[Notice]:
    """Of values that the running game may not keep: one for each place that changes some."""
    changed: dict[str, list[Value]] = defaultdict(list)
    for value in data.values():
        if value.warning and isinstance(value.value, int | float):
            changed[value.warning].append(value)
    return [
        notice(
            "CHANGED_AT_START_UP",
            f"the plan reads {first.address}{f' and {len(rest)} more' if rest else ''} as loaded, "
            f"but {warning}",
            first.file,
            first.line,
        )
        for warning, (first, *rest) in changed.items()
    ]


def _unseen_overrides(workspace: Workspace, data: GameData) -> list[Notice]:
    """Any such what-if would seem harmless."""
    read = {value.address for value in data.values()} if data.overrides else set()
    return [
        notice(
            "EDIT_NOT_READ",
            f"setting {edit.address} changes nothing that the plan reads, so the model cannot "
            "see it. Bind it in the plan, or use the engine runner.",
            edit.file,
            edit.line,
        )
        for edit in data.project.edits
        if edit.address not in read
        and workspace.game({k: v for k, v in data.overrides.items() if k != edit.address}).hash
        == data.hash
    ]
