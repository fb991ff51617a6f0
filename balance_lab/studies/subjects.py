"""Choosing what to measure: `--on NAME`, narrowed by the options that choose cells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from balance_lab.errors import BalanceLabError
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell, choose
from balance_lab.plan.plan import Choice
from balance_lab.sampling.cell_subject import MatrixSubject
from balance_lab.sampling.subject import Subject
from balance_lab.studies.career.subject import CareerSubject
from balance_lab.studies.population.subject import PopulationSubject


@dataclass(frozen=True)
class Selection:
    """An empty choice stands for the plan's own list."""

    levels: Choice = None
    styles: Choice = None
    inputs: Choice = None
    loadouts: Choice = None


class Kind(NamedTuple):
    """A kind of subject: how to make one, and whether the plan has targets for it."""

    make: Callable[[Lab, Selection], Subject]
    has_targets: Callable[[Lab], bool]  # if so, every fix is checked against it
    ignores: tuple[str, ...] = ()  # of the fields of a Selection


def _matrix(lab: Lab, chosen: Selection) -> Subject:
    cells = lab.plan.cells(lab.data, chosen.levels, chosen.styles, chosen.inputs, chosen.loadouts)
    return MatrixSubject(lab, cells)


def _mode_cells(lab: Lab, chosen: Selection) -> list[Cell]:
    plan, data = lab.plan, lab.data
    levels = {cell.level for cell in plan.cells(data, chosen.levels)}
    return [
        cell
        for mode in list(plan.modes)[1:]
        for cell in plan.cells(data, None, chosen.styles, chosen.inputs, chosen.loadouts, mode)
        if not chosen.levels or cell.level in levels
    ]


def _modes(lab: Lab, chosen: Selection) -> Subject:
    if not (cells := _mode_cells(lab, chosen)):
        raise lab.plan.document.error(("mode",), "the plan has no [mode.KEY] for these levels")
    return _ModeSubject(lab, cells)


class _ModeSubject(MatrixSubject):
    """The cells of the modes beside the campaign, as a subject."""

    name = "modes"


KINDS: dict[str, Kind] = {
    "matrix": Kind(_matrix, lambda lab: True),
    "modes": Kind(_modes, lambda lab: bool(_mode_cells(lab, Selection()))),
    "career": Kind(
        lambda lab, chosen: CareerSubject(lab, chosen.styles, chosen.inputs),
        lambda lab: bool(lab.plan.career and lab.plan.career.target),
        ignores=("levels", "loadouts"),
    ),
    "population": Kind(
        lambda lab, chosen: PopulationSubject(lab),
        lambda lab: bool(lab.plan.population.target),
        ignores=("levels", "styles", "inputs", "loadouts"),
    ),
}


def chosen_subjects(
    lab: Lab, on: Iterable[str] | str | None, chosen: Selection, *, has_knobs: bool = True
) -> list[Subject]:
    """With knobs, a choice of levels still chooses among them where a subject ignores it."""
    names = list(choose("subject", on or "matrix", KINDS))
    _refuse_ignored(names, replace(chosen, levels=None) if has_knobs else chosen)
    return [KINDS[name].make(lab, chosen) for name in names]


def _refuse_ignored(names: list[str], chosen: Selection) -> None:
    """A choice that none of the subjects heeds would seem to have narrowed the result."""
    for field, choice in vars(chosen).items():
        if choice and all(field in KINDS[name].ignores for name in names):
            flag = f"--{field.removesuffix('s')}"
            raise BalanceLabError(f"{flag} does not go with --on {' --on '.join(names)}")


def judged_subjects(lab: Lab) -> list[Subject]:
    """The whole of everything that the plan has targets on."""
    return [kind.make(lab, Selection()) for kind in KINDS.values() if kind.has_targets(lab)]
