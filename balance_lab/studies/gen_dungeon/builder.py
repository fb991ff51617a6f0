"""Makes one candidate dungeon from a seed: laid out, filled, and held to its budgets.

Saved dungeons name VERSION beside their seed. Raise it whenever a seed would give another dungeon.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from balance_lab.formulas.runtime.rng import Generator, randi, randi_range
from balance_lab.gamedata.data import GameData
from balance_lab.gamedata.value import Branch, Tree, Value
from balance_lab.gamedata.weighted_table import Entry, is_guaranteed, read_weighted
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.runners.seeds import mix, name_key, stream_seed
from balance_lab.studies.gen_dungeon.documents import Reason
from balance_lab.studies.gen_dungeon.layout import (
    Layout,
    MainPath,
    explore,
    find_main_path,
    lay_out,
)
from balance_lab.studies.gen_dungeon.map_layout import MapLayouts

VERSION = 1


@dataclass(frozen=True)
class TableRow:
    """A row of one of the game's tables."""

    name: str  # its id in a catalog, if it has one
    file: str  # empty unless it is a resource with a file of its own
    weight: float
    enemies: int
    guaranteed: bool


class Fight(NamedTuple):
    """One fight of a route."""

    room: int
    encounter: str
    found: tuple[str, ...]  # the items picked up since the fight before, where they are played


@dataclass(frozen=True)
class Candidate:
    """A dungeon that keeps to its budgets, and has not been played yet."""

    attempt: int
    size: Sequence[int]
    layout: Layout
    main_path: MainPath
    encounters: list[TableRow | None]  # by room
    items: list[tuple[int, TableRow]]  # each with its room
    played: list[int]  # the rooms that the party enters, in order
    uses_items: bool

    @property
    def enemies(self) -> int:
        return sum(row.enemies for row in self.encounters if row)

    @property
    def fights(self) -> list[Fight]:
        """A room's items are picked up after its fight."""
        fights, found = [], list[str]()
        for room in self.played:
            if row := self.encounters[room]:
                fights.append(Fight(room, row.name, tuple(found)))
                found = []
            found += [item.name for at, item in self.items if at == room and self.uses_items]
        return fights


class DungeonBuilder:
    """The maker of the candidates of one kind and seed."""

    def __init__(self, data: GameData, kind: DungeonKind, seed: str) -> None:
        self.kind, self.seed = kind, seed
        self.encounters = _read_table(data, kind, "encounters", kind.encounters)
        self.loot = _read_table(data, kind, "loot", kind.loot) if kind.loot else []

    @property
    def tables(self) -> tuple[list[TableRow], list[TableRow]]:
        """All that it has read of the game."""
        return self.encounters, self.loot

    def candidate(self, attempt: int, maps: MapLayouts | None = None) -> Candidate | Reason:
        kind = self.kind
        # A stream for each purpose, so that a change to one table leaves the rest as it was.
        shape, foes, loot = (
            Generator(stream_seed(mix(name_key(self.seed), attempt), purpose))
            for purpose in ("layout", "encounters", "loot")
        )
        size = kind.size
        if maps is None:
            layout = lay_out(shape, size, kind.room_size, randi_range(shape, *kind.rooms))
        elif generated := maps.make(f"{self.seed}/{attempt}", shape):
            layout, size = generated
        else:
            return "no_layout"
        rooms = len(layout.rooms)
        if not kind.rooms[0] <= rooms <= kind.rooms[1]:
            return "too_few_rooms" if rooms < kind.rooms[0] else "too_many_rooms"
        main_path = find_main_path(layout, randi_range(shape, 0, rooms - 1))
        if main_path is None:
            return "exit_unreachable"
        steps = len(main_path.path) - 1
        if not kind.path_length[0] <= steps <= kind.path_length[1]:
            return "path_too_short" if steps < kind.path_length[0] else "path_too_long"

        others = [room for room in range(rooms) if room != main_path.route[0]]
        encounters: list[TableRow | None] = [None] * rooms
        for room in others:
            if _share(foes) < kind.fights:
                encounters[room] = _draw(foes, self.encounters)
        found = [row for row in self.loot if row.guaranteed]
        count = randi_range(loot, *kind.items) if self.loot else 0
        found += [_draw(loot, self.loot) for _ in range(count - len(found))]
        items = [(others[randi_range(loot, 0, len(others) - 1)], row) for row in found]
        items.sort(key=lambda one: one[0])
        played = explore(layout, main_path) if kind.route == "explore" else main_path.route
        uses_items = kind.item_input is not None
        made = Candidate(attempt, size, layout, main_path, encounters, items, played, uses_items)
        if not kind.enemies[0] <= made.enemies <= kind.enemies[1]:
            return "too_few_enemies" if made.enemies < kind.enemies[0] else "too_many_enemies"
        return made if made.fights else "no_fight_on_route"


def _share(rng: Generator) -> float:
    return randi(rng) / 2**32


def _draw(rng: Generator, rows: Sequence[TableRow]) -> TableRow:
    totals = list(accumulate(row.weight for row in rows))
    return rows[bisect_right(totals, _share(rng) * totals[-1])]


def _read_table(data: GameData, kind: DungeonKind, key: str, source: str) -> list[TableRow]:
    listed = {
        row.identity or row.address: (name, row)
        for rows in data.catalogs.values()
        for name, row in rows.items()
    }
    with kind.place(key).blamed():
        rows = [_table_row(entry, listed) for entry in read_weighted(data, source, kind.weight)]
    always = sum(row.guaranteed for row in rows)
    if always > (kind.items[1] if key == "loot" else 0):
        message = f"{source} has {always} guaranteed rows, more than a dungeon has places for"
        raise kind.place(key).error(message)
    return rows


def _table_row(entry: Entry, listed: dict[str, tuple[str, Branch]]) -> TableRow:
    row, name, file, enemies = entry.row, entry.key, "", 1
    if isinstance(row, Branch):
        # A row such as {item, weight} stands for the one resource that it refers to.
        inner = [one for one in row.children.values() if _file_of(one).endswith(".tres")]
        if not _file_of(row) and (row.identity or row.address) not in listed and len(inner) == 1:
            row = inner[0]
    if isinstance(row, Branch):
        file = _file_of(row)
        name = PurePosixPath(file).stem if file else _own_name(row, name)
        name, row = listed.get(row.identity or row.address, (name, row))
        if isinstance(members := row.children.get("enemies"), Branch):
            enemies = _head_count(members)
        elif isinstance(members, Value) and isinstance(members.value, int | float):
            enemies = int(members.value)
    return TableRow(name, file, entry.weight, enemies, is_guaranteed(entry.row))


def _head_count(members: Branch) -> int:
    """A list of enemies, or how many there are of each, as in {"rat": 3}."""
    counts = [one.value if isinstance(one, Value) else None for one in members.children.values()]
    numbers = [int(count) for count in counts if isinstance(count, int | float)]
    is_tally = members.kind == "dictionary" and len(numbers) == len(counts)
    return sum(numbers) if is_tally else len(counts)


def _file_of(tree: Tree) -> str:
    return tree.identity if isinstance(tree, Branch) and "::" not in tree.identity else ""


def _own_name(row: Branch, key: str) -> str:
    """The key, unless that is only an index and the row has some text to go by."""
    parts = [row.children.get("id"), *row.children.values()] if key.isdigit() else []
    texts = (part.value for part in parts if isinstance(part, Value))
    return next((text for text in texts if isinstance(text, str) and text), key)
