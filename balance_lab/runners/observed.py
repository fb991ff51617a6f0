"""A runner that shows each batch to an observer once it is played."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from balance_lab.runners.base import Batch, OnProgress, Outcomes, Runner, Story

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData

Observer: TypeAlias = Callable[[str, "GameData", Batch, Outcomes], None]  # first, the runner's name


class ObservedRunner:
    def __init__(self, runner: Runner, observer: Observer) -> None:
        self.name = runner.name
        self._runner = runner
        self._observer = observer

    def play(
        self, data: "GameData", batch: Batch, on_progress: OnProgress | None = None
    ) -> Outcomes:
        outcomes = self._runner.play(data, batch, on_progress)
        self._observer(self.name, data, batch, outcomes)
        return outcomes

    def tell(self, data: "GameData", batch: Batch) -> Story:
        story = self._runner.tell(data, batch)
        self._observer(self.name, data, batch, story.outcomes)
        return story

    def fingerprint(self, data: "GameData") -> str:
        return self._runner.fingerprint(data)

    def close(self) -> None:
        self._runner.close()
