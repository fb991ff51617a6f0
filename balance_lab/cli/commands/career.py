from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import CELLS, Inputs, Styles, option


@command("career", exit_code=exit_if_a_run_broke)
def career(
    context: Context,
    styles: Styles = None,
    inputs: Inputs = None,
    runs: Annotated[
        int | None, option("--runs", "N", "Careers for each style and input. Default: 300.", CELLS)
    ] = None,
) -> Mapping[str, Any]:
    """Play whole progressions from a fresh save, and flag what is wrong with the economy."""
    from balance_lab.studies.career.study import career

    return career(context.lab, styles=styles, inputs=inputs, runs=runs)
