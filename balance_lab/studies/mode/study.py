"""One mode of the game, judged as the campaign is, with what it pays a minute."""

from collections.abc import Sequence

from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import Cell, choose
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE
from balance_lab.studies.simulate.study import SimulateResult, judge_cells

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
    rule: str | None = None,
    precision: float | None = None,
) -> ModeResult:
    """Play the matrix in the mode `[mode.KEY]`, and judge it by the targets that name that mode."""
    lab, plan = lab.judging(rule, precision), lab.plan
    (key,) = choose("mode", key, plan.modes)
    cells = plan.cells(lab.data, levels, styles, inputs, loadouts, key)
    return {**judge_modes(lab, "mode", cells, runs), "mode": key, "has_wins": plan.modes[key].wins}


def judge_modes(lab: Lab, command: str, cells: Sequence[Cell], runs: int | None) -> SimulateResult:
    """As `judge_cells`, but a mode that has no win gets no target or warning about winning."""
    plan = lab.plan
    winless = {key for key, one in plan.modes.items() if not one.wins}
    for cell in (cell for cell in cells if cell.mode in winless):
        for target in plan.targets_for(cell):
            if target.metric == WIN_RATE and target.place:
                message = f"{cell.mode} has no win, so its win rate cannot be a target"
                raise target.place.error(message, 'Judge it by "time" and "currency_per_minute".')
    result = judge_cells(lab, command, cells, runs)
    for row in (row for row in result["cells"] if row["mode"] in winless):
        if row["wins"]:
            message = f"the plan says that {row['mode']} has no win, but some of its runs were won"
            hint = "Check that the model or bot plays this mode, and not the campaign."
            raise plan.document.error(("mode", row["mode"], "wins"), message, hint)
        row["warnings"] = [one for one in row["warnings"] if one["code"] not in _ABOUT_LOSSES]
    result["warnings"] = [
        one
        for one in result["warnings"]
        if one["mode"] not in winless or one["code"] not in _ABOUT_LOSSES
    ]
    return result
