"""One mode of the game, judged as the campaign is, with what it pays a minute."""

from collections.abc import Iterable

from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import Cell, choose
from balance_lab.plan.plan import Choice, Plan
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.cell_result import CellResult
from balance_lab.studies.simulate.study import ComparingWarning, SimulateResult, judge_cells

# Where every run ends in a loss, these tell nothing.
_ABOUT_LOSSES = {"SKILL_FLAT", "TOUCH_GAP", "ALWAYS_TOP_GRADE", "LOSS_CLUSTER", "EMPTY_RESOURCE"}


class ModeResult(SimulateResult):
    """What `mode` returns: a simulation of one mode."""

    mode: str
    has_wins: bool


@study
def mode(
    lab: Lab,
    key: str,
    *,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
) -> ModeResult:
    """Play the matrix in the mode `[mode.KEY]`, and judge it by the targets that name that mode."""
    plan = lab.plan
    (key,) = choose("mode", key, plan.modes)
    cells = plan.cells(lab.data, levels, styles, inputs, loadouts, key)
    refuse_win_targets(plan, key, cells)
    result = judge_cells(lab, "mode", cells, runs)
    result["warnings"] = settle_no_wins(plan, key, result["cells"], result["warnings"])
    return {**result, "mode": key, "has_wins": plan.modes[key].wins}


def refuse_win_targets(plan: Plan, key: str, cells: Iterable[Cell]) -> None:
    for target in (one for cell in cells if cell.mode == key for one in plan.targets_for(cell)):
        if target.metric == WIN_RATE and target.place and not plan.modes[key].wins:
            raise target.place.error(
                f"{key} has no win, so its win rate cannot be a target",
                'Judge it by "time" and "currency_per_minute".',
            )


def settle_no_wins(
    plan: Plan, key: str, cells: Iterable[CellResult], warnings: list[ComparingWarning]
) -> list[ComparingWarning]:
    """If this mode has no win, takes warnings about losses out of its cells and of `warnings`."""
    if plan.modes[key].wins:
        return warnings
    for cell in (one for one in cells if one["mode"] == key):
        if cell["wins"]:
            message = f"the plan says that {key} has no win, but some of its runs were won"
            hint = "Check that the model or bot plays this mode, and not the campaign."
            raise plan.document.error(("mode", key, "wins"), message, hint)
        cell["warnings"] = [one for one in cell["warnings"] if one["code"] not in _ABOUT_LOSSES]
    return [one for one in warnings if one["mode"] != key or one["code"] not in _ABOUT_LOSSES]
