"""What can be wrong with a level whose win rates are in band.

Each warning needs a whole interval past its limit. A matrix makes hundreds of these tests, so the
intervals are far wider than a verdict's: a cell right at a limit is flagged 1 time in 1,000.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias, TypedDict

from balance_lab.plan.cells import Cell
from balance_lab.plan.plan import Plan
from balance_lab.plan.targets import WIN_RATE
from balance_lab.sampling.loss_rates import loss_rates
from balance_lab.sampling.tally import OTHER, TAPS_NEEDED, TIME, Tally
from balance_lab.stats.differences import newcombe
from balance_lab.stats.interval import Interval
from balance_lab.stats.quantiles import quantile, quantile_interval
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.rates import wilson

ALPHA = 0.002
MIN_SKILL_LEAD = 0.15
MAX_SKILL_LAG = 0.02
BY_SKILL = ("afk", "casual", "average", "pro")
MAX_TOP_GRADE_SHARE = 0.95
MAX_LOSS_CLUSTER = 0.70
MAX_EMPTY_LOSSES = 0.50
MAX_TOUCH_GAP = 0.12
TAPS_QUANTILE = 0.90
MAX_EXTRA_INTERRUPTED_LOSSES = 0.10
SECONDS_AFTER_INTERRUPTION = 5  # that `ended_interrupted` still counts

CellCode: TypeAlias = Literal[
    "LOSS_CLUSTER",
    "EMPTY_RESOURCE",
    "TAP_LIMIT",
    "INTERRUPTION_LOSSES",
    "OUTLASTS_SITTING",
    "SOFT_TARGET",
]
LevelCode: TypeAlias = Literal["SKILL_FLAT", "SKILL_INVERTED", "ALWAYS_TOP_GRADE", "TOUCH_GAP"]


class CellWarning(TypedDict):
    """Something that is wrong with a cell, whatever its verdict."""

    code: CellCode
    message: str


def cell_warnings(plan: Plan, cell: Cell, tally: Tally) -> list[CellWarning]:
    """The warnings that one cell's runs can show."""
    player = plan.player(cell.style, cell.input_model)
    found: dict[CellCode, Iterator[str]] = {
        "LOSS_CLUSTER": _loss_clusters(tally),
        "EMPTY_RESOURCE": _empty_resources(tally),
        "TAP_LIMIT": _tap_limit(tally, player),
    }
    if plan.input_models[cell.input_model].mobile:
        found["INTERRUPTION_LOSSES"] = _interruption_losses(tally, player)
        found["OUTLASTS_SITTING"] = _outlasts_sitting(tally, plan.platform.sitting_minutes)
    return [CellWarning(code=code, message=text) for code in found for text in found[code]]


def comparing_warnings(
    plan: Plan, tallies: Mapping[Cell, Tally]
) -> Iterator[tuple[Cell, LevelCode, str]]:
    """The warnings that need other cells, each with the cell that it is about."""
    grades: defaultdict[str, set[int]] = defaultdict(set)
    for cell, tally in tallies.items():
        grades[cell.mode].update(tally.grades)
    for cell, tally in tallies.items():
        if inverted := _skill_inverted(cell, tallies):
            yield cell, "SKILL_INVERTED", inverted
        if cell.style == "pro":
            afk = tallies.get(weak := replace(cell, style="afk"))
            if afk and not inverted and _may_lose(plan, weak) and (text := _skill_flat(tally, afk)):
                yield cell, "SKILL_FLAT", text
            if text := _always_top_grade(tally, grades[cell.mode]):
                yield cell, "ALWAYS_TOP_GRADE", text
        mouse = tallies.get(replace(cell, input_model="mouse"))
        if mouse and plan.input_models[cell.input_model].mobile:
            gap = _lead(mouse, tally)
            if gap.low > MAX_TOUCH_GAP:
                points = f"{gap.estimate * 100:.0f} points"
                yield cell, "TOUCH_GAP", f"mouse wins {points} more often than {cell.input_model}"


def _may_lose(plan: Plan, cell: Cell) -> bool:
    """Not so in a game that everyone is meant to win, or that is judged on something else."""
    targets = plan.targets_for(cell)
    floors = [target.band[0] for target in targets if target.metric == WIN_RATE]
    return max(floors) < 1 - MIN_SKILL_LEAD if floors else not targets


def _lead(first: Tally, second: Tally) -> Interval:
    """Its ends hold however the unfinished runs would have gone."""
    # Shared seeds make two cells move together, so treating them as independent errs on the quiet
    # side.
    low = newcombe(first.wins, first.n, second.wins + second.unfinished, second.n, ALPHA).low
    high = newcombe(first.wins + first.unfinished, first.n, second.wins, second.n, ALPHA).high
    return Interval(first.wins / first.n - second.wins / second.n, low, high)


