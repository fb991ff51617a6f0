"""What harness/profiler.gd has measured of a run, read into plain figures."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from balance_lab.runners.engine.drawing import RENAMED
from balance_lab.runners.engine.process import HARNESS_FOLDER

# As Godot's local debugger prints each function.
_FUNCTION = re.compile(
    r"^\d+:(?P<file>res://.*)::(?P<line>\d+)::(?P<name>.*)\n"
    r"total: \S+ %\s+self: (?P<seconds>[\d.e+-]+)/\S+ %\s+tcalls: (?P<calls>\d+)",
    re.MULTILINE,
)


class Timed(NamedTuple):
    """One function. Its time includes the engine's functions that it calls, but not a script's."""

    file: str
    line: int
    name: str
    seconds: float
    calls: int
    can_be_skipped: bool  # by the `drawing` shortcut


class Profile(NamedTuple):
    """Where one run's time went."""

    parts: Mapping[str, float]  # seconds, which add up to the run's
    functions: list[Timed]  # the game's and the bot's, the costliest first
    nodes: list[tuple[float, int]]  # by the seconds of play
    crowd: Counter[str]  # scenes, scripts and classes, when there were about the most nodes
    loads: Counter[str]  # how often each file was read from the disk
    is_cut_short: bool


def profile_of(measured: Mapping[str, Any]) -> Profile:
    found = [
        Timed(
            one["file"],
            int(one["line"]),
            RENAMED.sub("_draw", one["name"]),
            float(one["seconds"]),
            int(one["calls"]),
            bool(RENAMED.search(one["name"])),
        )
        for one in _FUNCTION.finditer("\n".join(measured["printed"]))
        if f"/{HARNESS_FOLDER}/" not in one["file"]
    ]
    switched = {(one.file, one.name) for one in found if one.can_be_skipped}
    own = [one for one in found if one.can_be_skipped or (one.file, one.name) not in switched]
    return Profile(
        {name: microseconds / 1e6 for name, microseconds in measured["parts"].items()},
        sorted(own, key=lambda one: -one.seconds),
        [(time, count) for time, count in measured["nodes"]],
        Counter({kind: n for kind, n in measured["crowd"].items() if HARNESS_FOLDER not in kind}),
        Counter({file: n for file, n in measured["loads"].items() if "://." not in file}),
        measured["cut_short"],
    )
