"""Many careers, each advanced by one run at a time: choose, play, get paid, shop."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from balance_lab.plan.career import (
    FIRST_CLEAR,
    LEVEL_UP,
    NEW_GRADE,
    PRESTIGE,
    PURCHASE,
    PlayerProfile,
)
from balance_lab.runners.base import Column
from balance_lab.runners.seeds import mix_many
from balance_lab.studies.career.amounts import METRIC, ROW, Amount, Floats, Indexes, Mask, Seeds
from balance_lab.studies.career.career_player import CareerPlayer, Played
from balance_lab.studies.career.choosing import choose_frontier, choose_runs
from balance_lab.studies.career.flows import Flow
from balance_lab.studies.career.prestige import reset_if_due
from balance_lab.studies.career.rules import Currency
from balance_lab.studies.career.saves import Saves
from balance_lab.studies.career.shop import Shop


@dataclass(frozen=True)
class Turn:
    """One finished run of each of some players, and what came of it."""

    runs: Played
    stage: Indexes  # the levels cleared before it
    at_frontier: Mask
    flows: Sequence[Flow]  # of each currency
    buyers: Indexes  # for each purchase, its place among these runs
    offers: Indexes
    events: Mapping[str, Mask]

    def had_any(self, events: Sequence[str]) -> Mask:
        had = np.zeros(len(self.stage), np.bool_)
        for name in events:
            is_metric = name.startswith(METRIC)
            had |= self.runs.metric(name[len(METRIC) :]) > 0 if is_metric else self.events[name]
        return had


class Careers:
    """Careers in progress. Each depends on its seed, its profile and the game, on no other."""

    def __init__(
        self,
        player: CareerPlayer,
        profiles: Sequence[PlayerProfile],
        kind: Indexes,
        seeds: Seeds,
        tastes: Floats | None = None,
    ) -> None:
        self._player, self.rules = player, player.rules
        self.saves = Saves(self.rules, profiles, kind, seeds)
        self.shop = Shop(self.rules, self.saves, tastes)
        choose_frontier(self.rules, self.saves, np.arange(len(seeds)))
        self.spoilt = np.zeros(len(seeds), np.bool_)  # one of its runs gave no result
        self.opening_visit = self.shop.visit(np.arange(len(seeds)))

    def advance(self, rows: Indexes) -> Iterator[Turn]:
        """A run that gives no result changes nothing: it is neither a win nor a loss."""
        saves = self.saves
        carries = saves.has_carried[rows]
        for part in (rows[carries], rows[~carries]):
            if len(part):
                seeds = mix_many(saves.seeds[part], saves.runs[part])
                saves.runs[part] += 1
                level, mode = choose_runs(self.rules, saves, part, seeds)
                runs = self._player.play(saves, part, level, mode, seeds)
                if len(runs.rows) < len(part):
                    self.spoilt[np.setdiff1d(part, runs.rows)] = True
                if len(runs.rows):
                    yield self._settle(runs)

    def try_out(
        self, rows: Indexes, level: Indexes, mode: Indexes, seeds: Seeds
    ) -> tuple[Played, list[Floats]]:
        """What these runs would pay of each currency after upkeep. They change no save."""
        runs = self._player.play(self.saves, rows, level, mode, seeds)
        never = np.zeros(len(runs.rows), np.bool_)
        flows = [self._flow(one, runs, never, never) for one in self.rules.currencies]
        return runs, [flow["pay"] - flow["upkeep"] for flow in flows]

    def power(self, rows: Indexes) -> Floats:
        """The plan's measure of it, or else the number of purchases and level-ups."""
        saves, rules = self.saves, self.rules
        if rules.power:
            return rules.power(len(rows), lambda name: saves.variable(name, rows))
        gained = (saves.inputs[name][rows] - track.first for name, track in rules.tracks.items())
        return np.asarray(sum(gained, self.shop.purchases[rows]), np.float64)

    def _settle(self, runs: Played) -> Turn:
        saves, rules, rows = self.saves, self.rules, runs.rows
        stage = saves.cleared[rows]
        at_frontier = (runs.level == saves.frontier[rows]) & (runs.mode == 0)
        advances = at_frontier & runs.won
        wins = saves.frontier_wins[rows] + advances
        clears = advances & (wins >= rules.wins_to_clear[runs.level])
        new_grades = self._new_grades(runs)

        # Every amount sees the save as it was when the run began.
        flows = [self._flow(one, runs, at_frontier, clears) for one in rules.currencies]
        gains = {name: self._amount(track.gain, runs) for name, track in rules.tracks.items()}

        for balances, flow in zip(saves.balances, flows, strict=True):
            balance = balances[rows] + flow["pay"] + flow["bonus"]
            flow["upkeep"] = np.minimum(flow["upkeep"], np.maximum(balance, 0))
            balances[rows] = balance - flow["upkeep"]
        if rules.reset:
            saves.earned[rows] += flows[0]["pay"] + flows[0]["bonus"]
        saves.frontier_wins[rows] = np.where(clears, 0, wins)
        saves.cleared[rows[clears]] += 1
        saves.is_cleared[rows[clears], runs.level[clears]] = True
        saves.just_lost[rows] = lost = at_frontier & ~runs.won
        better = new_grades > 0
        saves.best_grade[rows[better], runs.level[better]] += new_grades[better].astype(np.int32)
        saves.grades[rows[better]] += new_grades[better]
        rises = self._level_up(rows, gains)
        self._keep(runs)
        surplus = self.shop.use_up(rows, runs.metrics)
        resets = reset_if_due(rules, saves, self.shop, rows, flows)
        moved = clears | better | rises | resets
        choose_frontier(rules, saves, rows[moved | lost])
        self.shop.reconsider(rows[moved])
        visit = self.shop.visit(rows)
        for currency, flow in enumerate(flows):
            flow["shopping"] = visit.spent[currency]
            if rules.has_sales:
                flow["sales"] = surplus[currency] + visit.sales[currency]
        buys = np.zeros(len(rows), np.bool_)
        buys[visit.buyers[self.shop.is_lasting[visit.offers]]] = True
        events = {FIRST_CLEAR: clears, NEW_GRADE: better, PURCHASE: buys, LEVEL_UP: rises}
        events[PRESTIGE] = resets
        return Turn(runs, stage, at_frontier, flows, visit.buyers, visit.offers, events)

    def _flow(self, currency: Currency, runs: Played, at_frontier: Mask, clears: Mask) -> Flow:
        return {
            "pay": self._pay(currency, runs, at_frontier),
            "bonus": self._amount(currency.first_clear, runs, clears),
            "upkeep": self._amount(currency.upkeep, runs),
        }

    def _new_grades(self, runs: Played) -> Column:
        if not runs.is_graded:
            return np.zeros(len(runs.rows), np.int64)
        gained = np.maximum(runs.grade - self.saves.best_grade[runs.rows, runs.level], 0)
        return np.where(runs.won & (runs.mode == 0), gained, 0)

    def _amount(self, amount: Amount | None, runs: Played, chosen: Mask | None = None) -> Floats:
        """Of the chosen runs, or of all. It is 0 for the others."""
        if amount and chosen is None:
            return amount(len(runs.rows), lambda name: self._column(name, runs))
        values = np.zeros(len(runs.rows))
        if amount and chosen is not None and chosen.any():
            values[chosen] = amount(chosen.sum(), lambda name: self._column(name, runs)[chosen])
        return values

    def _column(self, name: str, runs: Played) -> Column:
        if name.startswith(METRIC):
            return runs.metric(name.removeprefix(METRIC))
        if name == "new_grades":
            return self._new_grades(runs)
        own = {ROW: runs.level, "won": runs.won, "grade": runs.grade}
        return own[name] if name in own else self.saves.variable(name, runs.rows)

    def _pay(self, currency: Currency, runs: Played, at_frontier: Mask) -> Floats:
        """A mode's own `pay` is in the main currency."""
        rules, is_main = self.rules, currency is self.rules.currencies[0]
        of_modes = [one if is_main else currency.pay for one in rules.mode_pay[1:]]
        if all(one is currency.pay for one in (currency.replay_pay, *of_modes)):
            return self._amount(currency.pay, runs)
        pay = self._amount(currency.pay, runs, at_frontier)
        pay += self._amount(currency.replay_pay, runs, ~at_frontier & (runs.mode == 0))
        for mode, amount in enumerate(of_modes, 1):
            pay += self._amount(amount, runs, runs.mode == mode)
        return pay

    def _level_up(self, rows: Indexes, gains: Mapping[str, Floats]) -> Mask:
        saves, rises = self.saves, np.zeros(len(rows), np.bool_)
        for name, track in self.rules.tracks.items():
            totals = saves.totals[name][rows] + gains[name]
            saves.totals[name][rows] = totals
            due = totals >= np.append(track.totals, np.inf)[saves.inputs[name][rows] - track.first]
            reached = np.searchsorted(track.totals, totals[due], side="right")
            saves.inputs[name][rows[due]] = track.first + reached
            rises |= due
        return rises

    def _keep(self, runs: Played) -> None:
        saves = self.saves
        for name, column in runs.carry.items():
            if name not in saves.carried:
                saves.carried[name] = np.zeros((len(saves), *column.shape[1:]), column.dtype)
            held = saves.carried[name]
            if held.shape[1:] != column.shape[1:]:
                message = f"every run must carry '{name}' at one length"
                raise self.rules.plan.document.error(("career", "carry"), message)
            saves.carried[name] = held.astype(np.result_type(held, column), copy=False)
            saves.carried[name][runs.rows] = column
        if runs.carry:
            saves.has_carried[runs.rows] = True
