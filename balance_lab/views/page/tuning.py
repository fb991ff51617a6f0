"""`compare`, `sweep` and `recommend`."""

from collections.abc import Sequence

from balance_lab.sampling.documents import Series
from balance_lab.studies.compare.documents import ComparedCell, CompareResult, Difference
from balance_lab.studies.recommend.advice import advise, curve_of
from balance_lab.studies.recommend.documents import Advice, RecommendResult
from balance_lab.studies.sweep.documents import SweepResult
from balance_lab.views import tuning_words as words
from balance_lab.views.page import common
from balance_lab.views.page.blocks import (
    Badge,
    Bars,
    Cards,
    Content,
    Fold,
    Heading,
    Listing,
    Prose,
    Section,
    Table,
    badge,
    in_words,
)
from balance_lab.views.page.charts import Chart, Line, Point, Strip, Strips, round_scale
from balance_lab.views.wording import count, percent

MAX_CHARTS = 8  # of one knob, before the rest are folded
MAX_OTHERS = 30

Row = tuple[ComparedCell, Difference]


def compare(result: CompareResult) -> Content:
    content, section = Content(), Section.COMPARISONS
    step = f"From {result['before']} to {result['after']}"
    edits = [common.edit_line(change) for change in result["changes"]]
    pairs = count(result["runs"], "pair")
    content.add(section, Prose(f"{step}, on {pairs} of runs a cell."), Listing(edits))
    moved = [cell for cell in result["cells"] if cell["runs_changed"]]
    main, others = [], []
    for cell in moved:
        for one in cell["measures"]:
            if "band" in one or one["metric"] == "win_rate":
                main.append((cell, one))
            elif one["significant"]:
                others.append((cell, one))
    for name, rows in common.grouped(main, lambda row: words.measure_name(row[1])).items():
        content.add(section, Heading(f"Change in {name}"), _differences(rows))
    if main:
        key = "The dot is the change and the line is its interval. * is more than noise, allowing "
        content.add(
            section, Prose(f"{key}for the number of tests. Rates change in points.", "note")
        )
    if others:
        others.sort(key=lambda row: -abs(row[1]["effect_size"] or 1e9))
        most = f": the largest {MAX_OTHERS} of {len(others):,}" if len(others) > MAX_OTHERS else ""
        content.add(
            section, Fold(f"Other measures that moved{most}", [_table(others[:MAX_OTHERS])])
        )
    if same := len(result["cells"]) - len(moved):
        content.add(section, Prose(f"No run changed in {count(same, 'cell')}."))
    for side, labels in (("before", result["only_before"]), ("after", result["only_after"])):
        if labels:
            text = f"Not compared, as they exist only {side}: {words.some(labels, 20)}"
            content.add(section, Prose(text, "warning"))
    lines = [
        f"{one['label']}: {in_words(one['before'])} becomes {in_words(one['after'])}"
        + ("" if one["significant"] else " (the difference is within noise)")
        for one in result["verdict_changes"]
    ]
    said = count(len(lines), "verdict changes", "verdicts change") if lines else ""
    said = said or "no verdict changes"
    content.add(section, Prose(f"{common.sentence(said)} {common.RULES[result['verdict_rule']]}"))
    content.add(section, Listing(lines))
    # One edit tells comparisons apart. Of several, one alone would mislead.
    details = [*(edits if len(edits) == 1 else []), *(lines or common.caveat(result))]
    content.find("note", f"{step}, {said}.", section, details)
    common.add_unfinished(content, section, result["unfinished"])
    return content


def _figures(one: Difference) -> list[str]:
    return [
        " → ".join(words.amount(one, side["value"]) for side in (one["before"], one["after"])),
        words.signed(one, one["difference"]) + ("*" if one["significant"] else ""),
        f"{words.signed(one, one['diff_ci_low'])} to {words.signed(one, one['diff_ci_high'])}",
    ]


def _differences(rows: Sequence[Row]) -> Strips:
    ends = [end for _, one in rows for end in (one["diff_ci_low"], one["diff_ci_high"])]
    scale = round_scale([0, *ends, *(one["difference"] for _, one in rows)])
    strips = []
    for cell, one in rows:
        both, change, interval = _figures(one)
        known = one["difference"] is not None
        strips.append(
            Strip(
                cell["label"],
                one["difference"],
                (one["diff_ci_low"], one["diff_ci_high"]) if known else None,
                (0, 0),
                change,
                interval,
                both,
                badge(one["after"]["verdict"], one.get("hard", True)),
                scale,
            )
        )
    times = 100 if rows[0][1]["statistic"] == "rate" else 1
    heads = ("change", "95% interval", "before → after")
    return Strips(strips, heads, lambda value: f"{value * times:+.4g}" if value else "0")


