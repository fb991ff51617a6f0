"""The sign-off gate: every check that a game's CI should make, in one result."""

from collections.abc import Iterable
from dataclasses import replace

from balance_lab.errors import BalanceLabError
from balance_lab.gamedata.extract import extract
from balance_lab.lab.basis import Basis
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.stored import refuse_to_replace_newer, write_record
from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.sampling.cell_result import level_results
from balance_lab.sampling.stopping import looks_for
from balance_lab.stats.looks import SIGNOFF_LOOKS
from balance_lab.studies.gate.calibration import check_calibration
from balance_lab.studies.gate.careers import check_careers, check_population
from balance_lab.studies.gate.cells import check_cells, shipped_inputs
from balance_lab.studies.gate.choices import check_choices
from balance_lab.studies.gate.distributions import check_distributions
from balance_lab.studies.gate.errors import check_errors
from balance_lab.studies.gate.figures import figures_of
from balance_lab.studies.gate.formulas import check_defaults, check_formulas
from balance_lab.studies.gate.maps import check_maps
from balance_lab.studies.gate.matchups import check_matchups
from balance_lab.studies.gate.notices import check_notices
from balance_lab.studies.gate.repeatability import check_repeats
from balance_lab.studies.gate.result import GateResult, Ruling
from balance_lab.studies.gate.snapshot import LISTED, SNAPSHOT_FILE, check_snapshot, take_snapshot
from balance_lab.studies.gate.targets import check_targets
from balance_lab.studies.mode.study import judge_modes

CHECKS = (
    "formulas",
    "defaults",
    "targets",
    "repeatability",
    "calibration",
    "errors",
    "matrix",
    "modes",
    "maps",
    "careers",
    "cadence",
    "population",
    "matchups",
    "choices",
    "distributions",
    "snapshot",
    "notices",
)


@study
def gate(
    lab: Lab, *, update: bool = False, rule: str | None = None, precision: float | None = None
) -> GateResult:
    """Make every check. A check that fails is reported, and not raised.

    `update` accepts the present cells as golden/snapshot.json, if all the other checks pass.
    """
    if update and lab.overrides:
        raise BalanceLabError(
            "a what-if cannot be accepted as the snapshot",
            hint="Write it with `balance_lab set`, then run `balance_lab gate --update`.",
        )
    lab = replace(lab.judging(rule, precision), signs_off=True)
    looks, verdict_rule = looks_for(lab, SIGNOFF_LOOKS.first)
    refuse_to_replace_newer(lab.plan.root, SNAPSHOT_FILE)
    made = {"formulas": check_formulas(lab)}
    header = lab.play_header("gate") if made["formulas"].passed else _header_without_formulas(lab)
    result: GateResult = {
        **header,  # type: ignore[typeddict-item]
        "passed": False,
        "updated": False,
        "checks": [],
        "verdict_rule": verdict_rule,
        "alpha": looks.alpha(lab.alpha),
        "looks": list(looks.sizes),
        "levels": [],
        "cells": [],
        "warnings": [],
        "unfinished": [],
    }
    basis = None
    if made["formulas"].passed:
        basis = Basis(lab, suffixes=LISTED) if update else None
        made |= _check_game(lab, result)
    if result["cells"]:
        made["snapshot"] = _settle_snapshot(lab, result, made.values(), basis)
    if lab.log.players_chose:
        result["trained_players"] = lab.play_header("gate")["trained_players"]
    # A check that ends the gate leaves the later ones with nothing to stand on.
    waiting = Ruling("not_run", f"it waits for the {list(made)[-1]} check")
    result["checks"] = [made.get(name, waiting).named(name) for name in CHECKS]
    result["passed"] = all(check["passed"] for check in result["checks"])
    return result


def _check_game(lab: Lab, result: GateResult) -> dict[str, Ruling]:
    """Plays every study that the plan has into the result, unless runs do not repeat."""
    plan, inputs = lab.plan, shipped_inputs(lab)
    cells = [cell for mode in plan.modes for cell in plan.cells(lab.data, inputs=inputs, mode=mode)]
    if not cells:
        raise plan.document.error(("matrix",), "the matrix has no cells")
    made = {"defaults": check_defaults(lab), "targets": check_targets(lab, cells, inputs)}
    made["repeatability"] = check_repeats(lab, cells)
    if not made["repeatability"].passed:
        return made
    made["calibration"] = check_calibration(lab, result)
    made |= _judge_cells(lab, cells, result)
    made |= check_careers(lab, inputs, result)
    made["population"] = check_population(lab, result)
    made["matchups"] = check_matchups(lab, result)
    made["choices"] = check_choices(lab, result)
    if figures := [*figures_of(result), *result.get("figures", ())]:
        result["figures"] = figures
    result["total_runs"] = lab.log.runs
    made["distributions"], broken_draw = check_distributions(lab, result)
    if "disttest" in result:
        result["total_runs"] += result["disttest"]["total_runs"]
    if "calibration" in result:
        result["unfinished"] += result["calibration"]["unfinished"]
    return made | {"errors": check_errors(result, broken_draw), "notices": check_notices(lab)}


def _judge_cells(lab: Lab, cells: list[Cell], result: GateResult) -> dict[str, Ruling]:
    played = judge_modes(lab, "gate", cells, SIGNOFF_LOOKS.first)
    campaign = [cell for cell in played["cells"] if cell["mode"] == CAMPAIGN]
    modes = [cell for cell in played["cells"] if cell["mode"] != CAMPAIGN]
    result["cells"], result["levels"] = played["cells"], level_results(campaign)
    result["warnings"], result["unfinished"] = played["warnings"], played["unfinished"]
    no_modes = Ruling("skipped", "the plan has no other mode")
    if "maps" in played:
        result["maps"] = played["maps"]
    return {
        "matrix": check_cells(campaign),
        "modes": check_cells(modes) if modes else no_modes,
        "maps": check_maps(played.get("maps", ()), played["cells"]),
    }


def _settle_snapshot(
    lab: Lab, result: GateResult, others: Iterable[Ruling], basis: Basis | None
) -> Ruling:
    """With a basis it is to be updated."""
    now = take_snapshot(lab, result["cells"], result.get("figures", ()))
    ruling, since = check_snapshot(lab, now)
    if since:
        result["snapshot"] = since
    if not basis:
        return ruling
    if not all(other.passed for other in others):
        advice = "Mend the other checks, then run `balance_lab gate --update` again."
        return Ruling("failed", "not updated, as another check failed", ruling.findings, advice)
    with basis.unchanged("The checks passed on the game as it was read. Run the gate again."):
        write_record(lab.plan.root, SNAPSHOT_FILE, now)
    result["updated"] = True
    moved = () if ruling.passed else ruling.findings
    return Ruling("passed", f"accepted as {SNAPSHOT_FILE}: commit it", moved)


def _header_without_formulas(lab: Lab) -> PlayHeader:
    """With the hash of what can still be read of a game whose formulas cannot."""
    data = extract(lab.project, replace(lab.plan.extraction, formulas={}), lab.overrides)
    header = lab.header("gate", data.hash)
    return {**header, "seed": lab.seed, "runner": lab.runner_name, "total_runs": 0}  # type: ignore[typeddict-item]
