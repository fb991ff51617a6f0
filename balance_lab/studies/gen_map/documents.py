"""The document that `gen-map` prints. A cell is `[x, y]`, from the top left."""

from typing import TypedDict

from balance_lab.lab.documents import GameHeader
from balance_lab.studies.new_file import NewFile


class TileKind(TypedDict):
    """One kind of tile."""

    name: str
    glyph: str
    walkable: bool
    colour: str  # #rrggbb


class Thing(TypedDict):
    """An item or an enemy."""

    name: str
    cell: list[int]
    stats: dict[str, float]


class MadeMap(TypedDict):
    """A map, as the add-on made it."""

    generator_version: int
    attempt: int  # counted from 0
    walkable: list[str]  # by row: `.` where one can walk, and `#` elsewhere
    tiles: list[str]  # by row: the glyphs of the palette
    palette: list[TileKind]
    start: list[int]
    exits: list[list[int]]
    areas: list[list[int]]  # rooms or plots, each [x, y, width, height]
    items: list[Thing]
    enemies: list[Thing]
    metrics: dict[str, float]  # those of `run.map`


class FailedAttempts(TypedDict):
    """The attempts that failed for one reason, or missed one budget."""

    reason: str
    count: int


class GenMapResult(GameHeader, MadeMap):
    """What `gen-map` returns."""

    kind: str
    map_seed: str
    settings: str | None
    fields: dict[str, bool | int | float]
    rejections: list[FailedAttempts]
    file: NewFile | None  # with --write
    written: bool
