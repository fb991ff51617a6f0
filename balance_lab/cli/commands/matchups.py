from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import CELLS, Inputs, Levels, Loadouts, Styles, option


def _exit_code(result: Mapping[str, Any]) -> int:
    return exit_code(broke=any(cell["broken"] for cell in result["cells"]))


@command("matchups", exit_code=_exit_code)
def matchups(
    context: Context,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Annotated[
        int | None, option("--runs", "N", "Runs for each seating. Default: the plan's.", CELLS)
    ] = None,
) -> Mapping[str, Any]:
    """Play every pick against every other, and flag any that is dominant or useless."""
    from balance_lab.studies.matchups.study import matchups

    return matchups(
        context.lab, levels=levels, styles=styles, inputs=inputs, loadouts=loadouts, runs=runs
    )
