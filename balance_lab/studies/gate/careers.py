"""The checks of whole careers, of the cadence of their rewards, and of a population."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from balance_lab.format import counted
from balance_lab.lab.lab import Lab
from balance_lab.sampling.unfinished import LostRuns
from balance_lab.studies.career.flags import CADENCE, Flag
from balance_lab.studies.career.study import career
from balance_lab.studies.gate.cells import is_missed, missed_target
from balance_lab.studies.gate.result import GateResult, Ruling
from balance_lab.studies.population.study import population

_LIMITS = "A limit that does not suit the game can be set under [career.limits]."


def check_careers(lab: Lab, inputs: Sequence[str], result: GateResult) -> dict[str, Ruling]:
    if not lab.plan.career:
        return dict.fromkeys(("careers", "cadence"), Ruling("skipped", "the plan has no [career]"))
    result["career"] = played = career(lab, inputs=inputs)
    # One flag of each code comes first, so that a short list names every cause.
    firsts = {flag["code"]: flag for flag in reversed(played["flags"])}
    flags = sorted(played["flags"], key=lambda flag: flag is not firsts[flag["code"]])
    misses = [target for target in played["targets"] if is_missed(target)]
    economy = [_flag_line(flag) for flag in flags if flag["kind"] == "economy"]
    economy += [f"{_player(target)}{missed_target(target)}" for target in misses]
    economy += _lost(played["unfinished"])
    cadence = [_flag_line(flag) for flag in flags if flag["kind"] == "cadence"]
    size = counted(played["careers"] * len(played["players"]), "career")

    def ruling(findings: list[str], is_cadence: bool) -> Ruling:
        if findings:
            advice = f"`balance_lab career` shows the whole economy. {_LIMITS}"
            if not is_cadence and any(target["verdict"] == "INCONCLUSIVE" for target in misses):
                advice += " More `careers` under [career] may decide an INCONCLUSIVE target."
            return _failed(findings, size, advice)
        unchecked = [code for code in played["not_checked"] if (code in CADENCE) == is_cadence]
        ending = f" (not checked: {', '.join(unchecked)})" if unchecked else ""
        return Ruling("passed", f"no flag in {size}{ending}")

    return {"careers": ruling(economy, False), "cadence": ruling(cadence, True)}


def check_population(lab: Lab, result: GateResult) -> Ruling:
    if not lab.plan.population.target:
        return Ruling("skipped", "the plan has no [[population.target]]")
    result["population"] = played = population(lab)
    misses = [target for target in played["targets"] if is_missed(target)]
    findings = [f"cohort {one['cohort']}, day {one['day']}: {missed_target(one)}" for one in misses]
    findings += _lost(played["unfinished"])
    size = f"{counted(played['players'], 'player')} over {counted(played['days'], 'day')}"
    if not findings:
        return Ruling("passed", f"{size}, inside every hard target")
    advice = "`balance_lab population` shows each day. More players decide an INCONCLUSIVE target."
    return _failed(findings, size, advice)


def _failed(findings: list[str], size: str, advice: str) -> Ruling:
    return Ruling("failed", f"{counted(len(findings), 'finding')} in {size}", findings, advice)


def _player(row: Mapping[str, Any]) -> str:
    return f"{row['style']}, {row['input_model']}: " if "style" in row else ""


def _flag_line(flag: Flag) -> str:
    return f"{flag['code']}, {_player(flag)}{flag['message']}"


def _lost(unfinished: Sequence[LostRuns]) -> Iterator[str]:
    for one in unfinished:
        yield f"{counted(one['count'], 'run')} did not finish: {one['message']}"
