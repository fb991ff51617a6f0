from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("report", Group.SHARE, order=10)
def report(
    context: Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that --out saved to.")],
) -> Mapping[str, Any]:
    """Make DIR/report.html, one page for a designer, from the results saved there."""
    from balance_lab.files import write_atomically
    from balance_lab.views.page.building import REPORT_NAME, report

    result = report(folder)
    if out := context.options.out:
        write_atomically(out / REPORT_NAME, Path(result["file"]).read_bytes())
    return result
