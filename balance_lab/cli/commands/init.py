from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import PLAY_OPTIONS, option


@command("init", ignores=("--set", *PLAY_OPTIONS))
def init(
    context: Context,
    model: Annotated[
        str | None,
        option(
            "--model",
            "NAME",
            "Also copy a built-in model, such as card_battle, and propose its bindings.",
        ),
    ] = None,
    example: Annotated[
        str | None,
        option(
            "--example",
            "NAME",
            "Lay out an example, such as lane_defense, in the folder NAME or in --project.",
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Write a first plan, audit and bot for your game. Never overwrites."""
    from balance_lab.scaffold.init import init

    return init(context.options.project, model=model, example=example)
