"""Shopping: each player saves for one offer, and buys it when it fits what they will spend."""

import numpy as np

from balance_lab.runners.seeds import mix_many
from balance_lab.studies.career.amounts import Floats, Indexes
from balance_lab.studies.career.rules import Rules, columns_of
from balance_lab.studies.career.saves import Saves, uniform

_SLACK = 1e-9  # 0.7 x 90 is a hair under 63


class Shop:
    """The offers, with what each player owns and is saving for."""

    def __init__(self, rules: Rules, saves: Saves) -> None:
        self._saves, offers = saves, rules.offers
        self._ranks = np.array([len(ladder) for ladder in rules.items], np.int16)
        self._first = np.cumsum(self._ranks, dtype=np.intp) - self._ranks
        self._item_of = np.repeat(np.arange(len(rules.items)), self._ranks)
        self.prices = np.array([offer.price for offer in offers], np.float64)
        self._requires = columns_of([offer.requires for offer in offers])
        self._adds = columns_of([offer.adds for offer in offers])
        self._share, self._buys = saves.habit("spend_share"), saves.habit("buys")
        self._owned = np.zeros((len(saves), len(rules.items)), np.int16)
        self.purchases = np.zeros(len(saves), np.int64)
        self._wish = np.zeros(len(saves), np.intp)
        self._buys_at = np.full(len(saves), np.inf)  # the balance at which the wish is bought
        self._slots = np.array([offer.equips for offer in offers])
        self.reconsider(np.arange(len(saves)))

    def reconsider(self, rows: Indexes) -> None:
        """Choose what to save for. It changes only with a purchase or a milestone."""
        saves = self._saves
        rows = rows[self._share[saves.kind[rows]] > 0]
        if not (len(rows) and len(self.prices)):
            return
        owned, kind = self._owned[rows], saves.kind[rows]
        is_open = owned < self._ranks
        offers = self._first + np.minimum(owned, self._ranks - 1)
        for name, least in self._requires.items():
            is_open &= saves.variable(name, rows)[:, None] >= least[offers]
        order = self.prices[offers]
        in_order, at_random = (self._buys == "in_order")[kind], (self._buys == "random")[kind]
        order[in_order] = offers[in_order]
        if at_random.any():
            seeds = mix_many(saves.seeds[rows[at_random], None], offers[at_random])
            order[at_random] = uniform(seeds, "taste")
        best = np.arange(len(rows)), np.where(is_open, order, np.inf).argmin(axis=1)
        self._wish[rows] = offers[best]
        needed = self.prices[offers[best]] / self._share[kind] * (1 - _SLACK)
        self._buys_at[rows] = np.where(is_open[best], needed, np.inf)

    def visit(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        """Buy all that these players will. Gives each purchase's place in `rows`, and its offer."""
        saves, none = self._saves, np.empty(0, np.intp)
        buyers, bought = [none], [none]
        places = np.flatnonzero(saves.balance[rows] >= self._buys_at[rows])
        while len(places):
            who = rows[places]
            offers = self._wish[who]
            self._buy(who, offers)
            buyers.append(places)
            bought.append(offers)
            self.reconsider(who)
            places = places[saves.balance[who] >= self._buys_at[who]]
        return np.concatenate(buyers), np.concatenate(bought)

    def _buy(self, who: Indexes, offers: Indexes) -> None:
        saves = self._saves
        price: Floats = self.prices[offers]
        saves.balance[who] -= price
        self._owned[who, self._item_of[offers]] += 1
        self.purchases[who] += 1
        for name, added in self._adds.items():
            saves.inputs[name][who] += added[offers].astype(saves.inputs[name].dtype)
        for slot, held in saves.equipped.items():
            is_dearer = (held[who] < 0) | (price >= self.prices[held[who]])
            better = (self._slots == slot)[offers] & is_dearer
            held[who[better]] = offers[better]
