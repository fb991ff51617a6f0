"""Where the time of one run in Godot goes."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Literal, TypedDict, get_args

from balance_lab.errors import BalanceLabError, RunError, check_count
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import CAMPAIGN, CellKey, cell_key
from balance_lab.runners.base import Status
from balance_lab.sampling.batching import Request, batch_of
from balance_lab.sampling.subject import MAX_RUNS
from balance_lab.studies.one_cell import one_cell
from balance_lab.studies.profile.advice import advice_for

Part = Literal["start", "ticks", "physics", "process", "between"]

DEFAULT_SECONDS, MAX_SECONDS = 60, 3600
MAX_ROWS = 100


class FramePart(TypedDict):
    """A part of each frame, or the start. See docs/engine.md."""

    part: Part
    seconds: float


class ScriptTime(TypedDict):
    """The time of all a script's functions."""

    file: str
    seconds: float


class FunctionTime(ScriptTime):
    """With the engine's functions that it calls, but not those of scripts."""

    line: int
    function: str
    calls: int


class NodeCount(TypedDict):
    """The nodes, in the tree or not, at a second of play."""

    time: float
    nodes: int


class Crowd(TypedDict):
    """A scene, script or class, and how many there were when the nodes were near their most."""

    kind: str
    count: int


class ProfileResult(PlayHeader, CellKey):
    """Where the time of one run in Godot went. Its times are measured, so they never repeat."""

    run: int
    seconds: float
    cut_short: bool  # by `max_seconds`
    parts: list[FramePart]
    scripts: list[ScriptTime]
    functions: list[FunctionTime]
    node_counts: list[NodeCount]
    crowd: list[Crowd]
    advice: list[str]


@study
def profile(
    lab: Lab,
    run: int = 0,
    *,
    level: str | int | None = None,
    style: str | None = None,
    input: str | None = None,
    loadout: str | None = None,
    mode: str = CAMPAIGN,
    max_seconds: int = DEFAULT_SECONDS,
) -> ProfileResult:
    """Time one run of the real game, with no shortcut, for `max_seconds` of real time at most.

    The cell is chosen as for `replay`.
    """
    check_count("max_seconds", max_seconds, MAX_SECONDS)
    if not isinstance(run, int) or not 0 <= run < MAX_RUNS:
        raise BalanceLabError(f"a run is a number from 0 to {MAX_RUNS - 1:,}, not '{run}'")
    lab = replace(lab, asked_runner="engine")
    cell = one_cell(lab, level, style, input, loadout, mode)
    batch = batch_of(lab, [Request(cell, lab.setup(cell), range(run, run + 1))], "signoff")
    with lab.monitor.task(f"Profiling, for {max_seconds} s at most"):
        story = lab.tell(batch, profile_seconds=max_seconds)
    if (found := story.profile) is None or story.outcomes.status[0] == Status.BROKEN:
        why = story.outcomes.failures[0]
        raise RunError(f"the run broke: {why.message}", file=why.file, line=why.line)

    scripts = defaultdict[str, float](float)
    for one in found.functions:
        scripts[one.file] += one.seconds
    step = math.ceil(len(found.nodes) / MAX_ROWS)
    return {
        **lab.play_header("profile"),
        **cell_key(cell),
        "run": run,
        "seconds": sum(found.parts.values()),
        "cut_short": found.is_cut_short,
        "parts": [{"part": name, "seconds": found.parts.get(name, 0.0)} for name in get_args(Part)],
        "scripts": [
            ScriptTime(file=file, seconds=scripts[file])
            for file in sorted(scripts, key=scripts.__getitem__, reverse=True)[:MAX_ROWS]
        ],
        "functions": [
            FunctionTime(
                file=one.file,
                line=one.line,
                function=one.name,
                calls=one.calls,
                seconds=one.seconds,
            )
            for one in found.functions[:MAX_ROWS]
        ],
        "node_counts": [NodeCount(time=at, nodes=n) for at, n in found.nodes[::-step][::-1]],
        "crowd": [Crowd(kind=kind, count=n) for kind, n in found.crowd.most_common(MAX_ROWS)],
        "advice": list(advice_for(found)),
    }
