"""`curve`: a formula's plot, and its values."""

import math
from collections.abc import Iterator

from balance_lab.format import counted
from balance_lab.studies.curve.study import CurveLine, CurvePoint, CurveResult
from balance_lab.views.blocks import Either, Fold, Listing, Section, Styled, Table, View
from balance_lab.views.charts import Cards, Chart, Line, Point
from balance_lab.views.present.common import grouped, note, value_text

MAX_ROWS = 21  # on a terminal
MAX_ERRORS = 5


def curve(result: CurveResult) -> View:
    view = View(Section.FORMULAS, f"{result['address']} by {result['over']}")
    lines, plot = result["lines"], chart(result)
    count = len(lines[0]["points"])
    spread = sorted({*range(0, count, math.ceil(count / MAX_ROWS)), count - 1})
    shown = len(spread)
    whole = Fold(counted(count, "value"), [_table(result, list(range(count)))])
    view.add(Either([Cards([plot]), whole], [plot, _table(result, spread)]))
    if shown < count:
        view.add(Either(brief=[note(f"{shown} of {count:,} values. --json has them all.")]))
    view.add(*map(note, remarks(result)))
    failed = [point for line in lines for point in line["points"] if "error" in point]
    errors = [
        Styled(f"No value at {result['over']} = {first['x']}{more}: {first['error']}", "warning")
        for first, *rest in grouped(failed, lambda point: point["error"]).values()
        for more in [f" and {len(rest):,} more" * bool(rest)]
    ]
    view.caveats += [Listing(errors, MAX_ERRORS)] if errors else []
    view.conclude("plain", _answer(result))
    return view


def remarks(result: CurveResult) -> Iterator[str]:
    """What the plot cannot be read without."""
    if same := [f"{name} = {value_text(value)}" for name, value in _fixed(result).items()]:
        yield f"With {', '.join(same)}."
    if result["left_out"]:
        yield f"Not given, so as the script starts them: {', '.join(result['left_out'])}."
    if result["draws"]:
        yield f"Each value is the mean of {result['draws']} draws, with its 95% interval."


def chart(result: CurveResult) -> Chart:
    lines = [
        Line(
            _name(result, line),
            [Point(p["x"], p["y"], p.get("ci_low"), p.get("ci_high")) for p in line["points"]],
        )
        for line in result["lines"]
    ]
    return Chart(result["address"].removeprefix("res://"), result["over"], lines, from_zero=False)


def _fixed(result: CurveResult) -> dict[str, bool | int | float | str]:
    """The arguments that are the same on every line."""
    first, *others = (line["arguments"] for line in result["lines"])
    return {name: one for name, one in first.items() if all(o[name] == one for o in others)}


def _name(result: CurveResult, line: CurveLine) -> str:
    own = {name: one for name, one in line["arguments"].items() if name not in _fixed(result)}
    parts = [f"{name} {value_text(value)}" for name, value in own.items()]
    if "overrides" in result:
        parts.append("what-if" if line["what_if"] else "today")
    return ", ".join(parts)


def _figure(point: CurvePoint) -> str:
    y = point["y"]
    if y is None:
        return "-"
    if "ci_high" in point:
        return f"{y:.6g} ± {point['ci_high'] - y:.2g}"
    return f"{y:,}" if isinstance(y, int) else f"{y:,.7g}"


def _table(result: CurveResult, indexes: list[int]) -> Table:
    lines = result["lines"]
    heads = [result["over"], *(_name(result, line) or "result" for line in lines)]
    rows = [
        [f"{lines[0]['points'][at]['x']:.12g}", *(_figure(line["points"][at]) for line in lines)]
        for at in indexes
    ]
    return Table(heads, rows, heads[1:], "split")


def _answer(result: CurveResult) -> str:
    lines = result["lines"]
    if "overrides" not in result:
        known = [point for line in lines for point in line["points"] if point["y"] is not None]
        least, most = (end(known, key=lambda point: point["y"] or 0) for end in (min, max))
        return f"The least is {_figure(least)}, and the most {_figure(most)}."
    pairs = [
        (old, new, line)
        for line, other in zip(lines[::2], lines[1::2], strict=True)
        for old, new in zip(line["points"], other["points"], strict=True)
    ]
    changed = [pair for pair in pairs if pair[0]["y"] != pair[1]["y"]]
    if not changed:
        return "The what-if changes none of these values."
    old, new, line = max(changed, key=lambda pair: abs((pair[1]["y"] or 0) - (pair[0]["y"] or 0)))
    where = f"{result['over']} {old['x']}, {_name(result, line)}".removesuffix(", today")
    return (
        f"The what-if changes {len(changed):,} of {counted(len(pairs), 'value')}, most at "
        f"{where}: from {_figure(old)} to {_figure(new)}."
    )
