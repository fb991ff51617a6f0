from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("diff", Group.TRUST, order=30, exit_code=lambda result: int(not result["passed"]))
def diff(
    context: Context,
    old: Annotated[Path, typer.Argument(help="A saved simulate or gate result, or its folder.")],
    new: Annotated[Path, typer.Argument(help="A later one.")],
) -> Mapping[str, Any]:
    """List the cells that moved between two saved results by more than luck."""
    from balance_lab.studies.diff import diff

    return diff(old, new)
