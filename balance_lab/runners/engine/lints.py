"""Habits of a game that make its figures mislead although every run repeats."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from balance_lab.notices import Code, Notice, notice
from balance_lab.runners.engine.asserts import Asserts
from balance_lab.runners.engine.records import Record
from balance_lab.runners.engine.repeat_check import listed
from balance_lab.runners.engine.script_text import code_of, line_at
from balance_lab.runners.engine.stand_ins import EXPORTED_NAMES

MAX_DOUBTS = 10
# A line that only prints the time does no harm.
_STOPWATCH = re.compile(rb"^(?![ \t]*print).*\bTime\.get_ticks_", re.MULTILINE)
_DATE = re.compile(rb"^(?![ \t]*print).*\bTime\.get_unix_time_from_system", re.MULTILINE)
_SAVES = re.compile(rb"\b(?:FileAccess|ConfigFile|ResourceSaver)\b")
_SETS_SEED = rb"(?:\b(?:set_)?seed\(|\.seed *=(?!=)) *"
_FIXED_SEED = re.compile(
    _SETS_SEED + rb"(?:-?\d\w*|(?:\w+\.)*[A-Z][A-Z\d_]*)\)?[ \t\r]*$", re.MULTILINE
)
_BOT_SEEDS = re.compile(rb"\b(?:stream_seed|seed_generators)\(|" + _SETS_SEED + rb"\w*run\.seed\b")
_SETS_SPEED = re.compile(
    rb"\bEngine\.(?:set_(?:time_scale|physics_ticks_per_second)\("
    rb"|(?:time_scale|physics_ticks_per_second) *[-+*/]?=(?!=))"
)
_ASKS_BUILD = re.compile(
    rb"""\bOS\.(?:is_debug_build|has_feature\(&?["'](?:debug|release|editor|template\w*)["'])"""
)
_ASKS_HEADLESS = re.compile(
    rb"""(?:DisplayServer\.get_name\(\)|OS\.get_cmdline_args\(\)).*["'](?:--)?headless["']"""
    rb"""|["'](?:--)?headless["'].*(?:DisplayServer\.get_name|OS\.get_cmdline_args)"""
)
# The renderer holds these, and a headless one answers with zeros or not at all.
_READS_RENDERER = re.compile(
    rb"\b(?:get_instance_(?:transform|transform_2d|color|custom_data)|multimesh_instance_get_\w+"
    rb"|instances_cull_\w+|canvas_item_set_visibility_notifier|visibility_notifier_create)\("
)
# A headless texture keeps its first image, whatever it is updated with.
_READS_TEXTURE = re.compile(rb"\.get_image\(\)")
_UPDATES_TEXTURE = re.compile(rb"(?i:tex\w*)\)?\.update\(")
_RESEED = (
    'After that line has run, have the bot call seed(run.stream_seed("luck")), or '
    "run.seed_generators(holder) for a generator of the game's own."
)
# Each is said of the lines that earn it, in the scripts that a run loaded.
_MESSAGES: Mapping[Code, str] = {
    "REAL_CLOCK": "the game reads the real clock, at {}. Runs go much faster than that clock, so a "
    "rule that is timed by it gives wrong figures. Add up delta, or use a Timer.",
    "FIXED_SEED": "the game sets a fixed seed, at {}. Every run may then meet the same luck, and "
    f"the figures would hold for that luck alone. {_RESEED}",
    "ASSERT_HAS_EFFECT": "an assert calls something that changes the game, at {}. A run makes that "
    "call, and a release build does not. Make the call on a line of its own.",
    "DEBUG_BUILD": "the game asks which build it is in, at {}, and gets the editor's answer, since "
    "that script also handles the names of exported files. If a rule hangs on the answer, ask in "
    "another script.",
    "NOT_RENDERED": "the game asks for what only a real renderer or window has, at {}. A run is "
    "headless, so a rule that hangs on the answer is not played as in the shipped game.",
}

Place: TypeAlias = tuple[str, int]


class Lints:
    """The notices that a game's runs earn. Each script is read once."""

    def __init__(self, folder: Path, names: Collection[str], bot: str) -> None:
        self._bot = bot
        # What an add-on does with clocks and seeds is seldom a rule of the game.
        own = [name for name in names if name.endswith(".gd") and "/addons/" not in f"/{name}"]
        self._texts = {f"res://{name}": (folder / name).read_bytes() for name in sorted(own)}
        self._code = {file: code_of(text) for file, text in self._texts.items()}
        self._speeds = self._places(_SETS_SPEED)
        self._found = self._find()
        self._loaded: set[str] = set()
        self._doubts: set[str] = set()
        self._habits: dict[str, float] = {}  # the most that any run had of each

    @property
    def suspects(self) -> list[str]:
        """The scripts of which it matters whether a run loaded them."""
        found = chain(self._speeds, *self._found.values())
        return sorted({file for file, _ in found})

    def note(self, records: Iterable[Record]) -> None:
        """Take in what `harness/habits.gd` reported of these runs, now or when they were stored."""
        for record in records:
            for habit, value in record.get("habits", {}).items():
                if habit == "loaded":
                    self._loaded.update(value)
                elif habit == "doubts":
                    self._doubts.update(value)
                else:
                    self._habits[habit] = max(value, self._habits.get(habit, value))

    @property
    def notices(self) -> list[Notice]:
        found = [
            notice(code, _MESSAGES[code].format(listed(lines)), *lines[0])
            for code, anywhere in self._found.items()
            if (lines := self._in_loaded(anywhere))
        ]
        return [*found, *self._of_habits(), *self._of_doubts()]

    def _of_doubts(self) -> Iterator[Notice]:
        script = self._texts.get(self._bot, b"")
        for text in sorted(self._doubts)[:MAX_DOUBTS]:
            offset = script.find(text.encode()[:40])
            line = line_at(script, offset) if offset >= 0 else None
            yield notice("BOT_GUESSES", text, self._bot, line)

    def _of_habits(self) -> Iterator[Notice]:
        lines = sorted(self._in_loaded(self._speeds), key=lambda place: place[0] != self._bot)
        by_bot = bool(lines) and lines[0][0] == self._bot
        scale = self._habits.get("time_scale")
        # Slow motion of the game's own is played as it is shipped.
        if scale is not None and (scale > 1 or by_bot):
            where = f", at {listed(lines)}" if lines else ""
            message = (
                f"the speed of the engine was changed during a run{where}. Each tick then covers "
                "another length of play, so hits and timers fall differently, and the figures hold "
                "for that speed alone. A run already goes as fast as it can."
            )
            yield notice("TIME_SCALE", message, *(lines[0] if lines else ()))
        if cap := self._habits.get("max_fps"):
            message = (
                f"the game holds itself to {cap} frames a second, and runs were played at more. "
                f"Set `fps = {cap}` under [engine]."
            )
            yield notice("FRAME_RATE_CAPPED", message)
        if self._habits.get("occluders"):
            message = (
                "the game uses occlusion culling with on-screen notifiers. In a run, a notifier "
                "that is behind an occluder counts as on screen."
            )
            yield notice("NOT_RENDERED", message)

    def _find(self) -> dict[Code, list[Place]]:
        # Beside a save, the date is for the time between sittings, which no run has.
        saving = {file for file, _ in self._places(_SAVES)}
        dates = [place for place in self._places(_DATE) if place[0] not in saving]
        bot_seeds = _BOT_SEEDS.search(self._code.get(self._bot, b""))
        shipped = [file for file in self._code if file != self._bot]
        exporting = [file for file in shipped if EXPORTED_NAMES.search(self._texts[file])]
        updating = {file for file, _ in self._places(_UPDATES_TEXTURE)}
        asserts = Asserts(self._code)
        return {
            "REAL_CLOCK": self._places(_STOPWATCH) + dates,
            "FIXED_SEED": [] if bot_seeds else self._places(_FIXED_SEED),
            "ASSERT_HAS_EFFECT": [
                (file, line) for file in shipped for line in asserts.lines_with_effects(file)
            ],
            "DEBUG_BUILD": self._places_with_strings(_ASKS_BUILD, exporting),
            "NOT_RENDERED": self._places(_READS_RENDERER)
            + [place for place in self._places(_READS_TEXTURE) if place[0] in updating]
            + self._places_with_strings(_ASKS_HEADLESS, shipped),
        }

    def _places(self, pattern: re.Pattern[bytes]) -> list[Place]:
        found = (
            (file, line_at(code, match.start()))
            for file, code in self._code.items()
            for match in pattern.finditer(code)
        )
        return list(dict.fromkeys(found))

    def _places_with_strings(self, pattern: re.Pattern[bytes], files: list[str]) -> list[Place]:
        return [
            (file, line_at(self._code[file], match.start()))
            for file in files
            for match in pattern.finditer(self._texts[file])
            if self._code[file][match.start()] != ord(" ")  # the start is in no comment,
            and self._code[file][match.end() - 1] != ord(" ")  # and nor is the end
        ]

    def _in_loaded(self, found: Iterable[Place]) -> list[Place]:
        return [place for place in found if place[0] in self._loaded]
