"""The balance matrix as a subject of tuning. A replicate is one run."""

from collections.abc import Iterable, Iterator, Mapping

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.runners.base import OnProgress
from balance_lab.runners.seeds import Phase
from balance_lab.sampling.batching import Block, Request, play_blocks
from balance_lab.sampling.cell_result import cell_key
from balance_lab.sampling.cell_warnings import cell_warnings, comparing_warnings
from balance_lab.sampling.first_runs import warn_of_unreported
from balance_lab.sampling.matrix import Matrix
from balance_lab.sampling.subject import Group, Subject
from balance_lab.sampling.tally import Tally
from balance_lab.sampling.unfinished import replay_command


class MatrixSubject(Subject):
    name = "matrix"
    has_wins = True

    def __init__(self, lab: Lab, cells: Iterable[Cell]) -> None:
        self.lab = lab
        self.cells = {self._group(cell): cell for cell in cells}
        self.targets = {group: lab.plan.targets_for(cell) for group, cell in self.cells.items()}
        self.replicates = lab.plan.matrix.runs

    def _group(self, cell: Cell) -> Group:
        words = [f"level {cell.level}", cell.style, cell.input_model]
        if cell.loadout_id != self.lab.plan.loadout_id(cell.level):
            words.append(cell.loadout_id)
        if cell.mode != CAMPAIGN:
            words.append(cell.mode)
        key = {name: str(value) for name, value in cell_key(cell).items()}
        return Group(self.name, ", ".join(words), key)

    def play(
        self,
        data: GameData,
        phase: Phase,
        wanted: Mapping[Group, range],
        on_progress: OnProgress | None = None,
    ) -> Iterator[Block[Group]]:
        lab = self.lab
        requests = [Request(one, lab.setup(self.cells[one]), runs) for one, runs in wanted.items()]
        if lab.runner_name == "engine":
            warn_of_unreported(lab, data, phase, requests, self.targets)
        for block in play_blocks(lab, data, requests, phase, on_progress):
            self.runs_played += len(block.outcomes)
            yield block

    def warnings(self, tallies: Mapping[Group, Tally]) -> Iterator[tuple[Group, str]]:
        plan, groups = self.lab.plan, {self.cells[group]: group for group in tallies}
        by_cell = {cell: tallies[group] for cell, group in groups.items()}
        for cell, tally in by_cell.items():
            yield from ((groups[cell], one["code"]) for one in cell_warnings(plan, cell, tally))
        yield from ((groups[cell], code) for cell, code, _ in comparing_warnings(plan, by_cell))

    def replay(self, data: GameData, phase: Phase, group: Group, replicate: int) -> str:
        cell = self.cells[group]
        return replay_command(Matrix(self.lab, [cell], data=data, phase=phase), cell, replicate)
