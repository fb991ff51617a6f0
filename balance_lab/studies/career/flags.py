"""What is wrong with a game's economy and with the cadence of its rewards."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NotRequired, TypeAlias, TypedDict, cast, get_args

import numpy as np

from balance_lab.plan.career import Limits
from balance_lab.stats.interval import Interval
from balance_lab.studies.career.figures import CareerFigures, quantile_of, share_of
from balance_lab.studies.career.resampling import MIN_CAREERS, Figure, divide, figure

Code: TypeAlias = Literal[
    "UNREACHABLE_SHOP",
    "ZERO_GRIND",
    "GRIND_WALL",
    "DOMINANT_FARM",
    "SESSION_OVERFLOW",
    "DEAD_SESSION",
    "REWARD_DROUGHT",
    "UNSPENT_CASH",
    "GRADE_FLAT",
    "INTEREST_CURVE",
]
CADENCE = ("DEAD_SESSION", "REWARD_DROUGHT", "UNSPENT_CASH", "GRADE_FLAT", "INTEREST_CURVE")
MIN_WINS = 20  # of a level, before its grades are judged


class Flag(Figure):
    """A sign of trouble in the game's progression."""

    code: Code
    kind: Literal["economy", "cadence"]
    message: str
    limit: float
    certain: bool  # the whole interval is past the limit
    style: NotRequired[str]
    input_model: NotRequired[str]
    item_id: NotRequired[str]
    session_id: NotRequired[str]
    mode: NotRequired[str]


class InterestPoint(TypedDict):
    """The frontier win rate, averaged over the players who spend."""

    session_id: str
    win_rate: Figure


def _flag(code: Code, found: Interval, limit: float, message: str, **about: object) -> Flag:
    kind = "cadence" if code in CADENCE else "economy"
    certain = bool(found.low > limit if found.estimate >= limit else found.high < limit)
    flag = {"code": code, "kind": kind, "message": message, **figure(found)}
    return cast(Flag, {**flag, "limit": limit, "certain": certain, **about})


def find_flags(players: Sequence[CareerFigures], limits: Limits) -> list[Flag]:
    found = [flag for one in players for flag in _player_flags(one, limits)]
    if spenders := [one for one in players if one.player.spends]:
        found += [*_flat_grades(spenders, limits), *_curve(spenders, limits)]
    return sorted(found, key=lambda flag: get_args(Code).index(flag["code"]))


def not_checked(players: Sequence[CareerFigures]) -> dict[str, str]:
    """By a flag's code, why these careers could not have raised it."""
    spenders = [one for one in players if one.player.spends]
    why: dict[str, str] = {}
    shop = ("UNREACHABLE_SHOP", "ZERO_GRIND", "GRIND_WALL")
    if not players[0].rules.offers:
        why |= dict.fromkeys(shop, "the plan binds no shop")
    if not any(one.farms for one in players):
        why["DOMINANT_FARM"] = "too few careers met an old level or a mode that pays"
    if all(math.isnan(one.unspent.estimate) for one in spenders):
        why["UNSPENT_CASH"] = "no run reports cash gained inside it"
    if not any(one.log.has_grades for one in spenders):
        why["GRADE_FLAT"] = "no run reports a grade"
    if len(players[0].rules.levels) < 2:
        why["INTEREST_CURVE"] = "the game has one level"
    for index, level in enumerate(players[0].rules.levels):
        if not all(one.log.attempts[:, index].any() for one in spenders):
            why["INTEREST_CURVE"] = f"some style or input never got to level {level} or beyond"
            break
    if not spenders:
        skipped = [code for code in get_args(Code) if code != "SESSION_OVERFLOW"]
        why |= dict.fromkeys(skipped, "none of these styles spends")
    return why


def _player_flags(figures: CareerFigures, limits: Limits) -> list[Flag]:
    found = list(_overflow(figures))
    if figures.player.spends:
        found += _farm(figures, limits)
        if figures.rules.offers:
            found += [*_unreachable(figures), *_zero_grind(figures), *_walls(figures, limits)]
        found += _cadence(figures, limits)
    return [{**flag, **figures.key} for flag in found]


