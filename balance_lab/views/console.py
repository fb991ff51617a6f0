"""The terminal. Users' text is shown as it is: never as markup, emoji or escapes."""

import re
import shutil
import sys

from rich.console import Console
from rich.text import Text

PIPED_WIDTH = 100

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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
