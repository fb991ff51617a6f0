from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import PLAY_OPTIONS, argument


@command("set", ignores=("--set", *PLAY_OPTIONS))
def set_values(
    context: Context,
    assignments: Annotated[
        list[str], argument("ADDRESS=VALUE...", "For example data/goblin.tres::hp=30")
    ],
) -> Mapping[str, Any]:
    """Change values in the game's files: all of them, or none."""
    from balance_lab.editing.set_values import set_values

    return set_values(context.lab, assignments)
