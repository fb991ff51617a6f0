"""One number that a study may move, and the values that it may take."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NotRequired, TypeAlias, TypedDict

from balance_lab.gamedata.relative import Number as Number
from balance_lab.gamedata.relative import Quantity

Point: TypeAlias = tuple[Number, ...]  # one value for each knob


class KnobInfo(TypedDict):
    """A knob as it stands in a result."""

    name: str  # a per-level knob is NAME@LEVEL
    address: str
    level: str | None
    today: Number
    low: Number
    high: Number
    step: Number
    members: NotRequired[list[str]]  # of a group. The figures above are then of its multiplier


@dataclass(frozen=True)
class Knob:
    """A number that takes `first + index * step` for an index up to `last`, or today's value."""

    name: str
    address: str
    level: str | None  # None for a shared one
    today: Number
    first: Decimal
    step: Decimal
    last: int
    members: tuple[Quantity, ...] = field(default=(), compare=False)  # that it is a multiplier of

    @property
    def olds(self) -> dict[str, Number]:
        """The game's numbers that it moves, as they are today."""
        return {one.address: one.today for one in self.members} or {self.address: self.today}

    def edits(self, value: Number) -> dict[str, Number]:
        """The game's numbers, with the knob at this value."""
        return {one.address: one.after("*", value) for one in self.members} or {self.address: value}

    def at(self, index: int) -> Number:
        return self._typed(self.first + self.step * min(max(index, 0), self.last))

    def index(self, value: float) -> int:
        """Of the nearest value that it takes."""
        return min(max(round((value - float(self.first)) / float(self.step)), 0), self.last)

    def spread(self, count: int) -> list[Number]:
        """Up to `count` values, evenly from end to end."""
        count = min(count, self.last + 1)
        return [self.at(round(self.last * k / max(count - 1, 1))) for k in range(count)]

    def distance(self, value: Number) -> float:
        """From today's value, as a share of the range."""
        return abs(value - self.today) / (float(self.step) * self.last)

    def rounder(self, value: Number) -> list[Number]:
        """The values next to this one that are multiples of 5 or 10 units of the step's digit."""
        digit = Decimal(10) ** self.step.adjusted()
        near = [
            to_whole(Decimal(str(value)) / unit) * unit
            for unit in (digit * 10, digit * 5)
            for to_whole in (math.floor, math.ceil)
        ]
        taken = (self._typed(one) for one in near)
        return list(dict.fromkeys(one for one in taken if self.at(self.index(one)) == one != value))

    def info(self) -> KnobInfo:
        info = KnobInfo(
            name=self.name,
            address=self.address,
            level=self.level,
            today=self.today,
            low=self.at(0),
            high=self.at(self.last),
            step=self._typed(self.step),
        )
        if self.members:
            info["members"] = list(self.olds)
        return info

    @classmethod
    def of(cls, info: KnobInfo) -> "Knob":
        low, high, step = (Decimal(str(one)) for one in (info["low"], info["high"], info["step"]))
        last = round((high - low) / step)
        return cls(info["name"], info["address"], info["level"], info["today"], low, step, last)

    def _typed(self, value: Decimal) -> Number:
        return int(value) if isinstance(self.today, int) and value == int(value) else float(value)


def today_of(knobs: Sequence[Knob]) -> Point:
    return tuple(knob.today for knob in knobs)


def moved(point: Point, axis: int, value: Number) -> Point:
    return (*point[:axis], value, *point[axis + 1 :])


def assignments(knobs: Sequence[Knob], point: Point) -> dict[str, Number]:
    """The values of the knobs that change the game, by address."""
    values: dict[str, Number] = {}
    for knob, value in zip(knobs, point, strict=True):
        if value != knob.today and (edits := knob.edits(value)) != knob.olds:
            values |= edits
    return values


def at_ends(knobs: Sequence[Knob]) -> list[dict[str, Number]]:
    """The game's numbers with every knob at its lowest, and at its highest."""
    return [
        {at: new for knob in knobs for at, new in knob.edits(knob.at(end * knob.last)).items()}
        for end in (0, 1)
    ]


def multipliers(settings: Iterable[tuple[Knob, Number]]) -> dict[str, Number]:
    """Those that change the game, by their group's address."""
    return {
        knob.address: value
        for knob, value in settings
        if knob.members and knob.edits(value) != knob.olds
    }
