from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from balance_lab.cli.exits import a_run_broke, exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import option


def _exit_code(result: Mapping[str, Any]) -> int:
    return exit_code(broke=a_run_broke(result), passed=result["passed"])


@command("calibrate", exit_code=_exit_code, ignores=("--runner",))
def calibrate(
    context: Context,
    cells: Annotated[
        Path | None,
        option("--cells", "FILE", "Play these cells, and not those of golden/cells.json."),
    ] = None,
) -> Mapping[str, Any]:
    """Check that the model plays as the real game does in Godot."""
    from balance_lab.studies.calibrate.study import calibrate

    return calibrate(context.lab, cells=cells)
