"""`train`: let players learn the game's choices, and save them."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from typing import Literal, TypedDict

from balance_lab.cache import Store
from balance_lab.errors import BalanceLabError
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.monitor import Partial
from balance_lab.lab.players_file import PLAYERS_FILE, check_room, players_bytes, players_of
from balance_lab.lab.players_in_use import alike_options_notices, save_players
from balance_lab.lab.training import (
    MAX_RUNS,
    MIN_RUNS,
    Ending,
    Score,
    Trainee,
    Training,
    total,
    training_cells,
)
from balance_lab.learning.players import Players
from balance_lab.notices import notice
from balance_lab.plan.plan import Choice
from balance_lab.runners.sources import hash_of
from balance_lab.sampling.unfinished import Unfinished, unfinished_cells
from balance_lab.stats.rates import wilson

Blank = Literal["no_wins", "no_losses", "no_difference"]

_WHY_NOTHING: dict[Blank, str] = {
    "no_wins": "no run ever won or made progress. Have the outcome report `progress`, give the "
    "options a `hint`, or train on an easier level first",
    "no_losses": "every run was won, whatever was chosen",
    "no_difference": "every run came equally near to a win, whatever was chosen",
}


class CurvePoint(TypedDict):
    """One round of all the players. They try other options meanwhile, so they play below par."""

    runs: int  # so far
    n: int  # in this round
    win_rate: float
    progress: float


class TrainedPlayer(TypedDict):
    """One of the players, and how its best play did on fresh runs."""

    runs: int
    ended: Ending
    n: int
    win_rate: float


class LearnedDecision(TypedDict):
    """What the players have met of one decision."""

    decision: str
    options: int
    state: list[str]
    numbers: list[str]


class TrainResult(PlayHeader):
    """A training. The rates are over the levels together, for the most skilled style."""

    file: str
    levels: list[str]
    resumed_from: int  # the runs that the players had had before
    curve: list[CurvePoint]
    random_win_rate: float | None  # null where it resumed
    random_runs: int
    trained_win_rate: float  # with no blunders
    trained_ci_low: float
    trained_ci_high: float
    trained_runs: int
    trainees: list[TrainedPlayer]
    decisions: list[LearnedDecision]
    nothing_learned: Blank | None
    unfinished: list[Unfinished]


@study
def train(
    lab: Lab,
    *,
    runs: int | None = None,
    levels: Choice = None,
    loadouts: Choice = None,
    resume: bool = False,
) -> TrainResult:
    """Train players, and save them in balance/players.json. `runs` is the most for all of them.

    `resume` goes on from a training that was interrupted, or else from the saved players.
    """
    lab.refuse_what_ifs("train")
    if runs is not None and (not isinstance(runs, int) or not MIN_RUNS <= runs <= MAX_RUNS):
        raise BalanceLabError(f"runs must be from {MIN_RUNS} to {MAX_RUNS:,}, not {runs}")
    check_room(lab.plan.root)
    chosen = lab.plan.cells(lab.data, levels, loadouts=loadouts) if levels or loadouts else []
    cells = training_cells(lab, lab.data, chosen)
    # An interrupted training is of no use once the saved players have been replaced.
    saved = lab.plan.root / PLAYERS_FILE
    after = hashlib.sha256(saved.read_bytes() if saved.is_file() else b"").hexdigest()
    with closing(Store("training", hash_of([str(lab.plan.root.resolve())])[:32])) as unsaved:
        start = _resumed(lab, unsaved.get(after)) if resume else None
        training = Training(lab, lab.data, cells, runs, start)
        for _ in training.rounds("Training"):
            if training.lab.log.players_chose:
                unsaved.put(after, players_bytes(training.players()))
            point = _curve(training.trainees)[-1]
            lab.monitor.emit(Partial("curve", str(point["runs"]), point))
        if not training.lab.log.players_chose:
            raise _no_choices(lab)
        players = training.players()
        save_players(lab, players)
        unsaved.clear()

    trainees = training.trainees
    random = total([Score()] if start else [one.rounds[0] for one in trainees])
    checked = total([one.checked for one in trainees])
    if blank := _blank(trainees):
        lab.notify(notice("NOTHING_LEARNED", f"nothing was learned: {_WHY_NOTHING[blank]}."))
    lab.notify(*alike_options_notices(players))
    _, low, high = wilson(checked.wins, checked.runs)
    return {
        **lab.play_header("train", training.lab.log.runs),
        "file": PLAYERS_FILE,
        "levels": list(dict.fromkeys(cell.level for cell in cells)),
        "resumed_from": start.total_runs if start else 0,
        "curve": _curve(trainees),
        "random_win_rate": random.wins / random.runs if random.runs else None,
        "random_runs": random.runs,
        "trained_win_rate": checked.wins / checked.runs,
        "trained_ci_low": low,
        "trained_ci_high": high,
        "trained_runs": checked.runs,
        "trainees": list(map(_trained, trainees)),
        "decisions": _decisions(players),
        "nothing_learned": blank,
        "unfinished": unfinished_cells(training.lab),
    }


def _resumed(lab: Lab, interrupted: bytes | None) -> Players:
    if interrupted:
        lab.remark(f"going on from a training that was interrupted, and not from {PLAYERS_FILE}")
        return players_of(json.loads(interrupted))
    if lab.players is None:
        raise BalanceLabError(
            "there are no players to go on from", file=PLAYERS_FILE, hint="Leave out --resume."
        )
    return lab.players


def _no_choices(lab: Lab) -> BalanceLabError:
    who = "model" if lab.runner_name == "kernel" else "bot"
    return BalanceLabError(
        f"the {who} made no choice in its first runs, so there is nothing to learn",
        hint='Have it ask for each move: run.choose("card", hand). See docs/players.md.',
    )


def _curve(trainees: Sequence[Trainee]) -> list[CurvePoint]:
    """A player that has stopped stays at its last round."""
    curve: list[CurvePoint] = []
    for index in range(max(len(one.rounds) for one in trainees)):
        latest = [one.rounds[: index + 1][-1] for one in trainees]
        point = CurvePoint(
            runs=sum(total(one.rounds[: index + 1]).runs for one in trainees),
            n=total(latest).runs,
            win_rate=sum(one.wins / one.runs for one in latest) / len(latest),
            progress=sum(one.progress / one.runs for one in latest) / len(latest),
        )
        curve.append(point)
    return curve


def _trained(trainee: Trainee) -> TrainedPlayer:
    checked = trainee.checked
    return TrainedPlayer(
        runs=trainee.runs,
        ended=trainee.ending or "budget",
        n=checked.runs,
        win_rate=checked.wins / checked.runs,
    )


def _decisions(players: Players) -> list[LearnedDecision]:
    found = []
    for name in sorted({name for player in players.each for name in player}):
        scorers = [player[name] for player in players.each if name in player]
        state = {number for one in scorers for number in one.basis.state}
        numbers = {number for one in scorers for number in one.numbers}
        found.append(
            LearnedDecision(
                decision=name,
                options=len({option for one in scorers for option in one.names}),
                state=sorted(one for one in state if not one.startswith("(")),
                numbers=sorted(one for one in numbers if not one.startswith("(")),
            )
        )
    return found


def _blank(trainees: Sequence[Trainee]) -> Blank | None:
    """Why some player learned nothing."""
    for trainee in (one for one in trainees if not one.learner.has_learned):
        played = total(trainee.rounds)
        if played.wins == played.runs:
            return "no_losses"
        return "no_difference" if played.progress else "no_wins"
    return None
