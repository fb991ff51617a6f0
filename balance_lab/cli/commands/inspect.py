from collections.abc import Mapping
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("inspect", Group.READ, order=20)
def inspect(
    context: Context,
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...",
            help="A file or an address to list whole. A folder, a pattern or a table to survey.",
            show_default=False,
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Show the game's numbers, with their addresses. Needs no plan and no Godot."""
    from balance_lab.studies.inspect import inspect

    return inspect(context.lab, *targets or ())