def _table(rows: Sequence[Row]) -> Table:
    heads = ("measure", "before → after", "change", "95% interval")
    named = [[f"{cell['label']}: {words.measure_name(one)}", *_figures(one)] for cell, one in rows]
    return Table(heads, named, heads[1:])


def sweep(result: SweepResult) -> Content:
    content, series = Content(), result["series"]
    size = f"{count(len(result['points']), 'point')} ({result['method']})"
    alone = " Each curve moves one knob, with the others at today's values."
    content.add(
        Section.SWEEPS,
        Prose(
            f"{size}, {result['runs']:,} runs a cell.{alone if len(result['knobs']) > 1 else ''}"
        ),
    )
    for axis, advice in enumerate(advise(result)):
        _add_advice(content, advice, series, result["verdict_rule"])
        if advice["dead"]:
            continue
        curve = curve_of(result, axis)
        # Those that set the range come first.
        order = sorted(range(len(series)), key=lambda index: index not in advice["limited_by"])
        charts = []
        for index in order:
            one, readings = series[index], [(x, at[index]) for x, at in curve]
            points = [Point(x, at["value"], at["ci_low"], at["ci_high"]) for x, at in readings]
            rates = one["statistic"] == "rate"
            charts.append(
                Chart(
                    words.series_name(one),
                    advice["name"],
                    [Line("", points)],
                    rates=rates,
                    full_scale=rates,
                    band=common.span(one["band"]) if "band" in one else None,
                    stretch=common.span(advice["range"]) if advice["range"] else None,
                    today=advice["today"],
                )
            )
        content.add(Section.SWEEPS, Cards(charts[:MAX_CHARTS]))
        if rest := charts[MAX_CHARTS:]:
            content.add(Section.SWEEPS, Fold(count(len(rest), "more curve"), [Cards(rest)]))
    heads = [*(knob["name"] for knob in result["knobs"]), "verdict"]
    rows: list[list[str | Badge]] = [
        [*map(str, point["values"]), badge(point["verdict"])] for point in result["points"]
    ]
    content.add(Section.SWEEPS, Fold("The verdict at each point", [Table(heads, rows, grid=True)]))
    common.add_unfinished(content, Section.SWEEPS, result["unfinished"])
    return content


def recommend(result: RecommendResult) -> Content:
    content, series = Content(), result["series"]
    for advice in result["knobs"]:
        _add_advice(content, advice, series, result["verdict_rule"])
        rows = [
            [
                words.series_name(series[one["series"]]),
                "-" if one["value"] is None else f"{one['value']:+.2f}",
                "yes" if one["significant"] else "no",
            ]
            for one in advice["elasticities"]
        ]
        heads = ("measure", "% change for 1% more", "more than noise")
        content.add(Section.SWEEPS, Table(heads, [] if advice["dead"] else rows, heads[1:2]))
    if surrogate := result.get("surrogate"):
        shares = zip(result["knobs"], surrogate["importances"], strict=True)
        bars = [(knob["name"], share, percent(share)) for knob, share in shares]
        title = f"Importance in a random forest over {surrogate['points']:,} points"
        content.add(Section.SWEEPS, Cards([Bars(title, bars)]))
    return content


def _add_advice(content: Content, advice: Advice, series: Sequence[Series], rule: str) -> None:
    name, today, suggested = common.knob_name(advice), advice["today"], advice["suggested"]
    notes = [f"{advice['confidence']} confidence: {advice['reason']}."]
    if limits := [words.series_name(series[index]) for index in advice["limited_by"]]:
        notes.append(f"Limited by {words.some(limits)}.")
    if advice["dead"]:
        text, notes = f"{name} is dead: no value of it changed any run.", []
    elif advice["range"]:
        low, high = advice["range"]
        fits = f"{low:.4g} to {high:.4g}"
        if suggested == today:
            text = f"{name} can stay at {today}: the recommended range is {fits}."
        elif suggested is None:
            text = f"{name} fits from {fits}, which holds none of its steps."
        else:
            text = f"Try {name} at {suggested}, not {today}: the recommended range is {fits}."
        if rule == "search":
            notes.append("By the search rule, so the range's ends may fail sign-off.")
    else:
        text = f"No range of {name} fits."
    address = f"`{advice['address']}`"
    content.add(Section.SWEEPS, Heading(text[:-1]), Prose(" ".join([*notes, address]), "note"))
    moves = not advice["dead"] and advice["range"] and suggested not in (None, today)
    details = [address, *notes] if moves else []
    content.find("change" if moves else "note", text, Section.SWEEPS, details)
