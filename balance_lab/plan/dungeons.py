"""The plan's [dungeon.NAME] sections: the tables and budgets of a kind of dungeon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from balance_lab.gamedata.extraction import Place
from balance_lab.gamedata.weighted_table import WEIGHT
from balance_lab.plan.document import Document

MAP_KINDS = ("rooms", "cave", "terrain", "wfc", "roads")  # of the add-on
_RANGES = ("room_size", "rooms", "enemies", "items", "path_length")


@dataclass(frozen=True)
class DungeonKind:
    """One [dungeon.NAME]."""

    name: str
    document: Document
    encounters: str
    level: str | int | None = None
    loadout: str | None = None
    encounter_input: str = "encounter"
    loot: str | None = None
    weight: str | int = WEIGHT
    script: str | None = None
    folder: str = "dungeons"
    size: Sequence[int] = (48, 32)
    room_size: Sequence[int] = (4, 10)
    rooms: Sequence[int] = (6, 10)
    enemies: Sequence[int] = (1, 10_000)
    items: Sequence[int] = (2, 4)
    path_length: Sequence[int] = (0, 262_144)
    fights: float = 0.6
    win_rate: Mapping[str, Sequence[float]] = field(default_factory=dict)
    attempts: int = 200
    layout: str | None = None  # one of MAP_KINDS
    layout_settings: str | None = None
    route: str = "shortest"  # or "explore"
    item_input: str | None = None

    def place(self, *key: str) -> Place:
        return self.document.place("dungeon", self.name, *key)


def read_dungeons(document: Document) -> dict[str, DungeonKind]:
    kinds = {}
    for name, table in document.section("dungeon").items():
        kind = kinds[name] = DungeonKind(name, document, **table)
        ranges: dict[tuple[str, ...], Sequence[float]] = {(k,): getattr(kind, k) for k in _RANGES}
        ranges |= {("win_rate", style): band for style, band in kind.win_rate.items()}
        for key, (low, high) in ranges.items():
            if low > high:
                raise kind.place(*key).error(f"{'.'.join(key)} is [least, most], least first")
        for own in ("items", "item_input"):
            if own in table and not kind.loot:
                raise kind.place(own).error(f"'{own}' needs a table to draw from, in 'loot'")
        if kind.layout_settings:
            if not kind.layout:
                raise kind.place("layout_settings").error("say their kind of map, in 'layout'")
            for own in ("size", "room_size") if kind.layout == "rooms" else ("size",):
                if own in table:
                    raise kind.place(own).error(f"'{own}' is left to {kind.layout_settings}")
        if kind.room_size[0] + 2 > min(kind.size):
            raise kind.place("room_size").error("the smallest room and its walls exceed the map")
    return kinds
