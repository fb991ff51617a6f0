"""Tables on a terminal. Long cells fold and are never cut, so an address stays whole."""

import sys
from collections.abc import Iterator, Sequence
from itertools import compress, zip_longest

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import measure_renderables
from rich.text import Text

from balance_lab.format import Ends, counted
from balance_lab.views.blocks import Inline, Style, Styled, Table
from balance_lab.views.charts import RATES, Strip, Strips, VerdictTable
from balance_lab.views.console import styled
from balance_lab.views.render import band_plot

GAP, TIGHT_GAP = 3, 2  # between two columns
NARROWEST = 12  # of a column that has to fold
MAX_ALIGNED = (70, 14)  # past these, a name and a value push the rest of their own line along
MAX_WIDTH, MIN_WIDTH = 100, 80  # of the verdict table
MAX_PLOT, MIN_PLOT = 41, 13

Row = Sequence[Text]


class _FittingTable(rich.table.Table):
    """A table that closes up its columns, then folds headings and names before any figure."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        roomy = options.update_width(sys.maxsize)
        if console.measure(self, options=roomy).maximum > options.max_width:
            self.padding = (0, 1, 0, 0)
            if console.measure(self, options=roomy).maximum > options.max_width:
                self._keep_figures_whole(console, roomy, options.max_width)
        return super().__rich_console__(console, options)

    def _keep_figures_whole(self, console: Console, roomy: ConsoleOptions, room: int) -> None:
        least, unbroken = [], []
        for column in self.columns:
            longest_word, widest = measure_renderables(console, roomy, list(column.cells))
            heading = console.measure(column.header, options=roomy).minimum
            body = widest if column.justify == "right" else longest_word
            least.append(column.width or max(body, heading))
            unbroken.append(body == widest)
        if sum(least) + TIGHT_GAP * (len(least) - 1) <= room:
            for column, width in compress(zip(self.columns, least, strict=True), unbroken):
                column.width = width


def _rich_table(heads: Row, rows: Sequence[Row], figures: Sequence[bool]) -> rich.table.Table:
    made: rich.table.Table = _FittingTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    if not heads:
        made = rich.table.Table.grid(padding=(0, TIGHT_GAP))
    for head, is_figure in zip_longest(heads or [Text()] * len(rows[0]), figures):
        made.add_column(head, justify="right" if is_figure else "left", overflow="fold")
    for row in rows:
        made.add_row(*row)
    return made


def _widths(*rows: Row) -> list[int]:
    columns = zip_longest(*rows, fillvalue=Text())
    return [
        max(cell_len(line) for one in cells for line in one.plain.split("\n")) for cells in columns
    ]


def print_table(table: Table, console: Console) -> None:
    heads = [styled(head, console) for head in table.heads]
    rows = [[styled(cell, console) for cell in row] for row in table.rows[: table.most]]
    widths, notes = _widths(heads, *rows), []
    if table.overflow == "verbatim":
        _print_aligned(rows, console)
    elif table.overflow == "cards" and sum(min(w, NARROWEST) + GAP for w in widths) > console.width:
        for row in rows:
            _print_aligned(list(zip(heads, row, strict=True)), console)
            console.print()
    elif not heads:
        console.print(_rich_table((), rows, ()))
    else:
        parts = _column_groups(table, widths, console.width)
        for index, part in enumerate(parts):
            figures = [table.heads[at] in table.figures for at in part]
            chosen = [[row[at] for at in part] for row in (heads, *rows)]
            console.line(bool(index))
            console.print(_rich_table(chosen[0], chosen[1:], figures))
        if table.priority and (dropped := len(heads) - len(parts[0])):
            notes.append(counted(dropped, "more column"))
    if more := len(table.rows) - len(rows):
        notes.append(counted(more, "more row"))
    if notes:
        console.print(styled(f"--json has {' and '.join(notes)}.", console, "note"))


def _column_groups(table: Table, widths: Sequence[int], width: int) -> list[list[int]]:
    """The columns of each table that this one is printed as. Each starts with the first."""
    if not table.priority and table.overflow not in ("split", "scroll"):
        return [list(range(len(widths)))]
    groups = [[0]]
    for at in table.priority or range(1, len(widths)):
        needed = sum(widths[one] + TIGHT_GAP for one in groups[-1]) + widths[at]
        if needed < width or groups[-1] == [0]:
            groups[-1].append(at)
        elif not table.priority:
            groups.append([0, at])
    return [sorted(group) for group in groups]


def _print_aligned(rows: Sequence[Row], console: Console) -> None:
    widths = _widths(*rows)
    widths = [*map(min, widths, MAX_ALIGNED), *widths[len(MAX_ALIGNED) :]]
    lines = []
    for row in rows:
        line = Text()
        for cell, width in zip(row, widths, strict=True):
            line += Text.assemble("  ", cell, " " * (width - cell.cell_len))
        line.rstrip()
        lines.append(line)
    console.print(Text("\n").join(lines), soft_wrap=True)


def print_strips(strips: Strips, console: Console) -> None:
    """The figures, without the drawing."""
    figures = list(strips.rows[0].figures)
    heads = [strips.title, *figures, "verdict"]
    rows = [[one.name, *one.figures.values(), one.badge or ""] for one in strips.rows]
    if any(one.note for one in strips.rows):
        heads.append("")
        rows = [[*row, one.note] for row, one in zip(rows, strips.rows, strict=True)]
    print_table(Table(heads, rows, figures), console)


def print_verdicts(table: VerdictTable, console: Console) -> None:
    """All levels in one table, each interval drawn against its band."""
    lines = list(_verdict_lines(table, console))
    strips = [strip for _, strip in lines if strip]
    heads = [Text(head) for head in ("", *strips[0].figures, "verdict")]
    widths = [width + GAP for width in _widths(heads, *(row for row, _ in lines))]
    room = min(console.width, MAX_WIDTH) - sum(widths)
    # On a narrow terminal the interval is only drawn.
    kept = (0, 1, 3) if room < MIN_PLOT and console.width < MAX_WIDTH else (0, 1, 2, 3)
    width = max(MIN_PLOT, min(MAX_PLOT, room if 2 in kept else room + widths[2]))

    def with_plot(row: Row, drawn: Inline) -> Row:
        return [*(row[at] for at in kept), styled(drawn, console), row[-1]]

    rows = []
    for row, one in lines:
        drawn = band_plot.plot(_drawn(one), one.band, one.scale, width) if one else ""
        rows.append(with_plot(row, drawn))
        if one and one.note:
            rows.append(with_plot([Text()] * len(row), Styled(one.note, "bad")))
    axis = (
        band_plot.percent_axis(width) if all(one.scale == RATES for one in strips) else "own scales"
    )
    shown = _rich_table(with_plot(heads, axis), rows, [at > 0 for at in kept])
    shown.columns[-2].width = width
    for column in (*shown.columns[1:-2], shown.columns[-1]):
        column.no_wrap = console.width >= MIN_WIDTH  # so that a long name folds, and no figure
    console.print(shown)
    console.print(styled(f"\n{band_plot.LEGEND}", console, "note"))


def _verdict_lines(table: VerdictTable, console: Console) -> Iterator[tuple[Row, Strip | None]]:
    """Each has a name, three figures and a verdict."""

    def title(name: str, verdict: Inline = "", style: Style = "body") -> tuple[Row, None]:
        return [styled(one, console, style) for one in (name, "", "", "", verdict)], None

    for index, level in enumerate(table.levels):
        if index:
            yield title("")
        yield title(level.title, level.badge or "", "plain")
        for group in (block for block in level.blocks if isinstance(block, Strips)):
            indent = "    " if group.title else "  "
            if group.title:
                yield title(f"  {group.title}")
            for one in group.rows:
                cells: list[Inline] = [
                    indent + one.name,
                    *one.figures.values(),
                    ["  ", one.badge or ""],
                ]
                yield [styled(cell, console) for cell in cells], one


def _drawn(strip: Strip) -> Ends | None:
    """A figure that has no interval is still marked."""
    return strip.interval or (None if strip.value is None else (strip.value, strip.value))
