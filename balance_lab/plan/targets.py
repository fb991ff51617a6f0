"""What a cell should achieve: the plan's targets and the default win-rate bands."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from balance_lab.gamedata.extraction import Place
from balance_lab.plan.cells import CAMPAIGN, Cell
from balance_lab.plan.document import Document, typed
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.players import InputModel, Style

Statistic: TypeAlias = Literal["rate", "mean", "quantile"]

WIN_RATE = "win_rate"
OF_THE_PLAYER = ("interruptions", "ended_interrupted")  # these vary whatever the game does
FILTERS = ("level", "style", "input", "loadout", "mode")

_MOUSE_BANDS = {
    "afk": (0.05, 0.55),
    "casual": (0.55, 0.90),
    "average": (0.70, 0.95),
    "pro": (0.90, 1.0),
}
_TOUCH_BANDS = {**_MOUSE_BANDS, "average": (0.65, 0.92), "pro": (0.85, 1.0)}


@dataclass(frozen=True)
class WrittenTarget:
    """A [[target]], [[career.target]] or [[population.target]]. Each schema allows its own keys."""

    metric: str
    band: tuple[float, float]
    statistic: Statistic | None = None
    quantile: float | None = None
    hard: bool = True
    level: tuple[str, ...] = ()
    style: tuple[str, ...] = ()
    input: tuple[str, ...] = ()
    loadout: tuple[str, ...] = ()
    mode: tuple[str, ...] = ()
    item: tuple[str, ...] = ()
    cohort: tuple[str, ...] = ()
    day: int = 0
    currency: str = ""


@dataclass(frozen=True)
class Target:
    """A band that one statistic of a metric should lie in."""

    metric: str
    statistic: Statistic
    band: tuple[float, float]  # an open end is infinite
    hard: bool = True
    quantile: float | None = None  # between 0 and 1, where the statistic is "quantile"
    place: Place | None = field(default=None, compare=False)  # None for a default band
    point: float | None = None  # the step that a search counts its margin in, if not the usual


@dataclass(frozen=True)
class TargetRule:
    """One [[target]]: a target and the cells that it is for."""

    target: Target
    filters: Mapping[str, tuple[str, ...]]  # by name in FILTERS; an absent one lets all through

    def covers(self, cell: Cell) -> bool:
        names = (cell.level, cell.style, cell.input_model, cell.loadout_id, cell.mode)
        values = dict(zip(FILTERS, names, strict=True))
        filters = {"mode": (CAMPAIGN,), **self.filters}
        return all(values[key] in allowed for key, allowed in filters.items())


def default_target(style: Style, input_model: InputModel) -> Target:
    bands = _TOUCH_BANDS if input_model.mobile else _MOUSE_BANDS
    return Target(WIN_RATE, "rate", bands[style.like])


def select_targets(rules: Sequence[TargetRule], cell: Cell, default: Target | None) -> list[Target]:
    """One hard and one soft target at most for each measure, with the win rate's first.

    The rule with more filters wins, and then the later one.
    """
    chosen = {}
    for rule in sorted(rules, key=lambda rule: len(rule.filters.keys() - {"mode"})):
        if rule.covers(cell):
            chosen[_measure(rule.target)] = rule.target
    targets = list(chosen.values())
    if default and all(target.metric != WIN_RATE for target in targets):
        targets.append(default)
    return sorted(targets, key=lambda target: (target.metric != WIN_RATE, not target.hard))


def read_target_rules(document: Document) -> tuple[TargetRule, ...]:
    rules: dict[object, TargetRule] = {}
    for index, table in enumerate(document.sections.get("target", [])):
        written = typed(WrittenTarget, table)
        target = read_target(document, ("target", index), written)
        filters = {key: getattr(written, key) for key in FILTERS if key in table}
        identity = (_measure(target), *((key, frozenset(one)) for key, one in filters.items()))
        if identity in rules:
            raise document.error(
                ("target", index),
                f"the target on {target.metric} is defined twice for the same cells",
                f"It is also at {rules[identity].target.place}.",
            )
        rules[identity] = TargetRule(target, filters)
    return tuple(rules.values())


def _measure(target: Target) -> tuple[object, ...]:
    return (target.metric, target.statistic, target.quantile, target.hard)


def read_target(document: Document, at: KeyPath, written: WrittenTarget) -> Target:
    metric, quantile = written.metric, written.quantile
    usual: Statistic = "quantile" if quantile else "rate" if metric == WIN_RATE else "mean"
    statistic = written.statistic or usual
    low, high = map(float, written.band)
    if metric == WIN_RATE and statistic != "rate":
        raise document.error(at, f"win_rate is a rate, so it has no {statistic}")
    if (statistic == "quantile") != (quantile is not None):
        raise document.error(
            (*at, "statistic"), "statistic = \"quantile\" goes with a key such as 'quantile = 0.9'"
        )
    if low > high or (math.isinf(low) and math.isinf(high)):
        raise document.error(
            (*at, "band"), "a band is [low, high], low first, with one finite end at least"
        )
    if statistic == "rate" and not 0 <= low <= high <= 1:
        raise document.error(
            (*at, "band"), "a rate's band lies between 0 and 1", "Write 55 to 90% as [0.55, 0.9]."
        )
    return Target(metric, statistic, (low, high), written.hard, quantile, document.place(*at))
