"""The matchup matrix: every pick against every other, from both seats."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NotRequired, TypedDict, cast

from balance_lab.errors import check_count
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.lab.monitor import Partial
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell, CellKey, cell_key, choose
from balance_lab.plan.matchups import (
    MAX_RUNS,
    SECTION,
    read_matchups,
    read_picks,
    seat_inputs,
    seat_styles_of,
    tournament_cells,
)
from balance_lab.plan.plan import Choice
from balance_lab.sampling.cell_subject import CellSubject
from balance_lab.sampling.sample import Sample
from balance_lab.sampling.stopping import looks_for, sample_until_decided
from balance_lab.stats.verdicts import Rule, alpha_at
from balance_lab.studies.matchups.metagame import Metagame
from balance_lab.studies.matchups.probing import ignored_styles
from balance_lab.studies.matchups.round_robin import RoundRobin, Standings
from balance_lab.studies.matchups.seating import Seating, seatings_of

MAX_FAILURES = 5


class MatchupFailure(TypedDict):
    """One fault, with the first run that met it."""

    message: str
    file: str | None
    line: int | None
    picks: list[str]  # by seat
    run: int


class MatchupCell(CellKey, Standings, Metagame):
    """The round robin of one cell."""

    failures: list[MatchupFailure]


class MatchupsResult(PlayHeader):
    """What `matchups` returns."""

    runs: int  # for each seating, in the cell that took most
    verdict_rule: Rule
    seats: list[str]
    seat_styles: NotRequired[list[str]]  # which take turns in the seats
    pick: NotRequired[str]  # the only one that was played against the field
    band: list[float]
    pick_band: list[float]
    seat_band: list[float]
    max_draws: float
    cells: list[MatchupCell]
    defaults_used: list[str]


@study
def matchups(
    lab: Lab,
    *,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    pick: str | int | None = None,
    seat_styles: Choice = None,
    runs: int | None = None,
    rule: str | None = None,
) -> MatchupsResult:
    """Play the round robin of the plan's [matchups], with `runs` runs for each seating."""
    lab, settings = lab.judging(rule), read_matchups(lab.plan)
    most = None if lab.signs_off else runs
    runs = settings.runs if runs is None else runs
    check_count("runs", runs, MAX_RUNS)
    only = None if pick is None else choose("pick", pick, read_picks(lab.plan, lab.data))[0]
    seated = seat_styles_of(lab.plan, seat_styles, styles)
    asked = {"level": levels, "style": seated[:1] or styles, "input": inputs, "loadout": loadouts}
    cells = tournament_cells(lab.plan, lab.data, asked)
    with lab.plan.document.place(SECTION).blamed():
        played = [_play_cell(lab.scoped(), cell, seated, only, runs, most) for cell in cells]
    result: MatchupsResult = {
        **lab.play_header("matchups"),  # type: ignore[typeddict-item]
        "runs": max(size for _, size in played),
        "verdict_rule": looks_for(lab, runs)[1],
        "seats": list(settings.seats),
        "band": list(settings.band),
        "pick_band": list(settings.pick_band),
        "seat_band": list(settings.seat_band),
        "max_draws": settings.max_draws,
        "cells": [row for row, _ in played],
        "defaults_used": defaults_used(lab),
    }
    if seated:
        result["seat_styles"] = seated
    if only is not None:
        result["pick"] = only
    return result


def _play_cell(
    lab: Lab, cell: Cell, styles: Sequence[str], only: str | None, runs: int, most: int | None
) -> tuple[MatchupCell, int]:
    """Every seating goes on to the next look, or none does."""
    settings, picks = read_matchups(lab.plan), read_picks(lab.plan, lab.data)
    tables = seatings_of(list(picks), styles or [cell.style] * len(settings.seats), only)
    by_style = {
        style: CellSubject.of(lab.plan, replace(cell, style=style)) for style in tables[0].styles
    }
    figures = cache(partial(seat_inputs, lab.plan))

    def subject_of(seating: Seating) -> CellSubject:
        inputs = dict(zip(settings.seats, map(picks.get, seating.picks), strict=True))
        return by_style[seating.styles[0]].varied(seating, inputs | figures(seating.styles))

    plain, seatings = by_style[cell.style], list(map(subject_of, tables))
    ignored = list(ignored_styles(lab, settings.seats, tables, subject_of))
    robin = RoundRobin(list(picks), tables, settings.seats, settings, only)
    looks, rule = looks_for(lab, runs, most)
    sample = Sample(
        lab, seatings, collect=lambda block: robin.add(cast(Seating, block.key.variant), *block[1:])
    )
    names, rows = {value: name for name, value in picks.items()}, []

    def undecided(played: list[CellSubject]) -> list[CellSubject]:
        failures = [
            MatchupFailure(
                message=fault.failure.message,
                file=fault.failure.file,
                line=fault.failure.line,
                picks=[names[fault.inputs[seat]] for seat in settings.seats],
                run=fault.run or 0,
            )
            for fault in lab.log.faults[:MAX_FAILURES]
            if fault.status == "broken"
        ]
        size = sample.sizes[seatings[0]]
        standings = robin.standings(rule, alpha_at(size, rule, looks.alpha(lab.alpha)), ignored)
        row = cast(MatchupCell, {**cell_key(cell), **standings, "failures": failures})
        rows.append(row)
        lab.monitor.emit(Partial("cells", plain.label, row))
        is_open = row["verdict"] == "INCONCLUSIVE" and not row["flags"]
        # The first miss settles the verdict, but the rest of the table is wanted too.
        is_open |= size < runs and any(one["verdict"] == "INCONCLUSIVE" for one in row["matchups"])
        return played if is_open and not failures else []

    sample_until_decided(sample, dict.fromkeys(seatings, looks), undecided, "Playing matchups")
    for flag in (one for one in rows[-1]["flags"] if one["flag"] == "NO_EFFECT"):
        lab.notify({**notice("INPUT_IGNORED", flag["message"]), **cell_key(cell)})
    size = sample.sizes[seatings[0]]
    metagame = robin.metagame(alpha_at(size, rule, looks.alpha(lab.alpha)))
    return cast(MatchupCell, {**rows[-1], **metagame}), size
