"""Playing one run for each of some saves, through any runner."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import RunError, suggest
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch, Column, Failure, Outcomes, Setup, Status
from balance_lab.sampling.subject import outcomes_of
from balance_lab.sampling.tally import MAX_FAULTS, place_of
from balance_lab.studies.career.amounts import METRIC, Floats, Indexes
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.saves import Saves

_TIMED_OUT = Failure("the run reached the limit of ticks or steps")


class LostRuns(TypedDict):
    """The runs that ended in one way without a result. The other fields are the first one's."""

    status: Literal["broken", "timed_out"]
    count: int
    message: str
    file: NotRequired[str]
    line: NotRequired[int]
    session_id: str
    mode: str
    style: str
    input_model: str
    inputs: dict[str, str]


@dataclass(frozen=True)
class Played:
    """The runs of a batch that finished."""

    rows: Indexes  # of the saves
    level: Indexes
    mode: Indexes
    won: NDArray[np.bool_]
    grade: NDArray[np.int64] | None
    minutes: Floats
    metrics: Mapping[str, Floats]
    carry: Mapping[str, Column]

    def metric(self, name: str) -> Floats:
        """0 where a run did not report it."""
        if name not in self.metrics:
            return np.zeros(len(self.rows))
        column = self.metrics[name]
        missing = np.isnan(column)
        return np.where(missing, 0.0, column) if missing.any() else column


