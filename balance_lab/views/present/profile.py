"""`profile`: a run's time by the part of the frame, by script and by function, and its nodes."""

from balance_lab.format import capitalized, cell_name, clock, percent
from balance_lab.studies.profile.study import ProfileResult
from balance_lab.views.blocks import Listing, Prose, Table, View
from balance_lab.views.charts import Chart, Line, Point
from balance_lab.views.present.common import note

SHOWN = 8
_PARTS = {
    "start": "the start, up to the first tick",
    "ticks": "the bot and _physics_process",
    "physics": "the steps of physics and navigation",
    "process": "_process, animation and timers",
    "between": "drawing, tweens, freeing, and signals of overlaps",
}


def profile(result: ProfileResult) -> View:
    view = View(title=f"{capitalized(cell_name(result))}: profile of run {result['run']}")
    total, counts = result["seconds"], result["node_counts"]

    def cost(seconds: float) -> dict[str, str]:
        return {"ms": f"{1000 * seconds:,.0f}", "share": percent(seconds / total)}

    parts = [{"Part": _PARTS[one["part"]], **cost(one["seconds"])} for one in result["parts"]]
    scripts = [{"Script": _short(one["file"]), **cost(one["seconds"])} for one in result["scripts"]]
    functions = [
        {
            "Function": f"{_short(one['file'])}:{one['line']} {one['function']}",
            "calls": f"{one['calls']:,}",
            **cost(one["seconds"]),
        }
        for one in result["functions"]
    ]
    view.add(*(Table.of(rows, most=SHOWN) for rows in (parts, scripts, functions) if rows))
    view.add(note("A function's time includes the engine's functions that it calls."))
    if len(counts) > 1:
        points = [Point(one["time"], one["nodes"]) for one in counts]
        view.add(Chart("Nodes", "seconds of play", [Line("nodes", points)]))
        crowd = [
            {"At the most": _short(c["kind"]), "nodes": f"{c['count']:,}"} for c in result["crowd"]
        ]
        view.add(*([Table.of(crowd[:3])] if crowd else []))
    if result["advice"]:
        view.add(Prose("What would help:"), Listing(result["advice"]))
    played = f" for {clock(counts[-1]['time'])} of play" if counts[-1]["time"] else ""
    ending = ", and was stopped there. --max-seconds allows more" if result["cut_short"] else ""
    in_scripts = percent(sum(one["seconds"] for one in result["scripts"]) / total)
    view.conclude(
        "plain",
        f"The run took {total:.2f} s{played}{ending}. Scripts took {in_scripts} of that.",
        "It took no shortcut. These are real times, so a busy machine swells them, physics most.",
    )
    return view


def _short(path: str) -> str:
    return path.removeprefix("res://")
