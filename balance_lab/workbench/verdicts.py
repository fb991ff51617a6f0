"""The live verdicts as the page shows them: each level's cells, beside the game on disk."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from balance_lab.format import (
    Fields,
    amount,
    capitalized,
    cell_name,
    counted,
    interval_text,
    measure_name,
    number,
    signed,
    signed_span,
)
from balance_lab.views.blocks import Block, Fold, Heading, Listing, Prose, Table, View
from balance_lab.views.charts import Strip
from balance_lab.views.present import caveats, cell_detail, common, matrix, present
from balance_lab.workbench.drawing import draw, facts_of, render
from balance_lab.workbench.live import LiveCheck
from balance_lab.workbench.tasks import Task

_RING = (
    "A ring is the game on disk. A change from it has its 95% interval, and a rate's is in points."
)
_KEY = ("session_id", "style", "input_model", "loadout_id", "mode")


class _Row(NamedTuple):
    """One measure of one cell."""

    cell: int  # its index in the level
    measure: str
    strip: Strip
    change: str  # from the game on disk, in words


def verdicts_of(check: LiveCheck) -> dict[str, Any]:
    """A level's `stamp` changes whenever its `level_html` does."""
    task, parts, whole = check.task, check.parts, check.whole
    known = f"{check.id} {bool(check.paired)} {bool(check.on_disk)}"
    levels = {
        level: asdict(common.badge(part["levels"][0]["verdict"])) | {"stamp": known}
        for level, part in parts.items()
    }
    if (playing := check.playing) and playing not in levels and (cells := check.cells(playing)):
        levels[playing] = {"stamp": f"{known} {sum(cell['n'] for cell in cells)}"}
    return {
        "id": check.id,
        "status": check.status,
        "task": task.summary() if task else None,
        "whole": whole.id if whole else None,
        "order": check.levels,
        "playing": playing,
        "levels": levels,
        **(_summary(whole) if whole else _so_far(check)),
    }


@lru_cache(1)
def _summary(whole: Task) -> dict[str, Any]:
    result: Any = whole.result
    view = present(result)
    warnings = [line for found in matrix.warning_findings(result) for line in found.details]
    notes: list[Block] = [*view.conclusion[1:], Prose(common.RULES[result["verdict_rule"]])]
    notes += [Prose(f"{common.STRIP_KEY} {_RING}"), Prose(facts_of(view)), Prose(view.limits)]
    warned = [Fold(counted(len(warnings), "warning"), [Listing(warnings)])] if warnings else []
    return {
        "answer": draw([*view.conclusion[:1], *view.caveats]),
        "notes": draw([*warned, *notes]),
    }


def _so_far(check: LiveCheck) -> dict[str, Any]:
    """A level's verdict is never shown without the faults and notices that came with it."""
    notices = [one for part in check.parts.values() for one in part["notices"]]
    notices += check.task.notices if check.task else []
    view = View()
    unfinished = [one for part in check.parts.values() for one in part["unfinished"]]
    caveats.add_unfinished(view, {"command": "simulate", "unfinished": unfinished})
    caveats.add_notices(view, list({repr(one): one for one in notices}.values()))
    return {"answer": draw(view.caveats), "notes": ""}


def level_html(check: LiveCheck, level: str) -> str:
    cells: Sequence[Any] = check.cells(level)
    paired, on_disk = check.paired, check.on_disk if check.request.overrides else None
    name = matrix.player_namer(cells)
    compared, before = (_by_key(one["cells"]) if one else {} for one in (paired, on_disk))
    rows = []
    for index, cell in enumerate(cells):
        key = tuple(map(cell.get, _KEY))
        strips = matrix.cell_strips(cell, name(cell), own_size=_has_own_size(check, level))
        changes = _changes(cell, compared.get(key), before.get(key))
        for (measure, strip), (was, change) in zip(strips, changes, strict=True):
            strip.before = was
            rows.append(_Row(index, measure, strip, change))
    return render("cells.html", groups=common.grouped(rows, lambda row: row.measure))


def _has_own_size(check: LiveCheck, level: str) -> bool:
    """Whether each cell stopped as soon as it was decided, so that its figure is rough."""
    return level in check.parts and check.parts[level]["verdict_rule"] == "sequential"


def _by_key(cells: Sequence[Fields]) -> Mapping[tuple[Any, ...], Fields]:
    return {tuple(map(one.get, _KEY)): one for one in cells}


def _readings(cell: Fields) -> dict[str, Fields]:
    found = {measure_name(one): one for one in cell["targets"]}
    return found or {"wins": {**common.wins_of(cell), **common.RATE}}


def _changes(
    cell: Fields, compared: Fields | None, on_disk: Fields | None
) -> Iterator[tuple[float | None, str]]:
    """For each strip of the cell: its value on disk, and the step from there."""
    differences = {measure_name(one): one for one in compared["measures"]} if compared else {}
    earlier = _readings(on_disk) if on_disk else {}
    for name in [measure_name(one) for one in cell["targets"]] or ["wins"]:
        now = _readings(cell)[name]
        statistic = now["statistic"]
        if compared and not compared["runs_changed"]:
            yield None, ""
        elif one := differences.get(name):
            span = signed_span((one["diff_ci_low"], one["diff_ci_high"]), statistic)
            step = f"{signed(one['difference'], statistic)} ({span})"
            was = one["before"]["value"]
            luck = "" if one["significant"] else ", within luck"
            if one["after"]["value"] == now["value"]:
                yield was, f"on disk {amount(was, statistic)}: {step}{luck}"
            else:  # by the sequential rule, the two studies may stop at different sizes
                yield None, f"against the disk, in {counted(one['pairs'], 'pair')}: {step}{luck}"
        elif name in earlier and (was := earlier[name]["value"]) != now["value"]:
            yield was, f"on disk {amount(was, statistic)}"
        else:
            yield None, ""


def cell_blocks(cell: Any) -> tuple[str, list[Block]]:
    """Its title, and its targets, losses and metrics."""
    name = matrix.player_namer([cell])
    metrics = [
        {
            "metric": metric,
            "mean": number(one["mean"]),
            "95% interval": interval_text(ends, "mean") if None not in ends else "-",
            "runs": f"{one['n']:,}",
        }
        for metric, one in sorted(common.worth_showing(cell["metrics"]).items())
        for ends in [(one["ci_low"], one["ci_high"])]
    ]
    return capitalized(cell_name(cell)), [
        *common.by_measure(matrix.cell_strips(cell, name(cell), own_size=True)),
        *(Prose(one["message"], "warning") for one in cell["warnings"]),
        *cell_detail.of_cell(cell, name(cell)),
        *([Heading("Metrics"), Table.of(metrics)] if metrics else []),
    ]
