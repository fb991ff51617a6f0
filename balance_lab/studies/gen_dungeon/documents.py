"""The document that `gen-dungeon` prints. Positions are tiles, from the top left."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

from balance_lab.lab.documents import PlayHeader
from balance_lab.stats.verdicts import BandVerdict
from balance_lab.studies.new_file import NewFile

Reason: TypeAlias = Literal[
    "no_layout",
    "too_few_rooms",
    "too_many_rooms",
    "exit_unreachable",
    "path_too_short",
    "path_too_long",
    "too_few_enemies",
    "too_many_enemies",
    "no_fight_on_route",
    "too_hard",
    "too_easy",
    "unconfirmed",
]


class Area(TypedDict):
    """A rectangle of tiles."""

    x: int
    y: int
    width: int
    height: int


class Room(Area):
    """A room, with what it holds."""

    encounter: str | None
    enemies: int
    items: list[str]


class RoomPlayed(TypedDict):
    """How the fight in one room went."""

    room: int
    entered: int  # by this many runs
    won: int
    carry: dict[str, float]  # the mean that the winners leave with


class RouteCell(TypedDict):
    """The whole route, as one style on one input played it."""

    style: str
    input_model: str
    n: int
    timed_out: int
    win_rate: float
    win_rate_ci_low: float
    win_rate_ci_high: float
    band: list[float]
    verdict: BandVerdict
    rooms: list[RoomPlayed]  # those with a fight, in the order of the route


class Dungeon(TypedDict):
    """A confirmed dungeon."""

    attempt: int  # counted from 0
    width: int
    height: int
    rooms: list[Room]
    corridors: list[Area]  # straight, and one tile wide
    start_room: int
    exit_room: int
    route: list[int]  # the rooms that the shortest way enters, in order
    path: list[list[int]]  # its tiles, each [x, y]
    path_length: int
    enemies: int
    items: int
    cells: list[RouteCell]
    layout: NotRequired[str]  # the kind of map, where the add-on made it
    explored: NotRequired[list[int]]  # every room in the order of play, which is otherwise `route`
    items_used: NotRequired[bool]  # whether they were handed to the fights


class Rejection(TypedDict):
    """The candidates that failed for one reason."""

    reason: Reason
    count: int


class GenDungeonResult(PlayHeader):
    """What `gen-dungeon` returns."""

    name: str
    generator_version: int
    dungeon_seed: str
    session_id: str
    loadout_id: str
    confirmed: bool
    attempts: int
    rejection_rate: float
    rejections: list[Rejection]
    dungeon: Dungeon | None  # None, like `file`, unless it was confirmed
    defaults_used: list[str]
    file: NewFile | None
    written: bool
