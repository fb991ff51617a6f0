"""The plan's [career], bound to one game: its levels, modes, rewards, unlocks and shop."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from balance_lab.errors import suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Tree
from balance_lab.plan.career import (
    EVENTS,
    PRESTIGE,
    Earnings,
    PrestigeSettings,
    Shelf,
    check_name,
    require_career,
)
from balance_lab.plan.cells import CAMPAIGN, DEFAULT
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.plan import Plan
from balance_lab.studies.career.amounts import METRIC, Amount, Floats, Scope
from balance_lab.studies.career.level_graph import LevelGraph

CLEARED, GRADES, BALANCE, OWNED = "cleared", "grades", "balance", "owned"
EARNED, RESETS = "earned", "resets"  # where the plan has a prestige
LEVELS, CARRY = "levels", "carry"  # parts of the save that a reset may keep
OF_A_RUN = ("won", "grade", "new_grades")
MAX_LEVELS = 1000
MAX_OFFERS = 1000
MAX_CURRENCIES = 12  # besides the main one
MAX_RANKS = 10_000  # of a levelling track
_FOR_EVER = 10**9  # runs, which nobody plays
_NO_NAMES = Scope()


class Offer(NamedTuple):
    """One rank of one item."""

    name: str
    shelf: str
    row_id: str
    prices: Sequence[float]  # in each currency
    currency: int  # that it is saved for in: the last that it costs
    requires: Mapping[str, float]  # the least that each variable must be
    adds: Mapping[str, float]  # to each input
    equips: str  # the input that takes `row_id`, if any
    is_consumable: bool
    lasts: int  # runs, or 0 for no limit
    sells_for: float | None

    @property
    def price(self) -> float:
        return self.prices[self.currency]

    @property
    def slot(self) -> str:
        """Only the dearest of a slot is in use. A shop whose items are traded in is one too."""
        return self.equips or (f"shop.{self.shelf}" if self.is_traded else "")

    @property
    def is_traded(self) -> bool:
        return self.is_lasting and self.sells_for is not None

    @property
    def is_lasting(self) -> bool:
        return not (self.is_consumable or self.lasts)


class Currency(NamedTuple):
    """One kind of money. The main one comes first, and is named `balance`."""

    name: str
    start_balance: float
    pay: Amount | None
    replay_pay: Amount | None
    first_clear: Amount | None
    upkeep: Amount | None


class Reset(NamedTuple):
    """The plan's prestige."""

    settings: PrestigeSettings
    currency: int
    gain: Amount
    requires: Mapping[str, Amount]


@dataclass(frozen=True)
class Track:
    """An input that rises as something, such as experience, adds up."""

    gain: Amount
    first: int
    totals: Floats  # what each later rank takes in all


