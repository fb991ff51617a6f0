"""A cell of the matrix as a subject. A replicate is one run."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import CAMPAIGN, Cell, cell_key
from balance_lab.plan.plan import Plan
from balance_lab.runners.base import OnProgress, Setup
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block, Request, play_blocks
from balance_lab.sampling.cell_warnings import cell_warnings, comparing_warnings
from balance_lab.sampling.first_runs import warn_of_unreported
from balance_lab.sampling.subject import Subject
from balance_lab.sampling.tally import Tally


@dataclass(frozen=True, kw_only=True)
class CellSubject(Subject):
    """One cell, or a variant of it with some of its inputs replaced."""

    has_wins = True

    cell: Cell
    variant: Hashable = None
    inputs: Mapping[str, Any] = field(default_factory=dict, compare=False)
    group_by: str | None = None  # a tag whose values are tallied

    @classmethod
    def of(cls, plan: Plan, cell: Cell, group_by: str | None = None) -> Self:
        return cls(
            kind="matrix" if cell.mode == CAMPAIGN else "modes",
            label=cell_label(plan, cell),
            key={name: str(value) for name, value in cell_key(cell).items()},
            targets=plan.targets_for(cell),
            replicates=plan.matrix.runs,
            cell=cell,
            group_by=group_by,
        )

    def varied(self, variant: Hashable, inputs: Mapping[str, Any]) -> Self:
        """It is played on the same seeds as the cell, and is not held to the cell's targets."""
        return replace(self, variant=variant, inputs=inputs, targets=())

    def setup(self, lab: Lab) -> Setup:
        return lab.setup(self.cell, self.inputs)

    def new_tally(self) -> Tally:
        return Tally([t.metric for t in self.targets if t.quantile is not None], self.group_by)

    @classmethod
    def play(
        cls, lab: Lab, data: GameData, phase: Phase, wanted: Mapping[Self, range], tell: OnProgress
    ) -> Iterator[Block[Self]]:
        requests = [Request(one, one.setup(lab), wanted[one]) for one in wanted]
        if lab.runner_name == "engine":
            warn_of_unreported(lab, data, phase, requests, requests[0].key.group_by)
        return play_blocks(lab, data, requests, phase, tell)

    @classmethod
    def warnings(cls, plan: Plan, tallies: Mapping[Self, Tally]) -> Iterator[tuple[Self, str]]:
        subjects = {one.cell: one for one in tallies}
        by_cell = {cell: tallies[one] for cell, one in subjects.items()}
        for cell, tally in by_cell.items():
            yield from ((subjects[cell], one["code"]) for one in cell_warnings(plan, cell, tally))
        yield from ((subjects[cell], code) for cell, code, _ in comparing_warnings(plan, by_cell))


def cell_label(plan: Plan, cell: Cell) -> str:
    words = [f"level {cell.level}", cell.style, cell.input_model]
    if cell.loadout_id != plan.loadout_id(cell.level):
        words.append(cell.loadout_id)
    if cell.mode != CAMPAIGN:
        words.append(cell.mode)
    return ", ".join(words)


def cells_of(subjects: Iterable[Subject]) -> list[Cell]:
    return [one.cell for one in subjects if isinstance(one, CellSubject)]
