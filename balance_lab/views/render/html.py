"""The templates, and the one way in which users' text gets into them."""

import re
from collections.abc import Sequence
from functools import cache, partial

import jinja2
from markupsafe import Markup, escape

from balance_lab import __version__
from balance_lab.format import game_name
from balance_lab.views.blocks import LIMITS_LINE, Badge, Block, Inline, parts_of
from balance_lab.views.charts import Chart
from balance_lab.views.console import printable
from balance_lab.views.tiles import TilePicture

# These would turn round the text that follows a name, figures and all.
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}](?:[{_LETTERS}\u200c\u200d0-9 _-]*[{_LETTERS}0-9])?")
CODE_SPAN = re.compile(r"`([^`\n]+)`")


def _visible(value: object) -> str:
    return _DIRECTION_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", printable(str(value)))


def _text(value: object) -> Markup:
    """Escaped, with each right-to-left name set apart so that it cannot reorder its neighbours."""
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(_visible(value)))))


def _inline(line: Inline, prose: bool = False) -> Markup:
    written = []
    for part in parts_of(line):
        text = _text(part.text)
        if isinstance(part, Badge):
            mark = part.mark and Markup('<span aria-hidden="true">{}</span> ').format(part.mark)
            text = Markup('<span class="badge {}">{}{}</span>').format(part.style, mark, text)
        elif part.style == "code":
            text = Markup("<code>{}</code>").format(text)
        elif prose:
            text = Markup(CODE_SPAN.sub(r"<code>\1</code>", str(text)))
        written.append(text)
    return Markup().join(written)


@cache
def environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("balance_lab.views.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "text": _inline,
        "prose": partial(_inline, prose=True),
        "visible": _visible,
        "unstyled": lambda line: "".join(part.text for part in parts_of(line)),
    }
    return environment


def draw(blocks: Sequence[Block]) -> Markup:
    return Markup(environment().get_template("blocks.html").render(blocks=blocks))


def svg(chart: Chart, notes: Sequence[str]) -> str:
    """A file of its own, with these lines under it."""
    return environment().get_template("chart.svg").render(chart=chart, notes=notes)


def tiles_svg(picture: TilePicture) -> str:
    return environment().get_template("tiles.svg").render(one=picture)


def render(**page: object) -> str:
    template = environment().get_template("page.html")
    return template.render(page, version=__version__, limits=LIMITS_LINE, game_name=game_name)
