"""The check that nothing casts doubt on the other checks."""

from balance_lab.format import counted
from balance_lab.lab.lab import Lab
from balance_lab.studies.gate.result import Ruling


def check_notices(lab: Lab) -> Ruling:
    notices, settings = lab.log.notices, lab.plan.gate
    if not notices:
        return Ruling("passed", "there is no notice")
    refused = [one for one in notices if one["code"] not in settings.allow_notices]
    if not (refused and settings.strict):
        why = "which only a strict gate fails on" if refused else "allowed by the plan"
        return Ruling("passed", f"{counted(len(notices), 'notice')}, {why}")
    return Ruling(
        "failed",
        f"{counted(len(refused), 'notice')} that the plan does not allow",
        list(dict.fromkeys(f"{one['code']}, {one['message']}" for one in refused)),
        "Mend the cause. If it is harmless here, list the code in `allow_notices` under [gate].",
    )
