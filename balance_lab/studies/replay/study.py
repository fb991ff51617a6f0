"""One run of one cell, told as a timeline."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Literal, NamedTuple, NotRequired, TypedDict, cast

import numpy as np

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.faults import replay_command
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import CAMPAIGN, Cell, CellKey, cell_key, choose
from balance_lab.runners.base import Outcomes, Status
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block, Request, batch_of
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.judging import require_reported
from balance_lab.sampling.map_range import MapPicture, map_picture
from balance_lab.sampling.notable_runs import PICKS, Pick
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import grow
from balance_lab.sampling.subject import MAX_RUNS, Subject, asked_sizes
from balance_lab.sampling.unfinished import Unfinished, unfinished_cells
from balance_lab.studies.one_cell import one_cell

PHASES: tuple[Phase, ...] = ("search", "confirm", "signoff")


class Note(TypedDict):
    """One line of a run's timeline."""

    time: float | None
    text: str


class Picked(TypedDict):
    """How the run was chosen."""

    rank: Literal["worst", "median", "best", "lowest", "highest"]
    metric: NotRequired[str]  # that it is the lowest or highest in
    among: int  # finished runs, and of those the ones that reported the metric


class Extreme(NamedTuple):
    """A request for the run with the lowest or the highest value of a metric."""

    rank: Literal["lowest", "highest"]
    metric: str


class RunFailure(TypedDict):
    """Why the run broke."""

    message: str
    file: str | None
    line: int | None
    traceback: str


class ReplayResult(PlayHeader, CellKey):
    """One run, told as a timeline."""

    run: int
    run_seed: str  # a signed 64-bit number, which many JSON readers would round
    replay: str
    picked: NotRequired[Picked]
    status: Literal["won", "lost", "timed_out", "broken"]
    grade: NotRequired[int]
    time: NotRequired[float]
    metrics: dict[str, float]
    tags: dict[str, str]
    failure: NotRequired[RunFailure]
    timeline: list[Note]
    maps: NotRequired[list[MapPicture]]  # those that it reported
    unfinished: list[Unfinished]  # among the runs that were played to choose this one


@study
def replay(
    lab: Lab,
    run: int | str = "median",
    *,
    level: str | int | None = None,
    style: str | None = None,
    input: str | None = None,
    loadout: str | None = None,
    mode: str = CAMPAIGN,
    runs: int | None = None,
    phase: str = "signoff",
    reaction_scale: float = 1.0,
    fps: int | None = None,
    watch: bool = False,
) -> ReplayResult:
    """Tell the run of this number, or the "worst", "median" or "best" of the first `runs`.

    "min:METRIC" and "max:METRIC" pick the run with the lowest and the highest value of a metric.
    An axis that is not given takes the plan's first entry, and the style is "average".
    """
    cell = one_cell(lab, level, style, input, loadout, mode)
    known_phase = cast(Phase, choose("phase", phase, PHASES)[0])
    lab = replace(lab, reaction_scale=reaction_scale)
    if watch and lab.runner_name != "engine":
        raise BalanceLabError("a model has no window to watch", hint="Add --runner engine.")
    with nullcontext(lab) if fps is None else lab.at_fps(fps) as playing:
        return _replay(playing, cell, known_phase, _read_run(run), runs, watch)


def _replay(
    lab: Lab, cell: Cell, phase: Phase, asked: int | Pick | Extreme, runs: int | None, watch: bool
) -> ReplayResult:
    picked = None
    if isinstance(asked, int):
        number = asked
    elif isinstance(asked, Extreme):
        number, picked = _pick_extreme(lab, cell, phase, asked, runs)
    else:
        number, picked = _pick(lab, cell, phase, asked, runs)
    unfinished = unfinished_cells(lab)
    batch = batch_of(lab, [Request(cell, lab.setup(cell), range(number, number + 1))], phase)
    with lab.monitor.task("Replaying"):
        story = lab.tell(batch, watch=watch)

    result: ReplayResult = {
        **lab.play_header("replay"),
        **cell_key(cell),  # type: ignore[typeddict-item]
        "run": number,
        "run_seed": str(batch.seeds[0]),
        "replay": replay_command(lab, lab.data, cell, phase, number),
        "status": "broken",
        "metrics": {},
        "tags": {},
        "timeline": [Note(time=finite(float(time)), text=text) for time, text in story.notes],
        "unfinished": unfinished,
    }
    if picked:
        result["picked"] = picked
    _add_outcome(result, story.outcomes)
    return result


