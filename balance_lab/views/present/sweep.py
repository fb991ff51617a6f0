"""`sweep` and `recommend`: each knob's range, with its curves or its elasticities."""

import math
from collections.abc import Callable, Sequence

from balance_lab.format import Fields, amount, counted, listed, measure_name, percent, signed
from balance_lab.sampling.documents import Reading, Series
from balance_lab.studies.recommend.advice import advise, curve_of, is_partial
from balance_lab.studies.recommend.documents import Advice, RecommendResult, Surrogate
from balance_lab.studies.sweep.documents import SweepPoint, SweepResult
from balance_lab.views.blocks import (
    Either,
    Fold,
    Heading,
    Inline,
    Prose,
    Section,
    Styled,
    Table,
    View,
)
from balance_lab.views.charts import Bars, Cards, Chart, Line, Point
from balance_lab.views.present import common
from balance_lab.views.present.common import note, series_name

MAX_CHARTS = 8  # of one knob, before the rest are folded
MAX_ROWS = 60
MAX_COLUMNS = 4  # of knobs, and of series

_SEARCH_RULE = "By the search rule, so the range's ends may fail sign-off."


def sweep(result: SweepResult) -> View:
    size = common.sample_size(result["runs"], result["series"])
    points = counted(len(result["points"]), "point")
    view = View(Section.SWEEPS, f"{points} ({result['method']}), {size}")
    view.add(_points(result))
    if len(result["knobs"]) > 1:
        key = "Each curve moves one knob, with the others at today's values."
        view.add(common.drawing_key(key))
    for axis, advice in enumerate(advise(result)):
        _add_advice(view, advice, result)
        charts = [] if advice["dead"] else _curves(result, axis, advice)
        view.add(Cards(charts[:MAX_CHARTS]))
        if rest := charts[MAX_CHARTS:]:
            view.add(Either(full=[Fold(counted(len(rest), "more curve"), [Cards(rest)])]))
    _add_rule(view, result)
    return view


def recommend(result: RecommendResult) -> View:
    view = View(Section.SWEEPS)
    for advice in result["knobs"]:
        _add_advice(view, advice, result)
        if not advice["dead"]:
            view.add(_elasticities(advice, result["series"]))
    view.add(note("An elasticity is the change in percent for 1% more of the knob, near today."))
    _add_rule(view, result)
    if "surrogate" in result:
        _add_surrogate(view, result, result["surrogate"])
    return view


def _add_rule(view: View, result: Fields) -> None:
    if result["verdict_rule"] == "search":
        advice = "Sweep with --runs 1000 or more for ends that are inside."
        view.add(note(f"{common.RULES['search']} So a range's ends may fail sign-off. {advice}"))


def _add_advice(view: View, advice: Advice, result: Fields) -> None:
    notes = [f"{advice['confidence']} confidence: {advice['reason']}."]
    if limits := [series_name(result["series"][index]) for index in advice["limited_by"]]:
        notes.append(f"Limited by {listed(limits, 4, '; ')}.")
    address, today = Styled(advice["address"], "code"), advice["today"]
    now = f" is {today} today."
    if "members" in advice:
        now = f" has {counted(len(advice['members']), 'value')}, which it multiplies."
    view.add(Heading(advice_line(advice)), note([address, now]))
    if not advice["dead"]:
        view.add(Prose(" ".join(notes)))
    text = _advice_text(advice, lambda low, high: f"{low:.4g} to {high:.4g}") + "."
    if not advice["dead"] and advice["range"] and advice["suggested"] not in (None, today):
        notes += [_SEARCH_RULE] if result["verdict_rule"] == "search" else []
        view.find("change", text, [address, *notes])
    else:
        view.find("note", text)


def advice_line(advice: Advice) -> str:
    return _advice_text(advice, _stretch)


def _advice_text(advice: Advice, write: Callable[[float, float], str]) -> str:
    name, today, suggested = common.knob_name(advice), advice["today"], advice["suggested"]
    if advice["dead"]:
        return f"{name} is dead: no value of it changed any run"
    if not advice["range"]:
        return f"No range of {name} fits"
    fits = write(*advice["range"])
    if suggested == today:
        return f"{name} can stay at {today}: the recommended range is {fits}"
    if suggested is None:
        return f"{name} fits from {fits}, which holds none of its steps"
    return f"Try {name} at {suggested}, not {today}: the recommended range is {fits}"


