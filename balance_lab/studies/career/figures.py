"""What one player's careers showed, as it stands in a result."""

import math
from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

import numpy as np

from balance_lab.runners.seeds import mix, name_key
from balance_lab.sampling.cell_result import finite
from balance_lab.stats.interval import Interval
from balance_lab.stats.quantiles import quantile_interval
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.rates import wilson
from balance_lab.stats.ratios import Ratio, ratio_interval
from balance_lab.studies.career.amounts import Floats, Mask
from balance_lab.studies.career.career_log import CareerLog
from balance_lab.studies.career.resampling import MIN_CAREERS, Figure, Resampler, divide, figure

BALANCE_POINTS = 40


class PlayerKey(TypedDict):
    """What names a kind of player."""

    style: str
    input_model: str


class Purchase(PlayerKey):
    """When one offer is bought. Never counts as later than all others, so a figure may be null."""

    item_id: str
    price: float
    never_share: float
    minute_median: float | None
    minute_median_ci_low: float | None
    minute_median_ci_high: float | None
    minute_p90: float | None
    sitting_median: float | None
    sitting_p90: float | None


class LevelProgress(PlayerKey):
    """One level as the frontier. Attempts are of the careers that reached it."""

    session_id: str
    reached_share: float
    never_share: float  # of all careers, those that never cleared it
    win_rate: Figure
    attempts_mean: float | None
    attempts_median: float | None
    attempts_p90: float | None
    minute_median: float | None  # of its first clear
    minute_p90: float | None


class BalancePoint(TypedDict):
    """The balance of all careers at one minute. One that has ended keeps its last."""

    minute: float
    p10: float
    median: float
    p90: float
    playing_share: float


class Income(TypedDict):
    """Where a career's money came from, as means."""

    start: float
    frontier: float
    first_clear: float
    replay: float
    modes: dict[str, float]


class Spending(TypedDict):
    """Where a career's money went, as means."""

    shop: float
    upkeep: float
    left: float


class Farm(TypedDict):
    """What pays best a minute beside one frontier, each after upkeep."""

    frontier: str
    session_id: str
    mode: str
    per_minute: float
    frontier_per_minute: float
    ratio: Figure


class PlayerResult(PlayerKey):
    """The careers of one style on one input."""

    spends: bool
    sitting_minutes: float
    runs_mean: float
    finished_share: Figure  # cleared every level
    minutes_to_finish: Figure  # the median
    owns_all_share: NotRequired[Figure]
    minutes_to_own_all: NotRequired[Figure]
    income: Income
    spending: Spending
    frontier_per_minute: Figure  # with first-clear rewards
    replay_per_minute: Figure  # of old levels and modes
    replay_vs_frontier_ratio: Figure
    dead_sitting_share: Figure
    reward_wait_p90: Figure
    unspent_cash_share: NotRequired[Figure]
    balance: list[BalancePoint]
    farms: list[Farm]


def quantile_of(values: Floats, q: float) -> float:
    """The smallest value with a share q at or below it. It may be infinite."""
    return float(np.quantile(values, q, method="inverted_cdf")) if len(values) else math.nan


def censored_median(values: Floats) -> Interval:
    reached = values[np.isfinite(values)]
    return quantile_interval(Ranks.of(reached), 0.5, above=len(values) - len(reached))


def share_of(flags: Mask) -> Interval:
    return wilson(int(flags.sum()), len(flags))