def _unreachable(figures: CareerFigures) -> Iterator[Flag]:
    for offer, minutes in zip(figures.rules.offers, figures.log.bought_minute.T, strict=True):
        never = share_of(np.isinf(minutes))
        if never.estimate > 0.5:
            message = (
                f"{never.estimate:.0%} of careers have not bought {offer.name} ({offer.price:,g}) "
                f"after {figures.rules.horizon:,g} minutes"
            )
            yield _flag("UNREACHABLE_SHOP", never, 0.5, message, item_id=offer.name)


def _zero_grind(figures: CareerFigures) -> Iterator[Flag]:
    """Everything is owned by the last first clear, and wins at the frontier alone paid for it.

    What lost attempts paid is grind too: in a roguelite it is nearly all the income.
    """
    log, rules, runs = figures.log, figures.rules, figures.log.runs
    owns_all = log.bought_minute.max(axis=1)
    in_time = np.isfinite(owns_all) & (owns_all <= log.cleared_minute[:, -1])
    net = runs["pay"] + runs["bonus"] - runs["upkeep"]
    first_pass = log.total(net, runs["at_frontier"] & runs["won"])
    paid = rules.start_balance + first_pass >= sum(offer.price for offer in rules.offers)
    share = share_of(in_time & paid)
    if share.estimate > 0.5:
        message = f"{share.estimate:.0%} of careers buy the whole shop on their first pass"
        yield _flag("ZERO_GRIND", share, 0.5, message)


def _walls(figures: CareerFigures, limits: Limits) -> Iterator[Flag]:
    """A purchase's gap is the time since the career last bought anything, at an earlier visit."""
    bought = figures.log.bought_minute
    gaps = np.full(bought.shape, math.nan)
    for row, minutes in enumerate(bought):
        visits = np.unique(minutes[np.isfinite(minutes)])
        later = np.isfinite(minutes) & (minutes > visits[:1].sum())
        gaps[row, later] = np.diff(visits)[np.searchsorted(visits, minutes[later]) - 1]
    careers, offers = np.nonzero(~np.isnan(gaps))
    usual = figures.bootstrap.quantile(careers, gaps[careers, offers], 0.5)
    for offer, of_offer in zip(figures.rules.offers, gaps.T, strict=True):
        buyers = np.flatnonzero(~np.isnan(of_offer))
        gap = quantile_of(of_offer[buyers], 0.5)
        if 2 * len(buyers) >= len(of_offer) and gap > limits.grind_wall * usual[0]:
            ratio = divide(figures.bootstrap.quantile(buyers, of_offer[buyers], 0.5), usual)
            message = (
                f"{offer.name} comes {gap:.1f} minutes after the purchase before it, "
                f"{ratio[0]:.1f} times the median gap"
            )
            found = figures.interval(ratio)
            yield _flag("GRIND_WALL", found, limits.grind_wall, message, item_id=offer.name)


def _farm(figures: CareerFigures, limits: Limits) -> Iterator[Flag]:
    """Raised only when certain: among many levels and modes, luck would put one past the limit."""
    for ratio, farm in figures.farms:
        if ratio.low > limits.dominant_farm:
            message = (
                f"level {farm['session_id']} in {farm['mode']} pays {farm['per_minute']:,.1f} a "
                f"minute, and the frontier, level {farm['frontier']}, "
                f"{farm['frontier_per_minute']:,.1f}"
            )
            about = {"session_id": farm["session_id"], "mode": farm["mode"]}
            yield _flag("DOMINANT_FARM", ratio, limits.dominant_farm, message, **about)


