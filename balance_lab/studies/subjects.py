"""Choosing what to measure: `--on NAME`, narrowed by the options that choose cells."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from balance_lab.errors import BalanceLabError
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import choose
from balance_lab.plan.plan import Choice, Plan
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.subject import Subject
from balance_lab.studies.career.subject import career_subjects
from balance_lab.studies.choices.targets import option_subjects
from balance_lab.studies.population.subject import cohort_subjects

Names: TypeAlias = Iterable[str] | str | None


def listed_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


@dataclass(frozen=True)
class Selection:
    """The user's choice of cells. An empty one stands for the plan's own list."""

    levels: Choice = None
    styles: Choice = None
    inputs: Choice = None
    loadouts: Choice = None


class Kind(NamedTuple):
    """One name that `--on` takes."""

    make: Callable[[Lab, Selection], Sequence[Subject]]
    has_targets: Callable[[Plan], object]  # if so, every fix is checked against it
    ignores: tuple[str, ...] = ()  # of the fields of a Selection


def _matrix(lab: Lab, chosen: Selection) -> list[CellSubject]:
    cells = lab.plan.cells(lab.data, chosen.levels, chosen.styles, chosen.inputs, chosen.loadouts)
    return [CellSubject.of(lab.plan, cell) for cell in cells]


def _modes(lab: Lab, chosen: Selection) -> list[CellSubject]:
    plan, data = lab.plan, lab.data
    levels = {cell.level for cell in plan.cells(data, chosen.levels)}
    if subjects := [
        CellSubject.of(plan, cell)
        for mode in list(plan.modes)[1:]
        for cell in plan.cells(data, None, chosen.styles, chosen.inputs, chosen.loadouts, mode)
        if not chosen.levels or cell.level in levels
    ]:
        return subjects
    raise plan.document.error(("mode",), "the plan has no [mode.KEY] for these levels")


KINDS: dict[str, Kind] = {
    "matrix": Kind(_matrix, lambda plan: True),
    "modes": Kind(_modes, lambda plan: len(plan.modes) > 1),
    "career": Kind(
        lambda lab, chosen: career_subjects(lab, chosen.styles, chosen.inputs),
        lambda plan: plan.career and plan.career.target,
        ignores=("levels", "loadouts"),
    ),
    "population": Kind(
        lambda lab, chosen: cohort_subjects(lab),
        lambda plan: plan.population.target,
        ignores=("levels", "styles", "inputs", "loadouts"),
    ),
    "choices": Kind(
        lambda lab, chosen: option_subjects(lab, *vars(chosen).values()),
        lambda plan: plan.choices.target,
    ),
}


def chosen_subjects(
    lab: Lab, on: Names, chosen: Selection, *, has_knobs: bool = True
) -> list[Subject]:
    """With knobs, a choice of levels still chooses among them where a subject ignores it."""
    names = list(choose("subject", on or "matrix", KINDS))
    # A choice that none of the subjects heeds would seem to have narrowed the result.
    for field, choice in vars(replace(chosen, levels=None) if has_knobs else chosen).items():
        if choice and all(field in KINDS[name].ignores for name in names):
            flag = f"--{field.removesuffix('s')}"
            raise BalanceLabError(f"{flag} does not go with --on {' --on '.join(names)}")
    return [subject for name in names for subject in KINDS[name].make(lab, chosen)]


def judged_subjects(lab: Lab) -> list[Subject]:
    """Everything that the plan has a hard target on."""
    names = [name for name, kind in KINDS.items() if kind.has_targets(lab.plan)]
    return [one for one in chosen_subjects(lab, names, Selection()) if one.is_judged]


def catalog_of_levels(lab: Lab) -> str | None:
    levels = lab.plan.matrix.levels
    if isinstance(levels, str):
        return levels
    return next((name for name, rows in lab.data.catalogs.items() if {*levels} <= {*rows}), None)
