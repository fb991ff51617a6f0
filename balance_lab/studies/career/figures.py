"""What one player's careers showed, as it stands in a result."""

import math
from collections.abc import Iterator
from typing import NotRequired, TypedDict

import numpy as np

from balance_lab.runners.seeds import mix, name_key
from balance_lab.sampling.cell_result import finite
from balance_lab.stats.interval import Interval
from balance_lab.stats.quantiles import quantile_interval
from balance_lab.stats.ranks import Ranks
from balance_lab.stats.rates import wilson
from balance_lab.studies.career.amounts import Floats, Mask
from balance_lab.studies.career.career_log import CareerLog
from balance_lab.studies.career.economy import CurrencyFigures, Economy
from balance_lab.studies.career.resampling import (
    Figure,
    Resampler,
    figure,
    quantile_of,
)
from balance_lab.studies.career.shopping_order import Shopping


class PlayerKey(TypedDict):
    """What names a kind of player."""

    style: str
    input_model: str


class Purchase(PlayerKey):
    """When one offer is first bought. Never ranks last, so a figure may be null."""

    item_id: str
    price: float
    currency: NotRequired[str]  # of the price, unless that is the main one
    bought_mean: NotRequired[float]  # times in a career, where it can be bought again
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
    follows: NotRequired[list[str]]  # the levels that lead to it, where they lie in a graph
    reached_share: float
    never_share: float  # of all careers, those that never cleared it
    win_rate: Figure
    attempts_mean: float | None
    attempts_median: float | None
    attempts_p90: float | None
    minute_median: float | None  # of its first clear
    minute_p90: float | None


class ResetTiming(TypedDict):
    """One of the prestige resets. Never counts as later than all others."""

    reset: int  # from 1
    never_share: float
    minute_median: Figure
    minutes_taken_median: float | None  # since the one before
    gain_mean: float | None  # of the careers that got there


class CurrencyResult(Economy):
    """One of the further currencies."""

    currency: str


class PlayerResult(PlayerKey, Economy):
    """The careers of one style on one input. Its own money is the main currency."""

    spends: bool
    sitting_minutes: float
    runs_mean: float
    finished_share: Figure  # cleared every level
    minutes_to_finish: Figure  # the median
    owns_all_share: NotRequired[Figure]
    minutes_to_own_all: NotRequired[Figure]
    dead_sitting_share: Figure
    reward_wait_p90: Figure
    unspent_cash_share: NotRequired[Figure]
    currencies: NotRequired[list[CurrencyResult]]
    resets: NotRequired[list[ResetTiming]]
    shopping: NotRequired[Shopping]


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
        self.currencies = [
            CurrencyFigures(log, self.bootstrap, index)
            for index in range(len(log.rules.currencies))
        ]
        self.shopping: tuple[Interval, Shopping] | None = None  # with its ratio
        wins = log.by_level(log.runs["won"] & log.runs["is_new"])
        self.win_rates = self.bootstrap.ratio(wins, log.attempts)
        self.dead_sittings = self.interval(self.bootstrap.ratio(*log.sittings))
        self.reward_wait = self.interval(self.bootstrap.quantile(*log.waits, 0.9))
        gained = log.total("cash_gained")
        self.unspent = self.interval(self.bootstrap.ratio(gained - log.total("cash_spent"), gained))

    def purchases(self) -> Iterator[Purchase]:
        by_offer = (self.rules.offers, self.log.bought_minute.T, self.log.bought_sitting.T)
        for offer, minutes, sittings, count in zip(*by_offer, self.log.bought_count, strict=True):
            median = censored_median(minutes)
            row: Purchase = {
                "style": self.player.style,
                "input_model": self.player.input_model,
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
            if offer.currency:
                row["currency"] = self.rules.currencies[offer.currency].name
            if self.rules.reset or not offer.is_lasting:
                row["bought_mean"] = int(count) / self.log.size
            yield row

    def levels(self) -> Iterator[LevelProgress]:
        for index, level in enumerate(self.rules.levels):
            minutes, attempts = self.log.cleared_minute[:, index], self.log.attempts[:, index]
            needed = np.where(np.isinf(minutes), np.inf, attempts)[attempts > 0]
            row: LevelProgress = {
                **self.key,  # type: ignore[typeddict-item]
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
            if not self.rules.graph.is_line:
                row["follows"] = [self.rules.levels[at] for at in self.rules.graph.before(index)]
            yield row

    def result(self) -> PlayerResult:
        log, rules, runs, finish = self.log, self.rules, self.log.runs, self.log.finish_minute
        main, *others = self.currencies
        result: PlayerResult = {
            "style": self.player.style,
            "input_model": self.player.input_model,
            "spends": self.player.spends,
            "sitting_minutes": self.player.sitting_minutes,
            "runs_mean": len(runs["career"]) / log.size,
            "finished_share": figure(share_of(np.isfinite(finish))),
            "minutes_to_finish": figure(censored_median(finish)),
            **main.result(),  # type: ignore[typeddict-item]
            "dead_sitting_share": figure(self.dead_sittings),
            "reward_wait_p90": figure(self.reward_wait),
        }
        if others:
            result["currencies"] = [
                {"currency": one.currency.name, **one.result()} for one in others
            ]
        if rules.reset:
            result["resets"] = list(self._resets())
        if self.shopping:
            result["shopping"] = self.shopping[1]
        if rules.lasting:
            owns_all = log.owns_all_minute
            result["owns_all_share"] = figure(share_of(np.isfinite(owns_all)))
            result["minutes_to_own_all"] = figure(censored_median(owns_all))
        if not math.isnan(self.unspent.estimate):
            result["unspent_cash_share"] = figure(self.unspent)
        return result

    def _resets(self) -> Iterator[ResetTiming]:
        before = np.zeros(self.log.size)
        for index, minutes in enumerate(self.log.reset_minute.T):
            made = np.isfinite(minutes)
            yield ResetTiming(
                reset=index + 1,
                never_share=float(1 - made.mean()),
                minute_median=figure(censored_median(minutes)),
                minutes_taken_median=finite(quantile_of(minutes - before, 0.5)),
                gain_mean=float(self.log.reset_gain[made, index].mean()) if made.any() else None,
            )
            before = np.where(made, minutes, 0)
