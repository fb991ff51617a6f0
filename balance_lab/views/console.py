"""What terminal views share. Users' text is shown as it is: never as markup, emoji or escapes."""

import re
import shutil
import sys
from itertools import compress

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import measure_renderables
from rich.table import Table
from rich.text import Text

PIPED_WIDTH = 100
MAX_TITLE_WIDTH = 60
_TIGHT_GAP = 2

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _PlainConsole(Console):
    def render_str(self, text: str, **options: object) -> Text:
        # Some of rich's own widgets ask for markup whatever the console says.
        options |= {"markup": False, "emoji": False, "highlight": False}
        return super().render_str(printable(text), **options)  # type: ignore[arg-type]


class _FittingTable(Table):
    """Short of room, it closes up its columns, then folds headings and names before any figure."""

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
        if sum(least) + _TIGHT_GAP * (len(least) - 1) <= room:
            for column, width in compress(zip(self.columns, least, strict=True), unbroken):
                column.width = width


def make_console(*, stderr: bool = False) -> Console:
    """A console on which a string is only ever text. Style things with `plain`."""
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else shutil.get_terminal_size((PIPED_WIDTH, 24)).columns
    return _PlainConsole(file=stream, width=width, markup=False, emoji=False, highlight=False)


def warn(message: str, console: Console | None = None) -> None:
    console = console or make_console(stderr=True)
    console.print(plain(f"warning: {message}", "yellow"), soft_wrap=True)


def printable(text: str) -> str:
    """With control characters spelt out, so that a name cannot move the cursor."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def table(*columns: str, title: str = "", right: tuple[str, ...] = ()) -> Table:
    """A table in the tool's look. Long cells fold and are never cut, so an address stays whole."""
    made = _FittingTable(
        title=plain(title, "bold") if title else None,
        title_justify="left",
        min_width=min(cell_len(title), MAX_TITLE_WIDTH),  # or rich folds it over a narrow table
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for name in columns:
        made.add_column(plain(name), justify="right" if name in right else "left", overflow="fold")
    return made


def symbol(console: Console, fancy: str, ascii_only: str) -> str:
    """`fancy` where the console's encoding is Unicode."""
    return ascii_only if console.options.ascii_only else fancy
