"""The `disttest` command."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command

Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME]...", help="Only these of the plan's distributions."),
]
Draws = Annotated[
    int | None,
    typer.Option("--draws", metavar="N", help="Default: enough to catch a weight that is 10% off."),
]


@command("disttest", Group.PLAY, order=80, exit_code=lambda result: 0 if result["passed"] else 1)
def disttest(context: Context, names: Names = None, draws: Draws = None) -> Mapping[str, Any]:
    """Check loot tables, dice and pity against what the game declares."""
    from balance_lab.studies.disttest import disttest

    return disttest(context.lab, names=names, draws=draws)
