"""A view on a terminal: short, and readable at 80 columns."""

from collections.abc import Iterable, Iterator

from rich.console import Console

from balance_lab.format import Fields
from balance_lab.views.blocks import (
    Block,
    Code,
    Either,
    Fold,
    Heading,
    Inline,
    Listing,
    Prose,
    Style,
    Styled,
    Table,
    View,
    capped,
    parts_of,
    plain_text,
)
from balance_lab.views.charts import Cards, Chart, Density, Map, Strips, VerdictTable
from balance_lab.views.console import plain, styled
from balance_lab.views.render import line_plot, terminal_tables, tile_plot
from balance_lab.views.tiles import TilePicture

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_view(view: View, console: Console) -> None:
    head = [Prose(Styled(f"What if {line}", "code")) for line in view.what_if]
    if view.title:
        origin = f" ({view.provenance})" if view.provenance else ""
        head.insert(0, Prose([view.title, Styled(origin, "note")], "plain"))
    body = [block for blocks in view.sections.values() for block in blocks]
    limits = [Prose(view.limits, "note")] if view.assumes_players else []
    parts = ([*head, *body], view.proposal, view.caveats, [*view.conclusion, *limits])
    for index, blocks in enumerate(filter(None, (list(_shown(part)) for part in parts))):
        previous = None
        for block in blocks:
            # A table keeps its notes.
            if not (previous and _is_wide(previous) and _is_note(block)):
                console.line(_starts_apart(block, previous) if previous else bool(index))
                previous = block
            _print(block, console)


def _shown(blocks: Iterable[Block]) -> Iterator[Block]:
    """Unfolded, and without what is empty or cannot be drawn here."""
    for block in blocks:
        match block:
            case Either():
                yield from _shown(block.brief)
            case Fold():
                yield from _shown([Heading(block.title, block.badge), *block.blocks])
            case Cards() | Listing(lines=[]) | Table(rows=[]) | Strips(rows=[]):
                pass
            case _:
                yield block


def _is_wide(block: Block) -> bool:
    is_diff = isinstance(block, Code) and block.is_diff
    return is_diff or isinstance(block, Table | Strips | VerdictTable | Map | Chart | TilePicture)


def _is_note(block: Block) -> bool:
    return isinstance(block, Prose) and block.style == "note"


def _starts_apart(block: Block, previous: Block) -> bool:
    """A blank line goes before a heading, and around a table that has none."""
    is_by_table = _is_wide(block) or _is_wide(previous)
    return isinstance(block, Heading) or (is_by_table and not isinstance(previous, Heading))


def _print(block: Block, console: Console) -> None:
    match block:
        case Prose():
            _print_line(block.text, console, block.style)
        case Heading():
            _print_line([block.text, [": ", block.badge] if block.badge else ""], console, "plain")
        case Listing():
            for line in capped(block.lines, block.most):
                _print_line(line, console, indent="  ", verbatim=block.verbatim)
        case Code():
            for text in block.text.replace("\r\n", "\n").removesuffix("\n").split("\n"):
                style = _DIFF_STYLES.get(text[:1], "") if block.is_diff else "cyan"
                console.print(plain(text if block.is_diff else f"  {text}", style), soft_wrap=True)
        case Table():
            terminal_tables.print_table(block, console)
        case Strips():
            terminal_tables.print_strips(block, console)
        case VerdictTable():
            terminal_tables.print_verdicts(block, console)
        case TilePicture():
            _print_line(block.title, console, "plain")
            for tiles in tile_plot.plot(block, console):
                console.print(tiles, soft_wrap=True)
            if plain_text(block.caption):
                _print_line(block.caption, console)
        case Chart():
            if isinstance(block, Density):
                _print_line(block.title, console, "plain")
            for row in line_plot.plot(block, console.width):
                console.print(plain(row), soft_wrap=True)
        case Map():
            _print_map(block.dungeon, console)
        case _:
            raise TypeError(f"a terminal cannot draw {block.kind}")


def _print_line(
    line: Inline, console: Console, style: Style = "body", indent: str = "", verbatim: bool = False
) -> None:
    """A line with an address or a command in it is never folded, so that it can be copied."""
    text = styled(line, console, style)
    if verbatim or any(part.style == "code" for part in parts_of(line)):
        pieces = text.split("\n")
    else:
        pieces = text.wrap(console, max(console.width - 2 * len(indent), 1), overflow="fold")
    for index, piece in enumerate(pieces):
        piece.rstrip()
        console.print(indent * (2 if index else 1), piece, sep="", soft_wrap=True)


def _print_map(dungeon: Fields, console: Console) -> None:
    if dungeon["width"] > console.width:
        _print_line("The map is wider than this terminal.", console, "note")
        return
    grid = [[" "] * dungeon["width"] for _ in range(dungeon["height"])]
    for area in (*dungeon["corridors"], *dungeon["rooms"]):
        for row in grid[area["y"] : area["y"] + area["height"]]:
            row[area["x"] : area["x"] + area["width"]] = "░" * area["width"]
    for x, y in dungeon["path"]:
        grid[y][x] = "█"
    for number, room in enumerate(dungeon["rooms"]):
        grid[room["y"]][room["x"] : room["x"] + len(str(number))] = str(number)
    for (x, y), mark in ((dungeon["path"][0], "S"), (dungeon["path"][-1], "X")):
        grid[y][x] = mark
    console.print(styled("\n".join("".join(row).rstrip() for row in grid).strip("\n"), console))
