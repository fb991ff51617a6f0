"""Rooms and corridors by binary space partition, and the way through them."""

from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

from balance_lab.formulas.runtime.rng import Generator, randi_range

Tile: TypeAlias = tuple[int, int]

WALL = 1  # tiles that a room leaves free on each side of its share of the map


class Rect(NamedTuple):
    """A rectangle of tiles."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> Tile:
        return self.x + self.width // 2, self.y + self.height // 2

    def tiles(self) -> Iterator[Tile]:
        return product(range(self.x, self.x + self.width), range(self.y, self.y + self.height))

    def holds(self, other: "Rect") -> bool:
        return 0 <= other.x - self.x < self.width and 0 <= other.y - self.y < self.height


@dataclass(frozen=True)
class Layout:
    """The floor of a dungeon."""

    rooms: list[Rect]
    corridors: list[Rect]

    @cached_property
    def floor(self) -> set[Tile]:
        return {tile for area in (*self.rooms, *self.corridors) for tile in area.tiles()}

    def entered(self, path: Iterable[Tile]) -> list[int]:
        """The rooms that a path enters, in order."""
        room_at = {tile: index for index, room in enumerate(self.rooms) for tile in room.tiles()}
        return list(dict.fromkeys(room_at[tile] for tile in path if tile in room_at))


@dataclass(frozen=True)
class MainPath:
    """The way from the start room to the exit."""

    path: list[Tile]
    route: list[int]  # the rooms that the path enters, with the start first and the exit last


def lay_out(rng: Generator, size: Sequence[int], room_size: Sequence[int], rooms: int) -> Layout:
    """It has fewer rooms than asked where the map cannot be cut further."""
    least = room_size[0] + 2 * WALL
    leaves = [Rect(0, 0, size[0], size[1])]
    cuts: list[tuple[Rect, Rect]] = []
    while len(leaves) < rooms:
        roomy = [leaf for leaf in leaves if max(leaf.width, leaf.height) >= 2 * least]
        if not roomy:
            break
        largest = max(roomy, key=lambda leaf: leaf.width * leaf.height)
        cuts.append(_cut(rng, largest, least))
        leaves.remove(largest)
        leaves += cuts[-1]
    placed = [_room_in(rng, leaf, room_size) for leaf in sorted(leaves)]
    return Layout(placed, [part for cut in cuts for part in _join(rng, placed, *cut)])


def find_main_path(layout: Layout, start: int) -> MainPath | None:
    """The shortest walk to the furthest room. None if any room cannot be reached."""
    came_from = _flood(layout.floor, layout.rooms[start].centre)
    centres = {room.centre for room in layout.rooms}
    reached = [tile for tile in came_from if tile in centres]
    if len(reached) < len(centres):
        return None
    path = _path_to(reached[-1], came_from)
    return MainPath(path, layout.entered(path))


def explore(layout: Layout, main_path: MainPath) -> list[int]:
    """Every room, as first entered on a walk that always heads for the nearest new one.

    It leaves the exit's room for last, unless the way to another leads through it.
    """
    start, end = main_path.route[0], main_path.route[-1]
    here, seen = layout.rooms[start].centre, {start: None}
    while unseen := {
        room.centre for number, room in enumerate(layout.rooms) if number not in (end, *seen)
    }:
        came_from = _flood(layout.floor, here)
        here = next(tile for tile in came_from if tile in unseen)
        seen |= dict.fromkeys(layout.entered(_path_to(here, came_from)))
    return list(seen | {end: None})


def _flood(floor: Container[Tile], first: Tile) -> dict[Tile, Tile | None]:
    """The tile before each one that can be reached, nearest first."""
    came_from: dict[Tile, Tile | None] = {first: None}
    queue = deque([first])
    while queue:
        x, y = here = queue.popleft()
        for tile in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            if tile in floor and tile not in came_from:
                came_from[tile] = here
                queue.append(tile)
    return came_from


def _path_to(last: Tile, came_from: Mapping[Tile, Tile | None]) -> list[Tile]:
    path = [last]
    while (before := came_from[path[-1]]) is not None:
        path.append(before)
    return path[::-1]


def _cut(rng: Generator, leaf: Rect, least: int) -> tuple[Rect, Rect]:
    x, y, width, height = leaf
    at = randi_range(rng, least, max(width, height) - least)
    if width >= height:
        return Rect(x, y, at, height), Rect(x + at, y, width - at, height)
    return Rect(x, y, width, at), Rect(x, y + at, width, height - at)


def _room_in(rng: Generator, leaf: Rect, room_size: Sequence[int]) -> Rect:
    least, most = room_size
    width = randi_range(rng, least, min(most, leaf.width - 2 * WALL))
    height = randi_range(rng, least, min(most, leaf.height - 2 * WALL))
    x = randi_range(rng, leaf.x + WALL, leaf.x + leaf.width - WALL - width)
    y = randi_range(rng, leaf.y + WALL, leaf.y + leaf.height - WALL - height)
    return Rect(x, y, width, height)


def _join(rng: Generator, rooms: Sequence[Rect], first: Rect, second: Rect) -> list[Rect]:
    """A corridor with one bend at most, between the nearest rooms of a cut's two sides."""
    sides = [[room.centre for room in rooms if side.holds(room)] for side in (first, second)]
    pairs = {(a, b): abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in product(*sides)}
    a, b = min(pairs, key=pairs.__getitem__)
    bend = (a[0], b[1]) if randi_range(rng, 0, 1) else (b[0], a[1])
    return [
        Rect(min(x, bend[0]), min(y, bend[1]), abs(x - bend[0]) + 1, abs(y - bend[1]) + 1)
        for x, y in (a, b)
        if (x, y) != bend
    ]
