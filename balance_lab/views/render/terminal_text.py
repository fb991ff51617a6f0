"""A line of a view as rich's text."""

from rich.console import Console
from rich.text import Text

from balance_lab.views.blocks import Inline, Style, parts_of
from balance_lab.views.console import printable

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
_ASCII = str.maketrans({"±": "+-", "░": "."} | dict(zip("▁▂▃▄▅▆▇█", "_.-=+*%#", strict=True)))


def styled(line: Inline, console: Console, style: Style = "body") -> Text:
    """A whole line that has a tone is bold."""
    made = Text(style=_STYLES[style] + (" bold" if style in _TONES else ""))
    for part in parts_of(line):
        text = printable(part.plain or part.text)
        if not text.isascii() and console.options.ascii_only:
            text = text.translate(_ASCII)
        made.append(text, _STYLES[part.style])
    return made
