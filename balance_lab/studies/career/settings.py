"""The parts of the plan's [career] that describe players and limits, and no game."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.plan.cells import choose
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.plan import Choice, Plan

FIRST_CLEAR, NEW_GRADE, PURCHASE, LEVEL_UP = "first_clear", "new_grade", "purchase", "level_up"
EVENTS = (FIRST_CLEAR, NEW_GRADE, PURCHASE, LEVEL_UP)
DEFAULT_CAREERS = 300
DEFAULT_MINUTES = 180.0
DESKTOP_SITTING_MINUTES = 20.0

# Weights of a retry, a replay and a mode. They are assumptions.
_AFTER_LOSS = {
    "afk": (1.0, 0.0, 0.0),
    "casual": (0.5, 0.3, 0.2),
    "average": (0.6, 0.25, 0.15),
    "pro": (0.8, 0.1, 0.1),
}


@dataclass(frozen=True)
class Limits:
    grind_wall: float = 3.0
    dominant_farm: float = 1.5
    dead_session: float = 0.25
    reward_drought: float = 15.0
    unspent_cash: float = 0.8
    grade_flat: float = 0.95
    interest_drop: float = 0.2
    interest_rise: float = 0.05
    interest_flat: float = 0.01


class PlayerProfile(NamedTuple):
    """How one style, on one input, behaves between runs."""

    style: str
    input_model: str
    spend_share: float
    buys: str
    replays: str
    retry: float
    replay: float
    mode: float
    sitting_minutes: float

    @property
    def spends(self) -> bool:
        return self.spend_share > 0

    @property
    def label(self) -> str:
        return f"{self.style}, {self.input_model}"


def has_career(plan: Plan) -> bool:
    return "career" in plan.document.sections


def require_career(plan: Plan) -> None:
    if not has_career(plan):
        raise BalanceLabError(
            "the plan has no [career]",
            file=PLAN_NAME,
            hint="An empty [career] plays the levels in order. docs/careers.md shows how to bind "
            "it to the game's shop, rewards and unlocks.",
        )
    for style in plan.document.section("career").get("style", {}):
        check_name(plan, ("career", "style", style), "style", style, plan.styles)


def check_name(
    plan: Plan, path: KeyPath, kind: str, name: str, known: Mapping[str, object] | list[str]
) -> None:
    if name not in known:
        raise plan.document.error(path, f"unknown {kind} '{name}'", suggest(name, known))


def horizon(plan: Plan) -> float:
    return float(plan.document.section("career").get("minutes", DEFAULT_MINUTES))


def habits_of(plan: Plan, style: str, input_model: str) -> PlayerProfile:
    career, like = plan.document.section("career"), plan.styles[style].like
    styles = career.get("style", {})
    table = {**styles.get(like, {}), **styles.get(style, {})}
    weights = _AFTER_LOSS[like]
    if "after_loss" in table:
        retry, replay, mode = (table["after_loss"].get(k, 0) for k in ("retry", "replay", "mode"))
        weights = (retry, replay, mode)
        if not any(weights):
            path = ("career", "style", style, "after_loss")
            raise plan.document.error(path, "after_loss needs a weight above 0")
    sitting = career.get("sitting_minutes", DESKTOP_SITTING_MINUTES)
    return PlayerProfile(
        style,
        input_model,
        plan.styles[style].figures["spend_share"],
        table.get("buys", "cheapest"),
        table.get("replays", "any"),
        *weights,
        float(plan.platform.sitting_minutes if plan.input_models[input_model].mobile else sitting),
    )


def chosen_players(plan: Plan, styles: Choice, inputs: Choice) -> list[PlayerProfile]:
    return [
        habits_of(plan, style, input_model)
        for style in choose("style", styles or plan.matrix.styles, plan.styles)
        for input_model in choose("input", inputs or plan.matrix.inputs, plan.input_models)
    ]
