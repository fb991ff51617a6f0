"""The maps of one cell's runs, in bounded memory: the first, the broken and the extreme."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from balance_lab.runners.maps import ReportedMap

KEPT = 1000  # of the first maps, and of the broken ones


class SeenMap(NamedTuple):
    """A map, with where it came from."""

    run: int
    number: int  # among the maps of its run, from 1
    map: ReportedMap


class MapTally:
    """What is kept of a cell's maps."""

    def __init__(self) -> None:
        self.n = self.broken = 0
        self.first: list[SeenMap] = []
        self.first_broken: list[SeenMap] = []
        self.lowest: dict[str, SeenMap] = {}  # by metric, among the sound maps
        self.highest: dict[str, SeenMap] = {}
        self.digest = b""  # equal for two cells that met the same maps

    def add(self, maps: Mapping[int, Sequence[ReportedMap]], first_run: int) -> None:
        for row in sorted(maps):
            for number, one in enumerate(maps[row], 1):
                self._add(SeenMap(first_run + row, number, one))

    def _add(self, seen: SeenMap) -> None:
        self.n += 1
        self.digest = hashlib.sha256(self.digest + repr(seen).encode()).digest()
        if len(self.first) < KEPT:
            self.first.append(seen)
        if seen.map.fault:
            self.broken += 1
            if len(self.first_broken) < KEPT:
                self.first_broken.append(seen)
            return
        for name, value in seen.map.metrics.items():
            if value < self.lowest.setdefault(name, seen).map.metrics[name]:
                self.lowest[name] = seen
            if value > self.highest.setdefault(name, seen).map.metrics[name]:
                self.highest[name] = seen
