"""The trained players that a request plays with: where they come from, and what is to doubt."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from balance_lab.errors import BalanceLabError
from balance_lab.files import write_all
from balance_lab.format import listed
from balance_lab.gamedata.data import GameData
from balance_lab.lab.faults import cell_of
from balance_lab.lab.players_file import PLAYERS_FILE, check_room, players_bytes
from balance_lab.learning.players import Players
from balance_lab.notices import Notice, notice
from balance_lab.plan.cells import Cell
from balance_lab.runners.base import Setup

if TYPE_CHECKING:
    from balance_lab.lab.lab import Lab


def save_players(lab: "Lab", players: Players) -> None:
    write_all(lab.plan.root, {PLAYERS_FILE: players_bytes(players)})


def train_missing_players(lab: "Lab") -> None:
    """On the game as it is on disk, whatever the request's what-if."""
    from balance_lab.lab.training import Training, training_cells

    check_room(lab.plan.root)
    lab.remark(
        f"this game has choices and no trained players, so some are being trained, as by "
        f"`balance_lab train`. They will be saved in {PLAYERS_FILE}"
    )
    data = lab.workspace.game({})
    training = Training(lab, data, training_cells(lab, data))
    players = training.finish("Training players")
    if not training.lab.log.players_chose:
        raise BalanceLabError(
            "this command's runs have choices, but the first runs of training had none",
            hint="Training plays each level with its own loadout, in the most skilled style. "
            "Let those cells reach run.choose.",
        )
    save_players(lab, players)


def alike_options_notices(players: Players) -> Iterator[Notice]:
    for decision, scorer in players.each[0].items():
        if len(scorer.names) == 1 and all(name.startswith("(") for name in scorer.numbers):
            (name,) = scorer.names
            message = (
                f"the options of '{decision}' cannot be told apart, so players pick at random: "
                f"each is named '{name}', and has no numbers. Give each a Dictionary with a `name`."
            )
            yield notice("NOTHING_LEARNED", message, PLAYERS_FILE)


def players_notices(
    lab: "Lab", players: Players, data: GameData, setups: Sequence[Setup]
) -> Iterator[Notice]:
    if not all(players.each):
        yield notice(
            "NOTHING_LEARNED",
            "training learned nothing, since all of a player's runs ended alike. Such a player "
            "follows the hints, or else chooses at random. `balance_lab train` says more.",
            PLAYERS_FILE,
        )
    yield from alike_options_notices(lab.workspace.players or players)  # a study may alter its own
    if lab.adapts or lab.asked_players or lab.other_fps:  # the study sees to it
        return
    again = "Run `balance_lab train --resume` to let them adapt."
    if not trained_on(lab, players, lab.workspace.game({})):
        message = f"the game or its bot has changed since the players were trained. {again}"
        yield notice("PLAYERS_STALE", message, PLAYERS_FILE)
    elif new := [
        cell
        for setup in setups
        # A study's own inputs, such as a career's items, are no lesson that could be missed.
        if setup.inputs == lab.setup(cell := cell_of(setup)).inputs
        and lesson_of(lab, cell) not in players.lessons
    ]:
        names = dict.fromkeys(f"level {cell.level} ({cell.loadout_id})" for cell in new)
        message = f"the players have not trained on {listed(names)} as the plan now has it."
        yield notice("PLAYERS_STALE", f"{message} {again} It takes --loadout.", PLAYERS_FILE)
    if data.project.patched_files:
        message = (
            "the players were trained without this what-if, and real ones may find a way round "
            "it. `compare` and `tune` let them adapt."
        )
        yield notice("PLAYERS_NOT_ADAPTED", message)


def trained_on(lab: "Lab", players: Players, data: GameData) -> bool:
    """Whether a model and a bot are the same game is for `calibrate` to say."""
    runner = lab.workspace.local_runner(lab.runner_name)
    is_same_code = players.runner != runner.name or players.fingerprint == runner.fingerprint(data)
    return is_same_code and players.game_data_hash == data.hash


def lesson_of(lab: "Lab", cell: Cell) -> str:
    """What a cell is to a player: its level, and a hash of its mode and inputs."""
    facts = json.dumps([cell.mode, lab.setup(cell).inputs], sort_keys=True, default=dict)
    return f"{cell.level} {hashlib.sha256(facts.encode()).hexdigest()[:8]}"