class CareerPlayer:
    """Where all the careers of one study, on one version of the game, are played."""

    def __init__(self, lab: Lab, rules: Rules) -> None:
        self.lab, self.rules = lab, rules
        self.total_runs = self._career_runs = 0  # with probes, and without
        self.reported: set[str] = set()  # the names of metrics
        self.first_failure: Failure | None = None
        self._lost: dict[object, LostRuns] = {}
        self._setups: dict[object, Setup] = {}

    @property
    def unfinished(self) -> list[LostRuns]:
        return sorted(self._lost.values(), key=lambda entry: entry["status"])

    def check_metrics(self) -> None:
        """Refuse an amount that names a metric which no run reported: it was 0 throughout."""
        for amount in self.rules.amounts:
            for name in (need[len(METRIC) :] for need in amount.needs if need.startswith(METRIC)):
                if name not in self.reported:
                    hint = suggest(name, sorted(self.reported))
                    raise amount.place.error(f"no run reported the metric '{name}'", hint)

    def outcomes(self, columns: Mapping[str, Floats], spoilt: NDArray[np.bool_]) -> Outcomes:
        """A row for each career or replicate. One with a run that gave no result is broken."""
        failures = dict.fromkeys(np.flatnonzero(spoilt).tolist(), self.first_failure or _TIMED_OUT)
        return replace(outcomes_of(columns, spoilt * Status.BROKEN), failures=failures)

    def play(
        self,
        saves: Saves,
        equipped: Mapping[str, Indexes],
        rows: Indexes,
        level: Indexes,
        mode: Indexes,
        seeds: NDArray[np.int64],
    ) -> Played:
        """Either all of these saves have something to carry in, or none has."""
        axes = [saves.kind[rows], level, mode, *(held[rows] + 1 for held in equipped.values())]
        setup_of_row, example = _distinct(axes)
        setups = [
            self._setup(saves, list(equipped), [int(axis[row]) for axis in axes]) for row in example
        ]
        columns = {name: column[rows] for name, column in saves.inputs.items()}
        if saves.has_carried[rows[0]]:
            columns |= {name: column[rows] for name, column in saves.carried.items()}
        batch = Batch(setups, setup_of_row, seeds, columns)
        outcomes = self.lab.play(self.rules.data, batch)
        self.total_runs += len(batch)
        self._career_runs += len(batch)
        kept: slice | Indexes = slice(None)
        if outcomes.status.any():
            self._note_unfinished(batch, outcomes)
            kept = np.flatnonzero(outcomes.status == Status.FINISHED)
        rows = rows[kept]
        if len(rows):
            self.reported.update(outcomes.metrics)
        seconds = np.zeros(len(rows)) if outcomes.time is None else outcomes.time[kept]
        return Played(
            rows,
            level[kept],
            mode[kept],
            outcomes.won[kept],
            None if outcomes.grade is None else outcomes.grade[kept],
            (seconds + self.rules.overhead_seconds) / 60,
            {name: column[kept] for name, column in outcomes.metrics.items()},
            dict(self._carry(outcomes, kept)) if len(rows) else {},
        )

    def _setup(self, saves: Saves, slots: list[str], axes: list[int]) -> Setup:
        kind, level, mode, *held = axes
        rules, player = self.rules, saves.players[kind]
        key = (player.style, player.input_model, *axes[1:])
        if key not in self._setups:
            cell = Cell(
                rules.levels[level], player.style, player.input_model, mode=rules.modes[mode]
            )
            setup = self.lab.setup(cell)
            items = {s: rules.offers[n - 1].row_id for s, n in zip(slots, held, strict=True) if n}
            inputs = {**setup.inputs, **items, **rules.plan.mode_inputs(cell.mode)}
            self._setups[key] = replace(setup, inputs=inputs)
        return self._setups[key]

    def _carry(self, outcomes: Outcomes, kept: slice | Indexes) -> Iterator[tuple[str, Column]]:
        for name in self.rules.carry:
            if name not in outcomes.carry or np.isnan(outcomes.carry[name][kept]).any():
                raise self.rules.plan.document.error(
                    ("career", "carry"),
                    f"a run did not carry '{name}' out",
                    suggest(name, outcomes.carry),
                )
            yield name, outcomes.carry[name][kept]

    def _note_unfinished(self, batch: Batch, outcomes: Outcomes) -> None:
        for row in np.flatnonzero(outcomes.status).tolist():
            failure = outcomes.failures.get(row, _TIMED_OUT)
            self.first_failure = self.first_failure or failure
            key: object = place_of(failure)
            if key not in self._lost and len(self._lost) >= MAX_FAULTS:
                key, failure = None, Failure("runs broke in further places")
            if key not in self._lost:
                self._lost[key] = _lost_runs(batch, row, failure)
            self._lost[key]["count"] += 1
        lost = sum(entry["count"] for entry in self._lost.values())
        if self.first_failure and lost >= 20 and 2 * lost > self._career_runs:
            first, why = (
                self.first_failure,
                f"{lost:,} of {self._career_runs:,} runs gave no result",
            )
            raise RunError(f"{why}. The first: {first.message}", file=first.file, line=first.line)


def _lost_runs(batch: Batch, row: int, failure: Failure) -> LostRuns:
    setup = batch.setups[batch.setup_of_row[row]]
    inputs = {**setup.inputs, **{name: one[row].tolist() for name, one in batch.columns.items()}}
    entry = LostRuns(
        status="timed_out" if failure is _TIMED_OUT else "broken",
        count=0,
        message=failure.message,
        session_id=setup.level,
        mode=setup.mode,
        style=setup.style,
        input_model=setup.input_model,
        inputs={name: str(value) for name, value in inputs.items()},
    )
    if failure.file:
        entry["file"] = failure.file
    if failure.line:
        entry["line"] = failure.line
    return entry


def _distinct(axes: list[Indexes]) -> tuple[Indexes, Indexes]:
    """A number for each row's combination, and one row of each. It counts, as a sort is slower."""
    numbers = np.zeros(len(axes[0]), np.intp)
    for axis in axes:
        numbers = numbers * (int(axis.max()) + 1) + axis
        if axis is axes[-1] or numbers.max() > 1024:
            numbers = (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]
    example = np.empty(int(numbers.max()) + 1, np.intp)
    example[numbers] = np.arange(len(numbers))
    return numbers, example
