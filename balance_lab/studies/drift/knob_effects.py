"""Knobs against player types: whom does one step of each knob favour?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict

import numpy as np

from balance_lab.gamedata.value import Scalar
from balance_lab.lab.lab import Lab
from balance_lab.plan.drift import WHOLE, DriftSettings
from balance_lab.stats.interval import ALPHA
from balance_lab.stats.jackknife import jackknife_interval
from balance_lab.studies.drift.strategy_scores import Favourite, Scorer
from balance_lab.studies.knobs.knob import Knob, Number

_ROUNDING = 1e-6  # of a permille


class TypeEffect(TypedDict):
    """What a step does to one type's fitness, in permille."""

    change: float
    ci_low: float
    ci_high: float
    switches: bool  # to another best strategy


class KnobEffect(TypedDict):
    """One step of one knob, from today's game."""

    name: str
    address: str
    today: Number
    stepped: Number
    types: dict[str, TypeEffect]
    # The types that surely gain more than the mean player does, and those that surely gain less.
    favours: list[str]
    disfavours: list[str]


def knob_effects(
    lab: Lab, settings: DriftSettings, scorer: Scorer, knobs: Sequence[Knob]
) -> Iterator[KnobEffect]:
    """Each type looks for its best strategy again, and both games are scored on the same seeds."""

    def favourites(edits: Mapping[str, Scalar]) -> list[Favourite]:
        with lab.monitor.task("Stepping knobs") as advance:
            survey = scorer.survey(edits, "search", advance)
        return scorer.favourites(edits, survey)

    before = favourites({}) if knobs else []
    shares = np.array([one.share for one in settings.types.values()]) / WHOLE
    for knob in knobs:
        stepped = _one_step(knob)
        pairs = list(zip(before, favourites(knob.edits(stepped)), strict=True))
        changes = np.array([new.left_out - old.left_out for old, new in pairs])
        alpha = ALPHA / changes.shape[0] / len(knobs)  # for the whole table
        leads = {
            name: jackknife_interval(float(lead.mean()), lead, alpha)
            for name, lead in zip(settings.types, changes - shares @ changes, strict=True)
        }
        types = {}
        for name, change, (old, new) in zip(settings.types, changes, pairs, strict=True):
            mean, low, high = (round(one, 3) for one in jackknife_interval(change.mean(), change))
            switches = old.strategy != new.strategy
            types[name] = TypeEffect(
                change=float(mean), ci_low=float(low), ci_high=float(high), switches=switches
            )
        yield KnobEffect(
            name=knob.name,
            address=knob.address,
            today=knob.today,
            stepped=stepped,
            types=types,
            favours=[name for name, lead in leads.items() if lead.low > _ROUNDING],
            disfavours=[name for name, lead in leads.items() if lead.high < -_ROUNDING],
        )


def _one_step(knob: Knob) -> Number:
    """Up, or down from the top of its range."""
    index = knob.index(knob.today)
    return knob.at(index + 1 if index < knob.last else index - 1)
