"""The block that is a picture of a tile map, and its geometry."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from balance_lab.views.blocks import Block, Inline


class Look(NamedTuple):
    """How one kind of tile is drawn."""

    name: str  # in the key, which leaves out a look that has none
    colour: str  # #rrggbb
    walkable: bool
    ornament: str = ""  # a key of ORNAMENTS


class Mark(NamedTuple):
    """Something that stands on a tile."""

    x: int
    y: int
    glyph: str  # a key of MARKS


class Stroke(NamedTuple):
    """An SVG path that is drawn with a round pen. Lengths are in tiles."""

    path: str
    colour: str
    width: float


MARKS = {
    "e": Look("enemy", "#d7263d", True),
    "$": Look("item", "#ffc914", True),
    "X": Look("exit", "#8e3bd1", True),
    "S": Look("start", "#0b62a8", True),
}
# Each is some strokes from a tile's centre. Their colours are shades, which suit any tile.
ORNAMENTS = {
    "tree": (
        Stroke("m.1 .14h0", "#00000055", 1.05),
        Stroke("h0", "#2f6b35", 1.05),
        Stroke("m-.14-.14h0", "#ffffff26", 0.5),
    ),
    "peak": (Stroke("m-.36 .28l.36-.6.36.6", "#00000055", 0.13),),
    "wave": (Stroke("m-.3 0q.15-.2.3 0t.3 0", "#ffffff40", 0.09),),
    "tuft": (Stroke("m-.2-.12l.12.28m.28-.28l-.12.28", "#00000033", 0.09),),
    "furrow": (Stroke("m-.5-.25h1m-1 .5h1", "#00000030", 0.12),),
    "slab": (Stroke("m-.5 .5h1v-1", "#00000017", 0.07),),
    "find": (Stroke("h0", "#00000099", 0.62), Stroke("h0", "#ffe27a", 0.44)),
}


@dataclass
class TilePicture(Block):
    """A tile map. Each character of its rows is a key of `looks`."""

    title: str
    rows: Sequence[str]
    looks: Mapping[str, Look]
    marks: Sequence[Mark] = ()
    caption: Inline = ""

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @cached_property
    def shown_marks(self) -> list[Mark]:
        """Those on the map, with the start on top."""
        inside = (m for m in self.marks if 0 <= m.x < self.width and 0 <= m.y < self.height)
        return sorted(inside, key=lambda mark: list(MARKS).index(mark.glyph))

    @property
    def mark_looks(self) -> Mapping[str, Look]:
        return MARKS

    @property
    def key(self) -> dict[str, Look]:
        used = {*"".join(self.rows), *(mark.glyph for mark in self.shown_marks)}
        return {at: one for at, one in {**self.looks, **MARKS}.items() if at in used and one.name}

    @cached_property
    def _runs(self) -> dict[str, list[tuple[int, int, int]]]:
        """By glyph, the x, y and length of each run of it along a row."""
        runs: dict[str, list[tuple[int, int, int]]] = {}
        for y, row in enumerate(self.rows):
            for glyph, x, length in _runs_in(row):
                runs.setdefault(str(glyph), []).append((x, y, length))
        return runs

    @property
    def fills(self) -> Iterator[tuple[str, str]]:
        """A colour and a path for each kind of tile."""
        for glyph, runs in self._runs.items():
            yield self.looks[glyph].colour, "".join(f"M{x} {y}h{n}v1h-{n}z" for x, y, n in runs)

    @property
    def strokes(self) -> Iterator[Stroke]:
        """The edge of the open ground, and then the ornaments."""
        # A tree has a shape of its own, which a square around it would spoil.
        looks = self.looks
        rows = [
            [looks[at].walkable or looks[at].ornament == "tree" for at in row] for row in self.rows
        ]
        across = (f"M{at} {line}h{length}" for line, at, length in _edges(rows))
        down = (f"M{line} {at}v{n}" for line, at, n in _edges(list(zip(*rows, strict=True))))
        yield Stroke("".join([*across, *down]), "#00000070", 0.16)
        for glyph, runs in self._runs.items():
            for stroke in ORNAMENTS.get(looks[glyph].ornament, ()):
                centres = (f"M{x + at}.5 {y}.5" for x, y, length in runs for at in range(length))
                yield stroke._replace(path="".join(centre + stroke.path for centre in centres))


def _runs_in(values: Sequence[object]) -> Iterator[tuple[object, int, int]]:
    start = 0
    for value, run in groupby(values):
        yield value, start, (length := len(list(run)))
        start += length


def _edges(lines: Sequence[Sequence[bool]]) -> Iterator[tuple[int, int, int]]:
    """Where a line differs from the one before: its number, and the start and length of that."""
    for number in range(1, len(lines)):
        differs = [a != b for a, b in zip(lines[number - 1], lines[number], strict=True)]
        yield from ((number, at, length) for is_edge, at, length in _runs_in(differs) if is_edge)
