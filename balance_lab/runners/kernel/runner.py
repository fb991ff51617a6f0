"""The kernel runner."""

import contextvars
import dataclasses
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

import numpy as np

from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Value
from balance_lab.model.run import Model, listener
from balance_lab.notices import Notice
from balance_lab.runners.base import (
    Batch,
    Evidence,
    Failure,
    OnProgress,
    Outcomes,
    Setup,
    Status,
    Story,
)
from balance_lab.runners.choosing import ChoiceLog, PlayersNeededError
from balance_lab.runners.kernel import diagnosis
from balance_lab.runners.kernel.cache_key import names_used
from balance_lab.runners.kernel.choice_codec import ChoiceCodec
from balance_lab.runners.kernel.chooser import NoPolicyError
from balance_lab.runners.kernel.compiling import compiled_driver
from balance_lab.runners.kernel.driver import Workspace, make_driver
from balance_lab.runners.kernel.footprint import footprint
from balance_lab.runners.kernel.formulas import FormulaBinder
from balance_lab.runners.kernel.loading import load_model
from balance_lab.runners.kernel.packing import PackedGame
from balance_lab.runners.kernel.rows import RowCodec, Rows
from balance_lab.runners.kernel.source import EndlessLoopError, loop_limit
from balance_lab.runners.kernel.threads import play_in_chunks

TRACED_FAULTS = 5  # each costs a replay in plain Python
REPLAYED_LOOP_TURNS = 10_000


