"""The terminal view of `ablate`."""

from typing import TYPE_CHECKING

from rich.console import Console

from balance_lab.views.console import plain, table
from balance_lab.views.framing import show_heading, show_limits

if TYPE_CHECKING:
    from balance_lab.studies.ablate.study import AblatedCell, AblatedItem, AblateResult

_COLOURS = {"NO_EFFECT": "yellow", "HURTS": "red", "HELPS": "green"}


def show(result: "AblateResult", console: Console) -> None:
    show_heading("What each item adds to the win rate", result, console)
    console.print()
    made = table(
        *("list", "item", "verdict", "points", "interval", "pairs", "where it matters most"),
        right=("points", "interval", "pairs"),
    )
    for item in result["items"]:
        cell = telling_cell(item)
        made.add_row(
            item["list"],
            item["item"],
            plain(item["verdict"], _COLOURS.get(item["verdict"], "")),
            points(cell["diff"]),
            f"{points(cell['diff_ci_low'])} to {points(cell['diff_ci_high'])}",
            f"{cell['n']:,}",
            f"level {cell['session_id']}, {cell['style']}, {cell['input_model']}, "
            + cell["loadout_id"],
        )
    console.print(made)
    console.print(plain("Points: wins in 100 runs with the item, minus those without it.\n", "dim"))
    limit = f"{100 * result['tolerance']:g} points"
    for item in result["items"]:
        if item["verdict"] == "NO_EFFECT":
            message = f"warning: {item['item']} never moves the win rate by {limit}"
            console.print(plain(message, "yellow"))
        elif item["reason"]:
            console.print(f"{item['item']} is undecided: {item['reason']}")
        if late := sum(cell["timed_out"] for cell in item["cells"]):
            console.print(f"{item['item']}: {late:,} pairs timed out, and are counted both ways")
    show_limits(result["defaults_used"], console)


def telling_cell(item: "AblatedItem") -> "AblatedCell":
    """Of the cells that gave the item its verdict, the one with the largest difference."""
    agreeing = [cell for cell in item["cells"] if cell["verdict"] == item["verdict"]]
    return max(agreeing or item["cells"], key=lambda cell: abs(cell["diff"] or 0.0))


def points(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:+.1f}"
