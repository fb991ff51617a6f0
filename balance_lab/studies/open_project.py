"""The Python way in to a game's numbers. It needs no plan and no Godot."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from balance_lab.gamedata.project import Project
from balance_lab.gamedata.value import Scalar
from balance_lab.plan.discovery import GODOT_NAME
from balance_lab.plan.load import load_plan


def open_project(path: str | Path | None = None) -> "GodotProject":
    """Open the game in `path`, or the one found from the working folder."""
    if path and (Path(path) / GODOT_NAME).is_file():
        return GodotProject(Project(Path(path).resolve()))  # even if a plan beside it is broken
    return GodotProject(Project(load_plan(path).project))


class GodotProject:
    """A game's files. Each is read once, so open the project again after one changes."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def value(self, address: str) -> Scalar:
        """The value that the engine gives there. Raises BalanceLabError if it cannot be known."""
        return self._project.value(address)

    def formula(self, address: str) -> Callable[..., Any]:
        """A GDScript function or expression, as a callable with Godot's arithmetic."""
        return self._project.formula(address)

    def edited(self, values: Mapping[str, Scalar]) -> "GodotProject":
        """The game with these values by address. No file changes until `write`."""
        return GodotProject(self._project.edited(values))

    def diff(self) -> str:
        """A unified diff of what `write` would change."""
        return self._project.diff()

    def write(self) -> None:
        """Save the edits: all of them, or none."""
        self._project.write()