def _overflow(figures: CareerFigures) -> Iterator[Flag]:
    runs, rules, sitting = figures.log.runs, figures.rules, figures.player.sitting_minutes
    played = runs["mode"] * len(rules.levels) + runs["level"]
    counts, too_long = np.bincount(played), np.bincount(played, runs["minutes"] > sitting)
    enough = counts >= min(MIN_CAREERS, figures.log.size)
    for key in np.flatnonzero(enough & (2 * too_long > counts)).tolist():
        mode, level = rules.modes[key // len(rules.levels)], rules.levels[key % len(rules.levels)]
        chosen = played == key
        medians = figures.bootstrap.quantile(runs["career"][chosen], runs["minutes"][chosen], 0.5)
        message = (
            f"the median run of level {level} in {mode} takes {medians[0]:.1f} minutes, "
            f"and a sitting {sitting:g}"
        )
        found = figures.interval(medians)
        yield _flag("SESSION_OVERFLOW", found, sitting, message, session_id=level, mode=mode)


def _cadence(figures: CareerFigures, limits: Limits) -> Iterator[Flag]:
    dead, wait, unspent = figures.dead_sittings, figures.reward_wait, figures.unspent
    if dead.estimate > limits.dead_session:
        message = f"{dead.estimate:.0%} of sittings end with no reward"
        yield _flag("DEAD_SESSION", dead, limits.dead_session, message)
    if wait.estimate > limits.reward_drought:
        message = f"one wait for a reward in ten takes {wait.estimate:.1f} minutes or more"
        yield _flag("REWARD_DROUGHT", wait, limits.reward_drought, message)
    if unspent.estimate > limits.unspent_cash:
        message = f"{unspent.estimate:.0%} of the cash earned inside runs is never spent"
        yield _flag("UNSPENT_CASH", unspent, limits.unspent_cash, message)


def _flat_grades(players: Sequence[CareerFigures], limits: Limits) -> Iterator[Flag]:
    graded = [one for one in players if one.log.has_grades]
    if not graded:
        return
    wins = [one.log.runs["won"] & (one.log.runs["mode"] == 0) for one in graded]
    pairs = list(zip(graded, wins, strict=True))
    levels = np.concatenate([one.log.runs["level"][won] for one, won in pairs])
    grades = np.concatenate([one.log.runs["grade"][won] for one, won in pairs])
    for index, level in enumerate(graded[0].rules.levels):
        values, counts = np.unique(grades[levels == index], return_counts=True)
        if counts.sum() < MIN_WINS or counts.max() <= limits.grade_flat * counts.sum():
            continue
        commonest, totals = values[counts.argmax()], []
        for one, won in pairs:
            here = won & (one.log.runs["level"] == index)
            alike = here & (one.log.runs["grade"] == commonest)
            totals.append([one.bootstrap.total(one.log.total(runs)) for runs in (alike, here)])
        found = graded[0].interval(divide(*np.sum(totals, axis=0)))
        message = f"{found.estimate:.1%} of the wins of level {level} get grade {commonest}"
        yield _flag("GRADE_FLAT", found, limits.grade_flat, message, session_id=level)


def interest_curve(spenders: Sequence[CareerFigures]) -> Iterator[InterestPoint]:
    """A level that some player never reached has no point: a mean of the rest would flatter it."""
    if spenders:
        rates = np.mean([one.win_rates for one in spenders], axis=0)
        for level, rate in zip(spenders[0].rules.levels, rates.T, strict=True):
            yield InterestPoint(session_id=level, win_rate=figure(spenders[0].interval(rate)))


def _curve(spenders: Sequence[CareerFigures], limits: Limits) -> Iterator[Flag]:
    levels, interval = spenders[0].rules.levels, spenders[0].interval
    rates = np.mean([one.win_rates for one in spenders], axis=0)
    for index, (before, level) in enumerate(pairwise(levels), 1):
        rise = rates[:, index] - rates[:, index - 1]
        steps = (("drops", -rise, limits.interest_drop), ("rises", rise, limits.interest_rise))
        for verb, change, limit in steps:
            if change[0] > limit:
                points = f"{change[0] * 100:.1f} points"
                message = f"the win rate {verb} {points} from level {before} to level {level}"
                yield _flag("INTEREST_CURVE", interval(change), limit, message, session_id=level)
        spread = np.ptp(rates[:, max(index - 2, 0) : index + 1], axis=1)
        if index >= 2 and spread[0] < (limit := limits.interest_flat):
            points = f"{spread[0] * 100:.1f} points"
            message = f"the win rates of levels {levels[index - 2]} to {level} lie within {points}"
            yield _flag("INTEREST_CURVE", interval(spread), limit, message, session_id=level)
