"""The checks that cells are inside their bands, by the sign-off rule."""

from collections.abc import Iterator, Sequence

from balance_lab.format import Ends, band_text, cell_name, counted, figure, shown_name, target_name
from balance_lab.lab.lab import Lab
from balance_lab.sampling.cell_result import CellResult, TargetResult
from balance_lab.studies.gate.result import Ruling

_PLATFORM_INPUTS = {"desktop": "mouse", "web": "mouse", "console": "gamepad"}


def shipped_inputs(lab: Lab) -> list[str]:
    """The matrix's. Loading a plan makes sure of touch for mobile; this does so for the rest."""
    plan = lab.plan
    inputs = list(plan.matrix.inputs)
    if all(plan.input_models[name].mobile for name in inputs):
        ships = plan.platform.ships
        inputs += [_PLATFORM_INPUTS[name] for name in ships if name in _PLATFORM_INPUTS]
    return list(dict.fromkeys(inputs))


def check_cells(cells: Sequence[CellResult]) -> Ruling:
    misses = [cell for cell in cells if cell.get("verdict") != "OK"]
    if not misses:
        return Ruling("passed", f"{counted(len(cells), 'cell')}, all inside their bands")
    misses.sort(key=lambda cell: cell.get("verdict") in (None, "INCONCLUSIVE"))
    findings = [finding for cell in misses for finding in _findings(cell)]
    summary = f"not OK in {len(misses):,} of {counted(len(cells), 'cell')}"
    return Ruling("failed", summary, findings, " ".join(dict.fromkeys(map(_advice, misses))))


def _findings(cell: CellResult) -> Iterator[str]:
    if "verdict" not in cell:
        yield f"{cell_name(cell)}: it has no hard target"
    lost = cell["broken"] + cell["timed_out"]
    runs = f" after {cell['n']:,} runs" + (f", of which {lost:,} did not finish" if lost else "")
    for target in filter(is_missed, cell["targets"]):
        ending = runs if target["verdict"] == "INCONCLUSIVE" else ""
        if ending and target["n"] < cell["n"] - lost:
            ending += f", and {target['n']:,} reported it"
        yield f"{cell_name(cell)}: {missed_target(target)}{ending}"


def is_missed(target: TargetResult) -> bool:
    return target["hard"] and target["verdict"] != "OK"


def missed_target(target: TargetResult) -> str:
    name, statistic = target_name(target), target["statistic"]
    return miss_line(target["verdict"], name, target["value"], target["band"], statistic)


def miss_line(verdict: str, name: str, value: float | None, band: Ends, statistic: str) -> str:
    shown = "unknown" if value is None else figure(value, statistic)
    return f"{verdict}, {shown_name(name)} {shown}, for a band of {band_text(band, statistic)}"


def _advice(cell: CellResult) -> str:
    if "verdict" not in cell:
        return "Give each shipped cell a hard [[target]] in the plan."
    if cell["verdict"] != "INCONCLUSIVE":
        return (
            "`balance_lab simulate --level ID` shows why a level misses its bands, and "
            "`balance_lab tune --level ID` looks for a fix."
        )
    if cell["broken"] or cell["timed_out"]:
        return "Unfinished runs are counted both ways: let them finish, or judge a quantile."
    if any(one["hard"] and not one["n"] for one in cell["targets"]):
        return "Keep a target to the cells whose runs report its metric."
    return "A cell stays INCONCLUSIVE on the edge of its band: move it further inside."
