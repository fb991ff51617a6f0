"""golden/calibration.json: the last result of `calibrate`, with the hashes that it holds for."""

import json
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict, cast

from balance_lab.errors import BalanceLabError
from balance_lab.lab.lab import Lab
from balance_lab.lab.stored import read_json, too_new
from balance_lab.notices import is_notice
from balance_lab.plan.document import listed
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.sources import hash_of
from balance_lab.studies.calibrate.cells_file import CellsFile, read_cells

RECORD_FILE = "golden/calibration.json"

_SUBJECTS = {
    "game_data_hash": "the values or formulas that the plan reads",
    "source_hash": "the game's files or the bot",
    "named_files_hash": "a file that the game names",
    "model_hash": "the model",
    "cells_hash": "the cells, their players or their tolerances",
}


class Hashes(TypedDict):
    """What a calibration holds for, besides the game's data."""

    source_hash: str
    model_hash: str
    cells_hash: str
    named_files_hash: NotRequired[str]


@dataclass(frozen=True)
class RecordStatus:
    """Whether the recorded calibration holds, and why."""

    state: Literal["holds", "missing", "unreadable", "stale", "failed"]
    detail: str

    @property
    def holds(self) -> bool:
        return self.state == "holds"


def record_status(lab: Lab) -> RecordStatus:
    """Whether the recorded calibration passed, and for the present game. It needs no Godot."""
    path = lab.plan.root / RECORD_FILE
    if not path.exists():
        return RecordStatus("missing", f"there is no {RECORD_FILE}")
    try:
        record = read_json(path, RECORD_FILE)
    except BalanceLabError as error:
        return RecordStatus("unreadable", str(error))
    if not isinstance(record, dict) or record.get("schema_version") != 1:
        cause = too_new(record) or "it is not a record of `calibrate`"
        return RecordStatus("unreadable", f"{RECORD_FILE}: {cause}")
    present = {"game_data_hash": lab.data.hash, **present_hashes(lab, read_cells(lab))}
    if "named_files_hash" not in record:  # as the first release wrote it
        del present["named_files_hash"]
    if changed := [_SUBJECTS[name] for name, now in present.items() if record.get(name) != now]:
        return RecordStatus("stale", f"changed since {RECORD_FILE}: {'; '.join(changed)}")
    if record.get("passed") is not True:
        return RecordStatus("failed", f"the calibration in {RECORD_FILE} did not pass")
    # What cast doubt on that calibration still does.
    lab.notify(*(one for one in listed(record.get("notices", [])) if is_notice(one)))
    return RecordStatus("holds", f"{RECORD_FILE} passed, for this game and this model")


def present_hashes(lab: Lab, cells: CellsFile) -> Hashes:
    asked = [[lab.setup(cell).facts for cell in cells.cells], cells.tolerances]
    engine = cast(EngineRunner, lab.workspace.local_runner("engine"))
    return Hashes(
        source_hash=engine.fingerprint(lab.data),
        named_files_hash=engine.named_files_hash(lab.data),
        model_hash=lab.workspace.local_runner("kernel").fingerprint(lab.data),
        cells_hash=hash_of([json.dumps(asked, sort_keys=True, default=dict)]),
    )
