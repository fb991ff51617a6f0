"""The cell that a command on a single run means."""

from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell

USUAL_STYLE = "average"


def one_cell(
    lab: Lab,
    level: str | int | None,
    style: str | None,
    input: str | None,
    loadout: str | None,
    mode: str,
) -> Cell:
    """An axis that is not given takes the plan's first entry, and the style is the usual one."""
    if style is None and USUAL_STYLE in lab.plan.matrix.styles:
        style = USUAL_STYLE
    return lab.plan.cells(lab.data, level, style, input, loadout, mode)[0]
