"""The check that the model plays as the game does: tried now, else recorded, else waived."""

from collections.abc import Iterator

from balance_lab.format import cell_name
from balance_lab.godot import locate_godot
from balance_lab.lab.lab import Lab
from balance_lab.studies.calibrate.cells_file import CELLS_FILE
from balance_lab.studies.calibrate.record import RECORD_FILE, record_status
from balance_lab.studies.calibrate.study import CalibrateResult, try_model
from balance_lab.studies.gate.result import GateResult, Ruling

_WAIVE = "To go without, give the reason as `calibration_waiver` under [gate]."
_MEND = "Run `balance_lab calibrate` to see where they part, and mend the model."


def check_calibration(lab: Lab, result: GateResult) -> Ruling:
    """A waiver stands in for missing evidence, and never for evidence against the model."""
    if lab.runner_name == "engine":
        return Ruling("skipped", "the bot plays the game itself, so there is no model to check")
    if lab.plan.bot is None:
        lack, advice = "the plan has no bot to check the model against", "Write a bot."
    elif not (lab.plan.root / CELLS_FILE).exists():
        lack, advice = f"there is no {CELLS_FILE}", "`balance_lab calibrate` shows how to write it."
    elif locate_godot(lab.workspace.godot):
        result["calibration"] = try_model(lab)
        return _tried(result["calibration"])
    else:
        status = record_status(lab)
        if status.holds:
            return Ruling("passed", status.detail)
        if status.state == "failed":
            return Ruling("failed", status.detail, [], _MEND)
        lack = f"Godot was not found, and the record is {status.state}: {status.detail}"
        advice = f"Run `balance_lab calibrate` where there is Godot, and commit {RECORD_FILE}."
    if waiver := lab.plan.gate.calibration_waiver.strip():
        return Ruling("passed", f"waived by the plan: {waiver}", [lack])
    return Ruling("failed", lack, [], f"{advice} {_WAIVE}")


def _tried(result: CalibrateResult) -> Ruling:
    if result["passed"]:
        count = len(result["cells"])
        return Ruling("passed", f"the model matches Godot on {count} cells, played now")
    shown = "differs from" if result["verdict"] == "FAIL" else "is not shown to match"
    return Ruling("failed", f"the model {shown} the game in Godot", list(_findings(result)), _MEND)


def _findings(result: CalibrateResult) -> Iterator[str]:
    if mismatches := result["extraction"]["mismatches"]:
        yield f"values or formulas that Godot reads differently: {len(mismatches)}"
    for cell in result["cells"]:
        for one in cell["metrics"]:
            if one["verdict"] != "PASS":
                model, engine = (_figure(one["model"]), _figure(one["engine"]))
                yield (
                    f"{cell_name(cell)}: {one['metric']} is {model} in the model and {engine} in "
                    f"Godot ({one['verdict']})"
                )
    for bias in result["pooled_bias"]:
        if bias["biased"]:
            yield f"over all cells, the model's {bias['metric']} is off by {_figure(bias['diff'])}"


def _figure(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.3g}"
