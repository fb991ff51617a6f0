"""What every runner takes and gives. Studies know nothing else of them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData
    from balance_lab.notices import Notice
    from balance_lab.runners.choosing import ChoiceLog, Policy
    from balance_lab.runners.engine.profiling import Profile
    from balance_lab.runners.maps import ReportedMap
    from balance_lab.runners.seeds import Phase

Column: TypeAlias = NDArray[Any]
OnProgress: TypeAlias = Callable[[int], None]  # told how many more rows are done


@dataclass(frozen=True)
class Setup:
    """The inputs that many rows share."""

    level: str
    style: str
    input_model: str
    player: Mapping[str, float]  # the style's and the input model's figures, in one table
    loadout_id: str = "default"
    mode: str = "campaign"
    # What else the model or bot declares, as JSON values: a loadout's items, an opponent, a
    # strategy. A catalog row is given by its id.
    inputs: Mapping[str, Any] = field(default_factory=dict)
    policy: "Policy | None" = None  # who makes the choices. The lab fills it in

    @property
    def facts(self) -> dict[str, Any]:
        """All but the policy."""
        return {name: value for name, value in vars(self).items() if name != "policy"}


@dataclass(frozen=True)
class Batch:
    """Rows to play. Row i is `setups[setup_of_row[i]]` with `seeds[i]`."""

    setups: Sequence[Setup]
    setup_of_row: NDArray[np.intp]
    seeds: NDArray[np.int64]
    # Numeric inputs that differ by row, such as the `carry` of an earlier batch's outcomes. Each
    # replaces the setup's input of that name.
    columns: Mapping[str, Column] = field(default_factory=dict)
    # Where the seeds are those of `run_seeds`, what they were made from. Runners read neither.
    phase: "Phase | None" = None
    runs: NDArray[np.int64] | None = None

    @classmethod
    def of(cls, groups: Sequence[tuple[Setup, NDArray[np.int64]]]) -> "Batch":
        """Each setup with each of its seeds, in order."""
        sizes = [len(seeds) for _, seeds in groups]
        return cls(
            [setup for setup, _ in groups],
            np.repeat(np.arange(len(groups)), sizes),
            np.concatenate([np.empty(0, np.int64), *(seeds for _, seeds in groups)]),
        )

    def __len__(self) -> int:
        return len(self.seeds)

    def rows(self, rows: slice | NDArray[np.intp]) -> "Batch":
        used, setup_of_row = np.unique(self.setup_of_row[rows], return_inverse=True)
        columns = {name: column[rows] for name, column in self.columns.items()}
        setups = [self.setups[index] for index in used]
        runs = None if self.runs is None else self.runs[rows]
        return Batch(setups, setup_of_row, self.seeds[rows], columns, self.phase, runs)


class Status(IntEnum):
    """How a run ended."""

    FINISHED = 0
    TIMED_OUT = 1  # reached the limit of ticks or steps
    BROKEN = 2  # an error, a crash or a hang


@dataclass(frozen=True)
class Failure:
    """Why a run broke."""

    message: str
    file: str | None = None
    line: int | None = None
    traceback: str = ""

    @property
    def place(self) -> tuple[str | None, int | None, str]:
        """What makes two failures the same. Messages from one line often differ in a number."""
        return self.file, self.line, "" if self.line else self.message


@dataclass(frozen=True)
class Outcomes:
    """One row for each row of a batch. Only `status` means anything in an unfinished row."""

    status: NDArray[np.int8]
    won: NDArray[np.bool_]
    grade: NDArray[np.int64] | None  # None where the game has no grades
    time: NDArray[np.float64] | None  # seconds of play; None where the game does not count them
    metrics: Mapping[str, NDArray[np.float64]]  # NaN where a run did not report one
    tags: Mapping[str, NDArray[np.object_]]  # strings; "" where a run did not report one
    carry: Mapping[str, Column]  # numeric state for a later batch's `columns`
    failures: Mapping[int, Failure]  # by row, for every broken row
    chose: NDArray[np.bool_] | None = None  # whether each run made a choice
    choices: Mapping[int, "ChoiceLog"] = field(default_factory=dict)  # by row, where a policy logs
    players: NDArray[np.int64] | None = None  # the trained player of each row, or -1
    maps: Mapping[int, Sequence["ReportedMap"]] = field(default_factory=dict)  # by row

    def __len__(self) -> int:
        return len(self.status)

    @property
    def numbers(self) -> dict[str, Column]:
        """Every number of a run, by the name that a target gives it."""
        own = {"win_rate": self.won, "grade": self.grade, "time": self.time}
        return {**self.metrics, **{name: one for name, one in own.items() if one is not None}}

    def rows(self, start: int, stop: int) -> "Outcomes":
        part = slice(start, stop)
        return Outcomes(
            self.status[part],
            self.won[part],
            None if self.grade is None else self.grade[part],
            None if self.time is None else self.time[part],
            {name: column[part] for name, column in self.metrics.items()},
            {name: column[part] for name, column in self.tags.items()},
            {name: column[part] for name, column in self.carry.items()},
            {row - start: why for row, why in self.failures.items() if start <= row < stop},
            None if self.chose is None else self.chose[part],
            {row - start: log for row, log in self.choices.items() if start <= row < stop},
            None if self.players is None else self.players[part],
            {row - start: maps for row, maps in self.maps.items() if start <= row < stop},
        )

    def figures_of(self, rows: NDArray[np.bool_]) -> "Outcomes":
        """Only what a target can be set on."""
        grade = None if self.grade is None else self.grade[rows]
        time = None if self.time is None else self.time[rows]
        metrics = {name: column[rows] for name, column in self.metrics.items()}
        return Outcomes(self.status[rows], self.won[rows], grade, time, metrics, {}, {}, {})


@dataclass(frozen=True)
class Story:
    """One run, with the notes that the model or bot made on the way."""

    outcomes: Outcomes
    notes: Sequence[tuple[float, str]]  # seconds of play, and what happened
    profile: "Profile | None" = None  # where one was asked for, and the run did not crash


@dataclass(frozen=True)
class Evidence:
    """How many runs must have left a file unread, before the next are taken to leave it too."""

    of_setup: int
    of_level: int


class Listener(Protocol):
    """Who hears of a runner's own work: a lab's monitor."""

    def task(self, label: str) -> AbstractContextManager[object]:
        """Lasts as long as one phase of it."""

    def tell(self, message: str) -> None:
        """News that does not bear on the result."""


class Runner(Protocol):
    """What plays batches: a compiled model, Godot processes, or a cluster of either."""

    name: str

    def play(
        self, data: "GameData", batch: Batch, on_progress: OnProgress | None = None
    ) -> Outcomes:
        """A row's outcome depends on the game and that row alone."""

    def tell(self, data: "GameData", batch: Batch) -> Story:
        """Play a batch of one row afresh, keeping its notes."""

    def out_of_reach(
        self, games: Sequence["GameData"], setups: Sequence[Setup], evidence: Evidence
    ) -> list[bool]:
        """For each setup, whether its runs read nothing in which these games differ. Plays none.

        A model's code proves it. Of the engine, it is what the runs so far have shown.
        """

    def notices(self, data: "GameData") -> Sequence["Notice"]:
        """Every reason that it knows of to doubt the runs that it has played of this game."""

    def fingerprint(self, data: "GameData") -> str:
        """A hash of the code that plays: the `model_hash`, or the engine's `source_hash`."""

    def close(self) -> None:
        """End whatever the runner started."""
