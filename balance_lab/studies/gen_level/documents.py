"""The document that `gen-level` prints."""

from typing import Literal, TypedDict

from balance_lab.gamedata.value import Scalar
from balance_lab.lab.documents import PlayHeader
from balance_lab.studies.new_file import NewFile
from balance_lab.studies.tune.documents import Confirmation, Miss


class FittedField(TypedDict):
    """One field of the new row, and the curve that it was put on."""

    path: str  # inside the row
    series: list[float | None]  # its value in each of `rows`
    # "kept": there is no trend, so it is as in the template. "midway": none, between two rows.
    curve: Literal["linear", "exponential", "midway", "kept", "given"]
    proposed: Scalar
    value: Scalar  # after tuning


class Attempt(TypedDict):
    """One search for values that meet the bands."""

    knobs: list[str]
    runs: int
    confirmed: bool


class GenLevelResult(PlayHeader):
    """What `gen-level` returns."""

    generator_version: int
    catalog: str
    id: str
    rows: list[str]  # in the order that the curves follow
    position: float  # of the new row among them, counted from 0
    template: str  # the row that all else is copied from
    played_levels: list[str]
    fields: list[FittedField]  # those that vary between rows, were given, or were tuned
    attempts: list[Attempt]
    confirmed: bool
    confirmation: Confirmation | None  # this and `misses` are of the last attempt
    misses: list[Miss]
    notes: list[str]
    defaults_used: list[str]
    file: NewFile | None  # its own or its table's. None unless it was confirmed and can be added
    written: bool