class CareerFigures:
    """One player's career log, with its resamples and the figures made from them."""

    def __init__(self, log: CareerLog, seed: int) -> None:
        self.log, self.player, self.rules = log, log.player, log.rules
        self.bootstrap = Resampler(log.size, mix(seed, name_key(log.player.label)))
        self.interval = self.bootstrap.interval
        self.key = PlayerKey(style=self.player.style, input_model=self.player.input_model)
        runs, frontier = log.runs, log.runs["at_frontier"]
        income = runs["pay"] + runs["bonus"]
        # Of each resample: the income and the minutes at the frontier, then those elsewhere.
        self.earnings = [
            self.bootstrap.total(log.total(column, where))
            for where in (frontier, ~frontier)
            for column in (income, runs["minutes"])
        ]
        self.win_rates = self.bootstrap.ratio(log.by_level(runs["won"] & frontier), log.attempts)
        self.dead_sittings = self.interval(self.bootstrap.ratio(*log.sittings))
        self.reward_wait = self.interval(self.bootstrap.quantile(*log.waits, 0.9))
        gained = log.total("cash_gained")
        self.unspent = self.interval(self.bootstrap.ratio(gained - log.total("cash_spent"), gained))
        self.farms = self._farms()

    def purchases(self) -> Iterator[Purchase]:
        by_offer = (self.rules.offers, self.log.bought_minute.T, self.log.bought_sitting.T)
        for offer, minutes, sittings in zip(*by_offer, strict=True):
            median = censored_median(minutes)
            yield {
                **self.key,
                "item_id": offer.name,
                "price": offer.price,
                "never_share": float(np.isinf(minutes).mean()),
                "minute_median": finite(quantile_of(minutes, 0.5)),
                "minute_median_ci_low": finite(median.low),
                "minute_median_ci_high": finite(median.high),
                "minute_p90": finite(quantile_of(minutes, 0.9)),
                "sitting_median": finite(quantile_of(sittings, 0.5)),
                "sitting_p90": finite(quantile_of(sittings, 0.9)),
            }

    def levels(self) -> Iterator[LevelProgress]:
        for index, level in enumerate(self.rules.levels):
            minutes, attempts = self.log.cleared_minute[:, index], self.log.attempts[:, index]
            needed = np.where(np.isinf(minutes), np.inf, attempts)[attempts > 0]
            yield {
                **self.key,
                "session_id": level,
                "reached_share": float((attempts > 0).mean()),
                "never_share": float(np.isinf(minutes).mean()),
                "win_rate": figure(self.interval(self.win_rates[:, index])),
                "attempts_mean": finite(float(needed.mean())) if len(needed) else None,
                "attempts_median": finite(quantile_of(needed, 0.5)),
                "attempts_p90": finite(quantile_of(needed, 0.9)),
                "minute_median": finite(quantile_of(minutes, 0.5)),
                "minute_p90": finite(quantile_of(minutes, 0.9)),
            }

    def result(self) -> PlayerResult:
        log, rules, runs = self.log, self.rules, self.log.runs
        frontier, replay = divide(*self.earnings[:2]), divide(*self.earnings[2:])
        finish = log.cleared_minute[:, -1]

        def mean(name: str, where: Mask | None = None) -> float:
            return float(log.total(name, where).mean())

        opening = rules.start_balance - float(log.opening_balance.mean())
        result: PlayerResult = {
            "style": self.player.style,
            "input_model": self.player.input_model,
            "spends": self.player.spends,
            "sitting_minutes": self.player.sitting_minutes,
            "runs_mean": len(runs["career"]) / log.size,
            "finished_share": figure(share_of(np.isfinite(finish))),
            "minutes_to_finish": figure(censored_median(finish)),
            "income": Income(
                start=rules.start_balance,
                frontier=mean("pay", runs["at_frontier"]),
                first_clear=mean("bonus"),
                replay=mean("pay", ~runs["at_frontier"] & (runs["mode"] == 0)),
                modes={m: mean("pay", runs["mode"] == n) for n, m in enumerate(rules.modes) if n},
            ),
            "spending": Spending(
                shop=opening + mean("shopping"),
                upkeep=mean("upkeep"),
                left=float(log.careers.saves.balance.mean()),
            ),
            "frontier_per_minute": figure(self.interval(frontier)),
            "replay_per_minute": figure(self.interval(replay)),
            "replay_vs_frontier_ratio": figure(replay_vs_frontier([self])),
            "dead_sitting_share": figure(self.dead_sittings),
            "reward_wait_p90": figure(self.reward_wait),
            "balance": list(self._balance()),
            "farms": [farm for _, farm in self.farms],
        }
        if rules.offers:
            owns_all = log.bought_minute.max(axis=1)
            result["owns_all_share"] = figure(share_of(np.isfinite(owns_all)))
            result["minutes_to_own_all"] = figure(censored_median(owns_all))
        if not math.isnan(self.unspent.estimate):
            result["unspent_cash_share"] = figure(self.unspent)
        return result

    def _balance(self) -> Iterator[BalancePoint]:
        log = self.log
        firsts = np.searchsorted(log.runs["career"], np.arange(log.size))
        for minute in np.linspace(0, quantile_of(log.minutes, 0.95), BALANCE_POINTS + 1).tolist():
            done = log.total(log.runs["clock"] <= minute).astype(np.intp)
            held = np.where(done, log.runs["balance"][firsts + done - 1], log.opening_balance)
            p10, median, p90 = (quantile_of(held, q) for q in (0.1, 0.5, 0.9))
            share = float((log.minutes > minute).mean())
            yield BalancePoint(minute=minute, p10=p10, median=median, p90=p90, playing_share=share)

    def _farms(self) -> list[tuple[Interval, Farm]]:
        """For each scouted frontier, the level or mode that surely pays most, and its ratio."""
        log, rules, trials, runs = self.log, self.rules, self.log.trials, self.log.runs
        net = log.by_level((runs["pay"] + runs["bonus"] - runs["upkeep"]) * runs["at_frontier"])
        minutes = log.by_level(runs["minutes"] * runs["at_frontier"])
        keys = np.array([trials["stage"], trials["level"], trials["mode"]]).T
        order = np.lexsort(keys.T)
        parts = np.split(order, np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1)
        rates = {
            tuple(keys[rows[0]].tolist()): _rate(trials["pay"][rows], trials["minutes"][rows])
            for rows in parts
            if len(rows) >= MIN_CAREERS
        }
        last = len(rules.levels) - 1
        # Past the end the last level stands for the frontier. If it pays as it did, it counts as
        # it is played now: a player who has grown stronger has not found a farm.
        again = rates.get((last + 1, last, 0)) if rules.replay_pay is rules.pay else None
        best: dict[int, tuple[Interval, Farm]] = {}
        for (cleared, level, mode), farm in rates.items():
            stage = min(cleared, last)
            frontier = _rate(net[:, stage], minutes[:, stage])
            if cleared > last and again and again.estimate > frontier.estimate:
                frontier = again
            ratio = _quotient(farm, frontier)
            to_beat = best[stage][0].low if stage in best else -math.inf
            if farm.estimate > 0 and ratio.low > to_beat:
                found = Farm(
                    frontier=rules.levels[stage],
                    session_id=rules.levels[level],
                    mode=rules.modes[mode],
                    per_minute=farm.estimate,
                    frontier_per_minute=frontier.estimate,
                    ratio=figure(ratio),
                )
                best[stage] = ratio, found
        return [best[stage] for stage in sorted(best)]


def replay_vs_frontier(players: Sequence[CareerFigures]) -> Interval:
    """What old levels and modes paid these players a minute, over what the frontier did."""
    totals = np.sum([one.earnings for one in players], axis=0)
    return players[0].interval(divide(divide(*totals[2:]), divide(*totals[:2])))


def _rate(pay: Floats, minutes: Floats) -> Interval:
    return ratio_interval(Ratio.of(pay, minutes))


def _quotient(top: Interval, bottom: Interval) -> Interval:
    """From the ends of both intervals. It is wide, as the best of many is then picked."""
    if math.isnan(bottom.estimate):
        return Interval(math.nan, -math.inf, math.inf)

    def over(rate: float, frontier: float) -> float:
        return rate / frontier if frontier > 0 else math.inf if rate > 0 else 0.0

    low, high = over(max(top.low, 0), bottom.high), over(top.high, bottom.low)
    return Interval(over(top.estimate, bottom.estimate), low, high)
