"""The plan's [career]: the rewards, the shop, the limits, and how each style behaves."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.plan.cells import choose
from balance_lab.plan.document import PLAN_NAME
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.targets import WrittenTarget

if TYPE_CHECKING:
    from balance_lab.plan.plan import Choice, Plan

FIRST_CLEAR, NEW_GRADE, PURCHASE, LEVEL_UP = "first_clear", "new_grade", "purchase", "level_up"
EVENTS = (FIRST_CLEAR, NEW_GRADE, PURCHASE, LEVEL_UP)
PRESTIGE = "prestige"  # an event too, where the plan has one

# Weights of a retry, a replay and a mode. They are assumptions.
_AFTER_LOSS = {
    "afk": (1.0, 0.0, 0.0),
    "casual": (0.5, 0.3, 0.2),
    "average": (0.6, 0.25, 0.15),
    "pro": (0.8, 0.1, 0.1),
}


@dataclass(frozen=True)
class Limits:
    """The [career.limits] table: the threshold of each flag."""

    grind_wall: float = 3.0
    dominant_farm: float = 1.5
    dead_session: float = 0.25
    reward_drought: float = 15.0
    unspent_cash: float = 0.8
    grade_flat: float = 0.95
    interest_drop: float = 0.2
    interest_rise: float = 0.05
    interest_flat: float = 0.01
    dominant_order: float = 1.25


@dataclass(frozen=True)
class Shelf:
    """One [career.shop.CATALOG]: how the rows of a catalog are sold."""

    price: str | None = None
    prices: Mapping[str, str] = field(default_factory=dict)  # in the other currencies
    ranks: str | int = 1
    requires: Mapping[str, str] = field(default_factory=dict)
    adds: Mapping[str, str] = field(default_factory=dict)
    counts: bool = False
    equips: str = ""
    consumable: bool = False
    lasts: str | int | None = None  # runs
    sells_for: str | None = None


@dataclass(frozen=True)
class Earnings:
    """The sources and the upkeep of one currency. [career] itself has those of the main one."""

    start_balance: str | float = 0.0
    pay: str | None = None
    replay_pay: str | None = None
    first_clear: str | None = None
    upkeep: str | None = None


@dataclass(frozen=True)
class CurrencySettings(Earnings):
    """One [career.currency.NAME]."""

    input: str = ""  # of the model or bot, which is given the balance


@dataclass(frozen=True)
class PrestigeSettings:
    """The [career.prestige] table: a reset of the save, for a currency that lasts."""

    currency: str
    gain: str
    requires: Mapping[str, str] = field(default_factory=dict)
    keeps: tuple[str, ...] = ()
    times: int = 1
    growth: float = 0.0  # the share that a reset must add to what all earlier ones gave


@dataclass(frozen=True)
class Levelling:
    """One [career.levelling.INPUT]: how an input rises with experience."""

    from_: str
    needs: str
    last: str | int
    first: int = 1
    cumulative: bool = False


@dataclass(frozen=True)
class StyleSettings:
    """One [career.style.NAME]. What it leaves out comes from the style that it is like."""

    buys: str | None = None
    replays: str | None = None
    route: str | None = None
    after_loss: Mapping[str, float] | None = None


@dataclass(frozen=True)
class CareerSettings(Earnings):
    """The [career] section. An amount is the text of an address or an expression."""

    careers: int = 300
    minutes: float = 180.0
    overhead_seconds: float = 0.0
    sitting_minutes: float = 20.0  # away from a touch screen
    goal: str = "finish"  # that a learned order of purchases is for
    training_careers: int = 3000
    after: Any = None  # an amount's text, or by level the levels that it names
    unlocks: Any = None
    currency: Mapping[str, CurrencySettings] = field(default_factory=dict)
    prestige: PrestigeSettings | None = None
    wins_to_clear: str | int = 1
    power: str | None = None
    requires: Mapping[str, str] = field(default_factory=dict)
    carry: tuple[str, ...] = ()
    modes: tuple[str, ...] | None = None  # None means all
    rewards: tuple[str, ...] = (FIRST_CLEAR, NEW_GRADE, PURCHASE)
    in_run_cash: str = "cash"
    shop: Mapping[str, Shelf] = field(default_factory=dict)
    levelling: Mapping[str, Levelling] = field(default_factory=dict)
    style: Mapping[str, StyleSettings] = field(default_factory=dict)
    limits: Limits = Limits()
    target: tuple[WrittenTarget, ...] = ()


class PlayerProfile(NamedTuple):
    """A player between runs: how one style, on one input, behaves."""

    style: str
    input_model: str
    spend_share: float
    buys: str
    replays: str
    route: str
    retry: float
    replay: float
    mode: float
    sitting_minutes: float

    @property
    def spends(self) -> bool:
        return self.spend_share > 0

    @property
    def learns(self) -> bool:
        return self.spends and self.buys == "learned"

    @property
    def label(self) -> str:
        return f"{self.style}, {self.input_model}"


def require_career(plan: "Plan") -> CareerSettings:
    if plan.career is None:
        raise BalanceLabError(
            "the plan has no [career]",
            file=PLAN_NAME,
            hint="An empty [career] plays the levels in order. docs/careers.md shows how to bind "
            "it to the game's shop, rewards and unlocks.",
        )
    for style in plan.career.style:
        check_name(plan, ("career", "style", style), "style", style, plan.styles)
    return plan.career


def check_name(plan: "Plan", path: KeyPath, kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise plan.document.error(path, f"unknown {kind} '{name}'", suggest(name, known))


def check_currency(
    plan: "Plan", at: KeyPath, table: WrittenTarget, metrics: Collection[str]
) -> None:
    """Of a target that names one. `metrics` are those that each currency has."""
    check_name(plan, (*at, "currency"), "currency", table.currency, require_career(plan).currency)
    if table.metric not in metrics:
        hint = f"These do: {', '.join(metrics)}."
        raise plan.document.error((*at, "currency"), f"{table.metric} takes no currency", hint)


def profile_of(plan: "Plan", style: str, input_model: str) -> PlayerProfile:
    career, like = plan.career or CareerSettings(), plan.styles[style].like
    own, usual = (career.style.get(name, StyleSettings()) for name in (style, like))
    after_loss = usual.after_loss if own.after_loss is None else own.after_loss
    weights = _AFTER_LOSS[like]
    if after_loss is not None:
        retry, replay, mode = (after_loss.get(key, 0) for key in ("retry", "replay", "mode"))
        weights = (retry, replay, mode)
        if not any(weights):
            path = ("career", "style", style, "after_loss")
            raise plan.document.error(path, "after_loss needs a weight above 0")
    return PlayerProfile(
        style,
        input_model,
        plan.styles[style].figures["spend_share"],
        own.buys or usual.buys or "cheapest",
        own.replays or usual.replays or "any",
        own.route or usual.route or "in_order",
        *weights,
        float((plan.platform if plan.input_models[input_model].mobile else career).sitting_minutes),
    )


def chosen_players(plan: "Plan", styles: "Choice", inputs: "Choice") -> list[PlayerProfile]:
    return [
        profile_of(plan, style, input_model)
        for style in choose("style", styles or plan.matrix.styles, plan.styles)
        for input_model in choose("input", inputs or plan.matrix.inputs, plan.input_models)
    ]
