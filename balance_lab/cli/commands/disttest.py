from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.exits import exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import argument, option

Distributions = Annotated[
    list[str] | None, argument("[NAME]...", "Only these of the plan's distributions.")
]
Draws = Annotated[
    int | None,
    option("--draws", "N", "Draws of each. Default: enough to catch a weight that is 10% off."),
]


@command("disttest", exit_code=lambda result: exit_code(passed=result["passed"]))
def disttest(
    context: Context, names: Distributions = None, draws: Draws = None
) -> Mapping[str, Any]:
    """Check loot tables, dice and pity against what the game declares."""
    from balance_lab.studies.disttest.study import disttest

    return disttest(context.lab, names=names, draws=draws)
