"""Whether the model plays as the real game does."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NotRequired, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from balance_lab.lab.basis import Basis
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.faults import replay_command
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.stored import refuse_to_replace_newer, write_record
from balance_lab.model.layout import layout_of
from balance_lab.notices import notice
from balance_lab.plan.cells import CellKey, cell_key
from balance_lab.runners.engine.runner import EngineRunner
from balance_lab.runners.kernel.loading import load_model
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.cell_result import finite
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.pairing import PairedRuns, PairedSample
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import sample_until_decided
from balance_lab.sampling.unfinished import Unfinished, any_broke, unfinished_cells
from balance_lab.stats.looks import AlphaBudget
from balance_lab.stats.pooled_bias import pooled_bias
from balance_lab.stats.verdicts import EQUIVALENCE_ALPHA, Equivalence, equivalence
from balance_lab.studies.calibrate.cells_file import CellsFile, read_cells
from balance_lab.studies.calibrate.differences import difference_interval, differences, differing
from balance_lab.studies.calibrate.extraction_check import ExtractionCheck, check_extraction
from balance_lab.studies.calibrate.first_look import LOOKS, check_metrics, take_first_look
from balance_lab.studies.calibrate.record import RECORD_FILE, Hashes, present_hashes

BIAS_SHARE = 0.5  # of the tolerance: a smaller lean does not matter, however sure it is
_LOOK_ALPHA = LOOKS.alpha(AlphaBudget(EQUIVALENCE_ALPHA))


class Divergence(TypedDict):
    """The run in which the two are furthest apart."""

    run: int
    seed: str  # as text, since it is too long for many JSON readers
    model: float | None
    engine: float | None
    replay_model: str
    replay_engine: str


class MetricComparison(TypedDict):
    """One metric of one cell. Differences are the model's minus the engine's."""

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
    """One cell on both runners."""

    n: int
    model_win_rate: float | None
    engine_win_rate: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    verdict: Equivalence
    metrics: list[MetricComparison]  # the win rate first
    others_differing: dict[str, int]  # runs that differ in each metric that is not judged


class PooledBias(TypedDict):
    """How far the model leans in one metric, over all the cells."""

    metric: str
    diff: float | None
    diff_ci_low: float | None
    diff_ci_high: float | None
    minimum: float
    biased: bool


class CalibrateResult(PlayHeader, Hashes):
    """Whether the model plays as the game does."""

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
    basis = Basis(lab, "kernel", "engine")
    result = try_model(lab)
    result["recorded"] = True
    outcome = "passed" if result["passed"] else "did not pass"
    with basis.unchanged(f"The calibration {outcome} on the game as it was read. Run it again."):
        write_record(lab.plan.root, RECORD_FILE, result)
    return result


@study
def try_model(lab: Lab, cells: str | Path | None = None) -> CalibrateResult:
    """A calibration that leaves no record."""
    lab.workspace.local_runner("kernel")  # says so first, if the plan has no model
    engine = cast(EngineRunner, lab.workspace.local_runner("engine"))
    asked = read_cells(lab, cells)
    hashes = present_hashes(lab, asked)
    with lab.monitor.task("Checking values and formulas in Godot"):
        extraction = check_extraction(lab, engine, _formula_types(lab))

    judged, both = compare_runners(lab, asked, bool(extraction["mismatches"]))
    pairs, unfinished = list(both.pairs.values()), unfinished_cells(lab)
    biases = [_bias(lab, name, one, pairs) for name, one in asked.tolerances.items()]
    verdicts = [one["verdict"] for one in judged]
    if extraction["mismatches"] or any(bias["biased"] for bias in biases):
        verdicts.append("FAIL")
    verdict = _worst([*verdicts, "INCONCLUSIVE" if any_broke(unfinished) else "PASS"])
    is_close = any(one.wins and one.losses for one in both.variant.tallies.values())
    if verdict == "PASS" and len(asked.tolerances) == 1 and not is_close:
        message = (
            "every cell is always won or always lost, so a wrong model would pass too. "
            f"In {asked.name}, choose closer cells or add `metrics`."
        )
        lab.notify(notice("CELLS_TOO_CERTAIN", message, asked.name))
    return {
        **both.baseline.lab.play_header("calibrate"),  # of the runner on trial
        **hashes,
        "passed": verdict == "PASS",
        "verdict": verdict,
        "recorded": False,
        "godot_version": engine.godot_version(),
        "cells": judged,
        "pooled_bias": biases,
        "extraction": extraction,
        "unfinished": unfinished,
    }


def compare_runners(
    lab: Lab, asked: CellsFile, has_failed: bool
) -> tuple[list[CalibratedCell], PairedSample[CellSubject]]:
    """No cell gets another look once the model has failed, here or before."""
    model, game = (replace(lab, asked_runner=name) for name in ("kernel", "engine"))
    subjects = [CellSubject.of(lab.plan, cell).varied(None, {}) for cell in asked.cells]
    take_first_look(model, game, subjects, asked)
    both = PairedSample(Sample(model, subjects), Sample(game, subjects), keeps_all=True)
    judged: dict[CellSubject, CalibratedCell] = {}

    def undecided(played: list[CellSubject]) -> list[CellSubject]:
        check_metrics(both.variant, asked)
        judged.update({one: _judge(one, both, asked) for one in played})
        failed = any(one["verdict"] == "FAIL" for one in judged.values())
        if failed or any_broke(unfinished_cells(lab)) or has_failed:
            return []
        return [one for one in played if judged[one]["verdict"] == "INCONCLUSIVE"]

    sample_until_decided(both, dict.fromkeys(subjects, LOOKS), undecided, "Playing on both")
    return list(judged.values()), both


def _formula_types(lab: Lab) -> dict[str, dict[str, type]]:
    assert lab.plan.model is not None
    return {
        name: {key: kind for key, kind in field.arguments.items() if kind in (int, float, bool)}
        for name, field in layout_of(load_model(lab.plan.model).model.game).formulas.items()
        if name in lab.data.formulas
    }


def _judge(
    subject: CellSubject, both: PairedSample[CellSubject], asked: CellsFile
) -> CalibratedCell:
    pair, sides = both.pairs[subject], (both.baseline, both.variant)
    metrics = [_compare(subject, both, *one) for one in asked.tolerances.items()]
    shared = set.intersection(*(set(side.tallies[subject].measures) for side in sides))
    others = sorted(shared - asked.tolerances.keys())
    return {
        **cell_key(subject.cell),
        "n": pair.n,
        "model_win_rate": metrics[0]["model"],
        "engine_win_rate": metrics[0]["engine"],
        "diff_ci_low": metrics[0]["diff_ci_low"],
        "diff_ci_high": metrics[0]["diff_ci_high"],
        "verdict": _worst(one["verdict"] for one in metrics),
        "metrics": metrics,
        "others_differing": {name: n for name in others if (n := len(differing(pair, name)))},
    }


def _compare(
    subject: CellSubject, both: PairedSample[CellSubject], name: str, tolerance: float
) -> MetricComparison:
    pair, cell, lab = both.pairs[subject], subject.cell, both.lab
    model, engine = pair.values(name)
    interval, apart = difference_interval(pair, name, _LOOK_ALPHA), differing(pair, name)
    comparison = MetricComparison(
        metric=name,
        tolerance=tolerance,
        model=_mean(model),
        engine=_mean(engine),
        diff_ci_low=finite(interval.low),
        diff_ci_high=finite(interval.high),
        verdict=equivalence(interval, tolerance),
        runs_differing=len(apart),
    )
    if len(apart):
        run = int(apart[0])
        comparison["example"] = Divergence(
            run=run,
            seed=str(run_seeds(lab.seed, "signoff", cell.level, run, run + 1)[0]),
            model=finite(float(model[run])),
            engine=finite(float(engine[run])),
            replay_model=replay_command(both.baseline.lab, lab.data, cell, "signoff", run),
            replay_engine=replay_command(lab, lab.data, cell, "signoff", run),
        )
    return comparison


def _worst(verdicts: Iterable[Equivalence]) -> Equivalence:
    return max(verdicts, key=("PASS", "INCONCLUSIVE", "FAIL").index)


def _bias(lab: Lab, name: str, tolerance: float, pairs: Sequence[PairedRuns]) -> PooledBias:
    minimum = tolerance * BIAS_SHARE
    # Which look was the last depended on the runs, so this test shares its alpha among them too.
    bias = pooled_bias([differences(one, name) for one in pairs], minimum, LOOKS.alpha(lab.alpha))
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
