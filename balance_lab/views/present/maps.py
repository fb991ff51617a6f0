"""The maps that runs reported: their expressive range, the typical, the worst and the broken."""

from collections.abc import Sequence

from balance_lab.format import Fields, capitalized, cell_name, counted, number, percent
from balance_lab.sampling.map_range import MapPicture, MapRange, NotableMap
from balance_lab.views.blocks import (
    Block,
    Code,
    Either,
    Finding,
    Fold,
    Heading,
    Inline,
    Listing,
    Prose,
    Section,
    Styled,
    Table,
    View,
)
from balance_lab.views.charts import Cards, Density
from balance_lab.views.present.common import grouped, note
from balance_lab.views.tiles import Look, Mark, TilePicture

NAMED_SEEDS = 20

_LOOKS = {
    "#": Look("wall", "#39404b", False),
    ".": Look("open", "#e9e4d8", True),
    "*": Look("shortest path", "#8fc1ee", True),
    "!": Look("cut off", "#f08a7e", True),
}


def picture(title: str, one: MapPicture, caption: Inline = "") -> Block:
    if not one["rows"]:
        return Prose(f"{title}: {one['fault']}.", "bad")
    places = {"S": [one["start"]] if one["start"] else [], "X": one["exits"], "$": one["items"]}
    marks = [Mark(x, y, glyph) for glyph, own in places.items() for x, y in own]
    fault = f"{capitalized(one['fault'])}. " if one["fault"] else ""
    return TilePicture(title, one["rows"], _LOOKS, marks, [Styled(fault, "bad"), caption])


def metric_words(name: str) -> str:
    return name.removeprefix("map_").replace("_", " ")


def add_ranges(view: View, result: Fields) -> None:
    """A terminal draws only the first cell with a broken map, or else the first cell."""
    ranges: Sequence[MapRange] = result.get("maps", ())
    cells = {cell_name(cell): cell for cell in result["cells"]}
    by_level = grouped(ranges, lambda one: one["session_id"])
    drawn = max(ranges, key=lambda one: one["broken"] > 0, default=None)
    for one in ranges:
        is_alone = len(by_level[one["session_id"]]) == 1
        title = f"Maps of {'level ' + one['session_id'] if is_alone else cell_name(one)}"
        title += f": {one['broken'] or 'none'} of {one['n']:,} broken"
        summary = [*_broken(one), _metrics(cells[cell_name(one)])]
        chart, ranked = _range(one), grouped(one["pictures"], lambda it: it["rank"])
        typical = list(map(_notable, ranked.get("typical", ())))
        worst = [_notable(it) for it in one["pictures"] if it["rank"] != "typical"]
        full = [Cards([*summary[-1:], *chart]), Cards(typical, True), Cards(worst, True)]
        brief = [Heading(title), *summary, *([*chart, *typical[:1], *worst[:1]] * (one is drawn))]
        is_open = one is drawn or one["broken"] > 0
        fold = Fold(title, [*summary[:-1], *full], open=is_open)
        view.add(Either([fold], brief), to=Section.MAPS)


def broken_findings(result: Fields) -> list[Finding]:
    ranges: Sequence[MapRange] = result.get("maps", ())
    if not (broken := sum(one["broken"] for one in ranges)):
        return []
    seen = counted(sum(one["n"] for one in ranges), "map")
    text = f"{broken:,} of {seen} {'is' if broken == 1 else 'are'} broken."
    lines = [
        f"Level {one['session_id']}, seed {bad['run_seed']}: {bad['fault']}"
        for one in ranges
        for bad in one["broken_maps"][:3]
    ]
    return [Finding("bad", text, Section.MAPS, lines)]


def _broken(one: MapRange) -> list[Block]:
    if not one["broken"]:
        return []
    lines: list[Inline] = [f"{_origin(bad)}: {bad['fault']}" for bad in one["broken_maps"]]
    if (more := one["broken"] - NAMED_SEEDS) > 0:
        lines[NAMED_SEEDS:] = [
            Styled(f"and {more:,} more. The JSON result lists up to 1,000", "note")
        ]
    return [Listing(lines), note("To see the first:"), Code(one["broken_maps"][0]["replay"])]


def _origin(one: Fields) -> str:
    which = f", map {one['number']}" if one["number"] > 1 else ""
    return f"Run {one['run']}{which}, seed {one['run_seed']}"


def _metrics(cell: Fields) -> Table:
    def shown(name: str, value: float | None) -> str:
        is_share = name.endswith(("_share", "_reached", "_broken", "_difference"))
        return "-" if value is None else percent(value, 1) if is_share else number(round(value, 1))

    rows = [
        [name, *(shown(name, one[key]) for key in ("mean", "min", "max"))]
        for name, one in cell["metrics"].items()
        if name.startswith("map_")
    ]
    heads = ("by run", "mean", "least", "most")
    return Table(heads, rows, heads[1:], "scroll")


def _range(one: MapRange) -> list[Block]:
    x, y = metric_words(one["x_metric"]), metric_words(one["y_metric"])
    title = f"Expressive range of {counted(len(one['points']), 'map')}: {y}"
    points = [(point["x"], point["y"]) for point in one["points"]]
    return [Density.of(title, x, points, rates=y.endswith("share"))] if points else []


def _notable(one: NotableMap) -> Block:
    title = one["rank"].capitalize()
    if metric := one["metric"]:
        title += f" {metric_words(metric)}: {number(round(one['metrics'][metric], 3))}"
    return picture(title, one, _origin(one))
