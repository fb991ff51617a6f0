"""The plan's [choices]: where the worth of an option is measured, and how much it may be."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from balance_lab.plan.cells import Cell, choose

if TYPE_CHECKING:
    from balance_lab.gamedata.data import GameData
    from balance_lab.plan.plan import Choice, Plan

SECTION = "choices"


@dataclass(frozen=True)
class WorthLimit:
    """One [[choices.target]]. An empty list of decisions or of options stands for all."""

    max_worth: float
    decision: tuple[str, ...] = ()
    option: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()

    def covers(self, decision: str, name: str) -> bool:
        is_named = decision in (self.decision or [decision]) and name in (self.option or [name])
        return is_named and name not in self.exempt


@dataclass(frozen=True)
class ChoiceSettings:
    """The [choices] section."""

    level: tuple[str, ...] = ()
    style: tuple[str, ...] = ()
    input: tuple[str, ...] = ()
    loadout: tuple[str, ...] = ()
    target: tuple[WorthLimit, ...] = ()


def choice_cells(plan: "Plan", data: "GameData", *asked: "Choice") -> list[Cell]:
    """By default every level, as the most skilled style plays it.

    `asked` is the user's levels, styles, inputs and loadouts, which replace the plan's.
    """
    matrix = plan.matrix
    style = min(matrix.styles, key=lambda name: plan.styles[name].figures["blunder_chance"])
    axes: dict[str, tuple[Any, Any]] = {
        "level": (plan.levels(data), plan.levels(data)),
        "style": (plan.styles, style),
        "input": (plan.input_models, matrix.inputs[0]),
        "loadout": (plan.loadouts, matrix.loadouts),
    }
    chosen: list[Any] = []
    for (axis, (known, usual)), own in zip_longest(axes.items(), asked):
        with plan.document.place(SECTION, axis).blamed():
            planned = choose(axis, getattr(plan.choices, axis) or usual, known)
        chosen.append(planned if own in (None, [], ()) else own)
    return plan.cells(data, *chosen)