class KernelRunner:
    """The runner that plays a Python model, compiled by numba, on threads."""

    name = "kernel"

    def __init__(self, model: str | Path, jobs: int, *, leaps: bool = True) -> None:
        self._loaded = load_model(model)
        if not leaps:
            plain = dataclasses.replace(self._loaded.model, leap=None)
            self._loaded = dataclasses.replace(self._loaded, model=plain)
        self.files = self._loaded.all_files
        self.portable_files = self._loaded.portable_files
        self._model = self._loaded.model
        self._jobs = jobs
        self._binder = FormulaBinder(self._model.game)
        self._codec = RowCodec(self._model.run)
        self.seeds_the_luck = self._codec.has_own_streams
        self._drivers: dict[type, Callable[..., None]] = {}
        self._latest: tuple[GameData, PackedGame] | None = None

    def play(self, data: GameData, batch: Batch, on_progress: OnProgress | None = None) -> Outcomes:
        packed = self._pack(data)
        rows, choices = self._encode(packed, batch)
        logs = any(setup.policy and setup.policy.logs for setup in batch.setups)
        errors, logged = self._play_compiled(packed, rows, choices if logs else None, on_progress)
        outcomes = self._codec.decode(rows, self._explain(packed, rows, errors))
        return dataclasses.replace(outcomes, choices=logged)

    def tell(self, data: GameData, batch: Batch) -> Story:
        compiled = self.play(data, batch)
        packed = self._pack(data)
        rows, _policies = self._encode(packed, batch)
        stepwise = dataclasses.replace(self._model, leap=None)
        notes, _ = self._play_plain(stepwise, packed, rows, 0, hurry=bool(compiled.failures))
        if not _same_ending(compiled, self._codec.decode(rows, {})):
            warning = "These notes end unlike the compiled run. Check `leap` and each `note`."
            notes.append((notes[-1][0] if notes else 0.0, warning))
        return Story(compiled, notes)

    def out_of_reach(
        self, games: Sequence[GameData], setups: Sequence[Setup], evidence: Evidence
    ) -> list[bool]:
        footprints = zip(*(self._footprints(data, setups) for data in games), strict=True)
        return [None not in each and len(set(each)) == 1 for each in footprints]

    def _footprints(self, data: GameData, setups: Sequence[Setup]) -> Sequence[Hashable | None]:
        """For each setup, all that any of its runs could read of this game, or None if unknown."""
        packed, model = self._pack(data), self._model
        game_class: type = type(packed.game)  # there is one for each shape of the formulas
        names = names_used(game_class, model.run, model.start, model.step, model.leap)
        if names is None:
            return [None] * len(setups)
        rows = self._codec.encode(
            packed, Batch.of([(one, np.zeros(1, np.int64)) for one in setups])
        )
        starts = (model.run._at(template.ctypes.data) for template in rows.templates)
        return [(game_class, footprint(packed.game, start, names)) for start in starts]

    def fallbacks(self, data: GameData) -> list[Value]:
        """The numbers that the model supplies because the game does not."""
        return [
            dataclasses.replace(value, file=Path(value.file).name)
            for value in (*self._pack(data).fallbacks, *self._binder.fallbacks(data))
        ]

    def notices(self, data: GameData) -> Sequence[Notice]:
        return ()

    def fingerprint(self, data: GameData) -> str:
        return self._loaded.hash

    def close(self) -> None:
        self._latest = None

    def _pack(self, data: GameData) -> PackedGame:
        latest = self._latest
        if latest is None or latest[0] is not data:
            game_class, tables = self._binder.bind(data)
            self._latest = latest = (data, PackedGame(game_class, data, tables))
        return latest[1]

    def _encode(self, packed: PackedGame, batch: Batch) -> tuple[Rows, ChoiceCodec | None]:
        """The rows point into the codec's memory."""
        rows = self._codec.encode(packed, batch)
        if not self._loaded.chooses:
            return rows, None
        choices = ChoiceCodec(self._loaded.choice_texts | packed.names)
        for template, setup in zip(rows.templates, batch.setups, strict=True):
            if setup.policy:
                self._model.run._at(template.ctypes.data)._policy = choices.address_of(setup.policy)
        return rows, choices

    def _workspace(self, packed: PackedGame, rows: Rows, start: int, stop: int) -> Workspace:
        return Workspace(self._model, packed.game, rows, start, stop, chooses=self._loaded.chooses)

    def _play_compiled(
        self,
        packed: PackedGame,
        rows: Rows,
        logging: ChoiceCodec | None,
        on_progress: OnProgress | None,
    ) -> tuple[dict[int, Exception], dict[int, ChoiceLog]]:
        game_class = type(packed.game)
        if game_class not in self._drivers:
            example = self._workspace(packed, rows, 0, 0).arguments
            self._drivers[game_class] = compiled_driver(self._loaded, game_class, example)
        drive = self._drivers[game_class]
        errors: dict[int, Exception] = {}
        logs: dict[int, ChoiceLog] = {}

        def play(start: int, stop: int) -> None:
            space = self._workspace(packed, rows, start, stop)
            while (row := int(space.cursor[0])) < stop:
                try:
                    # The chooser holds the log of one run.
                    drive(space.arguments_to(row + 1) if logging else space.arguments)
                except NoPolicyError:
                    raise PlayersNeededError("the model chooses, and has no players") from None
                except Exception as error:
                    row = int(space.cursor[0])
                    errors[row], rows.status[row] = error.with_traceback(None), Status.BROKEN
                    space.cursor[0] += 1
                if logging:
                    logs[row] = logging.log_of(space.chooser)

        play_in_chunks(len(rows.seeds), self._jobs, play, on_progress)
        return errors, logs

    def _play_plain(
        self, model: Model, packed: PackedGame, rows: Rows, row: int, *, hurry: bool
    ) -> tuple[list[tuple[float, str]], Exception | None]:
        space = self._workspace(packed, rows, row, row + 1)
        run = model.run._at(space.state.ctypes.data)
        notes: list[tuple[float, str]] = []

        def play() -> None:
            listener.set(lambda text: notes.append((getattr(run, "time", 0.0), str(text))))
            if hurry:
                loop_limit.set(REPLAYED_LOOP_TURNS)
            chooses = self._loaded.chooses
            drive = make_driver(model, type(packed.game), lambda cls: cls._at, chooses=chooses)
            drive(*space.arguments)

        try:
            contextvars.copy_context().run(play)
        except Exception as error:
            return notes, error
        return notes, None

    def _explain(
        self, packed: PackedGame, rows: Rows, errors: dict[int, Exception]
    ) -> dict[int, Failure]:
        """Compiled code raises without a line, so replay the first run of each fault in Python."""
        failures, traced = {}, set[str]()
        for row, error in sorted(errors.items()):
            failures[row] = diagnosis.bare_failure(error, self._loaded)
            if repr(error) not in traced and len(traced) < TRACED_FAULTS:
                traced.add(repr(error))
                scratch = dataclasses.replace(
                    rows, outputs=np.empty_like(rows.outputs), status=rows.status.copy()
                )
                hurry = isinstance(error, EndlessLoopError)
                _, again = self._play_plain(self._model, packed, scratch, row, hurry=hurry)
                if again and diagnosis.same_fault(error, again):
                    failures[row] = diagnosis.traced_failure(again, self._loaded)
        return failures


def _same_ending(first: Outcomes, second: Outcomes) -> bool:
    def numbers(outcomes: Outcomes) -> list[float]:
        columns = [outcomes.status, outcomes.won, outcomes.time, *outcomes.metrics.values()]
        return [float(column[0]) for column in columns if column is not None]

    return bool(np.allclose(numbers(first), numbers(second)))
