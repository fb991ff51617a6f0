"""Whether the model plays as the real game does."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.stored import refuse_to_replace_newer, write_record
from balance_lab.model.layout import layout_of
from balance_lab.plan.cells import Cell
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.kernel.loading import load_model
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.batching import Request, play_blocks
from balance_lab.sampling.cell_result import CellKey, cell_key, finite
from balance_lab.sampling.matrix import Matrix
from balance_lab.sampling.unfinished import (
    Unfinished,
    any_broke,
    replay_command,
    unfinished_runs,
)
from balance_lab.stats.equivalence import Equivalence, equivalence
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.looks import CALIBRATION_LOOKS
from balance_lab.stats.pooled_bias import pooled_bias
from balance_lab.studies.calibrate.cells_file import WIN_RATE, CellsFile, read_cells
from balance_lab.studies.calibrate.extraction_check import ExtractionCheck, check_extraction
from balance_lab.studies.calibrate.first_look import take_first_look, warn_if_no_cell_is_close
from balance_lab.studies.calibrate.paired_runs import SIDES, PairedRuns, Side, worst
from balance_lab.studies.calibrate.record import RECORD_FILE, Hashes, present_hashes

BIAS_SHARE = 0.5  # of the tolerance: a smaller lean does not matter, however sure it is


class Divergence(TypedDict):
    """The run in which the two are furthest apart."""

    run: int
    seed: str  # as text, since it is too long for many JSON readers
    model: float | None
    engine: float | None
    replay_model: str
    replay_engine: str


class MetricComparison(TypedDict):
    """Differences are the model's minus the engine's."""

    metric: str
    tolerance: float
    model: float | None
    engine: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    verdict: Equivalence
    runs_differing: int
    example: NotRequired[Divergence]


class CalibratedCell(CellKey):
    n: int
    model_win_rate: float | None
    engine_win_rate: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    verdict: Equivalence
    metrics: list[MetricComparison]  # the win rate first
    others_differing: dict[str, int]  # runs that differ in each metric that is not judged


class PooledBias(TypedDict):
    metric: str
    diff: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    minimum: float
    biased: bool


class CalibrateResult(PlayHeader, Hashes):
    passed: bool
    verdict: Equivalence
    recorded: bool
    godot_version: str
    cells: list[CalibratedCell]
    pooled_bias: list[PooledBias]
    extraction: ExtractionCheck
    unfinished: list[Unfinished]


@study
def calibrate(lab: Lab, *, cells: str | Path | None = None) -> CalibrateResult:
    """Play the same seeds on the model and in Godot, and test that the two are equivalent.

    `cells` is a file to read in place of golden/cells.json. The result is saved as
    golden/calibration.json, unless `cells` is given or the lab is a what-if.
    """
    if cells is not None or lab.overrides:
        return try_model(lab, cells)
    refuse_to_replace_newer(lab.plan.root, RECORD_FILE)
    result = try_model(lab)
    result["recorded"] = True
    write_record(lab.plan.root, RECORD_FILE, result)
    return result


def try_model(lab: Lab, cells: str | Path | None = None) -> CalibrateResult:
    """A calibration that leaves no record."""
    lab.workspace.local_runner("kernel")  # says so first, if the plan has no model
    engine = cast(EngineRunner, lab.workspace.local_runner("engine"))
    asked = read_cells(lab, cells)
    hashes = present_hashes(lab, asked)
    with lab.monitor.task("Checking values and formulas in Godot"):
        extraction = check_extraction(lab, engine, _formula_types(lab))

    take_first_look(lab, asked)
    matrices = {side: Matrix(lab, asked.cells, runner=side) for side in SIDES}
    pairs = {cell: PairedRuns() for cell in asked.cells}
    judged: dict[Cell, CalibratedCell] = {}
    undecided = list(asked.cells)
    for runs in CALIBRATION_LOOKS.sizes:
        _play_to(runs, {cell: pairs[cell] for cell in undecided}, matrices, asked)
        broke = any_broke(unfinished_runs(*matrices.values()))
        judged |= {cell: _judge(cell, pairs[cell], asked, matrices) for cell in undecided}
        undecided = [cell for cell in undecided if judged[cell]["verdict"] == "INCONCLUSIVE"]
        failed = any(one["verdict"] == "FAIL" for one in judged.values())
        if broke or failed or extraction["mismatches"] or not undecided:
            break

    biases = [_bias(name, one, list(pairs.values())) for name, one in asked.tolerances.items()]
    verdicts = [one["verdict"] for one in judged.values()]
    if extraction["mismatches"] or any(bias["biased"] for bias in biases):
        verdicts.append("FAIL")
    verdict = worst([*verdicts, "INCONCLUSIVE" if broke else "PASS"])
    if verdict == "PASS":
        warn_if_no_cell_is_close(lab, list(pairs.values()), asked)
    header = matrices["kernel"].lab.play_header("calibrate")  # of the runner on trial
    return {
        **header,
        **hashes,
        "passed": verdict == "PASS",
        "verdict": verdict,
        "recorded": False,
        "godot_version": engine.godot_version(),
        "cells": list(judged.values()),
        "pooled_bias": biases,
        "extraction": extraction,
        "unfinished": unfinished_runs(*matrices.values()),
    }


def _formula_types(lab: Lab) -> dict[str, dict[str, type]]:
    assert lab.plan.model is not None
    return {
        name: {key: kind for key, kind in field.arguments.items() if kind in (int, float, bool)}
        for name, field in layout_of(load_model(lab.plan.model).model.game).formulas.items()
        if name in lab.data.formulas
    }


def _play_to(
    runs: int, pairs: Mapping[Cell, PairedRuns], matrices: Mapping[Side, Matrix], asked: CellsFile
) -> None:
    lab = matrices["engine"].lab
    requests = [
        Request(cell, lab.setup(cell), range(len(one), runs)) for cell, one in pairs.items()
    ]
    total = sum(len(request.runs) for request in requests)
    for side, matrix in matrices.items():
        with lab.monitor.task(f"Playing to {runs:,} runs a cell: {side}", total) as advance:
            for block in play_blocks(matrix.lab, lab.data, requests, matrix.phase, advance):
                matrix.tallies[block.key].add(block.outcomes, block.first_run)
                pairs[block.key].blocks[side].append(block.outcomes)
        if runs == CALIBRATION_LOOKS.first and not any(t.broken for t in matrix.tallies.values()):
            _check_metrics(asked, list(pairs.values()), side)


def _check_metrics(asked: CellsFile, pairs: Sequence[PairedRuns], side: Side) -> None:
    finished = any(np.isfinite(one.values(side, WIN_RATE)).any() for one in pairs)
    known = sorted(set().union(*(one.names(side) for one in pairs)))
    for name in asked.tolerances:
        if finished and name not in known:
            message = f"the {'model' if side == 'kernel' else 'bot'} reports no metric '{name}'"
            raise BalanceLabError(message, file=asked.name, hint=suggest(name, known))


def _judge(
    cell: Cell, pair: PairedRuns, asked: CellsFile, matrices: Mapping[Side, Matrix]
) -> CalibratedCell:
    metrics = [_compare(cell, pair, *one, matrices) for one in asked.tolerances.items()]
    others = sorted((pair.names("kernel") & pair.names("engine")) - asked.tolerances.keys())
    return {
        **cell_key(cell),
        "n": len(pair),
        "model_win_rate": metrics[0]["model"],
        "engine_win_rate": metrics[0]["engine"],
        "diff_ci_low": metrics[0]["diff_ci_low"],
        "diff_ci_high": metrics[0]["diff_ci_high"],
        "verdict": worst(one["verdict"] for one in metrics),
        "metrics": metrics,
        "others_differing": {name: n for name in others if (n := len(pair.differing(name)))},
    }


def _compare(
    cell: Cell, pair: PairedRuns, name: str, tolerance: float, matrices: Mapping[Side, Matrix]
) -> MetricComparison:
    model, engine = (pair.values(side, name) for side in SIDES)
    interval = pair.interval(name, CALIBRATION_LOOKS.alpha)
    differing = pair.differing(name)
    comparison = MetricComparison(
        metric=name,
        tolerance=tolerance,
        model=_mean(model),
        engine=_mean(engine),
        diff_ci_low=finite(interval.low),
        diff_ci_high=finite(interval.high),
        verdict=equivalence(interval, tolerance),
        runs_differing=len(differing),
    )
    if len(differing):
        run, matrix = int(differing[0]), matrices["engine"]
        comparison["example"] = Divergence(
            run=run,
            seed=str(run_seeds(matrix.lab.seed, matrix.phase, cell.level, run, run + 1)[0]),
            model=finite(float(model[run])),
            engine=finite(float(engine[run])),
            replay_model=replay_command(matrices["kernel"], cell, run),
            replay_engine=replay_command(matrix, cell, run),
        )
    return comparison


def _bias(name: str, tolerance: float, pairs: Sequence[PairedRuns]) -> PooledBias:
    minimum = tolerance * BIAS_SHARE
    # Which look was the last depended on the runs, so this test shares its alpha among them too.
    alpha = ALPHA / CALIBRATION_LOOKS.count
    bias = pooled_bias([one.differences(name) for one in pairs], minimum, alpha)
    return PooledBias(
        metric=name,
        diff=finite(bias.interval.estimate),
        diff_ci_low=finite(bias.interval.low),
        diff_ci_high=finite(bias.interval.high),
        minimum=minimum,
        biased=bias.biased,
    )


def _mean(values: NDArray[np.float64]) -> float | None:
    reported = values[~np.isnan(values)]
    return math.fsum(reported) / len(reported) if len(reported) else None
