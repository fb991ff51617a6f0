from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, Group, command


@command("population", Group.PLAY, order=35, exit_code=exit_if_a_run_broke)
def population(
    context: Context,
    players: Annotated[
        int | None, typer.Option("--players", metavar="N", help="Default 10,000.")
    ] = None,
    days: Annotated[int | None, typer.Option("--days", metavar="N", help="Default 30.")] = None,
) -> Mapping[str, Any]:
    """Put careers on a calendar, and report retention, power and money by day and cohort."""
    from balance_lab.studies.population import population

    return population(context.lab, players=players, days=days)
