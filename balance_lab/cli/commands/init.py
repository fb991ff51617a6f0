from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("init", Group.READ, order=10)
def init(
    context: Context,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="NAME",
            help="Also copy a built-in model, such as card_battle, and propose its bindings.",
        ),
    ] = None,
    example: Annotated[
        str | None,
        typer.Option(
            "--example",
            metavar="NAME",
            help="Lay out an example, such as lane_defense, in the folder NAME or in --project.",
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Write a first plan, audit and bot for your game. Never overwrites."""
    from balance_lab.studies.init import init

    return init(context.options.project, model=model, example=example)
