from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from balance_lab.cli.exits import exit_code
from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import GAME_OPTIONS, argument


@command("diff", exit_code=lambda result: exit_code(passed=result["passed"]), ignores=GAME_OPTIONS)
def diff(
    context: Context,
    old: Annotated[Path, argument("OLD", "A saved simulate or gate result, or its folder.")],
    new: Annotated[Path, argument("NEW", "A later one.")],
) -> Mapping[str, Any]:
    """List the cells that moved between two saved results by more than luck."""
    from balance_lab.studies.diff.study import diff

    return diff(old, new)
