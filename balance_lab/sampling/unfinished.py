"""A study's log of unfinished runs, in each shape that a result gives it."""

from collections.abc import Iterable
from typing import Literal, NotRequired, TypedDict, cast

from balance_lab.errors import RunError
from balance_lab.lab.faults import cell_of
from balance_lab.lab.lab import Lab
from balance_lab.lab.study_log import Fault
from balance_lab.plan.cells import CellKey, cell_key
from balance_lab.sampling.cell_subject import cell_label


class Ending(TypedDict):
    """The runs that ended in one way without a result. The other fields are the first one's."""

    status: Literal["broken", "timed_out"]
    count: int
    message: str
    file: NotRequired[str]
    line: NotRequired[int]


class Unfinished(CellKey, Ending):
    """The runs of cells that ended in one way. The other fields are the first one's."""

    traceback: NotRequired[str]
    run: int
    replay: str


class Trouble(Ending):
    """The runs of any subject that ended in one way. The other fields are the first one's."""

    label: str
    replay: NotRequired[str]


class LostRuns(Ending):
    """The runs of careers that ended in one way. The other fields are the first one's."""

    session_id: str
    mode: str
    style: str
    input_model: str
    inputs: dict[str, str]


def unfinished_cells(lab: Lab) -> list[Unfinished]:
    return [
        cast(Unfinished, {**cell_key(cell_of(one.setup)), **_fields(one, Unfinished)})
        for one in lab.log.faults
    ]


def troubles(lab: Lab) -> list[Trouble]:
    return [
        cast(Trouble, {**_fields(one, Trouble), "label": cell_label(lab.plan, cell_of(one.setup))})
        for one in lab.log.faults
    ]


def lost_runs(lab: Lab) -> list[LostRuns]:
    return [cast(LostRuns, _fields(one, LostRuns)) for one in lab.log.faults]


def _fields(fault: Fault, shape: type) -> dict[str, object]:
    known = {
        "status": fault.status,
        "count": fault.count,
        **vars(fault.failure),
        **cell_key(cell_of(fault.setup)),
        "inputs": {name: str(value) for name, value in fault.inputs.items()},
        "run": fault.run,
        "replay": fault.replay or None,
        "traceback": fault.failure.traceback or None,
    }
    return {name: known[name] for name in shape.__annotations__ if known.get(name) is not None}


def any_broke(unfinished: Iterable[Ending]) -> bool:
    return any(entry["status"] == "broken" for entry in unfinished)


def refuse_broken(lab: Lab, opening: str = "a run broke", hint: str = "") -> None:
    """For a study that cannot go on with a broken run."""
    for fault in lab.log.faults:
        if fault.status == "broken":
            why = fault.failure
            hint = hint or fault.replay or fault.whereabouts
            raise RunError(f"{opening}: {why.message}", file=why.file, line=why.line, hint=hint)
