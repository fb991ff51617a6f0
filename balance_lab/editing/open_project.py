"""The Python way in to a game's numbers. It needs no plan and no Godot."""

import warnings
from pathlib import Path
from typing import Any

from balance_lab.files import recover
from balance_lab.gamedata.bound_formula import BoundFormula
from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.plan.discovery import GODOT_NAME
from balance_lab.plan.load import load_plan


def open_project(path: str | Path | None = None) -> "GodotProject":
    """Open the game in `path`, or the one found from the working folder."""
    if path and (folder := Path(path).expanduser()).joinpath(GODOT_NAME).is_file():
        recover(folder)
        return GodotProject(Project(folder.resolve()))  # even if a plan beside it is broken
    return GodotProject(Project(load_plan(path).project))


class GodotProject:
    """A game's files. Each is read once, so open the project again after one changes."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def value(self, address: str) -> Scalar:
        """The value that the engine gives there. Raises BalanceLabError if it cannot be known."""
        found = self._project.read(address)
        if found.warning:
            warnings.warn(f"{found.address} is read as loaded, but {found.warning}", stacklevel=2)
        return self._project.value(address)

    def formula(self, address: str) -> "GodotFormula":
        """A GDScript function or expression, as a callable with Godot's arithmetic."""
        formula = self._project.formula(address)
        if formula.warning:
            warnings.warn(f"{formula.address}: {formula.warning}", stacklevel=2)
        return GodotFormula(formula)


class GodotFormula:
    """A callable that gives Godot's result. It takes its arguments by position or by name."""

    def __init__(self, formula: BoundFormula) -> None:
        self._formula = formula

    def __repr__(self) -> str:
        return repr(self._formula)

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        return self._formula(*values, **named)

    @property
    def arguments(self) -> tuple[str, ...]:
        """Their names, in order."""
        return self._formula.arguments

    def seeded(self, seed: int) -> "GodotFormula":
        """The same formula, whose random calls draw from one stream that has this seed."""
        return GodotFormula(self._formula.seeded(seed))
