"""How the mix of player types, and the strategies that each claims, move with one game value."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

import numpy as np

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.cells import choose
from balance_lab.plan.drift import WHOLE, DriftSettings, choice_count, read_drift
from balance_lab.plan.plan import Choice
from balance_lab.sampling.cell_result import finite
from balance_lab.stats.replicator import distribution_drift, evolve
from balance_lab.studies.drift.knob_effects import KnobEffect, knob_effects
from balance_lab.studies.drift.strategy_scores import Favourite, Scorer, Scores
from balance_lab.studies.knobs.resolving import resolve_knobs

MAX_VALUES = 100
MAX_RUNS = 100_000
MAX_SETUPS = 1_000_000  # strategies times cells

NOTE = "The starting shares are constructed, not measured."

WarningCode: TypeAlias = Literal[
    "DISTRIBUTION_DRIFT",
    "LABEL_JUMP",
    "HELD_BY_FLOOR",
    "NOISY_LABELS",
    "DEAD_KNOB",
    "DEAD_CHOICE",
    "TIMED_OUT",
]


class DriftCell(TypedDict):
    """A cell that the strategies were played in."""

    session_id: str
    style: str
    input_model: str
    loadout_id: str


class Dynamics(TypedDict):
    """The settings by which the types' shares move."""

    generations: int
    kappa_permille: int
    floor_permille: int


class BestStrategy(TypedDict):
    """A winning strategy: its inputs, and the metrics that it reached."""

    inputs: dict[str, Any]
    metrics: dict[str, float | None]  # the means of what the type weighs


class DriftPoint(TypedDict):
    """One value of the knob. Maps are by type, and their figures are permille."""

    value: Scalar
    fitness: dict[str, int]
    best: dict[str, BestStrategy]
    shares: list[dict[str, int]]  # by generation, from the starting shares
    final: dict[str, int]
    held_by_floor: list[str]
    drift: int
    labels: dict[str, int]  # how many strategies each type scores highest: a count
    label_drift: int
    label_jump: bool


class DriftWarning(TypedDict):
    """A finding of `drift`, or a reason to doubt it."""

    code: WarningCode
    message: str


class DriftResult(PlayHeader):
    """What `drift` returns."""

    address: str
    cells: list[DriftCell]
    strategies: int
    runs: int  # of each strategy in each cell
    timed_out: int
    initial: dict[str, int]
    dynamics: Dynamics
    points: list[DriftPoint]
    label_noise: int  # the label drift of the first value against itself, on other seeds
    knobs: NotRequired[list[KnobEffect]]
    warnings: list[DriftWarning]
    defaults_used: list[str]
    note: str


@study
def drift(
    lab: Lab,
    *,
    address: str | None = None,
    values: Sequence[Scalar] | None = None,
    knobs: Sequence[str] | None = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
) -> DriftResult:
    """Play every strategy at each value of `address`. An argument replaces its key in [drift]."""
    settings = read_drift(lab.plan)
    settings = settings if runs is None else replace(settings, runs=runs)
    check_count("runs", settings.runs, MAX_RUNS)
    address, values = _knob(lab, settings, address, values)
    with lab.plan.document.place("drift", "levels").blamed():
        planned_levels = choose("level", settings.levels, lab.plan.levels(lab.data))
    cells = lab.plan.cells(
        lab.data,
        planned_levels if levels in (None, [], ()) else levels,
        styles or settings.styles,
        inputs or settings.inputs,
        loadouts or settings.loadouts,
    )
    strategies = len(settings.combinations)
    if len(cells) * strategies > MAX_SETUPS:
        raise BalanceLabError(
            f"{strategies:,} strategies in {len(cells):,} cells are over {MAX_SETUPS:,}",
            hint="Choose fewer cells, with `levels` and `styles` under [drift].",
        )
    games = [{address: value} for value in values]
    for game in games:
        lab.what_if(game)  # a value that the game cannot take is refused before any run
    with nullcontext() if knobs else lab.plan.document.place("drift", "knobs").blamed():
        asked, played = knobs or settings.knobs, list(dict.fromkeys(one.level for one in cells))
        stepped = resolve_knobs(lab, asked, played) if asked else []

    scorer = Scorer(lab, settings, cells)
    total = strategies * len(cells) * settings.runs * (len(games) + 1)
    with lab.monitor.task("Playing strategies", total) as advance:
        surveys = [scorer.survey(game, "search", advance) for game in games]
        label_noise = _label_drift(surveys[0], scorer.survey(games[0], "confirm", advance))
    points = [
        _point(settings, value, surveys[0], survey, scorer.favourites(game, survey))
        for value, game, survey in zip(values, games, surveys, strict=True)
    ]
    for before, after in itertools.pairwise(points):
        after["label_jump"] = after["label_drift"] - before["label_drift"] >= settings.jump_permille
    effects = list(knob_effects(lab, settings, scorer, stepped))

    timed_out = sum(fault.count for fault in lab.log.faults)
    warnings = [*_warnings(settings, points, label_noise), *_dead_inputs(settings, surveys)]
    if timed_out:
        warnings.append(("TIMED_OUT", f"{timed_out:,} runs timed out, and no score counts them"))
    lab.notify(*(notice("INPUT_IGNORED", text) for code, text in warnings if code == "DEAD_CHOICE"))
    return {
        **lab.play_header("drift"),
        "address": address,
        "cells": [
            DriftCell(
                session_id=cell.level,
                style=cell.style,
                input_model=cell.input_model,
                loadout_id=cell.loadout_id,
            )
            for cell in cells
        ],
        "strategies": strategies,
        "runs": settings.runs,
        "timed_out": timed_out,
        "initial": {name: one.share for name, one in settings.types.items()},
        "dynamics": Dynamics(
            generations=settings.generations,
            kappa_permille=settings.kappa_permille,
            floor_permille=settings.floor_permille,
        ),
        "points": points,
        "label_noise": label_noise,
        "knobs": effects,
        "warnings": [DriftWarning(code=code, message=text) for code, text in warnings],
        "defaults_used": defaults_used(lab),
        "note": NOTE,
    }


