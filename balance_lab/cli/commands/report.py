from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import GAME_OPTIONS, SavedFolder


@command("report", ignores=GAME_OPTIONS)
def report(context: Context, folder: SavedFolder) -> Mapping[str, Any]:
    """Make DIR/report.html, one page for a designer, from the results saved there."""
    from balance_lab.files import write_atomically
    from balance_lab.views.report.building import REPORT_NAME, report

    result = report(folder)
    if out := context.options.out:
        write_atomically(out / REPORT_NAME, Path(result["file"]).read_bytes())
    return result
