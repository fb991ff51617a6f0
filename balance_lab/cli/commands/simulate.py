from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command
from balance_lab.cli.options import Inputs, Levels, Loadouts, Runs, Styles
from balance_lab.errors import RunError


def _exit_code(result: Mapping[str, Any]) -> int:
    from balance_lab.studies.matrix.unfinished import any_broke

    return RunError.exit_code if any_broke(result["unfinished"]) else 0


@command("simulate", Group.PLAY, order=10, exit_code=_exit_code)
def simulate(
    context: Context,
    levels: Levels = None,
    styles: Styles = None,
    inputs: Inputs = None,
    loadouts: Loadouts = None,
    runs: Runs = None,
    robustness: Annotated[
        bool,
        typer.Option(
            "--robustness",
            help="Also play with reactions 20% faster and slower, and list the verdicts that flip.",
        ),
    ] = False,
    group_by: Annotated[
        str | None,
        typer.Option(
            "--group-by",
            metavar="TAG",
            help="Give a win rate for each value of this tag, such as a world's seed.",
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Play every level with every kind of player, and judge each against its band."""
    from balance_lab.studies.simulate import simulate

    return simulate(
        context.lab,
        levels=levels,
        styles=styles,
        inputs=inputs,
        loadouts=loadouts,
        runs=runs,
        robustness=robustness,
        group_by=group_by,
    )
