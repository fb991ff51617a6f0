"""A run, the model that plays it, and the notes that it makes for a replay."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from balance_lab.jit import kernel
from balance_lab.model.memory import Data, Record
from balance_lab.model.player import Player

listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class Run(Record):
    """The state of one run. Declare `time: float` and `grade: int` if the game has them."""

    player: Player
    _finished: bool
    _won: bool
    _ended_interrupted: bool
    _policy: int  # addresses, in a model that chooses
    _chooser: int
    _chose: bool

    if TYPE_CHECKING:  # the runner rewrites each call as it loads the model

        def choose(
            self, decision: str, options: Iterable[Any], state: Mapping[str, float] = ...
        ) -> int:
            """The index of the option that the trained player takes."""

    @kernel
    def finish(self, won: bool) -> None:
        """End the run after this step. The first call decides."""
        if not self._finished:
            self._finished = True
            self._won = won

    @kernel
    def finished(self) -> bool:
        return self._finished


@dataclass(frozen=True)
class Model:
    """What a model's file assigns to `MODEL`. A step is a tick, a turn or an event."""

    game: type[Data]
    run: type[Run]
    _: KW_ONLY
    start: Callable[[Any, Any], None]
    step: Callable[[Any, Any], None]
    # Called before each step: does at once what some idle steps would, and returns how many.
    leap: Callable[[Any, Any], int] | None = None
    max_steps: int = 1_000_000


def note(text: str) -> None:
    """Add a line to a replay's timeline. Compiled code leaves the whole statement out."""
    if listen := listener.get():
        listen(text)
