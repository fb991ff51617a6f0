from collections.abc import Mapping
from typing import Annotated, Any

from balance_lab.cli.frame import Context, command
from balance_lab.cli.options import GAME_OPTIONS, SavedFolder, argument


@command("query", ignores=GAME_OPTIONS)
def query(
    context: Context,
    folder: SavedFolder,
    sql: Annotated[str, argument("[SQL]", "One statement that reads.")] = "SHOW TABLES",
) -> Mapping[str, Any]:
    """Read saved results with SQL. Needs the `data` extra."""
    from balance_lab.results.query import query

    return query(folder, sql)