def _knob(
    lab: Lab, planned: DriftSettings, address: str | None, values: Sequence[Scalar] | None
) -> tuple[str, list[Scalar]]:
    """The address as it is printed, and values of the type that it holds."""
    document = lab.plan.document
    if address and not values:
        raise BalanceLabError(f"no values are given for {address}", hint="Repeat --value for each.")
    if not (address or planned.address) or not (values or planned.values):
        raise document.error(
            ("drift",),
            "drift needs a game value to vary",
            "Give [drift] an 'address' and its 'values', or pass --address and --value.",
        )
    with nullcontext() if address else document.place("drift", "address").blamed():
        address = lab.project.read(address or planned.address).address
    with nullcontext() if values else document.place("drift", "values").blamed():
        values = values or planned.values
        if len(values) > MAX_VALUES:
            raise BalanceLabError(f"drift takes {MAX_VALUES} values at most, not {len(values)}")
        texts = [str(value).lower() if isinstance(value, bool) else value for value in values]
        typed = [lab.project.parse_assignment(f"{address}={text}")[1] for text in texts]
    return address, list(dict.fromkeys(typed))


def _label_drift(first: Scores, second: Scores) -> int:
    changed = first.labels != second.labels
    return WHOLE * int(np.count_nonzero(changed)) // len(changed)


def _point(
    settings: DriftSettings, value: Scalar, baseline: Scores, survey: Scores, best: list[Favourite]
) -> DriftPoint:
    names, initial = list(settings.types), [one.share for one in settings.types.values()]
    fitness = [favourite.score for favourite in best]
    history = evolve(
        initial, fitness, settings.kappa_permille, settings.floor_permille, settings.generations
    )
    shares = [dict(zip(names, generation.shares, strict=True)) for generation in history]
    return {
        "value": value,
        "fitness": dict(zip(names, fitness, strict=True)),
        "best": {name: _best(settings, name, one) for name, one in zip(names, best, strict=True)},
        "shares": shares,
        "final": dict(shares[-1]),
        "held_by_floor": list(itertools.compress(names, history[-1].floored)),
        "drift": distribution_drift(initial, history[-1].shares),
        "labels": {name: int(np.sum(survey.labels == index)) for index, name in enumerate(names)},
        "label_drift": _label_drift(baseline, survey),
        "label_jump": False,  # until it is set beside the point before it
    }


def _best(settings: DriftSettings, type_name: str, favourite: Favourite) -> BestStrategy:
    means = dict(zip(settings.scales, favourite.means.tolist(), strict=True))
    metrics = {name: finite(means[name]) for name in settings.types[type_name].weights}
    return BestStrategy(inputs=settings.combinations[favourite.strategy], metrics=metrics)


def _warnings(
    settings: DriftSettings, points: Sequence[DriftPoint], label_noise: int
) -> Iterator[tuple[WarningCode, str]]:
    for point in (one for one in points if one["drift"] > settings.drift_warn_permille):
        gainer = max(
            settings.types, key=lambda name: point["final"][name] - point["shares"][0][name]
        )
        moved = (
            f"{point['drift']} permille of the players change type at the value {point['value']}"
        )
        limit = f"the limit is {settings.drift_warn_permille}"
        yield "DISTRIBUTION_DRIFT", f"{moved}, most of all to {gainer}: {limit}"
    for before, after in itertools.pairwise(points):
        if after["label_jump"]:
            jump = f"label drift jumps from {before['label_drift']} to {after['label_drift']}"
            between = f"between the values {before['value']} and {after['value']}"
            yield "LABEL_JUMP", f"{jump} permille {between}"
    for name in settings.types:
        if held := ", ".join(str(one["value"]) for one in points if name in one["held_by_floor"]):
            yield "HELD_BY_FLOOR", f"only the floor holds up the share of {name}, at {held}"
    if label_noise >= settings.jump_permille:
        noise = f"other seeds alone relabel {label_noise} permille of the strategies"
        yield "NOISY_LABELS", f"{noise}, which is as much as a jump: play more runs"


def _dead_inputs(
    settings: DriftSettings, surveys: Sequence[Scores]
) -> Iterator[tuple[WarningCode, str]]:
    """The game value, and each input of a strategy, if the means are alike all along its axis."""
    sizes = [len(surveys), *map(choice_count, settings.strategies.values())]
    means = np.array([survey.means for survey in surveys])

    def is_dead(axis: int) -> bool:
        along = means.reshape(math.prod(sizes[:axis]), sizes[axis], -1)
        return sizes[axis] > 1 and np.array_equal(along[:, 1:], along[:, :-1], equal_nan=True)

    idle = "changed none of the metrics that the types weigh"
    if is_dead(0):
        yield "DEAD_KNOB", f"the value {idle}"
    for axis, name in enumerate(settings.strategies, 1):
        if is_dead(axis):
            yield "DEAD_CHOICE", f"the choice of '{name}' {idle}: does the game read that input?"
