"""What the game declares of a distribution, read from the addresses that the plan gives."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from balance_lab.errors import BalanceLabError, suggest
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Value
from balance_lab.gamedata.weighted_table import Entry, read_weighted, rows_of
from balance_lab.plan.distributions import Distribution
from balance_lab.plan.document import listed
from balance_lab.stats.pulls import PullLaw
from balance_lab.studies.disttest.counting import (
    MAX_FACES,
    RANGE_BUCKETS,
    Counts,
    count_names,
    count_normal,
    count_uniform,
)
from balance_lab.studies.disttest.drawing import Draw
from balance_lab.studies.disttest.naming import NOTHING, aliases, label, names_for, shown

_ADDRESS_KEYS = (
    *("weights", "uniform", "mean", "sd"),
    *("chance", "guarantee_at", "soft_from", "soft_step"),
)
_MISSES = {NOTHING, "false", "0", ""}


@dataclass(frozen=True)
class Sorted:
    """Draws, sorted by what was declared."""

    counts: Counts | None  # None where only the pulls can be tested
    law: PullLaw | None = None
    is_hit: Sequence[bool] = ()


class Declared:
    """A distribution as the game declares it, read whole so that a bad address shows early."""

    def __init__(self, data: GameData, one: Distribution) -> None:
        self._data, self._one = data, one
        self.addresses = [at for key in _ADDRESS_KEYS for at in listed(getattr(one, key)) if at]
        self.kind: Literal["weighted", "uniform", "normal", "chance"]
        self._entries: list[Entry] = []
        self._range = self._normal = (0.0, 0.0)
        self._pity = (
            int(self._number("guarantee_at", whole=True)),
            int(self._number("soft_from", whole=True)),
            self._number("soft_step") / one.out_of,
        )
        self._chance = self._number("chance") / one.out_of
        with one.place(one.law).blamed():
            if one.law == "weights":
                self.kind = "weighted"
                self._entries = read_weighted(data, one.weights, one.weight)
            elif one.law == "uniform":
                self.kind = "uniform"
                self._read_uniform(one.uniform)
            elif one.law == "mean":
                self.kind = "normal"
                self._normal = (self._read(one.mean), self._number("sd"))
                if not self._normal[1]:
                    raise BalanceLabError(f"{one.sd} is 0, so nothing is left to chance")
            else:
                self.kind = "chance"
                if self._chance > 1:
                    message = f"the chance {one.chance} is over 1"
                    raise BalanceLabError(message, hint="For a percentage, add out_of = 100.")
                self._law(self._chance)

    @property
    def shares(self) -> list[float]:
        """Of the outcomes, roughly: enough to choose how many draws to make."""
        if self.kind == "chance":
            weights = [self._chance, 1 - self._chance]
        elif self._entries:
            weights = [entry.weight for entry in self._entries]
        else:
            faces = int(self._range[1] - self._range[0]) + 1
            weights = [1.0] * (faces if 2 < faces <= MAX_FACES else RANGE_BUCKETS)
        total = math.fsum(weights)
        return [weight / total for weight in weights if weight]

    def sort(self, draws: Sequence[Draw]) -> Sorted:
        one = self._one
        if self.kind == "normal":
            return Sorted(count_normal(draws, *self._normal, one.rounding))
        labels = [label(draw) for draw in draws]
        wanted = {label(name) for name in ([] if one.hit is None else listed(one.hit))}
        if self.kind == "chance":
            is_hit = [name in wanted if wanted else name not in _MISSES for name in labels]
            seen = Counter("hit" if hit else "miss" for hit in is_hit)
            law, shares = self._law(self._chance), {"hit": self._chance, "miss": 1 - self._chance}
            return Sorted(None if law.has_pity else count_names(shares, seen), law, is_hit)
        if self._entries:
            return self._sort_table(labels, wanted)
        low, high = self._range
        counts = count_uniform(draws, low, high)
        if not wanted:
            return Sorted(counts)
        if any(self._pity) or not all(name.lstrip("-").isdigit() for name in wanted):
            message = "a hit in a range is one or more whole numbers, and has no pity"
            raise self._one.place("hit").error(message)
        inside = sum(low <= int(name) <= high for name in wanted)
        law = self._law(inside / (high - low + 1))
        return Sorted(counts, law, [name in wanted for name in labels])

    def _sort_table(self, labels: Sequence[str], wanted: set[str]) -> Sorted:
        one, seen = self._one, Counter(labels)
        names = [entry.key for entry in self._entries]
        if one.source != "pulls":
            with one.place("names" if one.names is not None else one.law).blamed():
                names = names_for(self._data, self._entries, one, seen)
        weights: dict[str, float] = dict.fromkeys(names, 0.0)
        hits, known, titles = set(), set(), {}
        for entry, name in zip(self._entries, names, strict=True):
            weights[name] += entry.weight
            called = aliases(entry, name)
            known |= called
            titles[name] = shown(entry, name)
            if called & wanted:
                hits.add(name)
        for name in sorted(wanted - known):
            message = f"the table has no row '{name}'"
            raise one.place("hit").error(message, suggest(name, sorted(known)))
        if not hits:
            return Sorted(count_names(weights, seen, titles))
        law = self._law(math.fsum(weights[name] for name in hits) / math.fsum(weights.values()))
        is_hit = [name in hits for name in labels]
        if law.has_pity:
            # Pity adds hits, but leaves the proportions among the other rows as they were.
            weights = {name: weight for name, weight in weights.items() if name not in hits}
            seen = Counter({name: count for name, count in seen.items() if name not in hits})
        counts = count_names(weights, seen, titles) if any(weights.values()) else None
        return Sorted(counts, law, is_hit)

    def _law(self, chance: float) -> PullLaw:
        law = PullLaw(chance, *self._pity)
        if not (chance >= 1e-12 or law.has_pity):
            raise self._one.place().error("the game declares that a hit never comes")
        try:
            law.all_miss(0)
        except OverflowError as error:
            raise self._one.place().error(str(error)) from None
        return law

    def _read_uniform(self, source: str | list[str]) -> None:
        if isinstance(source, list):
            self._range = (self._read(source[0]), self._read(source[1]))
        elif "::" in source and isinstance(self._data.project.tree(source), Value):
            self._range = (0, self._read(source) - 1)
        else:
            self._entries = [Entry(key, 1, row) for key, row in rows_of(self._data, source).items()]
        if self._range[0] > self._range[1]:
            raise BalanceLabError("the range is empty: {} to {}".format(*self._range))

    def _number(self, key: str, *, whole: bool = False) -> float:
        """0 where the plan has no such key."""
        if not (address := getattr(self._one, key)):
            return 0.0
        with self._one.place(key).blamed():
            value = self._read(address)
            if value < 0 or (whole and value != int(value)):
                wanted = "a whole number from 0" if whole else "0 or more"
                raise BalanceLabError(f"{address} is {value}, and must be {wanted}")
        return value

    def _read(self, address: str) -> float:
        if "::" not in address:
            raise BalanceLabError(
                f"'{address}' is not an address",
                hint="Name the place where the game declares it, as in loot.gd::CHANCE.",
            )
        value = self._data.project.value(address)
        if isinstance(value, bool | str) or not math.isfinite(value):
            raise BalanceLabError(f"{address} is {value!r}, not a finite number")
        return value
