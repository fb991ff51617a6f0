"""The checks of whole careers, of the cadence of their rewards, and of a population."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from balance_lab.format import counted
from balance_lab.lab.lab import Lab
from balance_lab.sampling.cell_result import TargetResult
from balance_lab.sampling.unfinished import LostRuns
from balance_lab.studies.career.flags import CADENCE, Flag
from balance_lab.studies.career.study import CareerResult, career
from balance_lab.studies.gate.cells import missed_target
from balance_lab.studies.gate.check import Check, failed, passed, skipped
from balance_lab.studies.population.study import PopulationResult, population

_LIMITS = "A limit that does not suit the game can be set under [career.limits]."


def check_careers(lab: Lab, inputs: Sequence[str]) -> tuple[list[Check], CareerResult | None]:
    if not lab.plan.career:
        return [skipped(name, "the plan has no [career]") for name in ("careers", "cadence")], None
    result = career(lab, inputs=inputs)
    # One flag of each code comes first, so that a short list names every cause.
    firsts = {flag["code"]: flag for flag in reversed(result["flags"])}
    flags = sorted(result["flags"], key=lambda flag: flag is not firsts[flag["code"]])
    economy = [_flag_line(flag) for flag in flags if flag["kind"] == "economy"]
    economy += [
        f"{_player(target)}{miss}" for target in result["targets"] if (miss := _miss(target))
    ]
    economy += _lost(result["unfinished"])
    cadence = [_flag_line(flag) for flag in flags if flag["kind"] == "cadence"]
    checks = [_check("careers", economy, result), _check("cadence", cadence, result)]
    return checks, result


def check_population(lab: Lab) -> tuple[Check, PopulationResult | None]:
    name = "population"
    if not lab.plan.population.target:
        return skipped(name, "the plan has no [[population.target]]"), None
    result = population(lab)
    findings = [
        f"cohort {target['cohort']}, day {target['day']}: {miss}"
        for target in result["targets"]
        if (miss := _miss(target))
    ]
    findings += _lost(result["unfinished"])
    played = f"{counted(result['players'], 'player')} over {counted(result['days'], 'day')}"
    if not findings:
        return passed(name, f"{played}, inside every hard target"), result
    advice = "`balance_lab population` shows each day. More players decide an INCONCLUSIVE target."
    return failed(
        name, f"{counted(len(findings), 'finding')} in {played}", findings, advice
    ), result


def _check(name: str, findings: list[str], result: CareerResult) -> Check:
    played = counted(result["careers"] * len(result["players"]), "career")
    if findings:
        advice = f"`balance_lab career` shows the whole economy. {_LIMITS}"
        if any("INCONCLUSIVE" in finding for finding in findings):
            advice += " More `careers` under [career] may decide an INCONCLUSIVE target."
        return failed(name, f"{counted(len(findings), 'finding')} in {played}", findings, advice)
    unchecked = [code for code in result["not_checked"] if (code in CADENCE) == (name == "cadence")]
    ending = f" (not checked: {', '.join(unchecked)})" if unchecked else ""
    return passed(name, f"no flag in {played}{ending}")


def _player(row: Mapping[str, Any]) -> str:
    return f"{row['style']}, {row['input_model']}: " if "style" in row else ""


def _flag_line(flag: Flag) -> str:
    return f"{flag['code']}, {_player(flag)}{flag['message']}"


def _lost(unfinished: Sequence[LostRuns]) -> Iterator[str]:
    return (
        f"{counted(one['count'], 'run')} did not finish: {one['message']}" for one in unfinished
    )


def _miss(target: TargetResult) -> str:
    return missed_target(target) if target["hard"] and target["verdict"] != "OK" else ""
