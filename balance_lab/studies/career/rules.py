"""The plan's [career], bound to one game: its levels, modes, rewards, unlocks and shop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from balance_lab.errors import suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Tree
from balance_lab.plan.career import EVENTS, check_name, require_career
from balance_lab.plan.cells import CAMPAIGN, DEFAULT
from balance_lab.plan.lines import KeyPath
from balance_lab.plan.plan import Plan
from balance_lab.studies.career.amounts import METRIC, Amount, Floats, Scope

CLEARED, GRADES, BALANCE, OWNED = "cleared", "grades", "balance", "owned"
OF_A_RUN = ("won", "grade", "new_grades")
MAX_LEVELS = 1000
MAX_OFFERS = 1000
MAX_RANKS = 10_000  # of a levelling track
_NO_NAMES = Scope()


class Offer(NamedTuple):
    """One rank of one item."""

    name: str
    row_id: str
    price: float
    requires: Mapping[str, float]  # the least that each variable must be
    adds: Mapping[str, float]  # to each input
    equips: str  # the input that takes `row_id`, if any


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
        self._milestones = [CLEARED, GRADES, *career.levelling]
        self._shelves = {name: self._shelf(name) for name in career.shop}
        self.base_inputs = self._read_inputs()
        standing = [*dict.fromkeys([*self._milestones, BALANCE, *self.base_inputs, *career.carry])]
        self._of_a_run = Scope("level", rows, [*OF_A_RUN, *standing], has_metrics=True)

        self.start_balance = self._fixed(career.start_balance, ("career", "start_balance"))
        self.pay = self._of_run(career.pay, "career", "pay") or self._default_pay()
        self.replay_pay = self._of_run(career.replay_pay, "career", "replay_pay") or self.pay
        self.first_clear = self._of_run(career.first_clear, "career", "first_clear")
        self.upkeep = self._of_run(career.upkeep, "career", "upkeep")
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

    def _default_pay(self) -> Amount:
        """What a run reports as `currency`. Only a game with a shop has to report it."""
        amount = self._bound(METRIC + "currency", ("career",), self._of_a_run)
        if self.career.shop:
            self.amounts.append(amount)
        return amount

    def events(self, names: Sequence[str], path: KeyPath) -> list[str]:
        """A list of what counts as a reward or as progress."""
        for name in names:
            if name.startswith(METRIC):
                self._of_run(name, *path)
            else:
                check_name(self.plan, path, "event", name, [*EVENTS, f"{METRIC}NAME"])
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
            if name in (CLEARED, GRADES, BALANCE, *OF_A_RUN, *self.career.carry):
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
            self._of_run(modes[key].pay, "mode", key, "pay") or self.pay for key in self.modes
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

    def _offer(self, catalog: str, scope: Scope, row_id: str, name: str, owned: int) -> Offer:
        path, shelf = ("career", "shop", catalog), self.career.shop[catalog]
        scope = replace(scope, constants={OWNED: owned})
        price = self._fixed(shelf.price, (*path, "price"), scope)
        if price < 0:
            raise self._error((*path, "price"), f"{name} has the price {price:g}")
        adds = {to: self._fixed(one, (*path, "adds", to), scope) for to, one in shelf.adds.items()}
        if shelf.counts:
            adds[row_id] = 1.0
        requires = self._requires(shelf.requires, path, scope)
        return Offer(name, row_id, price, requires, adds, shelf.equips)


def columns_of(tables: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    """Each name's number in every table, and 0 where a table lacks it."""
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: np.array([table.get(name, 0.0) for table in tables]) for name in names}
