"""The check that nothing casts doubt on the other checks."""

from balance_lab.format import counted
from balance_lab.lab.lab import Lab
from balance_lab.studies.gate.check import Check, failed, passed

NAME = "notices"


def check_notices(lab: Lab) -> Check:
    notices, settings = lab.log.notices, lab.plan.gate
    if not notices:
        return passed(NAME, "there is no notice")
    refused = [one for one in notices if one["code"] not in settings.allow_notices]
    if not refused:
        return passed(NAME, f"{counted(len(notices), 'notice')}, allowed by the plan")
    if not settings.strict:
        return passed(NAME, f"{counted(len(notices), 'notice')}, which only a strict gate fails on")
    return failed(
        NAME,
        f"{counted(len(refused), 'notice')} that the plan does not allow",
        [f"{one['code']}, {one['message']}" for one in refused],
        "Mend the cause. If it is harmless here, list the code in `allow_notices` under [gate].",
    )
