from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command
from balance_lab.errors import RunError


def _exit_code(result: Mapping[str, Any]) -> int:
    from balance_lab.studies.matrix.unfinished import any_broke

    return RunError.exit_code if any_broke(result["unfinished"]) else int(not result["passed"])


@command("calibrate", Group.TRUST, order=10, exit_code=_exit_code)
def calibrate(
    context: Context,
    cells: Annotated[
        Path | None,
        typer.Option(
            "--cells", metavar="FILE", help="Play these cells, and not those of golden/cells.json."
        ),
    ] = None,
) -> Mapping[str, Any]:
    """Check that the model plays as the real game does in Godot."""
    from balance_lab.studies.calibrate import calibrate

    return calibrate(context.lab, cells=cells)
