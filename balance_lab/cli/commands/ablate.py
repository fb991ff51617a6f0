from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Runs, Styles, option

Lists = Annotated[
    list[str] | None, option("--list", "NAME", "Only this list of the loadout. Repeatable.")
]
Tolerance = Annotated[
    float, option("--tolerance", "RATE", "The least change in win rate that counts.")
]


@command("ablate")
def ablate(
    context: Context,
    lists: Lists = None,
    tolerance: Tolerance = 0.03,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
) -> Mapping[str, Any]:
    """Find the cards, or other items of a loadout, that never move the win rate."""
    from balance_lab.studies.ablate.study import ablate

    return ablate(
        context.lab,
        lists=lists,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        runs=runs,
        tolerance=tolerance,
    )
