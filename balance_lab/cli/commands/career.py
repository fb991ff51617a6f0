from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, Group, command
from balance_lab.cli.options import Inputs, Styles


@command("career", Group.PLAY, order=30, exit_code=exit_if_a_run_broke)
def career(
    context: Context,
    styles: Styles = None,
    inputs: Inputs = None,
    careers: Annotated[
        int | None,
        typer.Option("--runs", metavar="N", help="Careers for each style and input. Default 300."),
    ] = None,
) -> Mapping[str, Any]:
    """Play whole progressions from a fresh save, and flag what is wrong with the economy."""
    from balance_lab.studies.career import career

    return career(context.lab, styles=styles, inputs=inputs, careers=careers)
