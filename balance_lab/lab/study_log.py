"""What has happened during one study, as the door to the runner saw it."""

import json
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from balance_lab.notices import Notice
from balance_lab.plan.cells import Cell

if TYPE_CHECKING:
    from balance_lab.runners.base import Failure, Setup

MAX_FAULTS = 20  # places where runs broke; later ones count as one


@dataclass(frozen=True)
class Fault:
    """The runs that ended in one way without a result. All but `count` is of the first."""

    status: Literal["broken", "timed_out"]
    count: int
    failure: "Failure"
    setup: "Setup"
    inputs: dict[str, Any]  # the setup's, with the run's own
    run: int | None  # its number, where it has one
    replay: str  # the command that shows it, or else empty

    @property
    def whereabouts(self) -> str:
        setup, inputs = self.setup, json.dumps(self.inputs, ensure_ascii=False)
        return (
            f"It was on level {setup.level}, as {setup.style} on {setup.input_model}, with the "
            f"inputs {inputs}.\n{self.failure.traceback}".rstrip()
        )


@dataclass
class StudyLog:
    """The runs, unfinished runs and notices of a study, with those of the studies inside it."""

    outer: "StudyLog | None" = None
    is_preview: bool = False  # its runs are no part of the outer study's
    runs: int = 0
    notices: list[Notice] = field(default_factory=list)
    metrics: set[str] = field(default_factory=set)  # the names that finished runs have reported
    alike: dict[Cell, bool] = field(default_factory=dict)  # whether all of its runs ended alike
    done: set[Hashable] = field(default_factory=set)  # checks that need making only once
    # The place of each offer in a learned order of purchases, by the player and the game.
    orders: dict[Hashable, dict[str, int]] = field(default_factory=dict)
    players_chose: bool = False  # whether any run made a choice
    _faults: dict[Hashable, Fault] = field(default_factory=dict)

    @property
    def faults(self) -> list[Fault]:
        """One for each place where runs broke, then one for all the runs that timed out."""
        return sorted(self._faults.values(), key=lambda fault: fault.status)

    def counting(self) -> Iterator["StudyLog"]:
        """The logs in which this one's runs count."""
        yield self
        if self.outer and not self.is_preview:
            yield from self.outer.counting()

    def add_fault(self, fault: Fault) -> None:
        place: Hashable = fault.failure.place
        if place not in self._faults and len(self._faults) >= MAX_FAULTS:
            place = fault.status
            if fault.status == "broken":
                elsewhere = type(fault.failure)("runs broke in further places")
                fault = replace(fault, failure=elsewhere)
        if first := self._faults.get(place):
            fault = replace(first, count=first.count + fault.count)
        self._faults[place] = fault

    def add_notice(self, notice: Notice) -> bool:
        """Whether the outermost study had not heard of it."""
        if notice in self.notices:
            return False
        self.notices.append(notice)
        return self.outer.add_notice(notice) if self.outer else True
