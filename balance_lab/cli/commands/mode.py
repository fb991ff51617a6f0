from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Runs, Styles, argument


@command("mode", exit_code=exit_if_a_run_broke)
def mode(
    context: Context,
    key: Annotated[str, argument("KEY", "One of the plan's modes.")],
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
) -> Mapping[str, Any]:
    """Judge one mode of the game, such as endless, and what it pays a minute."""
    from balance_lab.studies.mode.study import mode

    return mode(
        context.lab, key, levels=levels, styles=styles, inputs=inputs, loadouts=loadouts, runs=runs
    )
