"""What is wrong with a game's economy and with the cadence of its rewards."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NotRequired, TypeAlias, TypedDict, cast, get_args

import numpy as np

from balance_lab.gamedata.value import some
from balance_lab.plan.career import Limits
from balance_lab.stats.interval import Interval
from balance_lab.studies.career.economy import CurrencyFigures
from balance_lab.studies.career.figures import CareerFigures, share_of
from balance_lab.studies.career.resampling import MIN_CAREERS, Figure, divide, figure, quantile_of
from balance_lab.studies.career.rules import Offer

Code: TypeAlias = Literal[
    "UNREACHABLE_SHOP",
    "UNREACHABLE_RESET",
    "ZERO_GRIND",
    "GRIND_WALL",
    "DOMINANT_FARM",
    "DOMINANT_ORDER",
    "MONEY_PUMP",
    "SESSION_OVERFLOW",
    "DEAD_SESSION",
    "REWARD_DROUGHT",
    "UNSPENT_CASH",
    "GRADE_FLAT",
    "INTEREST_CURVE",
]
CADENCE = ("DEAD_SESSION", "REWARD_DROUGHT", "UNSPENT_CASH", "GRADE_FLAT", "INTEREST_CURVE")
_OF_ANY_STYLE = ("SESSION_OVERFLOW", "MONEY_PUMP")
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
    currency: NotRequired[str]  # unless it is the main one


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
    found += _money_pumps(players[0])
    if spenders := [one for one in players if one.player.spends]:
        found += [*_flat_grades(spenders, limits), *_curve(spenders, limits)]
    return sorted(found, key=lambda flag: get_args(Code).index(flag["code"]))


def not_checked(players: Sequence[CareerFigures]) -> dict[str, str]:
    """By a flag's code, why these careers could not have raised it."""
    spenders = [one for one in players if one.player.spends]
    why: dict[str, str] = {}
    shop = ("UNREACHABLE_SHOP", "ZERO_GRIND", "GRIND_WALL")
    if not players[0].rules.offers:
        why |= dict.fromkeys((*shop, "DOMINANT_ORDER"), "the plan binds no shop")
    elif not any(one.shopping for one in spenders):
        why["DOMINANT_ORDER"] = 'none of these styles has buys = "learned"'
    if not any(money.farms for one in players for money in one.currencies):
        why["DOMINANT_FARM"] = "too few careers met an old level or a mode that pays"
    if any(one.shopping and one.shopping[1]["reached_share"] < 0.5 for one in players):
        why["DOMINANT_ORDER"] = "most careers of some player never reached the goal"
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
        skipped = [code for code in get_args(Code) if code not in _OF_ANY_STYLE]
        why |= dict.fromkeys(skipped, "none of these styles spends")
    if not players[0].rules.reset:
        why.pop("UNREACHABLE_RESET", None)
    return why


def _player_flags(figures: CareerFigures, limits: Limits) -> list[Flag]:
    found = list(_overflow(figures))
    if figures.player.spends:
        for money in figures.currencies:
            own = [*_farm(money, limits), *_unreachable(figures, money)]
            own += [*_zero_grind(figures, money), *_walls(figures, money, limits)]
            found += (
                [{**one, "currency": money.currency.name} for one in own] if money.index else own
            )
        found += [
            *_no_reset(figures),
            *_dominant_order(figures, limits),
            *_cadence(figures, limits),
        ]
    return [{**flag, **figures.key} for flag in found]


def _price(figures: CareerFigures, offer: Offer) -> str:
    names = ["", *figures.rules.career.currency]
    costs = [f"{price:,g} {name}" for price, name in zip(offer.prices, names, strict=True) if price]
    return " and ".join(map(str.strip, costs)) or "0"


def _in(money: CurrencyFigures) -> str:
    return f" in {money.currency.name}" if money.index else ""


def _unreachable(figures: CareerFigures, money: CurrencyFigures) -> Iterator[Flag]:
    """Of what is used up only the first rank counts, and finding one is as good as buying it."""
    rules, log = figures.rules, figures.log
    for ladder, had in zip(rules.items, log.careers.shop.most_owned.T, strict=True):
        for rank, offer in enumerate(ladder if ladder[0].is_lasting else ladder[:1]):
            never = share_of(had <= rank)
            if offer.currency == money.index and never.estimate > 0.5:
                message = (
                    f"{never.estimate:.0%} of careers have not bought {offer.name} "
                    f"({_price(figures, offer)}) after {rules.horizon:,g} minutes"
                )
                yield _flag("UNREACHABLE_SHOP", never, 0.5, message, item_id=offer.name)


def _no_reset(figures: CareerFigures) -> Iterator[Flag]:
    """Only the first counts: how many more a player makes is the plan's assumption."""
    if figures.rules.reset:
        never = share_of(np.isinf(figures.log.reset_minute[:, 0]))
        if never.estimate > 0.5:
            message = (
                f"{never.estimate:.0%} of careers have made no prestige reset after "
                f"{figures.rules.horizon:,g} minutes. It takes what `requires` asks, and a `gain` "
                "of 1 or more"
            )
            yield _flag("UNREACHABLE_RESET", never, 0.5, message)


