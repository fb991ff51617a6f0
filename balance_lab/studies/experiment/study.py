"""Runs an [experiment.NAME] of the plan."""

from collections.abc import Mapping
from dataclasses import replace

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.assignments import resolve
from balance_lab.lab.lab import Lab
from balance_lab.studies.compare.study import CompareResult, compare
from balance_lab.studies.sweep.documents import SweepResult
from balance_lab.studies.sweep.study import sweep

_NOT_OPTIONS = ("command", "set", "seed", "runner")  # of the study's function


def experiment(lab: Lab, name: str, *, at_seed: int | None = None) -> SweepResult | CompareResult:
    """The result of its command. The lab's what-if goes on top of its own.

    A runner that the lab was opened with wins.
    The seed is `at_seed`, else the experiment's, else the lab's.
    """
    planned, document = lab.plan.experiments, lab.plan.document
    if name not in planned:
        hint = suggest(name, planned) or "The plan has no [experiment.NAME]."
        raise BalanceLabError(f"unknown experiment '{name}'", hint=hint)
    one = planned[name]
    with document.place("experiment", name, "set").blamed():
        own = resolve(lab.project, one.set).values
    more = lab.asked_overrides
    lab = replace(
        lab,
        seed=next(seed for seed in (at_seed, one.seed, lab.seed) if seed is not None),
        asked_runner=lab.asked_runner or one.runner,
        asked_overrides={**own, **more} if isinstance(more, Mapping) else [*one.set, *more],
    )
    given = {key: value for key, value in vars(one).items() if value not in (None, ())}
    options = {key: value for key, value in given.items() if key not in _NOT_OPTIONS}
    with document.place("experiment", name).blamed():
        return compare(lab, **options) if one.command == "compare" else sweep(lab, **options)
