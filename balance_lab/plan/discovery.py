"""Finds the folder that a command is about."""

import os
from pathlib import Path

from balance_lab.errors import BalanceLabError
from balance_lab.files import recover
from balance_lab.plan.document import PLAN_NAME, read_file

GODOT_NAME = "project.godot"
ROOT_VARIABLE = "BALANCE_LAB_PROJECT_ROOT"
MAX_DEPTH_BELOW = 4

_SKIPPED = {"addons", "node_modules", "__pycache__", "site-packages"}


class NoProjectError(BalanceLabError):
    """The error for a folder with no Godot project in it or below it."""


def find_root(path: str | Path | None = None) -> Path:
    """The folder with the plan, or with project.godot where there is no plan."""
    given = path or os.environ.get(ROOT_VARIABLE)
    start = Path(given).expanduser().resolve() if given else Path.cwd()
    if start.name in (PLAN_NAME, GODOT_NAME) and start.is_file():
        start = start.parent
    recover(start)
    if not start.is_dir():
        source = "" if path else f" ({ROOT_VARIABLE})"
        raise BalanceLabError(f"the project '{given}'{source} is not a folder")
    for folder in [start] if given else [start, *start.parents]:
        if (folder / PLAN_NAME).is_file():
            return folder
        if (folder / GODOT_NAME).is_file():
            return next((above for above in folder.parents if _plans(above, folder)), folder)
    game = godot_project_in(start)
    below_start = (one for one in (game, *game.parents) if start in one.parents)
    return next((one for one in below_start if _plans(one, game)), game)


def godot_project_in(folder: Path) -> Path:
    """The folder itself if it is a Godot project, else the only one below it."""
    found = _godot_projects(folder, MAX_DEPTH_BELOW)
    if len(found) == 1:
        return found[0]
    if not found:
        raise NoProjectError(
            f"there is no {GODOT_NAME} in or below '{folder}'",
            hint="Run this in your game's folder, or pass --project DIR. For a game to try it on, "
            "run `balance_lab init --example lane_defense`.",
        )
    names = ", ".join(game.relative_to(folder).as_posix() for game in found[:8])
    choose = f'project = "DIR" in {PLAN_NAME}' if (folder / PLAN_NAME).exists() else "--project DIR"
    raise BalanceLabError(
        f"there are {len(found)} Godot projects below '{folder}': {names}",
        hint=f"Choose one with {choose}.",
    )


def _godot_projects(folder: Path, depth: int) -> list[Path]:
    try:
        if (folder / GODOT_NAME).is_file():
            return [folder]
        children = sorted(folder.iterdir()) if depth else []
        return [
            game
            for child in children
            if child.name[0] != "." and child.name not in _SKIPPED and not child.is_symlink()
            if child.is_dir()
            for game in _godot_projects(child, depth - 1)
        ]
    except PermissionError:
        return []


def _plans(folder: Path, game: Path) -> bool:
    """Whether the folder has a plan for this game, and not for another in the same repository."""
    if not (folder / PLAN_NAME).is_file():
        return False
    name = read_file(folder, PLAN_NAME).sections.get("project")
    if name is None:
        return _godot_projects(folder, MAX_DEPTH_BELOW) == [game]
    return bool((folder / name.replace("\\", "/")).resolve() == game)
