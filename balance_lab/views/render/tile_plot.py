"""A tile map on a terminal: in colour, two rows to a line, or else a character for each tile."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from balance_lab.views.console import plain
from balance_lab.views.tiles import MARKS, TilePicture


def plot(picture: TilePicture, console: Console) -> Iterator[Text]:
    """Its lines, and then its key. A map that is too wide is cut off, and says so."""
    grid = [list(row[: console.width]) for row in picture.rows]
    for x, y, glyph in picture.shown_marks:
        if x < console.width:
            grid[y][x] = glyph
    looks = {**picture.looks, **MARKS}
    has_colour = console.color_system in ("256", "truecolor") and not console.no_color
    if has_colour and not console.options.ascii_only:
        for upper, lower in zip_longest(grid[::2], grid[1::2], fillvalue=list[str]()):
            line = Text()
            for top, bottom in zip_longest(upper, lower):
                under = f" on {looks[bottom].colour}" if bottom else ""
                line.append("▀", looks[top].colour + under)
            yield line
        key = [Text.assemble(("█ ", one.colour), plain(one.name)) for one in picture.key.values()]
    else:
        yield from (plain("".join(row)) for row in grid)
        key = [plain(f"{glyph} {one.name}") for glyph, one in picture.key.items()]
    if picture.width > console.width:
        yield plain(f"These are the first {console.width} of {picture.width} columns.", "dim")
    line = Text()
    for entry in key:
        if line and len(line) + 2 + len(entry) > console.width:
            yield line
            line = Text()
        line = Text.assemble(line, "  " if line else "", entry)
    yield line
