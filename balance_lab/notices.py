"""Notices: what says that a result may not mean what it seems to.

What is known to be wrong is no notice: it breaks the run, or is refused.
"""

from typing import Literal, NotRequired, TypeAlias, TypedDict, TypeGuard

# Plans name these in `allow_notices`, so a code is never renamed. docs/notices.md explains each.
Code: TypeAlias = Literal[
    "BOT_GUESSES",
    "FIXED_SEED",
    "RUNS_ALIKE",
    "REAL_CLOCK",
    "TIME_SCALE",
    "FRAME_RATE_CAPPED",
    "ASSERT_HAS_EFFECT",
    "DEBUG_BUILD",
    "NOT_RENDERED",
    "CHANGED_AT_START_UP",
    "KEY_LOST",
    "EDIT_MAY_NOT_REACH",
    "EDIT_NOT_READ",
    "EDIT_HELD_BACK",
    "INPUT_IGNORED",
    "NOTHING_CARRIED",
    "TARGET_NOT_JUDGED",
    "SKILL_INVERTED",
    "UNFINISHED_RUNS_DIFFER",
    "CELLS_TOO_CERTAIN",
    "SUBMODULE_AS_TODAY",
    "ENGINE_ERROR",
    "GODOT_VERSION",
    "LFS_POINTER",
    "WRITES_TO_PROJECT",
    "SHEET_CELLS_LINKED",
    "SHEET_OUTDATED",
    "SHEET_PART_IGNORED",
    "NOTHING_LEARNED",
    "PLAYERS_STALE",
    "PLAYERS_NOT_ADAPTED",
    "PLAYERS_DISAGREE",
    "PLAYERS_OUTPLAYED",
    "PLAYERS_UNPRACTISED",
]


class Notice(TypedDict):
    """A reason to doubt a result. The place and the cell's key are there where they apply."""

    code: str
    message: str
    file: NotRequired[str]
    line: NotRequired[int]
    session_id: NotRequired[str]
    style: NotRequired[str]
    input_model: NotRequired[str]
    loadout_id: NotRequired[str]
    mode: NotRequired[str]


def notice(code: Code, message: str, file: str | None = None, line: int | None = None) -> Notice:
    made = Notice(code=code, message=message)
    if file:
        made["file"] = file
    if line:
        made["line"] = line
    return made


def is_notice(stored: object) -> TypeGuard[Notice]:
    return isinstance(stored, dict) and all(
        isinstance(stored.get(key), str) for key in ("code", "message")
    )
