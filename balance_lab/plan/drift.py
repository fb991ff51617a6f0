"""The plan's [drift] section: player types, the strategies open to them, and how shares move."""

import itertools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.plan.career import check_name
from balance_lab.plan.document import Document
from balance_lab.plan.targets import WIN_RATE

if TYPE_CHECKING:
    from balance_lab.plan.plan import Plan

WHOLE = 1000
MAX_STRATEGIES = 65_536
MAX_TYPES = 32


@dataclass(frozen=True)
class PlayerType:
    """A kind of player, by what they value in a run."""

    share: int  # permille of the players at the start
    weights: Mapping[str, int]  # permille, by metric


@dataclass(frozen=True)
class Scale:
    """A metric's scale: the means that score 0 and 1000."""

    worst: float
    best: float


@dataclass(frozen=True)
class DriftSettings:
    """The [drift] section."""

    address: str = ""
    values: tuple[bool | int | float | str, ...] = ()
    levels: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    loadouts: tuple[str, ...] = ()
    runs: int = 16
    generations: int = 12
    kappa_permille: int = 500
    floor_permille: int = 20
    jump_permille: int = 100
    drift_warn_permille: int = 150
    knobs: tuple[str, ...] = ()
    strategies: Mapping[str, Any] = field(default_factory=dict)
    scales: Mapping[str, Scale] = field(default_factory=dict)
    types: Mapping[str, PlayerType] = field(default_factory=dict)

    @cached_property
    def combinations(self) -> list[dict[str, Any]]:
        """Every strategy, as the loadout's inputs that it replaces. The last varies fastest."""
        choices = itertools.product(*map(_choices, self.strategies.values()))
        return [dict(zip(self.strategies, one, strict=True)) for one in choices]


def read_drift(plan: "Plan") -> DriftSettings:
    """Checked, with the scales of just the metrics that a type weighs."""
    document, settings = plan.document, plan.drift
    if settings is None:
        raise BalanceLabError(
            "the plan has no [drift] section",
            file=plan.files[0] if plan.files else None,
            hint="It names the player types in [drift.types.NAME], and what they choose among in "
            "[drift.strategies]. See docs/drift.md.",
        )
    plan_names = {"styles": plan.styles, "inputs": plan.input_models, "loadouts": plan.loadouts}
    for key, known in plan_names.items():
        for name in getattr(settings, key):
            check_name(plan, ("drift", key), key.removesuffix("s"), name, known)
    types, floor = _types(document, settings), settings.floor_permille
    if floor * len(types) > WHOLE:
        raise document.error(
            ("drift", "floor_permille"), f"{len(types)} types cannot each keep {floor} permille"
        )
    scales = _scales(document, settings, types)
    _check_strategies(document, settings.strategies)
    return replace(settings, types=types, scales=scales)


def _types(document: Document, settings: DriftSettings) -> dict[str, PlayerType]:
    at = ("drift", "types")
    types = {
        name: PlayerType(one.share, {k: w for k, w in one.weights.items() if w})
        for name, one in settings.types.items()
    }
    if not 2 <= len(types) <= MAX_TYPES:
        raise document.error(
            at,
            f"drift needs from 2 to {MAX_TYPES} player types, not {len(types)}",
            "Each is a table: [drift.types.winner], share = 400, weights = { win_rate = 1000 }.",
        )
    for name, one in types.items():
        if (total := sum(one.weights.values())) != WHOLE:
            raise document.error(
                (*at, name, "weights"), f"the weights of '{name}' add up to {total}, not {WHOLE}"
            )
    if (total := sum(one.share for one in types.values())) != WHOLE:
        raise document.error(
            (*at, next(iter(types)), "share"), f"the types' shares add up to {total}, not {WHOLE}"
        )
    return types


def _scales(
    document: Document, settings: DriftSettings, types: Mapping[str, PlayerType]
) -> dict[str, Scale]:
    known = {WIN_RATE: Scale(0.0, 1.0)}
    for metric, ends in settings.scales.items():
        known[metric] = scale = Scale(float(ends.worst), float(ends.best))
        if not abs(scale.best - scale.worst) > 0:  # also refuses NaN
            raise document.error(
                ("drift", "scales", metric), "worst and best must be two different numbers"
            )
    scales = {}
    for name, one in types.items():
        for metric in one.weights:
            if metric not in known:
                raise document.error(
                    ("drift", "types", name, "weights"),
                    f"'{metric}' has no scale",
                    f"{suggest(metric, known)} Say which means score 0 and 1000 under "
                    f"[drift.scales]: {metric} = {{ worst = 0, best = 50 }}.",
                )
            scales[metric] = known[metric]
    return scales


def _check_strategies(document: Document, axes: Mapping[str, Any]) -> None:
    at = ("drift", "strategies")
    if not axes:
        raise document.error(
            at,
            "drift needs strategies to choose among",
            'Under [drift.strategies], give an input its choices: weapon = ["bow", "axe"].',
        )
    count = 1
    for name, axis in axes.items():
        try:
            json.dumps(axis, allow_nan=False)
        except (TypeError, ValueError):
            raise document.error((*at, name), "a choice cannot be a date, inf or nan") from None
        count *= choice_count(axis)
        if count == 0:
            raise document.error((*at, name), "size is more than the items of any_of")
        if count > MAX_STRATEGIES:
            raise document.error(
                (*at, name),
                f"this makes over {MAX_STRATEGIES:,} strategies",
                "List fewer choices, or give any_of a size.",
            )


def choice_count(axis: list[Any] | Mapping[str, Any]) -> int:
    if isinstance(axis, list):
        return len(axis)
    items = len(axis["any_of"])
    return math.comb(items, int(axis["size"])) if "size" in axis else 1 << items


def _choices(axis: list[Any] | Mapping[str, Any]) -> list[Any]:
    if isinstance(axis, list):
        return axis
    items = axis["any_of"]
    sizes = [int(axis["size"])] if "size" in axis else range(len(items) + 1)
    return [list(some) for size in sizes for some in itertools.combinations(items, size)]
