"""The balance matrix: every cell played, and judged against its targets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NotRequired, TypedDict, cast

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.monitor import Partial
from balance_lab.notices import Notice
from balance_lab.plan.cells import Cell, CellKey, cell_key
from balance_lab.plan.plan import Choice
from balance_lab.sampling.cell_result import (
    CellResult,
    LevelResult,
    cell_result,
    drop_intervals,
    level_results,
)
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.cell_warnings import LevelCode, cell_warnings, comparing_warnings
from balance_lab.sampling.judging import Verdict, is_flip
from balance_lab.sampling.map_range import MapRange, map_ranges
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import (
    decide,
    looks_for,
    most_runs,
    sample_until_decided,
    still_undecided,
)
from balance_lab.sampling.subject import MAX_RUNS
from balance_lab.sampling.unfinished import Unfinished, unfinished_cells
from balance_lab.stats.means import MIN_SEQUENTIAL_RUNS
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.simulate.frame_rates import FrameRates, try_frame_rates
from balance_lab.studies.simulate.groups import Grouping, group_outcomes

REACTION_SCALES = (0.8, 1.2)


class ComparingWarning(CellKey):
    """A warning about one cell that took other cells to see."""

    code: LevelCode
    message: str


class Flip(CellKey):
    """A cell whose verdict changes with the reaction times."""

    reaction_scale: float
    verdict: Verdict  # with the plan's reaction times
    scaled_verdict: Verdict
    win_rate: float | None
    scaled_win_rate: float | None


class Robustness(TypedDict):
    """Whether verdicts hang on the assumed reaction times, or on the frame rate."""

    reaction_scales: list[float]
    reactions_matter: bool  # False when no run changed, so that nothing was tested
    flips: list[Flip]
    frame_rates: NotRequired[FrameRates]  # on the engine runner


class SimulateResult(PlayHeader):
    """The verdicts on the cells of a matrix."""

    runs: int
    verdict_rule: Rule  # by the sequential one, `runs` is the most that a cell could take
    precision: NotRequired[float]  # that was asked for
    defaults_used: list[str]  # numbers that the plan or the model supplied, and not the game
    levels: list[LevelResult]
    cells: list[CellResult]
    # Kept out of the cells, so that a cell reads the same whatever else was played.
    warnings: list[ComparingWarning]
    unfinished: list[Unfinished]
    robustness: NotRequired[Robustness]
    grouping: NotRequired[Grouping]
    maps: NotRequired[list[MapRange]]  # where runs reported any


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
    rule: str | None = None,
    precision: float | None = None,
) -> SimulateResult:
    """Play the plan's matrix, or the chosen part of it. A broken run is listed, not raised.

    `robustness` plays it again with reaction times 20% shorter and 20% longer, and the real game
    also at 30 and 144 frames a second. `group_by` names a tag whose values get a win rate each.
    """
    cells = lab.plan.cells(lab.data, levels, styles, inputs, loadouts)
    scales = REACTION_SCALES if robustness else ()
    return judge_cells(lab.judging(rule, precision), "simulate", cells, runs, scales, group_by)


@study
def judge_cells(
    lab: Lab,
    command: str,
    cells: Sequence[Cell],
    runs: int | None = None,
    reaction_scales: Sequence[float] = (),
    group_by: str | None = None,
) -> SimulateResult:
    most = None if lab.signs_off else most_runs(lab, runs)
    runs = lab.plan.matrix.runs if runs is None else runs
    check_count("runs", runs, MAX_RUNS)
    looks, rule = looks_for(lab, runs, most)
    alpha, subjects = looks.alpha(lab.alpha), [CellSubject.of(lab.plan, c, group_by) for c in cells]
    sample = Sample(lab, subjects)
    judged: dict[CellSubject, CellResult] = {}

    def undecided(played: list[CellSubject]) -> list[CellSubject]:
        try:
            sample.check_metrics()
        except BalanceLabError:
            if lab.is_sequential and sample.sizes[played[0]] < min(
                MIN_SEQUENTIAL_RUNS, looks.sizes[-1]
            ):
                return played  # a rare metric may not have come up yet
            raise
        for one in played:
            tally = sample.tallies[one]
            warnings = cell_warnings(lab.plan, one.cell, tally)
            judgements = sample.judge(one, rule, alpha)
            judged[one] = cell_result(one.cell, tally, judgements, warnings, rule, alpha)
            if lab.log.alike.get(one.cell):
                drop_intervals(judged[one])
            lab.monitor.emit(Partial("cells", one.label, judged[one]))
        return still_undecided(sample, played, alpha) if len(looks.sizes) > 1 else []

    sample_until_decided(sample, dict.fromkeys(subjects, looks), undecided, "Playing cells")
    scaled = [Sample(replace(lab, reaction_scale=scale), subjects) for scale in reaction_scales]
    for other in scaled:
        title = f"Playing with {other.lab.reaction_scale:g} times the reactions"
        decide(other, dict.fromkeys(subjects, looks), alpha, title)
    robustness = _robustness(sample, scaled, rule) if scaled else None
    if robustness and lab.runner_name == "engine":
        robustness["frame_rates"] = try_frame_rates(sample, rule)
    tallies = {one.cell: tally for one, tally in sample.tallies.items()}
    result: SimulateResult = {
        **lab.play_header(command),  # type: ignore[typeddict-item]
        "runs": looks.sizes[-1] if lab.is_sequential else runs,
        "verdict_rule": rule,
        "defaults_used": defaults_used(lab),
        "levels": level_results(judged.values()),
        "cells": list(judged.values()),
        "warnings": [
            {**cell_key(cell), "code": code, "message": message}
            for cell, code, message in comparing_warnings(lab.plan, tallies)
        ],
        "unfinished": unfinished_cells(lab),
    }
    if lab.precision:
        result["precision"] = lab.precision
    if robustness:
        result["robustness"] = robustness
    for warning in (one for one in result["warnings"] if one["code"] == "SKILL_INVERTED"):
        lab.notify(cast(Notice, dict(warning)))
    if maps := map_ranges(lab, {cell: tally.maps for cell, tally in tallies.items()}):
        result["maps"] = maps
    if group_by is not None:
        result["grouping"] = group_outcomes(group_by, tallies)
    return result


def _robustness(
    plain: Sample[CellSubject], scaled: Sequence[Sample[CellSubject]], rule: Rule
) -> Robustness:
    flips: list[Flip] = []
    for subject, other in product(plain.tallies, scaled):
        before, after = plain.verdict(subject, rule), other.verdict(subject, rule)
        if before and after and is_flip(before, after, rule):
            flip: Flip = {
                **cell_key(subject.cell),
                "reaction_scale": other.lab.reaction_scale,
                "verdict": before,
                "scaled_verdict": after,
                "win_rate": plain.tallies[subject].win_rate,
                "scaled_win_rate": other.tallies[subject].win_rate,
            }
            flips.append(flip)
    return Robustness(
        reaction_scales=[other.lab.reaction_scale for other in scaled],
        reactions_matter=any(other.digests() != plain.digests() for other in scaled),
        flips=flips,
    )
