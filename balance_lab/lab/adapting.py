"""Letting trained players adjust to a changed game, for the studies that judge a change."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import Any, cast

from balance_lab.gamedata.data import GameData
from balance_lab.lab.lab import Lab, Study
from balance_lab.lab.players_in_use import lesson_of, train_missing_players, trained_on
from balance_lab.plan.cells import Cell
from balance_lab.runners.choosing import PlayersNeededError

MIN_RUNS = 60  # for each player
CHECK_RUNS = 4000  # of a model, where they cost next to nothing


def adapting(function: Study) -> Study:
    """Marks a study that adapts players. It starts again if some first have to be trained."""

    @wraps(function)
    def with_players(lab: Lab, *arguments: Any, **options: Any) -> Mapping[str, Any]:
        if not lab.adapts:
            with suppress(PlayersNeededError):
                return function(replace(lab, adapts=True), *arguments, **options)
            train_missing_players(lab)
        return function(replace(lab, adapts=True), *arguments, **options)

    return cast(Study, with_players)


def adapted(lab: Lab, data: GameData, focus: Collection[Cell] = ()) -> Lab:
    """The lab with its players trained on for a while in this game, if it has players.

    They play every level, and the cells in `focus` at least half of the time.
    """
    if (players := lab.players) is None:
        return lab
    from balance_lab.lab.training import BUDGETS, Training, training_cells

    runs = min(players.total_runs, BUDGETS[lab.runner_name]) // 2
    cells = training_cells(lab, data)
    if focus:
        chosen = training_cells(lab, data, focus)
        others = [cell for cell in cells if cell not in chosen]
        pairs = zip(others, chosen * len(others), strict=False)
        cells = [cell for pair in pairs for cell in pair] + chosen[len(others) :]
    training = Training(lab, data, cells, max(runs, MIN_RUNS * len(players.each)), players)
    training.finish("Letting the players adapt")
    # A short training can make players worse, and that is no effect of the change.
    with lab.monitor.task("Checking that adapting helped"):
        training.undo_if_worse(CHECK_RUNS if lab.runner_name == "kernel" else training.budget // 4)
    return replace(lab, asked_players=training.players())


def suited(lab: Lab, data: GameData, focus: Collection[Cell] = ()) -> Lab:
    """As `adapted`, unless the lab's players or the saved ones last trained on this very game."""
    if not lab.players:
        return lab
    lessons = {lesson_of(lab, cell) for cell in focus}
    for players in (lab.asked_players, lab.workspace.players):
        if players and trained_on(lab, players, data) and lessons <= set(players.lessons):
            return replace(lab, asked_players=players)
    return adapted(lab, data, focus)
