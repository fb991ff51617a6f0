"""How the mix of player types, and the strategies that each claims, move with one game value."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from balance_lab.errors import BalanceLabError, check_count
from balance_lab.gamedata.value import Scalar
from balance_lab.lab.documents import PlayHeader
from balance_lab.lab.fallbacks import defaults_used
from balance_lab.lab.lab import Lab, study
from balance_lab.notices import notice
from balance_lab.plan.cells import Cell, choose
from balance_lab.plan.drift import WHOLE, DriftPlan, DriftSettings, read_drift
from balance_lab.plan.plan import Choice
from balance_lab.stats.replicator import distribution_drift, evolve
from balance_lab.studies.drift.strategy_scores import Favourite, Scorer, Scores

MAX_VALUES = 100
MAX_RUNS = 100_000
MAX_SETUPS = 1_000_000  # strategies times cells

NOTE = "The starting shares are constructed, not measured."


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
    """A reason to doubt a drift result."""

    code: Literal[
        "LABEL_JUMP", "HELD_BY_FLOOR", "NOISY_LABELS", "DEAD_KNOB", "DEAD_CHOICE", "TIMED_OUT"
    ]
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
    warnings: list[DriftWarning]
    defaults_used: list[str]
    note: str


@study
def drift(
    lab: Lab,
    *,
    address: str | None = None,
    values: Sequence[Scalar] | None = None,
    levels: Choice = None,
    styles: Choice = None,
    inputs: Choice = None,
    loadouts: Choice = None,
    runs: int | None = None,
) -> DriftResult:
    """Play every strategy at each value of `address`. An argument replaces its key in [drift]."""
    plan = read_drift(lab.plan)
    runs = plan.runs if runs is None else runs
    check_count("runs", runs, MAX_RUNS)
    address, values = _knob(lab, address, values)
    cells = _cells(lab, levels, styles, inputs, loadouts)
    if len(cells) * len(plan.strategies) > MAX_SETUPS:
        raise BalanceLabError(
            f"{len(plan.strategies):,} strategies in {len(cells):,} cells are over {MAX_SETUPS:,}",
            hint="Choose fewer cells, with `levels` and `styles` under [drift].",
        )
    games = [{address: value} for value in values]
    for game in games:
        lab.what_if(game)  # a value that the game cannot take is refused before any run

    scorer = Scorer(lab, plan, cells, runs)
    total = scorer.runs_per_survey * (len(games) + 1)
    with lab.monitor.task("Playing strategies", total) as advance:
        surveys = [scorer.survey(game, "search", advance) for game in games]
        label_noise = _label_drift(surveys[0], scorer.survey(games[0], "confirm", advance))
    points: list[DriftPoint] = []
    for value, game, survey in zip(values, games, surveys, strict=True):
        label_drift = _label_drift(surveys[0], survey)
        jumps = bool(points) and label_drift - points[-1]["label_drift"] >= plan.jump
        favourites = scorer.favourites(game, survey)
        points.append(_point(plan, value, survey, favourites, label_drift, jumps))

    timed_out = sum(fault.count for fault in lab.log.faults)
    warnings = list(_warnings(plan, points, surveys, label_noise, timed_out))
    lab.notify(
        *(notice("INPUT_IGNORED", w["message"]) for w in warnings if w["code"] == "DEAD_CHOICE")
    )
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
        "strategies": len(plan.strategies),
        "runs": runs,
        "timed_out": timed_out,
        "initial": {name: one.share for name, one in plan.types.items()},
        "dynamics": Dynamics(
            generations=plan.generations, kappa_permille=plan.kappa, floor_permille=plan.floor
        ),
        "points": points,
        "label_noise": label_noise,
        "warnings": warnings,
        "defaults_used": defaults_used(lab),
        "note": NOTE,
    }


def _knob(
    lab: Lab, address: str | None, values: Sequence[Scalar] | None
) -> tuple[str, list[Scalar]]:
    """The address as it is printed, and values of the type that it holds."""
    document, planned = lab.plan.document, lab.plan.drift or DriftSettings()
    if address and not values:
        raise BalanceLabError(f"no values are given for {address}", hint="Repeat --value for each.")
    if not (address or planned.address) or not (values or planned.values):
        raise document.error(
            ("drift",),
            "drift needs a game value to vary",
            "Give [drift] an 'address' and its 'values', or pass --address and --value.",
        )
    if not address:
        with document.place("drift", "address").blamed():
            address = lab.project.read(planned.address or "").address
    address = lab.project.read(address).address
    if values:
        return address, _typed(lab, address, values)
    with document.place("drift", "values").blamed():
        return address, _typed(lab, address, planned.values)


def _typed(lab: Lab, address: str, values: Sequence[Scalar]) -> list[Scalar]:
    if len(values) > MAX_VALUES:
        raise BalanceLabError(f"drift takes {MAX_VALUES} values at most, not {len(values)}")
    texts = [str(value).lower() if isinstance(value, bool) else value for value in values]
    typed = [lab.project.parse_assignment(f"{address}={text}")[1] for text in texts]
    return list(dict.fromkeys(typed))


def _cells(
    lab: Lab, levels: Choice, styles: Choice, inputs: Choice, loadouts: Choice
) -> list[Cell]:
    planned, known = lab.plan.drift or DriftSettings(), lab.plan.levels(lab.data)
    with lab.plan.document.place("drift", "levels").blamed():
        planned_levels = choose("level", planned.levels, known)
    return lab.plan.cells(
        lab.data,
        planned_levels if levels in (None, [], ()) else levels,
        styles or planned.styles,
        inputs or planned.inputs,
        loadouts or planned.loadouts,
    )


def _label_drift(first: Scores, second: Scores) -> int:
    changed = first.labels != second.labels
    return WHOLE * int(np.count_nonzero(changed)) // len(changed)


def _point(
    plan: DriftPlan,
    value: Scalar,
    survey: Scores,
    favourites: Sequence[Favourite],
    label_drift: int,
    jumps: bool,
) -> DriftPoint:
    names = list(plan.types)
    initial = [one.share for one in plan.types.values()]
    fitness = [favourite.score for favourite in favourites]
    history = evolve(initial, fitness, plan.kappa, plan.floor, plan.generations)
    shares = [dict(zip(names, generation.shares, strict=True)) for generation in history]
    return {
        "value": value,
        "fitness": dict(zip(names, fitness, strict=True)),
        "best": {name: _best(plan, name, one) for name, one in zip(names, favourites, strict=True)},
        "shares": shares,
        "final": dict(shares[-1]),
        "held_by_floor": [n for n, held in zip(names, history[-1].floored, strict=True) if held],
        "drift": distribution_drift(initial, history[-1].shares),
        "labels": {name: int(np.sum(survey.labels == index)) for index, name in enumerate(names)},
        "label_drift": label_drift,
        "label_jump": jumps,
    }


def _best(plan: DriftPlan, type_name: str, favourite: Favourite) -> BestStrategy:
    means = dict(zip(plan.scales, favourite.means.tolist(), strict=True))
    return {
        "inputs": plan.strategies[favourite.strategy],
        "metrics": {
            name: None if math.isnan(means[name]) else means[name]
            for name in plan.types[type_name].weights
        },
    }


def _warnings(
    plan: DriftPlan,
    points: Sequence[DriftPoint],
    surveys: Sequence[Scores],
    label_noise: int,
    timed_out: int,
) -> Iterator[DriftWarning]:
    for before, after in itertools.pairwise(points):
        if after["label_jump"]:
            yield DriftWarning(
                code="LABEL_JUMP",
                message=f"label drift jumps from {before['label_drift']} to {after['label_drift']} "
                f"permille between the values {before['value']} and {after['value']}",
            )
    for name in plan.types:
        if held := [str(point["value"]) for point in points if name in point["held_by_floor"]]:
            yield DriftWarning(
                code="HELD_BY_FLOOR",
                message=f"only the floor holds up the share of {name}, at {', '.join(held)}",
            )
    if label_noise >= plan.jump:
        yield DriftWarning(
            code="NOISY_LABELS",
            message=f"other seeds alone relabel {label_noise} permille of the strategies, which is "
            "as much as a jump: play more runs",
        )
    first, *others = surveys
    if others and all(np.array_equal(first.means, one.means, equal_nan=True) for one in others):
        yield DriftWarning(
            code="DEAD_KNOB", message="the value changed none of the metrics that the types weigh"
        )
    sizes = list(plan.choices.values())
    for axis, name in enumerate(plan.choices):
        shape = (math.prod(sizes[:axis]), sizes[axis], -1)
        parts = (one.means.reshape(shape) for one in surveys)
        if sizes[axis] > 1 and all(
            np.array_equal(part[:, 1:], part[:, :-1], equal_nan=True) for part in parts
        ):
            yield DriftWarning(
                code="DEAD_CHOICE",
                message=f"the choice of '{name}' changed none of the metrics that the types weigh: "
                "does the game read that input?",
            )
    if timed_out:
        yield DriftWarning(
            code="TIMED_OUT", message=f"{timed_out:,} runs timed out, and no score counts them"
        )
