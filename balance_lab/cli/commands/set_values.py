from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("set", Group.READ, order=30, view="edits")
def set_values(
    context: Context,
    assignments: Annotated[
        list[str],
        typer.Argument(metavar="ADDRESS=VALUE...", help="For example data/goblin.tres::hp=30"),
    ],
) -> Mapping[str, Any]:
    """Change values in the game's files: all of them, or none."""
    from balance_lab.studies.set_values import set_values

    return set_values(context.lab, assignments)
