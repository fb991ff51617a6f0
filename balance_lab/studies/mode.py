"""One mode of the game, judged as the campaign is, with what it pays a minute."""

from balance_lab.plan.cells import choose
from balance_lab.plan.plan import Choice
from balance_lab.plan.targets import WIN_RATE
from balance_lab.studies.lab import Lab
from balance_lab.studies.simulate import SimulateResult, judge_cells

# Where every run ends in a loss, these tell nothing.
_ABOUT_LOSSES = {"SKILL_FLAT", "TOUCH_GAP", "ALWAYS_TOP_GRADE", "LOSS_CLUSTER", "EMPTY_RESOURCE"}


class ModeResult(SimulateResult):
    mode: str
    has_wins: bool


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
    has_wins = plan.document.section("mode").get(key, {}).get("wins", True)
    for target in (one for cell in cells for one in plan.targets_for(cell)):
        if target.metric == WIN_RATE and target.place and not has_wins:
            raise target.place.error(
                f"{key} has no win, so its win rate cannot be a target",
                'Judge it by "time" and "currency_per_minute".',
            )
    result = judge_cells(lab, "mode", cells, runs)
    if not has_wins:
        if any(cell["wins"] for cell in result["cells"]):
            message = f"the plan says that {key} has no win, but some of its runs were won"
            hint = "Check that the model or bot plays this mode, and not the campaign."
            raise plan.document.error(("mode", key, "wins"), message, hint)
        result["warnings"] = [one for one in result["warnings"] if one["code"] not in _ABOUT_LOSSES]
        for cell in result["cells"]:
            cell["warnings"] = [one for one in cell["warnings"] if one["code"] not in _ABOUT_LOSSES]
    return {**result, "mode": key, "has_wins": has_wins}
