"""Where one currency came from in one player's careers, where it went, and what pays best."""

import math
from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

import numpy as np

from balance_lab.stats.interval import Interval
from balance_lab.stats.ratios import Ratio, ratio_interval
from balance_lab.studies.career.amounts import Floats, Mask
from balance_lab.studies.career.career_log import CareerLog
from balance_lab.studies.career.resampling import (
    MIN_CAREERS,
    Figure,
    Resampler,
    divide,
    figure,
    quantile_of,
)

BALANCE_POINTS = 40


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
    sales: NotRequired[float]
    resets: NotRequired[float]  # what prestige gave, or the starting money again


class Spending(TypedDict):
    """Where a career's money went, as means."""

    shop: float
    upkeep: float
    resets: NotRequired[float]  # lost to prestige
    left: float


class Farm(TypedDict):
    """What pays best a minute beside one frontier, each after upkeep."""

    frontier: str
    session_id: str
    mode: str
    per_minute: float
    frontier_per_minute: float
    ratio: Figure


class Economy(TypedDict):
    """One currency in the careers of one player."""

    income: Income
    spending: Spending
    frontier_per_minute: Figure  # with first-clear rewards
    replay_per_minute: Figure  # of old levels and modes
    replay_vs_frontier_ratio: Figure
    balance: list[BalancePoint]
    farms: list[Farm]


class CurrencyFigures:
    """The figures of one currency, from one player's career log."""

    def __init__(self, log: CareerLog, bootstrap: Resampler, index: int) -> None:
        self.log, self.rules, self.index, self.flow = log, log.rules, index, log.flow(index)
        self.currency, self.interval = log.rules.currencies[index], bootstrap.interval
        self.net = self.flow["pay"] + self.flow["bonus"] - self.flow["upkeep"]
        income, frontier = self.flow["pay"] + self.flow["bonus"], log.runs["at_frontier"]
        # Of each resample: the income and the minutes at the frontier, then those elsewhere.
        self.earnings = [
            bootstrap.total(log.total(column, where))
            for where in (frontier, ~frontier)
            for column in (income, log.runs["minutes"])
        ]
        self.farms = self._farms()

    def result(self) -> Economy:
        log, runs, modes = self.log, self.log.runs, self.rules.modes
        opening = log.careers.opening_visit

        def mean(cause: str, where: Mask | None = None) -> float:
            return float(log.total(self.flow[cause], where).mean())

        income = Income(
            start=self.currency.start_balance,
            frontier=mean("pay", runs["at_frontier"]),
            first_clear=mean("bonus"),
            replay=mean("pay", ~runs["at_frontier"] & (runs["mode"] == 0)),
            modes={mode: mean("pay", runs["mode"] == at) for at, mode in enumerate(modes) if at},
        )
        spending = Spending(
            shop=float(opening.spent[self.index].mean()) + mean("shopping"),
            upkeep=mean("upkeep"),
            left=float(log.careers.saves.balances[self.index].mean()),
        )
        if "sales" in self.flow:
            income["sales"] = float(opening.sales[self.index].mean()) + mean("sales")
        if "wiped" in self.flow:
            income["resets"], spending["resets"] = mean("reset_pay"), mean("wiped")
        return Economy(
            income=income,
            spending=spending,
            frontier_per_minute=figure(self.interval(divide(*self.earnings[:2]))),
            replay_per_minute=figure(self.interval(divide(*self.earnings[2:]))),
            replay_vs_frontier_ratio=figure(replay_vs_frontier([self])),
            balance=list(self._balance()),
            farms=[farm for _, farm in self.farms],
        )

    def _balance(self) -> Iterator[BalancePoint]:
        log, balances = self.log, self.log.runs[f"balance/{self.index}"]
        firsts = np.searchsorted(log.runs["career"], np.arange(log.size))
        for minute in np.linspace(0, quantile_of(log.minutes, 0.95), BALANCE_POINTS + 1).tolist():
            done = log.total(log.runs["clock"] <= minute).astype(np.intp)
            held = np.where(done, balances[firsts + done - 1], log.opening_balances[self.index])
            p10, median, p90 = (quantile_of(held, q) for q in (0.1, 0.5, 0.9))
            share = float((log.minutes > minute).mean())
            yield BalancePoint(minute=minute, p10=p10, median=median, p90=p90, playing_share=share)

    def _farms(self) -> list[tuple[Interval, Farm]]:
        """For each scouted frontier, the level or mode that surely pays most, and its ratio."""
        log, rules, trials, runs = self.log, self.rules, self.log.trials, self.log.runs
        net, pay = log.by_level(self.net * runs["is_new"]), trials[f"pay/{self.index}"]
        minutes = log.by_level(runs["minutes"] * runs["is_new"])
        keys = np.array([trials["stage"], trials["level"], trials["mode"]]).T
        order = np.lexsort(keys.T)
        parts = np.split(order, np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1)
        rates = {
            tuple(keys[rows[0]].tolist()): _rate(pay[rows], trials["minutes"][rows])
            for rows in parts
            if len(rows) >= MIN_CAREERS
        }
        last, past_the_end = rules.graph.last, len(rules.levels)
        # Past the end the last level stands for the frontier. If it pays as it did, it counts as
        # it is played now: a player who has grown stronger has not found a farm.
        again = (
            rates.get((past_the_end, last, 0))
            if self.currency.replay_pay is self.currency.pay
            else None
        )
        best: dict[int, tuple[Interval, Farm]] = {}
        for (ahead, level, mode), farm in rates.items():
            stage = last if ahead == past_the_end else ahead
            frontier = _rate(net[:, stage], minutes[:, stage])
            if ahead == past_the_end and again and again.estimate > frontier.estimate:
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


def replay_vs_frontier(players: Sequence[CurrencyFigures]) -> Interval:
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
