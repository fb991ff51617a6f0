"""Habits of a game that make its figures mislead although every run repeats."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from balance_lab.notices import Notice, notice
from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.repeat_check import is_bare, listed, places

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData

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


class Lints:
    """The notices that a game's own scripts earn. Each script is read once."""

    def __init__(self, folder: Path, names: Collection[str], bot: str) -> None:
        self._folder = folder
        self._own = [name for name in names if not _NOT_THE_GAME.search(name)]
        bot_seeds = places(folder, [name for name in names if f"res://{name}" == bot], _BOT_SEEDS)
        self._fixed_seeds = [] if bot_seeds else self._places(_FIXED_SEED)
        self._any_seeds = self._places(_ANY_SEED)
        # Beside a save, the date is for the time between sittings, which no run has.
        saving = {file for file, _ in self._places(_SAVES)}
        dates = [place for place in self._places(_DATE) if place[0] not in saving]
        self._clocks = self._places(_STOPWATCH) + dates
        self._runs_alike = False

    def _places(self, pattern: re.Pattern[bytes]) -> list[tuple[str, int]]:
        return places(self._folder, self._own, pattern)

    def see(self, records: Sequence[Record]) -> None:
        """Note whether these runs, each on a seed of its own, all ended exactly alike."""
        first = records[0]
        if len(records) >= ENOUGH_ALIKE and "won" in first and not is_bare(first):
            self._runs_alike |= all(record == first for record in records)

    @property
    def notices(self) -> list[Notice]:
        found = []
        if clocks := self._clocks:  # a wait on one that outlasts the run is the same every time
            message = (
                f"the game reads the real clock, at {listed(clocks)}. Runs go much faster than "
                "that clock, so a rule that is timed by it gives wrong figures. Add up delta, or "
                "use a Timer."
            )
            found.append(notice("REAL_CLOCK", message, *clocks[0]))
        if seeds := self._fixed_seeds:
            message = (
                f"the game sets a fixed seed, at {listed(seeds)}. Every run may then meet the same "
                f"luck, and the figures would hold for that luck alone. {_RESEED}"
            )
            found.append(notice("FIXED_SEED", message, *seeds[0]))
        elif self._runs_alike and (seeds := self._any_seeds):
            # A game without luck also plays the same run each time, so a line must set a seed too.
            message = (
                "runs ended exactly alike, so they may be one run many times over. "
                f"A seed is set at {listed(seeds)}. {_RESEED}"
            )
            found.append(notice("RUNS_ALIKE", message, *seeds[0]))
        return found


def overwritten_notices(data: "GameData") -> list[Notice]:
    return [
        notice(
            "EDIT_MAY_NOT_REACH",
            f"setting {value.address} may have no effect: {value.warning}",
            value.file,
            value.line,
        )
        for value in map(data.project.read, sorted(data.overrides))
        if value.warning
    ]
