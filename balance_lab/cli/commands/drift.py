from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Runs, Styles, option

Address = Annotated[
    str | None, option("--address", "ADDRESS", "The game value to vary, not the plan's.")
]
Values = Annotated[
    list[str] | None, option("--value", "VALUE", "A value to try. Repeatable, the base first.")
]


@command("drift")
def drift(
    context: Context,
    address: Address = None,
    values: Values = None,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
) -> Mapping[str, Any]:
    """Show which types of player a change favours, and which it drives out."""
    from balance_lab.studies.drift.study import drift

    return drift(
        context.lab,
        address=address,
        values=values,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        runs=runs,
    )
