"""Trial runs in Godot, played by `harness/scout.gd`, and what they showed."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.lab.monitor import Monitor
from balance_lab.plan.plan import Plan
from balance_lab.plan.sections import EngineSettings
from balance_lab.runners.base import Batch, Failure, Setup
from balance_lab.runners.engine.instruments import with_calls_told
from balance_lab.runners.engine.process import HARNESS_FOLDER
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.scaffold.drafting.controls import Controls
from balance_lab.scaffold.drafting.ends import Sign, side_of
from balance_lab.scaffold.drafting.levels import Start
from balance_lab.scaffold.drafting.menus import Clickable, is_menu
from balance_lab.scaffold.drafting.source import Source, phrase, stem

MIN_RUNS, RUNS = 2, 8
STYLES = ("pro", "afk")  # in turn, so as to see both a win and a loss
LOOK_SECONDS = 2.5  # of play, for a screen to come up
PLAY_SECONDS, REAL_SECONDS = 900, 60  # the most for a run. After that many in all, no more begin
TOO_SOON = 0.3  # seconds after the start, at which nothing can have been decided
_TITLE = re.compile(r"^(main ?|start |title )?menu$|\btitle\b")


@dataclass(frozen=True)
class Report:
    """What one trial run showed. Times are in seconds of play since its start was done."""

    failure: Failure | None = None
    started: float | None = None
    ending: str = ""  # "ended", "stuck", "time" or "no start"
    seconds: float = 0.0
    real_seconds: float = 0.0
    moves: int = 0
    scenes: Sequence[str] = ()  # each that was current, in order
    things: Sequence[Sequence[str]] = ()
    answer: str = ""
    signs: Sequence[Sequence[float]] = ()  # when each came up
    numbers: Sequence[Sequence[float]] = ()  # the first, least and most of each, if it is a number
    owners: Mapping[str, int] = field(default_factory=dict)  # the most that there were at once

    @property
    def scene(self) -> str:
        """The one that the start led to. A short game may have ended since."""
        played = [one for one in self.scenes if not is_menu(one) and not side_of(stem(one))]
        is_over = played and (played[-1] != self.scenes[0] or side_of(stem(self.scenes[-1])))
        return played[-1] if is_over else self.scenes[-1] if self.scenes else ""

    @property
    def clickables(self) -> list[Clickable]:
        return [Clickable(*one) for one in self.things if [self.scene] == self.scenes[-1:]]


class Trial:
    """Godot, holding the game, with each function that a sign names made to tell of its calls."""

    def __init__(
        self,
        source: Source,
        plan: Plan,
        signs: Iterable[Sign],
        seed_all: bool,
        godot: str | None,
        monitor: Monitor,
    ) -> None:
        settings = EngineSettings(repeat_check=False, store_runs=False, seed_all=seed_all)
        self._runner = EngineRunner(f"{HARNESS_FOLDER}/scout.gd", 1, godot, settings)
        self._plan, self._monitor = plan, monitor
        self._titles = [one for one in source.scenes if _TITLE.search(phrase(stem(one)))]
        calls: dict[tuple[str, str], list[str]] = {}
        for path, what, function in filter(None, (one.call for one in signs)):
            calls.setdefault((path, what), []).append(function)
        told = {
            path: with_calls_told(path, source.scripts[path].text.encode(), what, names).decode()
            for (path, what), names in calls.items()
        }
        self._data = GameData(source.project.with_files({}, told))

    def close(self) -> None:
        self._runner.close()

    def look(self, start: Start, level: str, question: str = "true") -> Report:
        """At the screen soon after this start, with the answer to a question in GDScript."""
        inputs = {"plays": False, "seconds": LOOK_SECONDS, "final": [], "owners": []}
        return self._play(_guesses(start, {}, [], [], question), inputs, level, 0)

    def play(
        self,
        start: Start,
        controls: Controls,
        signs: Mapping[Sign, bool],
        numbers: Sequence[str],
        owners: Iterable[str],
    ) -> list[Report]:
        """`signs` says of each whether a run may stop at it."""
        names = list(start.levels) or ["default"]
        # The first level is the likeliest to be won, and the last to be lost.
        levels = [names[-(run % 2) if run < 6 else len(names) // 2] for run in range(RUNS)]
        inputs = {"plays": True, "seconds": PLAY_SECONDS, "final": list(signs.values())}
        inputs["menus"] = self._titles
        inputs["owners"] = sorted(set(filter(None, owners)))
        # A node that is not there must not pass for a number that is 0.
        numbers = [re.sub(r'"\)$', '", null)', one) for one in numbers]
        guesses = _guesses(start, controls, [one.test for one in signs], numbers, "true")
        reports: list[Report] = []
        with self._monitor.task("Trying the draft", RUNS) as advance:
            for run, level in enumerate(levels):
                if run < MIN_RUNS or sum(one.real_seconds for one in reports) < REAL_SECONDS:
                    reports.append(self._play(guesses, inputs, level, run))
                advance(1)
        return reports

    def _play(self, guesses: str, inputs: Mapping[str, object], level: str, run: int) -> Report:
        self._monitor.check()
        inputs = {**inputs, "guesses": guesses, "real_seconds": REAL_SECONDS, "too_soon": TOO_SOON}
        style, mouse = self._plan.styles[STYLES[run % 2]], self._plan.input_models["mouse"]
        setup = Setup(level, style.name, "mouse", {**style.figures, **mouse.figures}, inputs=inputs)
        outcomes = self._runner.play(self._data, Batch.of([(setup, np.array([run + 1]))]))
        if outcomes.failures:
            return Report(outcomes.failures[0])
        return Report(**json.loads(outcomes.tags["report"][0]))


def _guesses(
    start: Start, controls: Controls, signs: Sequence[str], numbers: Sequence[str], question: str
) -> str:
    levels = ", ".join(
        f"{json.dumps(name, ensure_ascii=False)}: {one}" for name, one in start.levels.items()
    )
    return "\n".join(
        [
            "extends Node",
            f"const LEVELS = {{{levels}}}",
            f"const CONTROLS = {{{', '.join(f'{key!r}: {one}' for key, one in controls.items())}}}",
            "func setup(run):",
            *(f"\t{line}" for line in start.lines),
            f"func signs(run): return [{', '.join(signs)}]",
            f"func numbers(run): return [{', '.join(numbers)}]",
            f"func answer(run): return {question}\n",
        ]
    )