class Rules:
    """The plan's [career], with each amount and name found in one game."""

    def __init__(self, plan: Plan, data: GameData) -> None:
        self.career = career = require_career(plan)
        self.plan, self.data, self._error = plan, data, plan.document.error
        self.amounts: list[Amount] = []
        self.horizon = float(career.minutes)
        self.levels = plan.levels(data)
        if not 0 < len(self.levels) <= MAX_LEVELS:
            message = f"a career takes 1 to {MAX_LEVELS:,} levels, not {len(self.levels):,}"
            raise self._error(("matrix", "levels"), message)
        catalog = plan.matrix.levels if isinstance(plan.matrix.levels, str) else "levels"
        rows = {level: data.catalogs.get(catalog, {}).get(level) for level in self.levels}
        of_resets = (RESETS, EARNED) if career.prestige else ()
        self._own_names = (CLEARED, GRADES, BALANCE, *OF_A_RUN, *of_resets)
        self._milestones = [CLEARED, GRADES, *career.levelling, *of_resets[:1]]
        self._shelves = {name: self._shelf(name) for name in career.shop}
        self.base_inputs = self._read_inputs()
        standing = [*self._milestones, *of_resets, BALANCE, *career.currency, *self.base_inputs]
        standing = [*dict.fromkeys([*standing, *career.carry])]
        self._of_a_run = Scope("level", rows, [*OF_A_RUN, *standing], has_metrics=True)

        self._check_currencies()
        self.currencies = [self._currency(BALANCE, career, "career")]
        for name, table in career.currency.items():
            self.currencies.append(self._currency(name, table, "career", "currency", name))
        self.reset = self._reset(Scope(variables=standing))
        self.graph = LevelGraph(plan, data, rows)
        self.power = self._amount(career.power, ("career", "power"), Scope(variables=standing))
        each_level = [Scope("level", {level: row}) for level, row in rows.items()]
        wins, at = career.wins_to_clear, ("career", "wins_to_clear")
        self.wins_to_clear = np.array([self._fixed(wins, at, scope) for scope in each_level])
        self.level_requires = columns_of(
            [self._requires(career.requires, ("career",), scope) for scope in each_level]
        )
        self.tracks = {name: self._track(name) for name in career.levelling}
        self._read_modes()
        self.items = self._read_shop()
        self.offers = [offer for ladder in self.items for offer in ladder]
        self.lasting = [at for at, offer in enumerate(self.offers) if offer.is_lasting]
        self.has_sales = any(offer.sells_for is not None for offer in self.offers)
        if career.goal == "own_all" and not self.lasting:
            raise self._error(("career", "goal"), "the shop has nothing that lasts, to own all of")

    def _currency(self, name: str, table: Earnings, *path: str) -> Currency:
        """The main one is paid what a run reports as `currency`, which a game with a shop must."""
        pay = self._of_run(table.pay, *path, "pay")
        if not pay and name == BALANCE:
            pay = self._bound(METRIC + "currency", path, self._of_a_run)
            self.amounts += [pay] * any(shelf.price for shelf in self.career.shop.values())
        return Currency(
            name,
            self._fixed(table.start_balance, (*path, "start_balance")),
            pay,
            self._of_run(table.replay_pay, *path, "replay_pay") or pay,
            self._of_run(table.first_clear, *path, "first_clear"),
            self._of_run(table.upkeep, *path, "upkeep"),
        )

    def _check_currencies(self) -> None:
        career = self.career
        taken = {*self._own_names, "param", "metric", "level", LEVELS, CARRY, *career.carry}
        inputs = [table.input for table in career.currency.values()]
        others = [*self.base_inputs, *career.carry, *(one.equips for one in career.shop.values())]
        for mode in self.plan.modes if career.modes is None else career.modes:
            others += self.plan.mode_inputs(mode)
        for name, table in career.currency.items():
            path = ("career", "currency", name)
            if not name.isidentifier() or name in taken or name in self.base_inputs:
                hint = "Take a word of letters, digits and _ that names nothing else in the career."
                raise self._error(path, f"a currency cannot be called '{name}'", hint)
            if table.input and (table.input in others or inputs.count(table.input) > 1):
                raise self._error((*path, "input"), f"two things give the input '{table.input}'")
        if len(career.currency) > MAX_CURRENCIES:
            raise self._error(("career", "currency"), f"{MAX_CURRENCIES} currencies is the most")

    def _reset(self, scope: Scope) -> Reset | None:
        if not (table := self.career.prestige):
            return None
        path, names = ("career", "prestige"), [one.name for one in self.currencies]
        check_name(self.plan, (*path, "currency"), "currency", table.currency, names[1:])
        parts = [LEVELS, CARRY, *names, *self.career.shop, *self.career.levelling]
        for name in table.keeps:
            check_name(self.plan, (*path, "keeps"), "part of the save", name, parts)
        requires = {}
        for name, text in table.requires.items():
            check_name(
                self.plan, at := (*path, "requires", name), "milestone", name, scope.variables
            )
            requires[name] = self._bound(text, at, scope)
        gain = self._bound(table.gain, (*path, "gain"), scope)
        return Reset(table, names.index(table.currency), gain, requires)

    def events(self, names: Sequence[str], path: KeyPath) -> list[str]:
        """A list of what counts as a reward or as progress."""
        for name in names:
            if name.startswith(METRIC):
                self._of_run(name, *path)
            else:
                check_name(self.plan, path, "event", name, [*EVENTS, PRESTIGE, f"{METRIC}NAME"])
        return list(names)

    def _bound(self, text: str, path: KeyPath, scope: Scope) -> Amount:
        return Amount(text, self.plan.document.place(*path), self.data, scope)

    def _amount(self, text: str | None, path: KeyPath, scope: Scope) -> Amount | None:
        if text is None:
            return None
        self.amounts.append(self._bound(text, path, scope))
        return self.amounts[-1]

    def _of_run(self, text: str | None, *path: str | int) -> Amount | None:
        return self._amount(text, path, self._of_a_run)

    def _fixed(self, text: str | float, path: KeyPath, scope: Scope = _NO_NAMES) -> float:
        """An amount that no run changes. Its scope has one row at most."""
        return self._bound(text, path, scope).at() if isinstance(text, str) else text

    def _requires(self, texts: Mapping[str, str], owner: KeyPath, scope: Scope) -> dict[str, float]:
        path = (*owner, "requires")
        for name in texts:
            check_name(self.plan, (*path, name), "milestone", name, self._milestones)
        return {key: self._fixed(text, (*path, key), scope) for key, text in texts.items()}

    def _read_inputs(self) -> dict[str, float]:
        """The numeric inputs that a career changes, as a fresh save has them."""
        given, inputs = self.plan.loadouts[DEFAULT].inputs, {}
        paths: dict[str, KeyPath] = {}
        for catalog, shelf in self.career.shop.items():
            at = ("career", "shop", catalog)
            counted = self._shelves[catalog] if shelf.counts else ()
            changed: dict[str, KeyPath] = dict.fromkeys(counted, (*at, "counts"))
            changed |= {name: (*at, "adds", name) for name in shelf.adds}
            for name, path in changed.items():
                if name in paths and "counts" in (path[-1], paths[name][-1]):
                    raise self._error(path, f"two things in the shop give the input '{name}'")
                paths[name], inputs[name] = path, given.get(name, 0)
                if not isinstance(inputs[name], int | float):
                    raise self._error(paths[name], f"the default loadout's '{name}' is no number")
        for name, track in self.career.levelling.items():
            if name in inputs:
                raise self._error(paths[name], f"'{name}' rises by levelling, so no item can add")
            paths[name], inputs[name] = ("career", "levelling", name), track.first
        for name, path in paths.items():
            if name in (*self._own_names, *self.career.carry):
                raise self._error(path, f"'{name}' already has a meaning in this career")
            for mode in self.plan.modes if self.career.modes is None else self.career.modes:
                if name in self.plan.mode_inputs(mode):
                    raise self._error(path, f"'{name}' is also an input of [mode.{mode}]")
        return inputs

    def _track(self, name: str) -> Track:
        path, table = ("career", "levelling", name), self.career.levelling[name]
        first, last = table.first, int(self._fixed(table.last, (*path, "last")))
        if not first <= last <= MAX_RANKS:
            message = f"the last {name} must be from {first} to {MAX_RANKS:,}, not {last}"
            raise self._error((*path, "last"), message)
        gain = self._of_run(table.from_, *path, "from")
        assert gain
        needs = self._bound(table.needs, (*path, "needs"), Scope(variables=[name]))
        steps = np.array([needs.at(rank) for rank in range(first, last)])
        totals = steps if table.cumulative else np.cumsum(steps)
        if (np.diff(totals, prepend=0) < 0).any():
            raise self._error((*path, "needs"), f"a later {name} takes less than an earlier one")
        return Track(gain, first, totals)

    def _read_modes(self) -> None:
        plan, listed = self.plan, self.career.modes
        others = [mode for mode in plan.modes if mode != CAMPAIGN]
        for mode in listed or ():
            check_name(plan, ("career", "modes"), "mode", mode, others)
        self.modes = [CAMPAIGN, *(others if listed is None else listed)]
        rows, modes = self.data.catalogs.get("modes", {}), plan.modes
        self.mode_pay = [
            self._of_run(modes[key].pay, "mode", key, "pay") or self.currencies[0].pay
            for key in self.modes
        ]
        self.mode_requires = [
            self._requires(modes[key].requires, ("mode", key), Scope("mode", {key: rows.get(key)}))
            for key in self.modes
        ]
        # The positions of each mode's levels, in order.
        self.mode_levels = [
            np.flatnonzero(np.isin(self.levels, plan.mode_levels(self.data, mode)))
            for mode in self.modes
        ]
        self.mode_levels[0] = np.arange(len(self.levels))

    def _shelf(self, name: str) -> Mapping[str, Tree]:
        """A catalog, or a table of [params] such as a dictionary of prices."""
        if name in self.data.catalogs:
            return self.data.catalogs[name]
        if isinstance(table := self.data.params.get(name), Branch):
            return {str(key): row for key, row in table.children.items()}
        tables = (key for key, one in self.data.params.items() if isinstance(one, Branch))
        message = f"there is no [catalog.{name}], or such a table in [params], to take items from"
        hint = suggest(name, [*self.data.catalogs, *tables])
        raise self._error(("career", "shop", name), message, hint)

    def _read_shop(self) -> list[list[Offer]]:
        items: list[list[Offer]] = []
        names = set[str]()
        for catalog, rows in self._shelves.items():
            path, shelf = ("career", "shop", catalog), self.career.shop[catalog]
            self._check_shelf(path, shelf)
            for row_id, row in rows.items():
                scope = Scope("item", {row_id: row})
                ranks = int(self._fixed(shelf.ranks, (*path, "ranks"), scope))
                if sum(map(len, items)) + ranks > MAX_OFFERS:
                    raise self._error(path, f"a shop may have {MAX_OFFERS:,} ranks in all")
                name = f"{catalog}.{row_id}" if row_id in names else row_id
                names.add(row_id)
                ladder = [
                    self._offer(catalog, scope, row_id, f"{name}:{n + 1}" if ranks > 1 else name, n)
                    for n in range(ranks)
                ]
                items += [ladder] if ladder else []
        return items

    def _check_shelf(self, path: KeyPath, shelf: Shelf) -> None:
        for name in shelf.prices:
            check_name(self.plan, (*path, "prices", name), "currency", name, self.career.currency)
        is_used_up = shelf.consumable or shelf.lasts is not None
        faults = {
            "price": not (shelf.price or shelf.prices) and "a shop needs a price, or prices",
            "lasts": shelf.consumable
            and shelf.lasts is not None
            and "an item is used up by runs that report it, or lasts some runs, and not both",
            "equips": shelf.equips and is_used_up and "an item that is used up cannot be equipped",
            "sells_for": shelf.sells_for
            and not (shelf.consumable or (shelf.lasts is None and shelf.ranks == 1))
            and "only a consumable is ever sold, or a lasting item of one rank",
        }
        for key, fault in faults.items():
            if fault:
                raise self._error((*path, key), str(fault))

    def _offer(self, catalog: str, scope: Scope, row_id: str, name: str, owned: int) -> Offer:
        path, shelf = ("career", "shop", catalog), self.career.shop[catalog]
        scope = replace(scope, constants={OWNED: owned})

        def at_least(least: float, text: str | int | None, *key: str) -> float:
            value = 0.0 if text is None else self._fixed(text, (*path, *key), scope)
            if text is not None and value < least:
                raise self._error((*path, *key), f"{name} has the {key[0]} {value:g}")
            return value

        prices = [at_least(0, shelf.price, "price")]
        prices += [
            at_least(0, shelf.prices.get(one), "prices", one) for one in self.career.currency
        ]
        adds = {to: self._fixed(one, (*path, "adds", to), scope) for to, one in shelf.adds.items()}
        if shelf.counts:
            adds[row_id] = 1.0
        return Offer(
            name,
            catalog,
            row_id,
            prices,
            max((at for at, price in enumerate(prices) if price), default=0),
            self._requires(shelf.requires, path, scope),
            adds,
            shelf.equips,
            shelf.consumable,
            min(math.ceil(at_least(1, shelf.lasts, "lasts")), _FOR_EVER),
            at_least(0, shelf.sells_for, "sells_for") if shelf.sells_for else None,
        )


def columns_of(tables: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    """Each name's number in every table, and 0 where a table lacks it."""
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: np.array([table.get(name, 0.0) for table in tables]) for name in names}
