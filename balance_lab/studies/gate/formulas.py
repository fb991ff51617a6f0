"""The checks that what is played is the game's own numbers and formulas."""

import re

from balance_lab.errors import BalanceLabError
from balance_lab.format import counted
from balance_lab.lab.fallbacks import fallback_values
from balance_lab.lab.lab import Lab
from balance_lab.studies.gate.result import Ruling


def check_formulas(lab: Lab) -> Ruling:
    sources = lab.plan.extraction.formulas
    if not sources:
        return Ruling("skipped", "the plan binds no formula")
    project = lab.project.edited(lab.overrides) if lab.overrides else lab.project
    faults = []
    for source in sources.values():
        try:
            with source.place.blamed():
                project.formula(source.at, source.shape, source.args)
        except BalanceLabError as error:
            faults.append(str(error))
    if not faults:
        return Ruling("passed", f"{counted(len(sources), 'formula')}, as the plan describes")
    summary = f"the plan no longer describes {counted(len(faults), 'formula')}"
    advice = "Check that the model still fits the game, then bring the plan's [formula] up to date."
    return Ruling("failed", summary, faults, advice)


def check_defaults(lab: Lab) -> Ruling:
    if lab.runner_name == "engine":
        return Ruling("skipped", "the bot plays the game itself, so no fallback reaches it")
    patterns = lab.plan.gate.allow_defaults
    used = fallback_values(lab)
    refused = [
        f"{value.address} = {value.value} (default!), from {value.file}:{value.line}"
        for address, value in used.items()
        if not any(_matches(pattern, address) for pattern in patterns)
    ]
    if refused:
        return Ruling(
            "failed",
            f"{counted(len(refused), 'fallback value')} that the game did not supply",
            refused,
            "Give the game the value, or map its name in the plan. If the fallback is right, list "
            "its address in `allow_defaults` under [gate].",
        )
    if used:
        return Ruling("passed", f"{counted(len(used), 'fallback value')}, allowed by the plan")
    return Ruling("passed", "every number comes from the game")


def _matches(pattern: str, address: str) -> bool:
    """Only `*` is special: an address has brackets of its own."""
    parts = pattern.removeprefix("res://").split("*")
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), address.removeprefix("res://")))
