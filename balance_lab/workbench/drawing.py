"""Any result as a piece of the page, by its presenter and the report's own templates."""

from collections.abc import Iterator
from functools import cache

import jinja2
from markupsafe import Markup

from balance_lab.format import Fields
from balance_lab.views.blocks import Block, Fold, Heading, Inline, Prose, Styled, View
from balance_lab.views.present import present
from balance_lab.views.present.common import note
from balance_lab.views.render.html import draw as draw
from balance_lab.views.render.html import environment


@cache
def _templates() -> jinja2.Environment:
    report = environment()
    assert report.loader
    loaders = [jinja2.PackageLoader("balance_lab.workbench"), report.loader]
    return report.overlay(loader=jinja2.ChoiceLoader(loaders))


def render(template: str, **values: object) -> Markup:
    return Markup(_templates().get_template(template).render(values))


def result_html(result: Fields) -> Markup:
    """The answer and what puts it in doubt come first."""
    view = present(result)
    what_if: Inline = [
        "A what-if, not the game as saved: ",
        Styled("; ".join(view.what_if), "code"),
    ]
    return draw(
        [
            *view.conclusion,
            *([note(facts)] if (facts := facts_of(view)) else []),
            *([Prose(what_if, "warning")] if view.what_if else []),
            *view.caveats,
            *view.proposal,
            *_sections(view),
            *([note(view.limits)] if view.assumes_players else []),
        ]
    )


def facts_of(view: View) -> str:
    return " · ".join(filter(None, [view.title, view.provenance]))


def _sections(view: View) -> Iterator[Block]:
    for section, blocks in view.sections.items():
        if section and section != view.section:
            yield Heading(section.value)
        yield from blocks
    for inner in view.nested:
        title = inner.section.value if inner.section else inner.title
        yield Fold(title, [*inner.conclusion, *inner.caveats, *_sections(inner)])
