"""A sweep as the page's chart takes it: from the first candidate to the recommended range."""

from collections.abc import Sequence
from typing import Any

from balance_lab.format import Fields, amount, counted, interval_text
from balance_lab.studies.recommend.advice import advise
from balance_lab.views.present import common
from balance_lab.views.present.sweep import advice_line
from balance_lab.workbench.tasks import Task


def sweep_chart(task: Task) -> dict[str, Any] | None:
    """Each knob's curve is with the others at today's values. None for another study."""
    result: Any = task.result
    if result and result["command"] != "sweep":
        return None
    knobs, series, points = (task.rows(field) for field in ("knobs", "series", "points"))
    if result:
        knobs, series = advise(result), result["series"]  # type: ignore[assignment]
        points = [result["today"], *result["points"], *result["axis_points"]]
    if not (knobs and series):
        return None
    today = [knob["today"] for knob in knobs]
    notices = result["notices"] if result else []
    doubts = common.search_caveat(result or {})
    doubts += [f"But see {counted(len(notices), 'notice')} under the chart."] * bool(notices)
    return {
        "doubt": " ".join(doubts),
        "series": [
            {
                "name": common.series_name(one),
                "band": one.get("band"),
                "is_rate": one["statistic"] == "rate",
            }
            for one in series
        ],
        "knobs": [
            {
                **knob,
                "name": common.knob_name(knob),
                "advice": advice_line(knob) if result else None,  # type: ignore[arg-type]
                "points": _curve(points, series, today, axis),
            }
            for axis, knob in enumerate(knobs)
        ],
    }


def _curve(
    points: Sequence[Fields], series: Sequence[Fields], today: list[float], axis: int
) -> list[dict[str, Any]]:
    on_axis = {
        one["values"][axis]: one
        for one in points
        if all(value == today[at] for at, value in enumerate(one["values"]) if at != axis)
    }
    return [
        {
            "x": x,
            "verdict": _verdict(point["verdict"]),
            "readings": list(map(_reading, point["readings"], series)),
        }
        for x, point in sorted(on_axis.items())
    ]


def _reading(reading: Fields, series: Fields) -> dict[str, Any]:
    ends, statistic = (reading["ci_low"], reading["ci_high"]), series["statistic"]
    interval = "" if ends == (None, None) else f" ({interval_text(ends, statistic)})"
    return {
        "y": reading["value"],
        "ends": ends,
        "text": amount(reading["value"], statistic) + interval,
        "verdict": _verdict(reading["verdict"]),
    }


def _verdict(verdict: str | None) -> dict[str, str]:
    badge = common.badge(verdict)
    return {"text": badge.text, "mark": badge.mark, "tone": badge.style}
