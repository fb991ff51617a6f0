"""A map that a run reported with `run.map`, as `harness/map_measure.gd` measured it."""

import base64
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

BROKEN = "map_broken"
DIFFERENCE = "map_difference"


@dataclass(frozen=True)
class ReportedMap:
    """One map. Places are `[x, y]` from its top left, which is the game's cell `origin`."""

    metrics: Mapping[str, float]
    fault: str  # why it is broken, if it is
    width: int
    tiles: str  # packed. Empty where the generator gave no map
    origin: Sequence[int]
    start: Sequence[Sequence[int]]  # one place, or none
    exits: Sequence[Sequence[int]]
    items: Sequence[Sequence[int]]

    def grid(self) -> NDArray[np.uint8]:
        """By row: 0 for a wall, 1 where cut off, 2 where reached and 3 on the shortest path."""
        if not self.tiles:
            return np.zeros((0, 0), np.uint8)
        ringed = np.frombuffer(zlib.decompress(base64.b64decode(self.tiles)), np.uint8)
        return ringed.reshape(-1, self.width + 2)[1:-1, 1:-1]

    def difference(self, other: "ReportedMap") -> float:
        """Jaccard's distance between their open ground, with the top left corners together."""
        first, second = self.grid() > 0, other.grid() > 0
        shared = tuple(map(slice, np.minimum(first.shape, second.shape)))
        both = np.count_nonzero(first[shared] & second[shared])
        either = np.count_nonzero(first) + np.count_nonzero(second) - both
        return float(1 - both / either) if either else 0.0


def run_metrics(maps: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """From those of each of a run's maps: their means, but a run is broken if any map is."""
    names = sorted({name for one in maps for name in one})
    means = {name: fmean(one[name] for one in maps if name in one) for name in names}
    return means | {BROKEN: float(means[BROKEN] > 0)}
