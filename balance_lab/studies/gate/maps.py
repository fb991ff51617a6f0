"""The check that no map that a run reported is broken."""

from collections.abc import Sequence

from balance_lab.format import cell_name, counted
from balance_lab.runners.maps import BROKEN
from balance_lab.sampling.cell_result import CellResult
from balance_lab.sampling.map_range import MapRange
from balance_lab.studies.gate.result import Ruling

NAMED = 5  # broken maps of each cell


def check_maps(ranges: Sequence[MapRange], cells: Sequence[CellResult]) -> Ruling:
    """A cell with a hard target on `map_broken` is held to that instead."""
    if not ranges:
        return Ruling("skipped", "no run reported a map")
    allowed = {
        cell_name(cell)
        for cell in cells
        if any(one["metric"] == BROKEN and one["hard"] for one in cell["targets"])
    }
    faulty = {cell_name(one) for one in ranges if one["broken"]}
    # A cell that met the same maps as another has no range of its own.
    faulty |= {cell_name(one) for one in cells if one["metrics"].get(BROKEN, {"max": 0})["max"]}
    broken, seen = sum(one["broken"] for one in ranges), sum(one["n"] for one in ranges)
    summary = f"{broken or 'none'} of {counted(seen, 'map')} broken"
    if faulty <= allowed:
        return Ruling("passed", summary + f", left to the target on {BROKEN}" * bool(broken))
    findings = [
        f"{cell_name(one)}: seed {bad['run_seed']}: {bad['fault']}. {bad['replay']}"
        for one in ranges
        for bad in one["broken_maps"][:NAMED]
    ]
    advice = f"Replay one to see it. If the game copes with them, set a target on {BROKEN}."
    return Ruling("failed", summary, findings, advice)
