"""A map from the add-on of generators, as a dungeon's rooms and corridors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from balance_lab.errors import BalanceLabError
from balance_lab.formulas.runtime.rng import Generator, randi_range
from balance_lab.lab.lab import Lab
from balance_lab.plan.dungeons import DungeonKind
from balance_lab.studies.gen_dungeon.layout import Layout, Rect
from balance_lab.studies.gen_map.maker import MapMaker, map_maker


class MapLayouts:
    """The source of one kind of dungeon's layouts."""

    def __init__(self, maker: MapMaker, kind: DungeonKind) -> None:
        self._maker, self._kind = maker, kind
        self._has_worked = False

    def make(self, seed: str, rng: Generator) -> tuple[Layout, Sequence[int]] | None:
        """With its size. None if the generator gave up. Where it has no rooms, clearings serve."""
        kind = self._kind
        with kind.place("layout").blamed():
            made = self._maker.make(seed)
            if made.map is None:
                if not self._has_worked:  # most likely no seed will
                    raise BalanceLabError(made.error, file=self._maker.settings or None)
                return None
        self._has_worked = True
        floor = np.array([[tile == "." for tile in row] for row in made.map["walkable"]])
        if kind.layout == "rooms":
            rooms = [Rect(*area) for area in made.map["areas"]]
        else:
            rooms = _clearings(rng, floor, kind.room_size, randi_range(rng, *kind.rooms))
        for room in rooms:
            floor[_slices(room)] = False
        return Layout(sorted(rooms), list(_runs(floor))), floor.shape[::-1]


@contextmanager
def map_layouts(lab: Lab, kind: DungeonKind) -> Iterator[MapLayouts | None]:
    """None for a dungeon with no `layout`."""
    if kind.layout is None:
        yield None
        return
    fields: dict[str, Any] = {}
    if not kind.layout_settings:
        fields = {"width": kind.size[0], "height": kind.size[1]}
        for name in ("room_size", "rooms") if kind.layout == "rooms" else ():
            fields[f"{name}_min"], fields[f"{name}_max"] = getattr(kind, name)
    with map_maker(lab, kind.layout, kind.layout_settings, fields) as maker:
        yield MapLayouts(maker, kind)


def _clearings(
    rng: Generator, floor: NDArray[np.bool_], room_size: Sequence[int], wanted: int
) -> list[Rect]:
    """Open rectangles that do not touch, each as far as can be from those before."""
    least, most = room_size
    free, rooms = floor.copy(), list[Rect]()
    while len(rooms) < wanted and least <= min(free.shape):
        corners = np.argwhere(sliding_window_view(free, (least, least)).all(axis=(2, 3)))[:, ::-1]
        if not len(corners):
            break
        if rooms:
            away = np.min([((corners - room[:2]) ** 2).sum(axis=1) for room in rooms], axis=0)
            x, y = corners[away.argmax()].tolist()
        else:
            x, y = corners[randi_range(rng, 0, len(corners) - 1)].tolist()
        rooms.append(room := _grown(Rect(x, y, least, least), free, randi_range(rng, least, most)))
        free[_slices(Rect(room.x - 1, room.y - 1, room.width + 2, room.height + 2))] = False
    return rooms


def _grown(room: Rect, free: NDArray[np.bool_], most: int) -> Rect:
    for step in [(0, 0, 1, 0), (0, 0, 0, 1), (-1, 0, 1, 0), (0, -1, 0, 1)] * (most - room.width):
        wider = Rect(*(value + more for value, more in zip(room, step, strict=True)))
        is_open = np.count_nonzero(free[_slices(wider)]) == wider.width * wider.height
        room = wider if is_open and max(wider.width, wider.height) <= most else room
    return room


def _slices(rect: Rect) -> tuple[slice, slice]:
    return slice(max(rect.y, 0), rect.y + rect.height), slice(max(rect.x, 0), rect.x + rect.width)


def _runs(floor: NDArray[np.bool_]) -> Iterator[Rect]:
    for y, row in enumerate(floor.tolist()):
        for is_floor, run in groupby(range(len(row)), row.__getitem__):
            if is_floor:
                first, *rest = run
                yield Rect(first, y, 1 + len(rest), 1)
