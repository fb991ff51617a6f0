"""The rows that a query gave."""

import json

from rich.cells import cell_len
from rich.console import Console

from balance_lab.results.query import QueryResult
from balance_lab.views.console import plain, table
from balance_lab.views.wording import GAP, count

MAX_SHOWN = 1000
NARROWEST = 12  # of a column that has to fold


def show(result: QueryResult, console: Console) -> None:
    columns, rows = result["columns"], result["rows"][:MAX_SHOWN]
    texts = [[_text(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(columns, *texts, strict=True)]
    if sum(min(width, NARROWEST) + GAP for width in widths) <= console.width:
        numeric = [
            name
            for at, name in enumerate(columns)
            if all(isinstance(row[at], int | float | None) for row in rows)
        ]
        shown = table(*columns, right=tuple(numeric))
        for row in texts:
            shown.add_row(*row)
        console.print(shown)
    else:
        width = max(map(cell_len, columns))
        for row in texts:
            lines = (f"{name:>{width}}  {text}" for name, text in zip(columns, row, strict=True))
            console.print("\n".join(lines) + "\n")
    total = count(len(result["rows"]), "row")
    cut = f"The first {MAX_SHOWN:,} of {total}. --json gives them all."
    console.print(plain(total if len(rows) == len(result["rows"]) else cut, "dim"))


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.15g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
