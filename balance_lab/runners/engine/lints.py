"""Habits of a game that make its figures mislead although every run repeats."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.repeat_check import is_bare, listed, places

ENOUGH_ALIKE = 10
_NOT_THE_GAME = re.compile(r"(?:^|/)(?:addons|tests?)/", re.IGNORECASE)
# A line that only prints the time does no harm.
_STOPWATCH = re.compile(rb"^(?![ \t]*print)[^#\n]*\bTime\.get_ticks_", re.MULTILINE)
_DATE = re.compile(rb"^(?![ \t]*print)[^#\n]*\bTime\.get_unix_time_from_system", re.MULTILINE)
_SAVES = re.compile(rb"\b(?:FileAccess|ConfigFile|ResourceSaver)\b")
_SETS_SEED = rb"^[^#\n]*(?:\b(?:set_)?seed\(|\.seed *=(?!=)) *"
_ANY_SEED = re.compile(_SETS_SEED + rb"(?! |randi\()", re.MULTILINE)
_FIXED_SEED = re.compile(
    _SETS_SEED + rb"(?:-?\d\w*|(?:\w+\.)*[A-Z][A-Z\d_]*)\)?[ \t\r]*(?:#|$)", re.MULTILINE
)
_BOT_SEEDS = re.compile(rb"^[^#\n]*\b(?:stream_seed|seed_generators)\(", re.MULTILINE)
_RESEED = (
    'After that line has run, have the bot call seed(run.stream_seed("luck")), or '
    "run.seed_generators(holder) for a generator of the game's own."
)


def clock_caution(folder: Path, names: Iterable[str]) -> str:
    """A wait on the real clock that outlasts the run is the same every time."""
    own = _own(names)
    # Beside a save, the date is for the time between sittings, which no run has.
    saving = {file for file, _ in places(folder, own, _SAVES)}
    dates = [place for place in places(folder, own, _DATE) if place[0] not in saving]
    if not (found := places(folder, own, _STOPWATCH) + dates):
        return ""
    return (
        f"the game reads the real clock, at {listed(found)}. Runs go much faster than that "
        "clock, so a rule that is timed by it gives wrong figures. Add up delta, or use a Timer."
    )


def seed_caution(folder: Path, names: Collection[str], bot: str) -> str:
    own = _own(names)
    bot_seeds = places(folder, [name for name in names if f"res://{name}" == bot], _BOT_SEEDS)
    if bot_seeds or not (found := places(folder, own, _FIXED_SEED)):
        return ""
    return (
        f"the game sets a fixed seed, at {listed(found)}. Every run may then meet the same luck, "
        f"and the figures would hold for that luck alone. {_RESEED}"
    )


def sameness_caution(folder: Path, names: Iterable[str], records: Sequence[Record]) -> str:
    """A game without luck also plays the same run each time, so a line must set a seed too."""
    first = records[0]
    if len(records) < ENOUGH_ALIKE or "won" not in first or is_bare(first):
        return ""
    if any(record != first for record in records):
        return ""
    if not (found := places(folder, _own(names), _ANY_SEED)):
        return ""
    return (
        f"{len(records):,} runs ended exactly alike, so they may be one run many times over. "
        f"A seed is set at {listed(found)}. {_RESEED}"
    )


def _own(names: Iterable[str]) -> list[str]:
    return [name for name in names if not _NOT_THE_GAME.search(name)]
