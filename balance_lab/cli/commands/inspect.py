from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import PLAY_OPTIONS, argument


@command("inspect", ignores=PLAY_OPTIONS)
def inspect(
    context: Context,
    targets: Annotated[
        list[str] | None,
        argument(
            "[TARGET]...",
            "A file or an address to list whole. A folder, a pattern or a table to survey.",
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Show the game's numbers, with their addresses. Needs no plan and no Godot."""
    from balance_lab.editing.inspect import inspect

    return inspect(context.lab, *targets or ())
