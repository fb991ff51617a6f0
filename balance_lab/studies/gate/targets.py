"""The check that the gate judges every hard target that the plan declares."""

from collections.abc import Iterator, Sequence

from balance_lab.format import counted
from balance_lab.lab.lab import Lab
from balance_lab.plan.career import chosen_players
from balance_lab.plan.cells import Cell
from balance_lab.studies.career.rules import Rules
from balance_lab.studies.career.targets import career_targets
from balance_lab.studies.gate.result import Ruling


def check_targets(lab: Lab, cells: Sequence[Cell], inputs: Sequence[str]) -> Ruling:
    """A population's are not listed: loading refuses one for a day or cohort that it lacks."""
    declared = [*_of_cells(lab, cells), *_of_careers(lab, inputs)]
    if not declared:
        return Ruling("skipped", "the plan declares no hard target on cells or careers")
    if findings := list(filter(None, declared)):
        advice = (
            "List what it names under [matrix], if that ships. Else remove the target, or give it "
            "`hard = false`."
        )
        summary = f"{counted(len(findings), 'hard target')} would never be judged"
        return Ruling("failed", summary, findings, advice)
    return Ruling(
        "passed", f"{counted(len(declared), 'hard target')} declared, and none left unjudged"
    )


def _of_cells(lab: Lab, cells: Sequence[Cell]) -> Iterator[str]:
    """For each hard target, why it is never judged. Empty if it is."""
    judged = {id(target) for cell in cells for target in lab.plan.targets_for(cell)}
    for rule in (rule for rule in lab.plan.target_rules if rule.target.hard):
        start = f"{rule.target.place}: the target on {rule.target.metric}"
        if id(rule.target) in judged:
            yield ""
        elif any(map(rule.covers, cells)):
            yield f"{start} gives way to another in each of its cells"
        else:
            yield f"{start} is for no cell of the matrix"


def _of_careers(lab: Lab, inputs: Sequence[str]) -> Iterator[str]:
    if not lab.plan.career:
        return
    rules, document = Rules(lab.plan, lab.data), lab.plan.document
    players = chosen_players(lab.plan, None, inputs)
    judged = {target.place for player in players for target in career_targets(rules, player)}
    for index, table in enumerate(lab.plan.career.target):
        if table.hard:
            place = document.place("career", "target", index)
            finding = f"{place}: the target on {table.metric} is for no player of the matrix"
            yield "" if place in judged else finding
