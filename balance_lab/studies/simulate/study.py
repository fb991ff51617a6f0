"""The balance matrix: every cell played, and judged against its targets."""

from collections.abc import Sequence
from typing import NotRequired

from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import Cell
from balance_lab.plan.plan import Choice
from balance_lab.sampling.cell_result import CellKey, CellResult, cell_key
from balance_lab.sampling.cell_warnings import LevelCode, comparing_warnings
from balance_lab.sampling.matrix import LevelResult, Matrix, level_results
from balance_lab.sampling.unfinished import Unfinished, unfinished_runs
from balance_lab.stats.verdicts import Rule, rule_for
from balance_lab.studies.simulate.groups import Grouping, group_outcomes
from balance_lab.studies.simulate.robustness import REACTION_SCALES, Robustness, robustness


class ComparingWarning(CellKey):
    code: LevelCode
    message: str


class SimulateResult(PlayHeader):
    runs: int
    verdict_rule: Rule
    defaults_used: list[str]  # numbers that the plan or the model supplied, and not the game
    levels: list[LevelResult]
    cells: list[CellResult]
    # Kept out of the cells, so that a cell reads the same whatever else was played.
    warnings: list[ComparingWarning]
    unfinished: list[Unfinished]
    robustness: NotRequired[Robustness]
    grouping: NotRequired[Grouping]


@study
def simulate(
    lab: Lab,
    *,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
    robustness: bool = False,
    group_by: str | None = None,
) -> SimulateResult:
    """Play the plan's matrix, or the chosen part of it. A broken run is listed, not raised.

    `robustness` plays it again with reaction times 20% shorter and 20% longer. `group_by` names a
    tag whose values get a win rate each.
    """
    cells = lab.plan.cells(lab.data, levels, styles, inputs, loadouts)
    scales = REACTION_SCALES if robustness else ()
    return judge_cells(lab, "simulate", cells, runs, scales, group_by)


def judge_cells(
    lab: Lab,
    command: str,
    cells: Sequence[Cell],
    runs: int | None = None,
    reaction_scales: Sequence[float] = (),
    group_by: str | None = None,
) -> SimulateResult:
    runs = lab.plan.matrix.runs if runs is None else runs
    matrix = Matrix(lab, cells, group_by=group_by)
    scaled = [Matrix(lab, cells, reaction_scale=scale) for scale in reaction_scales]
    total_runs = runs * len(cells) * (1 + len(scaled))
    with lab.monitor.task("Playing", total_runs) as advance:
        for one in (matrix, *scaled):
            one.play_to(runs, on_progress=advance)

    rule = rule_for(runs)
    judged = [matrix.result(cell, rule) for cell in cells]
    result: SimulateResult = {
        **lab.play_header(command, total_runs),  # type: ignore[typeddict-item]
        "runs": runs,
        "verdict_rule": rule,
        "defaults_used": defaults_used(lab),
        "levels": level_results(judged),
        "cells": judged,
        "warnings": [
            {**cell_key(cell), "code": code, "message": message}
            for cell, code, message in comparing_warnings(lab.plan, matrix.tallies)
        ],
        "unfinished": unfinished_runs(matrix, *scaled),
    }
    if scaled:
        result["robustness"] = robustness(matrix, scaled, rule)
    if group_by is not None:
        result["grouping"] = group_outcomes(group_by, matrix.tallies)
    return result
