"""A generator's maps as they stand in a result: their range, and the typical and worst ones."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from balance_lab.lab.faults import replay_command
from balance_lab.lab.lab import Lab
from balance_lab.plan.cells import Cell, CellKey, cell_key
from balance_lab.plan.targets import Target
from balance_lab.runners.maps import BROKEN, ReportedMap
from balance_lab.runners.seeds import run_seeds
from balance_lab.sampling.map_tally import MapTally, SeenMap

Rank: TypeAlias = Literal["typical", "broken", "lowest", "highest"]

TYPICAL, WORST = 3, 3  # pictures of each
GLYPHS = "#!.*"  # by the numbers of `ReportedMap.grid`
# The axes of the expressive range, where the targets name no others.
USUAL_AXES = ("map_path_length", "map_open_share", "map_loops", "map_dead_ends", "map_choke_points")


class MapPicture(TypedDict):
    """One map. Places are `[x, y]` from its top left, which is the game's cell `origin`."""

    rows: list[str]  # `#` a wall, `.` reached, `*` the shortest path, `!` cut off
    origin: list[int]
    start: list[int] | None
    exits: list[list[int]]
    items: list[list[int]]
    fault: str  # why it is broken, or empty
    metrics: dict[str, float]


class MapOrigin(TypedDict):
    """The run that made a map."""

    run: int
    number: int  # among the maps of that run, from 1
    run_seed: str  # `run.seed`: a signed 64-bit number, which many JSON readers would round
    replay: str


class BrokenMap(MapOrigin):
    """A map that cannot be played through."""

    fault: str


class NotableMap(MapOrigin, MapPicture):
    """A map that is worth a look."""

    rank: Rank
    metric: str  # that it is lowest or highest in, or empty


class RangePoint(TypedDict):
    """One sound map, in the expressive range."""

    run: int
    x: float
    y: float


class MapRange(CellKey):
    """The maps of one cell. A cell that met the same maps as an earlier one has no entry."""

    n: int
    broken: int
    broken_maps: list[BrokenMap]  # the first 1,000
    x_metric: str
    y_metric: str
    points: list[RangePoint]  # from the first 1,000 maps
    pictures: list[NotableMap]


def map_picture(one: ReportedMap) -> MapPicture:
    return MapPicture(
        rows=["".join(GLYPHS[tile] for tile in row) for row in one.grid().tolist()],
        origin=list(one.origin),
        start=list(one.start[0]) if one.start else None,
        exits=[list(place) for place in one.exits],
        items=[list(place) for place in one.items],
        fault=one.fault,
        metrics=dict(one.metrics),
    )


def map_ranges(lab: Lab, tallies: Mapping[Cell, MapTally]) -> list[MapRange]:
    """Of runs in the sign-off phase. Styles share their seeds, and so most often their maps."""
    firsts: dict[bytes, Cell] = {}
    for cell, tally in tallies.items():
        if tally.n:
            firsts.setdefault(tally.digest, cell)
    return [_range(lab, cell, tallies[cell]) for cell in firsts.values()]


def _range(lab: Lab, cell: Cell, tally: MapTally) -> MapRange:
    def origin(seen: SeenMap) -> MapOrigin:
        seed = run_seeds(lab.seed, "signoff", cell.level, seen.run, seen.run + 1)[0]
        replay = replay_command(lab, lab.data, cell, "signoff", seen.run)
        return MapOrigin(run=seen.run, number=seen.number, run_seed=str(seed), replay=replay)

    targets = [one for one in lab.plan.targets_for(cell) if one.metric in tally.lowest]
    wanted = dict.fromkeys([*(one.metric for one in targets), *USUAL_AXES])
    x, y, *_ = sorted(wanted, key=lambda name: name == BROKEN or not _varies(tally, name))
    sound = [seen for seen in tally.first if not seen.map.fault]
    worst: dict[tuple[int, int], tuple[Rank, str, SeenMap]] = {}
    for rank, metric, seen in _worst(tally, targets, (x, y)):
        worst.setdefault(seen[:2], (rank, metric, seen))
    notable: list[tuple[Rank, str, SeenMap]] = [("typical", "", one) for one in _typical(sound)]
    return {
        **cell_key(cell),
        "n": tally.n,
        "broken": tally.broken,
        "broken_maps": [{**origin(seen), "fault": seen.map.fault} for seen in tally.first_broken],
        "x_metric": x,
        "y_metric": y,
        "points": [
            RangePoint(run=run, x=one.metrics[x], y=one.metrics[y])
            for run, _, one in sound
            if x in one.metrics and y in one.metrics
        ],
        "pictures": [
            {**origin(seen), **map_picture(seen.map), "rank": rank, "metric": metric}
            for rank, metric, seen in (*notable, *islice(worst.values(), WORST))
        ],
    }


def _varies(tally: MapTally, name: str) -> bool:
    ends = (side[name].map.metrics[name] for side in (tally.lowest, tally.highest) if name in side)
    return len(set(ends)) > 1


def _typical(sound: Sequence[SeenMap]) -> list[SeenMap]:
    """Those nearest to the medians, with each metric in units of its own spread."""
    if not sound:
        return []
    values = np.array([[seen.map.metrics[name] for name in USUAL_AXES] for seen in sound])
    spread = values.std(axis=0)
    away = np.abs(values - np.median(values, axis=0)) / np.where(spread > 1e-12, spread, 1)
    return [sound[at] for at in np.argsort(away.sum(axis=1), kind="stable")[:TYPICAL]]


def _worst(
    tally: MapTally, targets: Sequence[Target], axes: Sequence[str]
) -> Iterator[tuple[Rank, str, SeenMap]]:
    """The broken, then those furthest outside a target's band, then the ends of the range."""
    yield from (("broken", "", seen) for seen in tally.first_broken if seen.map.tiles)
    for target in targets:
        name, (low, high) = target.metric, target.band
        if tally.lowest[name].map.metrics[name] < low:
            yield "lowest", name, tally.lowest[name]
        if tally.highest[name].map.metrics[name] > high:
            yield "highest", name, tally.highest[name]
    for name in axes:
        if _varies(tally, name):
            yield "lowest", name, tally.lowest[name]
            yield "highest", name, tally.highest[name]
