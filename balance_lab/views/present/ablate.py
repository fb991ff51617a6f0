"""`ablate`: what each item adds to the win rate."""

from balance_lab.format import Fields, amount, cell_name, listed, measure_name, signed, signed_span
from balance_lab.studies.ablate.judging import AblatedCell, AblatedItem
from balance_lab.studies.ablate.study import AblateResult
from balance_lab.views.blocks import Heading, Inline, Prose, Section, Table, View
from balance_lab.views.charts import Scale, Strip, Strips, round_scale, signed_ticks
from balance_lab.views.present import common

_EFFECTS = {
    "NO_EFFECT": ("never moves {}", "never move {}"),
    "HURTS": ("lowers the win rate{}", "lower the win rate{}"),
    "MOVES": ("moves a target within its band", "move a target within its band"),
    "MIXED": ("helps in some cells and hurts in others", "help in some cells and hurt in others"),
    "INCONCLUSIVE": ("has an undecided effect", "have undecided effects"),
}


def ablate(result: AblateResult) -> View:
    view = View(Section.ITEMS, "What each item adds to the win rate")
    items, tolerance = result["items"], result["tolerance"]
    cells = list(map(_telling_cell, items))
    ends = [end for cell in cells for end in (cell["diff_ci_low"], cell["diff_ci_high"])]
    scale = round_scale([-tolerance, tolerance, *ends])
    key = "An item's worth is the points of win rate that are lost without it"
    limit = f"An interval within {100 * tolerance:g} points of none is no effect."
    view.add(Prose(f"{key}, in the cell where it matters most. {limit}"))
    for name, own in common.grouped(items, lambda item: item["list"]).items():
        strips = [_strip(item, tolerance, scale) for item in own]
        view.add(Heading(name), Strips(strips, tick_text=signed_ticks("rate")))
    others = [_measure(item, one) for item in items for one in _telling_measures(item)]
    if others:
        view.add(Heading("What each does to the other targets"), Table.of(others))
    endings = {"NO_EFFECT": "the win rate", "HURTS": ""}
    if others:
        endings = {
            "NO_EFFECT": "the win rate or a target",
            "HURTS": " or takes a target off its band",
        }
    for item in items:
        name = item["item"]
        if item["verdict"] == "NO_EFFECT":
            text = f"{name} never moves the win rate by {100 * tolerance:g} points"
            text += ", nor any other target." if others else "."
            view.add(Prose(text, "warning"))
        elif item["reason"]:
            view.add(Prose(f"{name} is undecided: {item['reason']}."))
        if late := sum(cell["timed_out"] for cell in item["cells"]):
            view.add(Prose(f"{name}: {late:,} pairs timed out, and are counted both ways."))
    for verdict, wording in _EFFECTS.items():
        if names := [item["item"] for item in items if item["verdict"] == verdict]:
            subject = f"{'The item' if len(names) == 1 else 'The items'} {listed(names)}"
            view.find("note", f"{subject} {wording[len(names) > 1].format(endings.get(verdict))}.")
    if not view.findings:
        view.find("good", "Every item tested helps.")
    return view


def _telling_measures(item: AblatedItem) -> list[Fields]:
    """For each measure, the cell where the item moves it most."""
    rows: list[Fields] = [
        {**one, "cell": cell_name(cell)}
        for cell in item["cells"]
        for one in cell.get("measures", [])
    ]
    rank = {"NO_EFFECT": 0, "INCONCLUSIVE": 1}
    return [
        max(own, key=lambda one: (rank.get(one["verdict"], 2), abs(one["diff"] or 0.0)))
        for own in common.grouped(rows, measure_name).values()
    ]


def _measure(item: AblatedItem, one: Fields) -> dict[str, Inline]:
    without, whole = (amount(one[name], one["statistic"]) for name in ("value_without", "value"))
    return {
        "item and measure": f"{item['item']}: {measure_name(one)}\n{one['cell']}",
        "without, with": [without, common.ARROW, whole],
        "interval": signed_span((one["diff_ci_low"], one["diff_ci_high"]), one["statistic"]),
        "pairs": f"{one['pairs']:,}",
        "verdict": common.in_words(one["verdict"]),
    }


def _telling_cell(item: AblatedItem) -> AblatedCell:
    """Of the cells that gave the item its verdict, the one with the largest difference."""
    agreeing = [cell for cell in item["cells"] if cell["verdict"] == item["verdict"]]
    return max(agreeing or item["cells"], key=lambda cell: abs(cell["diff"] or 0.0))


def _strip(item: AblatedItem, tolerance: float, scale: Scale) -> Strip:
    cell = _telling_cell(item)
    interval = (cell["diff_ci_low"], cell["diff_ci_high"])
    on_wins = {one["verdict"] for one in item["cells"]} & {"HELPS", "HURTS"}
    by_others = not on_wins and item["verdict"] not in ("NO_EFFECT", "INCONCLUSIVE")
    return Strip(
        item["item"],
        cell["diff"],
        interval,
        (-tolerance, tolerance),
        {
            "worth": signed(cell["diff"], "rate"),
            "interval": signed_span(interval, "rate"),
            "pairs": f"{cell['n']:,}",
        },
        common.badge(item["verdict"]),
        scale,
        note="by its other targets" if by_others else cell_name(cell),
    )
