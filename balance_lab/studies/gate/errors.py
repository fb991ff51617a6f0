"""The check that no run broke, in any of the studies that the gate made."""

from collections.abc import Mapping
from typing import Any

from balance_lab.errors import BalanceLabError, RunError
from balance_lab.format import counted
from balance_lab.studies.gate.result import GateResult, Ruling


def check_errors(result: GateResult, broken_draw: RunError | None) -> Ruling:
    broken, late, findings = 0, 0, []
    lost: list[tuple[str, Mapping[str, Any]]] = [("", one) for one in result["unfinished"]]
    for study in filter(None, (result.get("career"), result.get("population"))):
        lost += [(study["command"], one) for one in study["unfinished"]]
    for command, one in lost:
        if one["status"] == "broken":
            broken += one["count"]
            findings.append(_finding(one, one.get("replay", f"balance_lab {command}")))
        else:
            late += one["count"]
    for cell in result["matchups"]["cells"] if "matchups" in result else ():
        broken, late = broken + cell["broken"], late + cell["timed_out"]
        findings += [_finding(one, "balance_lab matchups") for one in cell["failures"]]
    if broken_draw:
        broken += 1
        findings.append(f"{broken_draw}\nbalance_lab disttest")
    if not broken:
        return Ruling("passed", "no run broke" + (f", and {late:,} timed out" if late else ""))
    advice = "That command meets the fault again. Mend it."
    return Ruling("failed", f"{counted(broken, 'run')} broke", findings, advice)


def _finding(fault: Mapping[str, Any], command: str) -> str:
    error = BalanceLabError(fault["message"], file=fault.get("file"), line=fault.get("line"))
    return f"{error}\n{command}"
