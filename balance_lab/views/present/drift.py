"""`drift`: which types of player thrive as one value changes."""

from collections.abc import Sequence
from typing import Any

from balance_lab.format import counted, number, sentence
from balance_lab.studies.drift.knob_effects import KnobEffect
from balance_lab.studies.drift.study import DriftPoint, DriftResult
from balance_lab.views.blocks import (
    Block,
    Either,
    Fold,
    Heading,
    Prose,
    Rows,
    Section,
    Styled,
    Table,
    View,
)
from balance_lab.views.charts import Cards, Chart, Line, Point
from balance_lab.views.present.caveats import notices_in
from balance_lab.views.present.common import note

GENERATIONS_SHOWN = 4

_LEGEND = (
    "Distribution drift is the share of players that moves to other types. Label drift is the "
    "share of strategies that suit another type than at first. Fitness is how well a type's best "
    "strategy suits it. In tables, shares and scores are out of 1,000."
)


def drift(result: DriftResult) -> View:
    view, points = View(Section.DRIFT, f"Drift across {result['address']}"), result["points"]
    strategies = counted(result["strategies"], "strategy", "strategies")
    each = f"{counted(result['runs'], 'run')} each in {counted(len(result['cells']), 'cell')}"
    ends = points if len(points) <= 2 else [points[0], points[-1]]
    warnings = [warning["message"] for warning in result["warnings"]]
    untold = [warning for warning in warnings if not notices_in(warning, result)]
    view.add(
        Prose(f"Which types of player thrive as it changes. {strategies}, {each}."),
        Either([_charts(result)], [_summary(points)]),
        Fold("Fitness, strategies labelled, and share by generation", [_types(result)]),
        Fold("Each type's best strategy", [Either([_favourites(points)], [_favourites(ends)])]),
        note(_LEGEND),
        *_knobs(result.get("knobs", [])),
        Prose(f"Luck alone gives a label drift of {result['label_noise']}. {result['note']}"),
        *(Prose(sentence(warning), "warning") for warning in untold),
    )
    if warnings:
        text = f"Drift across `{result['address']}` gives {counted(len(warnings), 'warning')}."
        view.find("note", text, untold)
    return view


def _knobs(effects: Sequence[KnobEffect]) -> list[Block]:
    def row(effect: KnobEffect) -> dict[str, str]:
        changes = {
            f"{name} ": f"{one['change']:+.0f} ±{one['ci_high'] - one['change']:.0f}"
            + "*" * one["switches"]
            for name, one in effect["types"].items()
        }
        return {
            "knob": effect["name"],
            "step": f"{number(effect['today'])} to {number(effect['stepped'])}",
            **changes,
            "favours": ", ".join(effect["favours"]) or "-",
            "disfavours": ", ".join(effect["disfavours"]) or "-",
        }

    if not effects:
        return []
    key = (
        "The change in each type's fitness, with its 95% interval. * marks a new best strategy. "
        "A step favours a type that surely gains more than the mean player does."
    )
    table = Table.of(list(map(row, effects)), ("favours", "disfavours"), overflow="scroll")
    return [Heading("Whom one step of each knob favours"), table, note(key)]


def _charts(result: DriftResult) -> Cards:
    points = result["points"]

    def chart(title: str, lines: dict[str, list[int]]) -> Chart:
        made = [
            Line(name, [Point(at, share / 1000) for at, share in enumerate(shares)])
            for name, shares in lines.items()
        ]
        return Chart(title, "value", made, rates=True, names=[str(one["value"]) for one in points])

    shares = {name: [point["final"][name] for point in points] for name in result["initial"]}
    moves = {
        "distribution drift": [point["drift"] for point in points],
        "label drift": [point["label_drift"] for point in points],
    }
    last = f"Each type's share after {counted(result['dynamics']['generations'], 'generation')}"
    return Cards([chart(last, shares), chart("Drift", moves)])


def _summary(points: Sequence[DriftPoint]) -> Table:
    heads = ("value", "distribution drift", "label drift")
    rows: Rows = [
        (
            *map(str, (point["value"], point["drift"], point["label_drift"])),
            Styled("jump" * point["label_jump"], "warning"),
        )
        for point in points
    ]
    return Table((*heads, ""), rows, heads)


def _types(result: DriftResult) -> Table:
    last = result["dynamics"]["generations"]
    shown = sorted({last * step // GENERATIONS_SHOWN for step in range(GENERATIONS_SHOWN + 1)})
    figures = ("fitness", "strategies", *(f"g{generation}" for generation in shown))
    rows: Rows = [
        (
            "" if index else str(point["value"]),
            name,
            str(fitness),
            str(point["labels"][name]),
            *(str(point["shares"][generation][name]) for generation in shown),
            Styled("floor" * (name in point["held_by_floor"]), "warning"),
        )
        for point in result["points"]
        for index, (name, fitness) in enumerate(point["fitness"].items())
    ]
    return Table(("value", "type", *figures, ""), rows, figures, "scroll")


def _favourites(points: Sequence[DriftPoint]) -> Table:
    def choice(value: Any) -> str:
        return (", ".join(map(str, value)) or "none") if isinstance(value, list) else str(value)

    rows = [
        (
            "" if index else str(point["value"]),
            name,
            "; ".join(f"{key}: {choice(one)}" for key, one in best["inputs"].items()),
        )
        for point in points
        for index, (name, best) in enumerate(point["best"].items())
    ]
    return Table(("value", "type", "strategy"), rows)
