"""The knobs and the cells that a study is about, where each narrows the other."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

from balance_lab.lab.lab import Lab
from balance_lab.studies.knobs.knob import Knob
from balance_lab.studies.knobs.resolving import resolve_knobs
from balance_lab.studies.subjects import Selection

Names: TypeAlias = Iterable[str] | str | None


def knobs_and_cells(lab: Lab, asked: Names, chosen: Selection) -> tuple[list[Knob], Selection]:
    """Where every knob belongs to a level, only those levels are played unless some are chosen."""
    levels = list(dict.fromkeys(cell.level for cell in lab.plan.cells(lab.data, chosen.levels)))
    knobs = resolve_knobs(lab, asked, levels)
    owners = {knob.level for knob in knobs}
    if not chosen.levels and None not in owners:
        chosen = replace(chosen, levels=[level for level in levels if level in owners])
    return knobs, chosen
