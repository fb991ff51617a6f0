"""The checks that cells are inside their bands, by the sign-off rule."""

from collections.abc import Iterator, Sequence

from balance_lab.format import band_text, cell_name, counted, figure, target_name
from balance_lab.lab.lab import Lab
from balance_lab.sampling.cell_result import CellResult, TargetResult
from balance_lab.studies.gate.check import Check, failed, passed

_PLATFORM_INPUTS = {"desktop": "mouse", "web": "mouse", "console": "gamepad"}


def shipped_inputs(lab: Lab) -> list[str]:
    """The matrix's. Loading a plan makes sure of touch for mobile; this does so for the rest."""
    plan = lab.plan
    inputs = list(plan.matrix.inputs)
    if all(plan.input_models[name].mobile for name in inputs):
        ships = plan.platform.ships
        inputs += [_PLATFORM_INPUTS[name] for name in ships if name in _PLATFORM_INPUTS]
    return list(dict.fromkeys(inputs))


def check_cells(name: str, cells: Sequence[CellResult]) -> Check:
    misses = [cell for cell in cells if cell.get("verdict") != "OK"]
    if not misses:
        return passed(name, f"{counted(len(cells), 'cell')}, all inside their bands")
    misses.sort(key=lambda cell: cell.get("verdict") in (None, "INCONCLUSIVE"))
    return failed(
        name,
        f"not OK in {len(misses):,} of {counted(len(cells), 'cell')}",
        [finding for cell in misses for finding in _findings(cell)],
        " ".join(dict.fromkeys(map(_advice, misses))),
    )


def _findings(cell: CellResult) -> Iterator[str]:
    if "verdict" not in cell:
        yield f"{cell_name(cell)}: it has no hard target"
    lost = cell["broken"] + cell["timed_out"]
    runs = f" after {cell['n']:,} runs" + (f", of which {lost:,} did not finish" if lost else "")
    for target in cell["targets"]:
        if target["hard"] and target["verdict"] != "OK":
            ending = runs if target["verdict"] == "INCONCLUSIVE" else ""
            if ending and target["n"] < cell["n"] - lost:
                ending += f", and {target['n']:,} reported it"
            yield f"{cell_name(cell)}: {missed_target(target)}{ending}"


def missed_target(target: TargetResult) -> str:
    statistic = target["statistic"]
    value = "unknown" if target["value"] is None else figure(target["value"], statistic)
    band = band_text(target["band"], statistic)
    return f"{target['verdict']}, {target_name(target)} is {value} and should be {band}"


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
