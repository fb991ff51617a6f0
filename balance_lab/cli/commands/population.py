from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_if_a_run_broke
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import option


@command("population", exit_code=exit_if_a_run_broke)
def population(
    context: Context,
    players: Annotated[
        int | None, option("--players", "N", "Players to follow. Default: 10,000.")
    ] = None,
    days: Annotated[
        int | None, option("--days", "N", "Days to follow them for. Default: 30.")
    ] = None,
) -> Mapping[str, Any]:
    """Put careers on a calendar, and report retention, power and money by day and cohort."""
    from balance_lab.studies.population.study import population

    return population(context.lab, players=players, days=days)
