"""The terminal view of `sweep`: each point's verdict, then each knob's range."""

from rich.console import Console

from balance_lab.sampling.sample import is_miss
from balance_lab.studies.recommend.advice import advise
from balance_lab.studies.sweep.documents import SweepPoint, SweepResult
from balance_lab.views import tuning_words as words
from balance_lab.views.console import plain, table
from balance_lab.views.recommend import show_range, show_rule
from balance_lab.views.unfinished import show_unfinished
from balance_lab.views.wording import LIMITS_LINE, count, provenance, verdict_text, what_if_lines

MAX_ROWS = 60
MAX_COLUMNS = 4  # of knobs, and of series


def show(result: SweepResult, console: Console) -> None:
    points, series = result["points"], result["series"]
    size = words.sample_size(result["runs"], series)
    title = f"{count(len(points), 'point')} ({result['method']}), {size}"
    console.print(plain(f"{title} ({provenance(result)})", "bold"))
    for line in what_if_lines(result):
        console.print(line, soft_wrap=True)
    today = result["today"]
    rows = sorted([today, *(p for p in points if p != today)], key=lambda point: point["values"])
    if len(rows) > MAX_ROWS:
        rows = sorted(rows, key=lambda p: (p != today, -_passes(result, p)))[:MAX_ROWS]
        console.print(f"Today's values and the {MAX_ROWS - 1} best are shown. --json has them all.")
    names = [knob["name"] for knob in result["knobs"]]
    is_wide = len(names) > MAX_COLUMNS
    shown = list(range(len(series))) if len(series) <= MAX_COLUMNS else []
    last = [words.series_name(series[index]) for index in shown] or ["furthest out"]
    first = [", ".join(names)] if is_wide else names
    made = table("", *first, "verdict", "hard OK", "soft missed", *last, right=(*names, "hard OK"))
    hard = sum(bool(one.get("hard")) for one in series)
    for point in rows:
        values = [str(value) for value in point["values"]]
        figures = [words.amount(series[i], point["readings"][i]["value"]) for i in shown]
        made.add_row(
            "today" if point == today else "",
            *([", ".join(values)] if is_wide else values),
            verdict_text(point["verdict"]),
            f"{_passes(result, point)}/{hard}",
            str(point["soft_misses"] or ""),
            *(figures or [_furthest_out(result, point)]),
        )
    if all(one.get("hard", True) for one in series):
        del made.columns[len(first) + 3]
    console.print()
    console.print(made)
    console.print()
    for advice in advise(result):
        show_range(advice, series, console)
    show_rule(result["verdict_rule"], console)
    show_unfinished(result["unfinished"], console)
    console.print(plain(f"\n{LIMITS_LINE}", "dim"))


def _passes(result: SweepResult, point: SweepPoint) -> int:
    pairs = zip(result["series"], point["readings"], strict=True)
    return sum(bool(one.get("hard")) and reading["verdict"] == "OK" for one, reading in pairs)


def _furthest_out(result: SweepResult, point: SweepPoint) -> str:
    misses = []
    for one, reading in zip(result["series"], point["readings"], strict=True):
        if is_miss(reading["verdict"]) and (value := reading["value"]) is not None:
            edge = min(
                (end for end in one["band"] if end is not None), key=lambda e: abs(e - value)
            )
            gap = abs(value - edge) / (1 if one["statistic"] == "rate" else abs(edge) or 1)
            misses.append(
                (one["hard"], gap, f"{words.series_name(one)} {words.amount(one, value)}")
            )
    return max(misses)[2] if misses else ""
