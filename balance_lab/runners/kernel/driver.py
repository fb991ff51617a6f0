"""The loop over rows. The same code runs compiled for a batch, and as Python for a replay."""

from collections.abc import Callable
from typing import Any

import numpy as np

from balance_lab.formulas.runtime import rng
from balance_lab.jit import kernel
from balance_lab.model import Data, Model, Run, Stream
from balance_lab.model.declare import ModelError
from balance_lab.model.layout import layout_of
from balance_lab.model.memory import WORD, View, move_words
from balance_lab.runners.base import Status
from balance_lab.runners.kernel.chooser import STREAM_KEY, Chooser, chooser_of, policy_of
from balance_lab.runners.kernel.rows import Rows, Words
from balance_lab.runners.seeds import mix

_FINISHED = int(Status.FINISHED)
_TIMED_OUT = int(Status.TIMED_OUT)

# The seed chooses the runs that are played both ways, so no result depends on its batch.
LEAP_CHECK_EVERY = 64


@kernel
def _never_leaps(game: Data, run: Run) -> int:
    return 0


@kernel
def _note_interruption(run: Any) -> None:
    run._ended_interrupted = run.player.interrupted_near(run.time)


@kernel
def _keeps_no_time(run: Run) -> None:
    pass


@kernel
def _never_chooses(run: Run, address: int, seed: int) -> None:
    pass


@kernel
def _start_chooser(run: Run, address: int, seed: int) -> None:
    run._chooser = address
    chooser = chooser_of(run)
    chooser.policy = policy_of(run)
    chooser.histories.clear()
    chooser.log.clear()
    rng.seed(chooser.draws, mix(seed, STREAM_KEY))


def make_driver(
    model: Model, game_class: type[Data], viewer: Callable[[type[View]], Any], *, chooses: bool
) -> Callable[..., None]:
    """`viewer(cls)` gives the function from an address to a view, compiled or plain."""
    as_game, as_run, as_stream = viewer(game_class), viewer(model.run), viewer(Stream)
    start, step, leap = model.start, model.step, model.leap or _never_leaps
    leaps = model.leap is not None
    conclude = _note_interruption if "time" in layout_of(model.run).fields else _keeps_no_time
    start_chooser = _start_chooser if chooses else _never_chooses

    def drive(
        game_address: int,
        max_steps: int,
        state: Words,
        cursor: Words,
        stop: int,
        templates: Words,
        template_of_row: Words,
        seeds: Words,
        streams: Words,
        input_offsets: Words,
        inputs: Words,
        output_offsets: Words,
        outputs: Words,
        status: Any,
        state_address: int,
        chooser_address: int,
    ) -> None:
        """Play the rows from `cursor[0]` to `stop`. If one raises, the cursor stays on it."""
        game, run = as_game(game_address), as_run(state_address)
        checking = False
        while cursor[0] < stop:
            row = cursor[0]
            template = templates[template_of_row[row]]
            move_words(state_address, template.ctypes.data, len(state))
            for column in range(len(input_offsets)):
                state[input_offsets[column]] = inputs[column, row]
            for index in range(len(streams)):
                stream = as_stream(state_address + WORD * int(streams[index, 0]))
                rng.seed(stream, mix(int(seeds[row]), int(streams[index, 1])))
            start_chooser(run, chooser_address, int(seeds[row]))
            start(game, run)
            steps = 0
            while steps < max_steps and not run._finished:
                if leaps and not checking:
                    steps += max(leap(game, run), 0)
                step(game, run)
                steps += 1
            conclude(run)
            ending = _FINISHED if run._finished and steps <= max_steps else _TIMED_OUT
            if checking:
                same = status[row] == ending
                for column in range(len(output_offsets) if ending == _FINISHED else 0):
                    same = same and outputs[column, row] == state[output_offsets[column]]
                if not same:
                    raise ModelError("`leap` changed this run: plain steps give another outcome")
            for column in range(len(output_offsets)):
                outputs[column, row] = state[output_offsets[column]]
            status[row] = ending
            checking = leaps and not checking and seeds[row] % LEAP_CHECK_EVERY == 0
            if not checking:
                cursor[0] = row + 1

    return drive


class Workspace:
    """The memory that one thread plays in: a run's state, and the row that it has reached."""

    def __init__(
        self, model: Model, game: Data, rows: Rows, start: int, stop: int, *, chooses: bool
    ) -> None:
        self._choices = np.zeros(layout_of(Chooser).words if chooses else 0, np.int64)
        self.chooser = Chooser._at(self._choices.ctypes.data)
        # The padding keeps two threads' words off one cache line.
        words = np.zeros(rows.templates.shape[1] + 33, np.int64)
        self.state, self.cursor = words[17:-16], words[16:17]
        self.cursor[0] = start
        own = (game._address, model.max_steps, self.state, self.cursor, stop)
        addresses = (self.state.ctypes.data, self.chooser._address)
        self.arguments = (*own, *vars(rows).values(), *addresses)  # of `drive`

    def arguments_to(self, stop: int) -> tuple[Any, ...]:
        return (*self.arguments[:4], stop, *self.arguments[5:])
