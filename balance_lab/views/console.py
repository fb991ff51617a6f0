"""The terminal. Users' text is shown as it is: never as markup, emoji or escapes."""

import re
import shutil
import sys

from rich.console import Console
from rich.text import Text

from balance_lab.views.blocks import Inline, Style, parts_of

PIPED_WIDTH = 100

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STYLES: dict[Style, str] = {
    "body": "",
    "note": "dim",
    "warning": "yellow",
    "code": "cyan",
    "plain": "",
    "good": "green",
    "unsure": "yellow",
    "bad": "red",
}
_TONES = ("plain", "good", "unsure", "bad")
_ASCII = str.maketrans(
    {"±": "+-", "·": ".", "░": "="} | dict(zip("▁▂▃▄▅▆▇█", "_.-=+*%#", strict=True))
)


class _PlainConsole(Console):
    """A console that reads no string as markup."""

    def render_str(self, text: str, **options: object) -> Text:
        # Some of rich's own widgets ask for markup whatever the console says.
        options |= {"markup": False, "emoji": False, "highlight": False}
        return super().render_str(printable(text), **options)  # type: ignore[arg-type]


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


def styled(line: Inline, console: Console, style: Style = "body") -> Text:
    """A whole line that has a tone is bold."""
    made = Text(style=_STYLES[style] + (" bold" if style in _TONES else ""))
    for part in parts_of(line):
        text = printable(part.plain or part.text)
        if not text.isascii() and console.options.ascii_only:
            text = text.translate(_ASCII)
        made.append(text, _STYLES[part.style])
    return made