def _skill_inverted(cell: Cell, tallies: Mapping[Cell, Tally]) -> str | None:
    """Only the built-in styles have a known order of skill."""
    own = tallies[cell]
    for style in BY_SKILL[: BY_SKILL.index(cell.style)] if cell.style in BY_SKILL else ():
        weaker = tallies.get(replace(cell, style=style))
        if weaker and _lead(weaker, own).low > MAX_SKILL_LAG:
            return (
                f"more skill wins less: {style} wins {weaker.wins / weaker.n:.0%}, {cell.style} "
                f"{own.wins / own.n:.0%}. The bot's or model's best move may be worse than chance"
            )
    return None


def _skill_flat(pro: Tally, afk: Tally) -> str | None:
    if afk.wins and _lead(pro, afk).high < MIN_SKILL_LEAD:
        rates = f"afk wins {afk.wins / afk.finished:.0%}, pro {pro.wins / pro.finished:.0%}"
        return f"skill hardly matters: {rates}"
    return None


def _always_top_grade(pro: Tally, grades_seen: set[int]) -> str | None:
    top = max(grades_seen, default=0)
    share = wilson(pro.grades[top], pro.finished, ALPHA)
    if top > 0 and pro.wins and share.low > MAX_TOP_GRADE_SHARE:
        return f"pro gets grade {top}, the highest seen, in {share.estimate:.0%} of runs"
    return None


def _loss_clusters(tally: Tally) -> Iterator[str]:
    for tag, counts in sorted(tally.losses_by.items()):
        value, count = counts.most_common(1)[0]
        share = wilson(count, tally.losses, ALPHA)
        # The first stage takes most losses even when later ones are worse: everybody meets it.
        stages = loss_rates(tag, counts, tally.wins, tally.losses, alpha=ALPHA)
        rates = {one["stage"]: one for one in stages}
        if any(one["ci_low"] > rates[value]["rate"] for one in rates.values()):
            continue
        # Many games have only one way to lose, so one cause taking them all is no news.
        if tag != "loss_cause" and value != OTHER and share.low > MAX_LOSS_CLUSTER:
            where = f"{tag.removeprefix('loss_')} {value}"
            yield f"{share.estimate:.0%} of losses are on {where}"


def _empty_resources(tally: Tally) -> Iterator[str]:
    for name, empty in sorted(tally.measures.items()):
        if not (name.endswith("_empty") and empty.is_flag):
            continue
        share = wilson(empty.ones_in_losses, tally.losses, ALPHA)
        in_wins = (empty.ones - empty.ones_in_losses, tally.wins)
        # A resource that winners use up as well is not why the others lost.
        apart = (
            not tally.wins or newcombe(empty.ones_in_losses, tally.losses, *in_wins, ALPHA).low > 0
        )
        if share.low > MAX_EMPTY_LOSSES and apart:
            resource = name.removesuffix("_empty")
            yield f"{share.estimate:.0%} of losses end with no {resource} left"


def _tap_limit(tally: Tally, player: Mapping[str, float]) -> Iterator[str]:
    needed, cap = tally.measure(TAPS_NEEDED), player["tap_cap"]
    if needed and needed.ranks and _surely_above(needed.ranks, TAPS_QUANTILE, cap):
        taps = quantile(needed.ranks, TAPS_QUANTILE)
        yield f"runs ask for {taps:.3g} taps a second (P90); the input allows {cap:g}"


def _interruption_losses(tally: Tally, player: Mapping[str, float]) -> Iterator[str]:
    ended = tally.measure("ended_interrupted")
    if ended is None:
        return
    window = SECONDS_AFTER_INTERRUPTION + (0 if player["pauses"] else player["interruption_time"])
    by_chance = min(1.0, player["interruption_rate"] / 60 * window)
    share = wilson(ended.ones_in_losses, tally.losses, ALPHA)
    if share.low > by_chance + MAX_EXTRA_INTERRUPTED_LOSSES:
        found = f"{share.estimate:.0%} of losses fall in an interruption"
        yield f"{found} ({by_chance:.0%} would by chance)"


def _outlasts_sitting(tally: Tally, sitting_minutes: float) -> Iterator[str]:
    time = tally.measure(TIME)
    if time and time.ranks and _surely_above(time.ranks, 0.5, sitting_minutes * 60):
        minutes = quantile(time.ranks, 0.5) / 60
        yield f"the median run takes {minutes:.1f} minutes; a sitting is {sitting_minutes:g}"


def _surely_above(ranks: Ranks, q: float, limit: float) -> bool:
    # The estimate comes first, as the interval costs importing scipy.
    return quantile(ranks, q) > limit and quantile_interval(ranks, q, ALPHA).low > limit
