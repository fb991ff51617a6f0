"""`set`: change values in the game's files."""

from collections.abc import Iterable, Mapping

from balance_lab.editing.selection import header_over
from balance_lab.gamedata.assignments import resolve
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar, in_json
from balance_lab.lab.documents import GameHeader, MadeEdit
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.model_notices import edit_notices


class SetResult(GameHeader):
    """The edits of `set`. `game_data_hash` covers the values asked for, as they are now held."""

    edits: list[MadeEdit]
    diff: str
    written: bool


@study
def set_values(lab: Lab, values: Mapping[str, Scalar] | Iterable[str]) -> SetResult:
    """Give `{address: value}`, or `ADDRESS=VALUE` texts. All are written, or none.

    An address may be a group, and `*=`, `/=`, `+=` or `-=` makes an edit relative.
    """
    lab.refuse_what_ifs("set")
    wanted = resolve(lab.project, values, last_wins=False)
    lab.notify(*wanted.notices)
    return finish(lab, "set", lab.project.edited(wanted.values), wanted.values, write=True)


def finish(
    lab: Lab, command: str, edited: Project, addresses: Iterable[str], write: bool
) -> SetResult:
    held = [[value.address, value.value] for value in map(edited.read, addresses)]
    edits = [
        MadeEdit(
            address=edit.address,
            old=in_json(edit.old),
            new=edit.new,
            file=edit.file,
            line=edit.line,
            notes=list(edit.notes),
        )
        for edit in edited.edits
    ]
    lab.notify(*edit_notices(edited, (edit.address for edit in edited.edits)))
    result: SetResult = {
        **header_over(lab, command, held),
        "edits": edits,
        "diff": edited.diff(),
        "written": write and bool(edited.patched_files),
    }
    if write:
        edited.write()
    return result
