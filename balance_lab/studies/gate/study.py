"""The sign-off gate: every check that a game's CI should make, in one result."""

from dataclasses import replace
from typing import Any

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.stored import refuse_to_replace_newer, write_record
from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.sampling.cell_result import level_results
from balance_lab.stats.alpha_budget import AlphaBudget
from balance_lab.stats.looks import SIGNOFF_LOOKS
from balance_lab.studies.gate.calibration import check_calibration
from balance_lab.studies.gate.careers import check_careers, check_population
from balance_lab.studies.gate.cells import (
    check_cells,
    shipped_inputs,
)
from balance_lab.studies.gate.check import Check, failed, not_run, passed, skipped
from balance_lab.studies.gate.distributions import check_distributions
from balance_lab.studies.gate.errors import check_errors
from balance_lab.studies.gate.formulas import check_defaults, check_formulas, without_formulas
from balance_lab.studies.gate.matchups import check_matchups
from balance_lab.studies.gate.notices import check_notices
from balance_lab.studies.gate.repeatability import check_repeats
from balance_lab.studies.gate.result import GateResult
from balance_lab.studies.gate.snapshot import (
    SNAPSHOT_FILE,
    check_snapshot,
    take_snapshot,
)
from balance_lab.studies.gate.targets import check_targets
from balance_lab.studies.mode.study import refuse_win_targets, settle_no_wins
from balance_lab.studies.simulate.study import judge_cells

CHECKS = (
    "formulas",
    "defaults",
    "targets",
    "repeatability",
    "calibration",
    "errors",
    "matrix",
    "modes",
    "careers",
    "cadence",
    "population",
    "matchups",
    "distributions",
    "snapshot",
    "notices",
)


@study
def gate(lab: Lab, *, update: bool = False) -> GateResult:
    """Make every check. A check that fails is reported, and not raised.

    `update` accepts the present cells as golden/snapshot.json, if all the other checks pass.
    """
    if update and lab.overrides:
        raise BalanceLabError(
            "a what-if cannot be accepted as the snapshot",
            hint="Write it with `balance_lab set`, then run `balance_lab gate --update`.",
        )
    lab = replace(lab, signs_off=True)
    refuse_to_replace_newer(lab.plan.root, SNAPSHOT_FILE)
    formulas = check_formulas(lab)
    if not formulas["passed"]:
        return _stopped(_header_without_formulas(lab), [formulas])
    inputs = shipped_inputs(lab)
    cells = [
        cell
        for mode in lab.plan.modes
        for cell in lab.plan.cells(lab.data, inputs=inputs, mode=mode)
    ]
    if not cells:
        raise lab.plan.document.error(("matrix",), "the matrix has no cells")
    checks = [formulas, check_defaults(lab), check_targets(lab, cells, inputs)]
    checks.append(check_repeats(lab, cells))
    if not checks[-1]["passed"]:
        return _stopped(lab.play_header("gate", 0), checks)

    result = _unplayed(lab.play_header("gate", 0))
    checks += _play(lab, cells, inputs, result)
    notices = check_notices(lab)
    checks += [_settle_snapshot(lab, result, [*checks, notices], update), notices]
    result["checks"], result["passed"] = checks, all(check["passed"] for check in checks)
    return result


def _play(lab: Lab, cells: list[Cell], inputs: list[str], result: GateResult) -> list[Check]:
    """Plays every study that the plan has, into the result."""
    calibration_check, calibration = check_calibration(lab)
    cell_checks = _judge_cells(lab, cells, result)
    career_checks, career = check_careers(lab, inputs)
    population_check, population = check_population(lab)
    matchups_check, matchups = check_matchups(lab)
    draws_check, draws = check_distributions(lab)
    broken_draw = draws if isinstance(draws, RunError) else None
    studies: dict[str, Any] = {
        "calibration": calibration,
        "career": career,
        "population": population,
        "matchups": matchups,
        "disttest": None if broken_draw else draws,
    }
    for name, part in studies.items():
        if part:
            result[name] = part  # type: ignore[literal-required]
            result["total_runs"] += part["total_runs"]
    if calibration:
        result["unfinished"] += calibration["unfinished"]
    later = [*cell_checks, *career_checks, population_check, matchups_check, draws_check]
    return [calibration_check, check_errors(result, broken_draw), *later]


def _judge_cells(lab: Lab, cells: list[Cell], result: GateResult) -> list[Check]:
    """Plays them into the result."""
    for key in lab.plan.modes:
        refuse_win_targets(lab.plan, key, cells)
    played = judge_cells(lab, "gate", cells, SIGNOFF_LOOKS.first)
    judged, result["warnings"] = played["cells"], played["warnings"]
    campaign = [cell for cell in judged if cell["mode"] == CAMPAIGN]
    modes = [cell for cell in judged if cell["mode"] != CAMPAIGN]
    result["total_runs"] += played["total_runs"]
    result["cells"], result["levels"] = judged, level_results(campaign)
    result["unfinished"] += played["unfinished"]
    for key in lab.plan.modes:
        result["warnings"] = settle_no_wins(lab.plan, key, judged, result["warnings"])
    return [
        check_cells("matrix", campaign),
        check_cells("modes", modes) if modes else skipped("modes", "the plan has no other mode"),
    ]


def _settle_snapshot(lab: Lab, result: GateResult, others: list[Check], update: bool) -> Check:
    now = take_snapshot(lab, result["cells"])
    check, since = check_snapshot(lab, now)
    if since:
        result["snapshot"] = since
    if not update:
        return check
    if not all(other["passed"] for other in others):
        advice = "Mend the other checks, then run `balance_lab gate --update` again."
        return failed(
            check["name"], "not updated, as another check failed", check["findings"], advice
        )
    write_record(lab.plan.root, SNAPSHOT_FILE, now)
    result["updated"] = True
    moved = check["findings"] if not check["passed"] else []
    return passed(check["name"], f"accepted as {SNAPSHOT_FILE}: commit it", moved)


def _header_without_formulas(lab: Lab) -> PlayHeader:
    header = lab.header("gate", without_formulas(lab).hash)
    return {**header, "seed": lab.seed, "runner": lab.runner_name, "total_runs": 0}  # type: ignore[typeddict-item]


def _stopped(header: PlayHeader, made: list[Check]) -> GateResult:
    """The last check that was made leaves the later ones with nothing to stand on."""
    result = _unplayed(header)
    result["checks"] = [*made, *(not_run(name, made[-1]) for name in CHECKS[len(made) :])]
    return result


def _unplayed(header: PlayHeader) -> GateResult:
    return {
        **header,  # type: ignore[typeddict-item]
        "passed": False,
        "updated": False,
        "checks": [],
        "alpha": SIGNOFF_LOOKS.alpha(AlphaBudget()),
        "looks": list(SIGNOFF_LOOKS.sizes),
        "levels": [],
        "cells": [],
        "warnings": [],
        "unfinished": [],
    }
