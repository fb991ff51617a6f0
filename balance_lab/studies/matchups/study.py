"""The matchup matrix: every pick against every other, from both seats."""

import dataclasses
import itertools
from typing import TypedDict

from balance_lab.errors import check_count
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.plan.cells import Cell
from balance_lab.plan.matchups import (
    MAX_RUNS,
    SECTION,
    Tournament,
    read_tournament,
    tournament_cells,
)
from balance_lab.plan.plan import Choice
from balance_lab.runners.base import Batch, Failure, OnProgress
from balance_lab.runners.seeds import run_seeds
from balance_lab.stats.verdicts import Rule, rule_for
from balance_lab.studies.matchups.round_robin import RoundRobin, Standings


class MatchupFailure(TypedDict):
    """One fault, with the first run that met it."""

    message: str
    file: str | None
    line: int | None
    picks: list[str]  # by seat
    run: int


class MatchupCell(Standings):
    session_id: str
    style: str
    input_model: str
    loadout_id: str
    mode: str
    failures: list[MatchupFailure]


class MatchupsResult(PlayHeader):
    runs: int  # for each seating
    verdict_rule: Rule
    seats: list[str]
    band: list[float]
    pick_band: list[float]
    seat_band: list[float]
    max_draws: float
    cells: list[MatchupCell]
    defaults_used: list[str]


MAX_FAILURES = 5


@study
def matchups(
    lab: Lab,
    *,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
) -> MatchupsResult:
    """Play the round robin of the plan's [matchups], with `runs` runs for each seating."""
    tournament = read_tournament(lab.plan, lab.data)
    runs = tournament.runs if runs is None else runs
    check_count("runs", runs, MAX_RUNS)
    asked = {"level": levels, "style": styles, "input": inputs, "loadout": loadouts}
    cells = tournament_cells(lab.plan, lab.data, asked)
    total = len(cells) * len(tournament.picks) ** 2 * runs
    with lab.monitor.task("Playing matchups", total) as advance:
        rows = [_play_cell(lab, tournament, cell, runs, advance) for cell in cells]
    fairness = tournament.fairness
    return {
        **lab.play_header("matchups", total),
        "runs": runs,
        "verdict_rule": rule_for(runs),
        "seats": list(tournament.seats),
        "band": list(fairness.band),
        "pick_band": list(fairness.pick_band),
        "seat_band": list(fairness.seat_band),
        "max_draws": fairness.max_draws,
        "cells": rows,
        "defaults_used": defaults_used(lab),
    }


def _play_cell(
    lab: Lab, tournament: Tournament, cell: Cell, runs: int, advance: OnProgress
) -> MatchupCell:
    base = lab.setup(cell)
    seeds = run_seeds(lab.seed, "signoff", cell.level, 0, runs)
    robin = RoundRobin(list(tournament.picks), runs, tournament.fairness)
    failures: dict[str, MatchupFailure] = {}
    for one, other in itertools.combinations_with_replacement(tournament.picks, 2):
        seatings = list(dict.fromkeys([(one, other), (other, one)]))
        groups = []
        for seating in seatings:
            seated = zip(tournament.seats, map(tournament.picks.get, seating), strict=True)
            setup = dataclasses.replace(base, inputs={**base.inputs, **dict(seated)})
            groups.append((setup, seeds))
        with lab.plan.document.place(SECTION).blamed():
            outcomes = lab.play(lab.data, Batch.of(groups), advance)
        if one == other:
            robin.add_mirror(one, outcomes)
        else:
            robin.add_pair(one, other, outcomes.rows(0, runs), outcomes.rows(runs, 2 * runs))
        for row, why in sorted(outcomes.failures.items()):
            if why.message not in failures and len(failures) < MAX_FAILURES:
                failures[why.message] = _failure(why, seatings[row // runs], row % runs)
    return {
        "session_id": cell.level,
        "style": cell.style,
        "input_model": cell.input_model,
        "loadout_id": cell.loadout_id,
        "mode": cell.mode,
        **robin.standings(tournament.seats),
        "failures": list(failures.values()),
    }


def _failure(why: Failure, seating: tuple[str, str], run: int) -> MatchupFailure:
    return MatchupFailure(
        message=why.message, file=why.file, line=why.line, picks=list(seating), run=run
    )
