"""Shopping: in each currency a player saves for one offer, and buys it when it fits their purse."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from balance_lab.runners.seeds import mix_many
from balance_lab.studies.career.amounts import Floats, Indexes, Mask
from balance_lab.studies.career.rules import Rules, columns_of
from balance_lab.studies.career.saves import Saves, uniform

_SLACK = 1e-9  # 0.7 x 90 is a hair under 63


class Visit(NamedTuple):
    """What some players did in the shop."""

    buyers: Indexes  # for each purchase, its player's place among them
    offers: Indexes
    spent: list[Floats]  # by currency, then player
    sales: Floats  # the same


class Shop:
    """The offers, with what each player owns and is saving for."""

    def __init__(self, rules: Rules, saves: Saves, tastes: Floats | None = None) -> None:
        """`tastes` ranks the offers for those who have learned an order: the lowest first.

        It has a row for each kind of player, or else for each player.
        """
        self._rules, self._saves, self._tastes, offers = rules, saves, tastes, rules.offers
        self._ranks = np.array([len(ladder) for ladder in rules.items], np.int16)
        self._first = np.cumsum(self._ranks, dtype=np.intp) - self._ranks
        self._item_of = np.repeat(np.arange(len(rules.items)), self._ranks)
        size, currencies = len(saves), len(rules.currencies)
        self._prices = np.array([one.prices for one in offers]).reshape(-1, currencies).T.copy()
        self.currency_of = np.array([offer.currency for offer in offers], np.intp)
        self._sells_for = np.array([offer.sells_for or 0.0 for offer in offers])
        self._is_traded = np.array([offer.is_traded for offer in offers])
        self.is_lasting = np.array([offer.is_lasting for offer in offers], np.bool_)
        self._requires = columns_of([offer.requires for offer in offers])
        self._adds = columns_of([offer.adds for offer in offers])
        self._share, self._buys = saves.habit("spend_share"), saves.habit("buys")
        self._slots = np.array([offer.slot for offer in offers])
        worths = [(offer.currency, offer.price) for offer in offers]
        self._dearness = np.array(list(map(sorted(set(worths)).index, worths)))

        self._owned = np.zeros((size, len(rules.items)), np.int16)
        self._sold = np.zeros(self._owned.shape, np.bool_)  # traded in, and so not wanted again
        self._worn = np.zeros(self._owned.shape, np.int32)  # runs on the rank that is in use
        self.most_owned = self._owned.copy()
        self.purchases = np.zeros(size, np.int64)  # of lasting items, less those lost to a reset
        self._wish = np.zeros((currencies, size), np.intp)
        self._buys_at = np.full((currencies, size), np.inf)  # the balance that buys the wish
        self.reconsider(np.arange(size))

    def has_had_all(self, rows: Indexes) -> Mask:
        """Of the lasting items."""
        wanted = self._ranks * self.is_lasting[self._first]
        had: Mask = np.asarray((self.most_owned[rows] >= wanted).all(axis=1))
        return had

    def reconsider(self, rows: Indexes) -> None:
        """Choose what to save for. It changes only with what is owned, or with a milestone."""
        saves = self._saves
        rows = rows[self._share[saves.kind[rows]] > 0]
        if not (len(rows) and len(self.currency_of)):
            return
        owned, kind = self._owned[rows], saves.kind[rows]
        is_open = (owned < self._ranks) & ~self._sold[rows]
        offers = self._first + np.minimum(owned, self._ranks - 1)
        for name, least in self._requires.items():
            is_open &= saves.variable(name, rows)[:, None] >= least[offers]
        for currency, prices in enumerate(self._prices):
            is_offered = is_open & (self.currency_of[offers] == currency)
            order = self._order(rows, offers, prices[offers])
            best = np.arange(len(rows)), np.where(is_offered, order, np.inf).argmin(axis=1)
            self._wish[currency, rows] = offers[best]
            needed = prices[offers[best]] / self._share[kind] * (1 - _SLACK)
            self._buys_at[currency, rows] = np.where(is_offered[best], needed, np.inf)

    def _order(self, rows: Indexes, offers: Indexes, order: Floats) -> Floats:
        """`order` comes as the prices."""
        saves, kind = self._saves, self._saves.kind[rows]
        in_order, at_random = (self._buys == "in_order")[kind], (self._buys == "random")[kind]
        order[in_order] = offers[in_order]
        if at_random.any():
            seeds = mix_many(saves.seeds[rows[at_random], None], offers[at_random])
            order[at_random] = uniform(seeds, "taste")
        if self._tastes is not None:
            learned = (self._buys == "learned")[kind]
            whose = kind if len(self._tastes) == len(saves.players) else rows
            order[learned] = self._tastes[whose[learned, None], offers[learned]]
        return order

    def visit(self, rows: Indexes) -> Visit:
        """Buy all that these players will."""
        none, sales = np.empty(0, np.intp), np.zeros((len(self._prices), len(rows)))
        buyers, bought, places = [none], [none], np.arange(len(rows))
        while len(places):
            before = len(buyers)
            for currency in range(len(self._prices)):
                if len(able := places[self._can_buy(rows[places], currency)]):
                    who = rows[able]
                    buyers.append(able)
                    bought.append(self._wish[currency, who])
                    self._buy(who, bought[-1], sales, able)
                    self.reconsider(who)
            places = np.unique(np.concatenate([none, *buyers[before:]]))
        places, offers = np.concatenate(buyers), np.concatenate(bought)
        spent = [np.bincount(places, one[offers], len(rows)).astype(float) for one in self._prices]
        return Visit(places, offers, spent, sales)

    def _can_buy(self, rows: Indexes, currency: int) -> Mask:
        """An offer may also cost some of the currencies before its own."""
        saves = self._saves
        can: Mask = saves.balances[currency][rows] >= self._buys_at[currency][rows]
        for other in range(currency if can.any() else 0):
            price = self._prices[other, self._wish[currency, rows]] * (1 - _SLACK)
            can &= (price <= saves.balances[other][rows] * self._share[saves.kind[rows]]) | (
                price == 0
            )
        return can

    def _buy(self, who: Indexes, offers: Indexes, sales: Floats, places: Indexes) -> None:
        saves, items = self._saves, self._item_of[offers]
        for balance, prices in zip(saves.balances, self._prices, strict=True):
            balance[who] -= prices[offers]
        self._owned[who, items] += 1
        self.most_owned[who, items] = np.maximum(
            self.most_owned[who, items], self._owned[who, items]
        )
        self.purchases[who] += self.is_lasting[offers]
        for name, added in self._adds.items():
            saves.inputs[name][who] += added[offers].astype(saves.inputs[name].dtype)
        for slot, held in saves.in_slot.items():
            fits, old = (self._slots == slot)[offers], held[who]
            better = fits & ((old < 0) | (self._dearness[offers] >= self._dearness[old]))
            held[who[better]] = offers[better]
            spare = np.where(better, old, offers)
            if (sells := fits & (spare >= 0) & self._is_traded[spare]).any():
                at = who[sells], self._item_of[spare[sells]]
                self._owned[at], self._sold[at] = 0, True
                self._sell(who[sells], spare[sells], 1, sales, places[sells])
                self._recount(who[sells])

    def _sell(
        self, who: Indexes, offers: Indexes, counts: Indexes | int, sales: Floats, places: Indexes
    ) -> None:
        for currency, balance in enumerate(self._saves.balances):
            paid = self._sells_for[offers] * counts * (self.currency_of[offers] == currency)
            balance[who] += paid
            sales[currency, places] += paid

    def use_up(self, rows: Indexes, metrics: Mapping[str, Floats]) -> Floats:
        """After a run: what it used and found, and what has worn out. Gives the surplus's sales."""
        sales = np.zeros((len(self._prices), len(rows)))
        if self.is_lasting.all():
            return sales
        before = self._owned[rows]
        for item in np.flatnonzero(~self.is_lasting[self._first]).tolist():
            offer, stock = self._rules.items[item][0], before[:, item].astype(np.intp)
            if offer.lasts:
                worn = (self._worn[rows, item] + 1) * (stock > 0)
                stock -= worn >= offer.lasts
                self._worn[rows, item] = worn % offer.lasts
            else:
                stock = self._restocked(item, stock, metrics)
            surplus = np.maximum(stock - self._ranks[item], 0)
            last = np.full(len(rows), self._first[item] + self._ranks[item] - 1)
            self._sell(rows, last, surplus, sales, np.arange(len(rows)))
            self._owned[rows, item] = stock - surplus
        self.most_owned[rows] = np.maximum(self.most_owned[rows], self._owned[rows])
        changed = rows[(self._owned[rows] != before).any(axis=1)]
        self._recount(changed)
        self.reconsider(changed)
        return sales

    def _restocked(self, item: int, stock: Indexes, metrics: Mapping[str, Floats]) -> Indexes:
        offer, none = self._rules.items[item][0], np.zeros(len(stock))
        names = [f"{offer.row_id}_{verb}" for verb in ("used", "found")]
        used, found = (np.nan_to_num(metrics.get(name, none)) for name in names)
        is_odd = (used > stock + found) | (np.minimum(used, found) < 0) | (used % 1 + found % 1 > 0)
        for row in np.flatnonzero(is_odd)[:1]:
            raise self._rules.plan.document.error(
                ("career", "shop", offer.shelf, "consumable"),
                f"a run that began with {stock[row]} of '{offer.row_id}' reports "
                f"{names[0]} = {used[row]:g} and {names[1]} = {found[row]:g}",
                "Both are whole numbers, and a run can use only what it has. "
                "`counts = true` gives it the stock as an input.",
            )
        return stock + (found - used).astype(np.intp)

    def wipe(self, rows: Indexes, kept: Collection[str]) -> None:
        """For a prestige reset: all goes but the items of the `kept` shops."""
        goes = np.array([ladder[0].shelf not in kept for ladder in self._rules.items], np.bool_)
        lasting = self.is_lasting[self._first] & goes
        self.purchases[rows] -= (self._owned[rows] + self._sold[rows])[:, lasting].sum(axis=1)
        for column in (self._owned, self._sold, self._worn):
            column[np.ix_(rows, goes)] = 0
        self._recount(rows)
        for slot, held in self._saves.in_slot.items():
            worth = np.where(self._has(rows) & (self._slots == slot), self._dearness, -1)
            held[rows] = np.where(worth.max(axis=1) < 0, -1, worth.argmax(axis=1))

    def _has(self, rows: Indexes) -> Mask:
        """By player and offer."""
        rank = np.arange(len(self._item_of)) - self._first[self._item_of]
        has: Mask = self._owned[rows][:, self._item_of] > rank
        return has

    def _recount(self, rows: Indexes) -> None:
        """The inputs afresh from what is owned, as taking a float away again leaves a trace."""
        has = self._has(rows)
        for name, added in self._adds.items():
            total = self._rules.base_inputs[name] + (has * added).sum(axis=1)
            self._saves.inputs[name][rows] = total