def _stretch(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "nowhere"
    # Enough digits to tell the ends apart, however narrow the stretch is beside its size.
    size = max(abs(low), abs(high))
    digits = max(4, 2 + math.ceil(math.log10(size / (high - low)))) if high > low else 10
    return " to ".join(f"{float(f'{end:.{digits}g}'):.15g}" for end in (low, high))


def _curves(result: SweepResult, axis: int, advice: Advice) -> list[Chart]:
    """Those that set the range come first."""
    curve = curve_of(result, axis)
    ordered = sorted(
        enumerate(result["series"]), key=lambda one: one[0] not in advice["limited_by"]
    )
    return [
        Chart(
            series_name(series),
            advice["name"],
            [Line("", [Point.of(x, readings[index]) for x, readings in curve])],
            rates=series["statistic"] == "rate",
            full_scale=series["statistic"] == "rate",
            band=series.get("band"),
            stretch=advice["range"],
            today=advice["today"],
        )
        for index, series in ordered
    ]


def _points(result: SweepResult) -> Fold:
    series, today = result["series"], result["today"]
    hard = [index for index, one in enumerate(series) if one.get("hard")]
    has_soft = not all(one.get("hard", True) for one in series)

    def passes(point: SweepPoint) -> int:
        return sum(point["readings"][index]["verdict"] == "OK" for index in hard)

    names = [knob["name"] + " multiplier" * ("members" in knob) for knob in result["knobs"]]
    is_wide, has_columns = len(names) > MAX_COLUMNS, len(series) <= MAX_COLUMNS
    labels = {one["label"] for one in series}
    title = "The verdict at each point" + (f", for {min(labels)}" if len(labels) == 1 else "")
    points = [today, *(point for point in result["points"] if point != today)]
    points.sort(key=lambda point: point["values"])
    if len(points) > MAX_ROWS:
        points.sort(key=lambda point: (point != today, -passes(point)))
        title += ": today's, then the best"
    rows = []
    for point in points:
        values = [str(value) for value in point["values"]]
        readings = zip(series, point["readings"], strict=True)
        figures = [_figure(one, reading, result["runs"]) for one, reading in readings]
        row: list[Inline] = [", ".join(values)] if is_wide else [*values]
        row += ["today" * (point == today), common.badge(point["verdict"])]
        row += [f"{passes(point)}/{len(hard)}", *[str(point["soft_misses"] or "")] * has_soft]
        rows.append([*row, *(figures if has_columns else [_furthest_out(series, point)])])
    heads = [", ".join(names)] if is_wide else [*names]
    heads += ["", "verdict", "hard OK", *["soft missed"] * has_soft]
    name = measure_name if len(labels) == 1 else series_name
    heads += map(name, series) if has_columns else ["furthest out"]
    return Fold(title, [Table(heads, rows, [*names, "hard OK"], most=MAX_ROWS)])


def _figure(series: Series, reading: Reading, runs: int) -> str:
    count = f" (of {reading['n']:,})" if is_partial(series, reading, runs) else ""
    return amount(reading["value"], series["statistic"]) + count


def _furthest_out(series: Sequence[Series], point: SweepPoint) -> str:
    misses = []
    for one, reading in zip(series, point["readings"], strict=True):
        if common.tone_of(reading["verdict"]) == "bad" and (value := reading["value"]) is not None:
            ends = (end for end in one["band"] if end is not None)
            distance, edge = min((abs(end - value), end) for end in ends)
            gap = distance / (1 if one["statistic"] == "rate" else abs(edge) or 1)
            text = f"{series_name(one)} {amount(value, one['statistic'])}"
            misses.append((one["hard"], gap, text))
    return max(misses)[2] if misses else ""


def _elasticities(advice: Advice, series: Sequence[Series]) -> Table:
    stretches = {one["series"]: _stretch(one["low"], one["high"]) for one in advice["stretches"]}
    rows = []
    for one in advice["elasticities"]:
        measure, passes = series[one["series"]], stretches.get(one["series"], "")
        sides = (
            {", upwards": one, ", downwards": one["downwards"]} if "downwards" in one else {"": one}
        )
        for side, slope in sides.items():
            rows.append([series_name(measure) + side, passes, *_slope(slope, measure["statistic"])])
    return Table(("measure", "passes", "elasticity", "95% interval"), rows, ["elasticity"])


def _slope(slope: Fields, statistic: str) -> tuple[str, str]:
    value, low, high = slope["value"], slope["ci_low"], slope["ci_high"]
    if slope["slope"] is None:
        interval = "not estimated"
    elif value is not None and low is None:
        interval = "too few values"
    elif not slope["significant"]:
        interval = "not significant"
    elif value is None or low is None or high is None:
        interval = f"{signed(slope['slope'], statistic)} for each unit"
    else:
        interval = f"{low:+.2f} to {high:+.2f}"
    return "-" if value is None else f"{value:+.2f}", interval


def _add_surrogate(view: View, result: RecommendResult, surrogate: Surrogate) -> None:
    names = [knob["name"] for knob in result["knobs"]]
    ranked = sorted(zip(surrogate["importances"], names, strict=True), reverse=True)
    bars = Bars("Importance", [(name, share, percent(share)) for share, name in ranked])
    shares = ", ".join(f"{name} {text}" for name, _, text in bars.rows)
    asked = [
        "\n".join(f"{name}={value:.15g}" for name, value in zip(names, one["values"], strict=True))
        for one in surrogate["predictions"]
    ]
    rows = []
    for at, fit in enumerate(surrogate["fits"]):
        measure = result["series"][fit["series"]]
        values = [fit["held_out_error"], fit["baseline_error"]]
        values += [one["predicted"][at] for one in surrogate["predictions"]]
        rows.append([series_name(measure), *(amount(one, measure["statistic"]) for one in values)])
    figures = ("held-out error", "of a constant", *asked)
    view.add(
        Heading(f"A random forest over {counted(surrogate['points'], 'point')}"),
        Either([Cards([bars])], [Prose(f"Importance: {shares}")]),
        Table(("measure", *figures), rows, figures),
    )
