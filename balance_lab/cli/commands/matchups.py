from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Styles


def _exit_code(result: Mapping[str, Any]) -> int:
    return 3 if any(cell["broken"] or cell["timed_out"] for cell in result["cells"]) else 0


@command("matchups", Group.PLAY, order=35, exit_code=_exit_code)
def matchups(
    context: Context,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Annotated[
        int | None, typer.Option("--runs", metavar="N", min=1, help="Runs for each seating.")
    ] = None,
) -> Mapping[str, Any]:
    """Play every pick against every other, and flag any that is dominant or useless."""
    from balance_lab.studies.matchups import matchups

    return matchups(
        context.lab, levels=levels, styles=styles, inputs=inputs, loadouts=loadouts, runs=runs
    )
