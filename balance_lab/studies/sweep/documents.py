"""The document that `sweep` prints. A null is an open end, or a figure not known."""

from typing import Literal, NotRequired, TypedDict

from balance_lab.lab.documents import PlayHeader
from balance_lab.sampling.documents import Reading, Series
from balance_lab.sampling.judging import Verdict
from balance_lab.sampling.unfinished import Trouble
from balance_lab.stats.verdicts import Rule
from balance_lab.studies.knobs.knob import KnobInfo, Number


class SweepPoint(TypedDict):
    """The readings at one value of each knob."""

    values: list[Number]  # in the order of the knobs
    verdict: Verdict | None  # against the hard targets
    soft_misses: int
    readings: list[Reading]


class Shift(TypedDict):
    """A paired difference in one series."""

    difference: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float


class Probe(TypedDict):
    """One knob a little under and a little over today's value, with the others at today's."""

    knob: str
    low: Number
    high: Number
    dead: bool  # no run differed from today's, at any value tried
    shifts: list[Shift]  # high minus low
    # Each is there if today's value lies between the two, and is not that one.
    shifts_up: NotRequired[list[Shift]]  # high minus today
    shifts_down: NotRequired[list[Shift]]  # today minus low


class SweepResult(PlayHeader):
    """The same subjects at many values of some knobs."""

    method: Literal["grid", "random", "lhs"]
    runs: int
    verdict_rule: Rule
    knobs: list[KnobInfo]
    series: list[Series]
    today: SweepPoint
    points: list[SweepPoint]
    # With several knobs, each is also moved alone, for its recommended range.
    axis_points: list[SweepPoint]
    probes: list[Probe]
    unfinished: list[Trouble]
