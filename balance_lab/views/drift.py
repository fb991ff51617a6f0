"""The terminal view of `drift`."""

from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table

from balance_lab.views.console import plain, table
from balance_lab.views.framing import show_heading, show_limits
from balance_lab.views.wording import count

if TYPE_CHECKING:
    from balance_lab.studies.drift.study import DriftPoint, DriftResult

GENERATIONS_SHOWN = 4
_LEGEND = """\
Distribution drift: the share of players that moves to other types.
Label drift: the share of strategies that suit another type than at first.
Fitness: how well a type's best strategy suits it.
"""


def show(result: "DriftResult", console: Console) -> None:
    show_heading(f"Drift across {result['address']}", result, console)
    strategies = count(result["strategies"], "strategy", "strategies")
    each = f"{count(result['runs'], 'run')} each in {count(len(result['cells']), 'cell')}"
    console.print(f"{strategies}, {each}. Shares and scores are out of 1,000.\n")
    for part in (_summary(result), _types(result), _favourites(result)):
        console.print(part)
        console.print()
    console.print(plain(_LEGEND, "dim"))
    console.print(f"Luck alone gives a label drift of {result['label_noise']}.")
    for warning in result["warnings"]:
        console.print(plain(f"warning: {warning['message']}", "yellow"))
    console.print(result["note"])
    show_limits(result["defaults_used"], console)


def _summary(result: "DriftResult") -> Table:
    columns = ("value", "distribution drift", "label drift")
    made = table(*columns, "", right=columns)
    for point in result["points"]:
        figures = (point["value"], point["drift"], point["label_drift"])
        made.add_row(*map(str, figures), plain("jump" if point["label_jump"] else "", "yellow"))
    return made


def _types(result: "DriftResult") -> Table:
    last = result["dynamics"]["generations"]
    shown = sorted({last * step // GENERATIONS_SHOWN for step in range(GENERATIONS_SHOWN + 1)})
    figures = ("fitness", "strategies", *(f"g{generation}" for generation in shown))
    title = "Fitness, strategies labelled, and share by generation"
    made = table("value", "type", *figures, "", title=title, right=("value", *figures))
    for point in result["points"]:
        for index, (name, fitness) in enumerate(point["fitness"].items()):
            made.add_row(
                "" if index else str(point["value"]),
                name,
                str(fitness),
                str(point["labels"][name]),
                *(str(point["shares"][generation][name]) for generation in shown),
                plain("floor" if name in point["held_by_floor"] else "", "yellow"),
            )
    return made


def _favourites(result: "DriftResult") -> Table:
    made = table("value", "type", "strategy", title="Best strategies", right=("value",))
    points = result["points"]
    ends: list[DriftPoint] = points if len(points) <= 2 else [points[0], points[-1]]
    for point in ends:
        for index, (name, best) in enumerate(point["best"].items()):
            choices = "; ".join(f"{key}: {choice(one)}" for key, one in best["inputs"].items())
            made.add_row("" if index else str(point["value"]), name, choices)
    return made


def choice(value: Any) -> str:
    return (", ".join(map(str, value)) or "none") if isinstance(value, list) else str(value)
