from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from balance_lab.cli.frame import Context, Group, command


@command("query", Group.SHARE, order=20)
def query(
    context: Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that --out saved to.")],
    sql: Annotated[
        str, typer.Argument(metavar="SQL", help="One statement that reads.")
    ] = "SHOW TABLES",
) -> Mapping[str, Any]:
    """Read saved results with SQL. It needs the `data` extra."""
    from balance_lab.results.query import query

    return query(folder, sql)