def _zero_grind(figures: CareerFigures, money: CurrencyFigures) -> Iterator[Flag]:
    """Everything is owned by the last first clear, and wins at the frontier alone paid for it.

    What lost attempts paid is grind too: in a roguelite it is nearly all the income. A prestige
    reset ends the first pass.
    """
    log, rules, runs = figures.log, figures.rules, figures.log.runs
    own = [at for at in rules.lasting if rules.offers[at].currency == money.index]
    if not own:
        return
    owns_all = log.bought_minute[:, own].max(axis=1)
    end = np.column_stack([log.finish_minute, log.reset_minute]).min(axis=1)
    in_time = np.isfinite(owns_all) & (owns_all <= end)
    is_first = runs["is_new"] & (runs["clock"] <= end[runs["career"]])
    first_pass = log.total(money.net, is_first & runs["won"])
    cost = sum(rules.offers[at].prices[money.index] for at in rules.lasting)
    share = share_of(in_time & (money.currency.start_balance + first_pass >= cost))
    if share.estimate > 0.5:
        in_main = " in the main currency" * any(offer.currency for offer in rules.offers)
        shop = f"the whole shop{_in(money) or in_main}"
        message = f"{share.estimate:.0%} of careers buy {shop} on their first pass"
        yield _flag("ZERO_GRIND", share, 0.5, message)


def _walls(figures: CareerFigures, money: CurrencyFigures, limits: Limits) -> Iterator[Flag]:
    rules = figures.rules
    own = [at for at in rules.lasting if rules.offers[at].currency == money.index]
    gaps = figures.log.bought_gap[:, own]
    careers, offers = np.nonzero(~np.isnan(gaps))
    usual = figures.bootstrap.quantile(careers, gaps[careers, offers], 0.5)
    for offer, of_offer in zip((rules.offers[at] for at in own), gaps.T, strict=True):
        buyers = np.flatnonzero(~np.isnan(of_offer))
        gap = quantile_of(of_offer[buyers], 0.5)
        if 2 * len(buyers) >= len(of_offer) and gap > limits.grind_wall * usual[0]:
            ratio = divide(figures.bootstrap.quantile(buyers, of_offer[buyers], 0.5), usual)
            message = (
                f"{offer.name} comes {gap:.1f} minutes after the purchase before it{_in(money)}, "
                f"{ratio[0]:.1f} times the median gap"
            )
            found = figures.interval(ratio)
            yield _flag("GRIND_WALL", found, limits.grind_wall, message, item_id=offer.name)


def _farm(money: CurrencyFigures, limits: Limits) -> Iterator[Flag]:
    """Raised only when certain: among many levels and modes, luck would put one past the limit."""
    for ratio, farm in money.farms:
        if ratio.low > limits.dominant_farm:
            message = (
                f"level {farm['session_id']} in {farm['mode']} pays {farm['per_minute']:,.1f} a "
                f"minute{_in(money)}, and the frontier, level {farm['frontier']}, "
                f"{farm['frontier_per_minute']:,.1f}"
            )
            about = {"session_id": farm["session_id"], "mode": farm["mode"]}
            yield _flag("DOMINANT_FARM", ratio, limits.dominant_farm, message, **about)


def _dominant_order(figures: CareerFigures, limits: Limits) -> Iterator[Flag]:
    if figures.shopping and figures.shopping[0].estimate > limits.dominant_order:
        ratio, shopping = figures.shopping
        message = (
            f"buying the cheapest first takes {ratio.estimate:.2f} times as long as the order "
            f"{some(shopping['order'])}"
        )
        yield _flag("DOMINANT_ORDER", ratio, limits.dominant_order, message)


def _money_pumps(figures: CareerFigures) -> Iterator[Flag]:
    """No simulated player resells, but a real one would."""
    for offer in figures.rules.offers:
        if (paid := offer.sells_for or 0) > offer.price == sum(offer.prices):
            message = f"{offer.name} costs {_price(figures, offer)}, and sells for {paid:,g}"
            found = Interval(paid, paid, paid)
            yield _flag("MONEY_PUMP", found, offer.price, message, item_id=offer.name)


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
    steps = spenders[0].rules.graph.steps
    for earlier, index in steps:
        level, rise = levels[index], rates[:, index] - rates[:, earlier]
        changes = (("drops", -rise, limits.interest_drop), ("rises", rise, limits.interest_rise))
        for verb, change, limit in changes:
            if change[0] > limit:
                points = f"{change[0] * 100:.1f} points"
                message = (
                    f"the win rate {verb} {points} from level {levels[earlier]} to level {level}"
                )
                yield _flag("INTEREST_CURVE", interval(change), limit, message, session_id=level)
        for first in (one for one, second in steps if second == earlier and one != index):
            spread = np.ptp(rates[:, [first, earlier, index]], axis=1)
            if spread[0] < (limit := limits.interest_flat):
                points = f"{spread[0] * 100:.1f} points"
                message = f"the win rates of levels {levels[first]} to {level} lie within {points}"
                yield _flag("INTEREST_CURVE", interval(spread), limit, message, session_id=level)
