"""The checks that cells are inside their bands, by the sign-off rule."""

from collections.abc import Iterator, Sequence

from balance_lab.errors import BalanceLabError
from balance_lab.plan.cells import Cell
from balance_lab.stats.looks import SIGNOFF_LOOKS
from balance_lab.studies.careers.playing import LostRuns
from balance_lab.studies.lab import Lab
from balance_lab.studies.matrix.cell_result import CellResult, TargetResult, target_name
from balance_lab.studies.matrix.matrix import Matrix
from balance_lab.studies.matrix.unfinished import Unfinished
from balance_lab.studies.regression.words import cell_name, figure
from balance_lab.studies.signoff.check import Check, counted, failed, passed

_PLATFORM_INPUTS = {"desktop": "mouse", "web": "mouse", "console": "gamepad"}


def shipped_inputs(lab: Lab) -> list[str]:
    """The matrix's. Loading a plan makes sure of touch for mobile; this does so for the rest."""
    plan = lab.plan
    inputs = list(plan.matrix.inputs)
    if all(plan.input_models[name].mobile for name in inputs):
        ships = plan.document.section("platform").get("ships", ())
        inputs += [_PLATFORM_INPUTS[name] for name in ships if name in _PLATFORM_INPUTS]
    return list(dict.fromkeys(inputs))


def play_until_decided(lab: Lab, cells: Sequence[Cell]) -> Matrix:
    """Only undecided cells get more runs, and only at the fixed looks."""
    matrix = Matrix(lab, cells)
    undecided = list(cells)
    for runs in SIGNOFF_LOOKS.sizes:
        total = sum(runs - matrix.tallies[cell].n for cell in undecided)
        title = f"Playing {counted(len(undecided), 'cell')} to {runs:,} runs"
        with lab.progress.task(title, total) as advance:
            matrix.play_to(runs, undecided, advance)
        undecided = [
            cell
            for cell in undecided
            if matrix.verdict(cell, "signoff", SIGNOFF_LOOKS.alpha) == "INCONCLUSIVE"
            and not matrix.tallies[cell].broken
            and matrix.tallies[cell].finished
        ]
        if not undecided:
            break
    return matrix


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


def check_errors(unfinished: Sequence[Unfinished | LostRuns]) -> Check:
    broken = [entry for entry in unfinished if entry["status"] == "broken"]
    if not broken:
        late = sum(entry["count"] for entry in unfinished)
        return passed("errors", "no run broke" + (f", and {late:,} timed out" if late else ""))
    findings = [
        f"{BalanceLabError(one['message'], file=one.get('file'), line=one.get('line'))}\n"
        f"{one.get('replay', 'balance_lab career')}"
        for one in broken
    ]
    summary = f"{counted(sum(entry['count'] for entry in broken), 'run')} broke"
    return failed("errors", summary, findings, "Replay the run with that command, and mend it.")


def _findings(cell: CellResult) -> Iterator[str]:
    if "verdict" not in cell:
        yield f"{cell_name(cell)}: it has no hard target"
    lost = cell["broken"] + cell["timed_out"]
    runs = f" after {cell['n']:,} runs" + (f", of which {lost:,} did not finish" if lost else "")
    for target in cell["targets"]:
        if target["hard"] and target["verdict"] != "OK":
            ending = runs if target["verdict"] == "INCONCLUSIVE" else ""
            yield f"{cell_name(cell)}: {missed_target(target)}{ending}"


def missed_target(target: TargetResult) -> str:
    value = "unknown" if target["value"] is None else _figure(target["value"], target)
    return f"{target['verdict']}, {target_name(target)} is {value} and should be {_band(target)}"


def _figure(value: float, target: TargetResult) -> str:
    return figure(value, target["statistic"])


def _band(target: TargetResult) -> str:
    low, high = (None if end is None else _figure(end, target) for end in target["band"])
    text = f"{low} to {high}" if low and high else f"{low} or more" if low else f"{high} or less"
    return text.replace(".0%", "%")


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
    return "A cell stays INCONCLUSIVE on the edge of its band: move it further inside."
