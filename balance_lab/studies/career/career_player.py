"""Playing one run for each of some saves, through any runner."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from balance_lab.errors import RunError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Batch, Column, Outcomes, Setup, Status
from balance_lab.sampling.judging import require_reported
from balance_lab.studies.career.amounts import METRIC, Floats, Indexes, Mask, Seeds
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.saves import Saves


@dataclass(frozen=True)
class Played:
    """The runs of a batch that finished, as columns."""

    rows: Indexes  # of the saves
    level: Indexes
    mode: Indexes
    won: Mask
    is_graded: bool
    grade: Column  # 0 where the runs have none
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
    """The player of all the careers of one study, on one version of the game."""

    def __init__(self, lab: Lab, data: GameData) -> None:
        self.lab, self.rules = lab.scoped(), Rules(lab.plan, data)
        # Over all games: in a very hard what-if, no run may report a metric that only wins have.
        self._reported = lab.log.metrics
        self._setups: dict[object, Setup] = {}

    def check_metrics(self) -> None:
        """Refuse an amount that names a metric which no run reported: it was 0 throughout."""
        for amount in self.rules.amounts:
            for need in (need for need in amount.needs if need.startswith(METRIC)):
                require_reported("metric", need[len(METRIC) :], self._reported, amount.place)
        for offer in (one for one in self.rules.offers if one.is_consumable):
            place = self.rules.plan.document.place("career", "shop", offer.shelf, "consumable")
            require_reported("metric", f"{offer.row_id}_used", self._reported, place)

    def play(
        self, saves: Saves, rows: Indexes, level: Indexes, mode: Indexes, seeds: Seeds
    ) -> Played:
        """Either all of these saves have something to carry in, or none has."""
        equipped = (held[rows] + 1 for held in saves.equipped.values())
        axes = [saves.kind[rows], level, mode, *equipped]
        setup_of_row, example = _distinct(axes)
        setups = [self._setup(saves, [int(axis[row]) for axis in axes]) for row in example]
        columns = {name: column[rows] for name, column in saves.inputs.items()}
        for name, currency in self.rules.career.currency.items():
            columns |= {currency.input: saves.variable(name, rows)} if currency.input else {}
        if saves.has_carried[rows[0]]:
            columns |= {name: column[rows] for name, column in saves.carried.items()}
        outcomes = self.lab.play(self.rules.data, Batch(setups, setup_of_row, seeds, columns))
        kept: slice | Indexes = slice(None)
        if outcomes.status.any():
            self._refuse_mostly_lost()
            kept = np.flatnonzero(outcomes.status == Status.FINISHED)
        rows = rows[kept]
        seconds = np.zeros(len(rows)) if outcomes.time is None else outcomes.time[kept]
        return Played(
            rows,
            level[kept],
            mode[kept],
            outcomes.won[kept],
            outcomes.grade is not None,
            np.zeros(len(rows), np.int64) if outcomes.grade is None else outcomes.grade[kept],
            (seconds + self.rules.career.overhead_seconds) / 60,
            {name: column[kept] for name, column in outcomes.metrics.items()},
            dict(self._carry(outcomes, kept)) if len(rows) else {},
        )

    def _setup(self, saves: Saves, axes: list[int]) -> Setup:
        kind, level, mode, *held = axes
        rules, (style, input_model, *_) = self.rules, saves.players[kind]
        key = (style, input_model, *axes[1:])
        if key not in self._setups:
            cell = Cell(rules.levels[level], style, input_model, mode=rules.modes[mode])
            slots = zip(saves.equipped, held, strict=True)
            items = {slot: rules.offers[n - 1].row_id for slot, n in slots if n}
            self._setups[key] = self.lab.setup(cell, {**items, **rules.plan.mode_inputs(cell.mode)})
        return self._setups[key]

    def _carry(self, outcomes: Outcomes, kept: slice | Indexes) -> Iterator[tuple[str, Column]]:
        for name in self.rules.career.carry:
            if name not in outcomes.carry or np.isnan(outcomes.carry[name][kept]).any():
                message, hint = f"a run did not carry '{name}' out", suggest(name, outcomes.carry)
                raise self.rules.plan.document.error(("career", "carry"), message, hint)
            yield name, outcomes.carry[name][kept]

    def _refuse_mostly_lost(self) -> None:
        log = self.lab.log
        if (lost := sum(fault.count for fault in log.faults)) >= 20 and 2 * lost > log.runs:
            first, why = log.faults[0].failure, f"{lost:,} of {log.runs:,} runs gave no result"
            raise RunError(f"{why}. The first: {first.message}", file=first.file, line=first.line)


def replicate_outcomes(columns: Mapping[str, Floats], spoilt: Mask) -> Outcomes:
    """A row for each career or population. One with a run that gave no result is broken."""
    status = (spoilt * Status.BROKEN).astype(np.int8)
    metrics = {name: np.asarray(column, np.float64) for name, column in columns.items()}
    return Outcomes(status, np.zeros(len(spoilt), np.bool_), None, None, metrics, {}, {}, {})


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