def _read_run(run: int | str) -> int | Pick | Extreme:
    end, _, metric = (part.strip() for part in str(run).partition(":"))
    if metric and end.lower() in ("min", "max"):
        return Extreme("lowest" if end.lower() == "min" else "highest", metric)
    text = str(run).strip().lower()
    if text.isdecimal() and len(text) < 20 and int(text) < MAX_RUNS:
        return int(text)
    if text in PICKS:
        return text
    raise BalanceLabError(
        "a run is worst, median, best, min:METRIC, max:METRIC or a number from 0 to "
        f"{MAX_RUNS - 1:,}, not '{run}'",
        hint=suggest(text, PICKS) if text.isalpha() else "",
    )


def _pick(
    lab: Lab, cell: Cell, phase: Phase, rank: Pick, runs: int | None
) -> tuple[int, Picked | None]:
    """Where no run finished, the first one shows why."""
    # Nothing is judged, so a faulty target must not hide the run.
    subject = CellSubject.of(lab.plan, cell).varied(None, {})
    sample: Sample[Subject] = Sample(lab, [subject], phase)
    grow(sample, asked_sizes([subject], runs), f"Finding the {rank} run")
    tally = sample.tallies[subject]
    notable = tally.ranking.notable()
    return (notable[rank], Picked(rank=rank, among=tally.finished)) if notable else (0, None)


def _pick_extreme(
    lab: Lab, cell: Cell, phase: Phase, asked: Extreme, runs: int | None
) -> tuple[int, Picked | None]:
    """Of equal runs, the first. Where no run finished, the first one shows why."""
    sign = 1.0 if asked.rank == "lowest" else -1.0
    picked, reported = Picked(rank=asked.rank, metric=asked.metric, among=0), set[str]()
    leaders: list[tuple[float, int]] = []  # of each block

    def collect(block: Block[CellSubject]) -> None:
        finished = block.outcomes.status == Status.FINISHED
        for name, column in block.outcomes.numbers.items():
            rows = np.flatnonzero(finished & ~np.isnan(column))
            if len(rows):
                reported.add(name)
            if len(rows) and name == asked.metric:
                row = int(rows[np.argmin(sign * column[rows])])
                leaders.append((sign * column[row], block.first_run + row))
                picked["among"] += len(rows)

    subject = CellSubject.of(lab.plan, cell).varied(None, {})
    sizes = {subject: asked_sizes([subject], runs)[subject]}
    grow(Sample(lab, sizes, phase, collect=collect), sizes, f"Finding the {asked.rank} run")
    if not reported:
        return 0, None
    require_reported("metric", asked.metric, reported)
    return min(leaders)[1], picked


def _add_outcome(result: ReplayResult, outcomes: Outcomes) -> None:
    if maps := outcomes.maps.get(0):
        result["maps"] = list(map(map_picture, maps))
    if outcomes.status[0] == Status.BROKEN:
        why = outcomes.failures[0]
        result["failure"] = RunFailure(
            message=why.message, file=why.file, line=why.line, traceback=why.traceback
        )
        return
    if outcomes.status[0] == Status.TIMED_OUT:
        result["status"] = "timed_out"
        return
    result["status"] = "won" if outcomes.won[0] else "lost"
    if outcomes.grade is not None:
        result["grade"] = int(outcomes.grade[0])
    if outcomes.time is not None and (time := finite(float(outcomes.time[0]))) is not None:
        result["time"] = time
    for name, column in sorted(outcomes.metrics.items()):
        if (value := finite(float(column[0]))) is not None:
            result["metrics"][name] = value
    result["tags"] = {name: tags[0] for name, tags in sorted(outcomes.tags.items()) if tags[0]}
