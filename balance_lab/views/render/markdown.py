"""A view as a summary for a pull request, in GitHub's Markdown. Folds and charts are left out."""

import html
import re
from collections.abc import Iterable, Iterator

from balance_lab.views.blocks import (
    Badge,
    Block,
    Code,
    Either,
    Heading,
    Inline,
    Listing,
    Prose,
    Table,
    View,
    capped,
    parts_of,
    plain_text,
)
from balance_lab.views.console import printable

MAX_TEXT = 400  # a comment on GitHub may have 65,536 characters

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=[0-9])[.)](?= |$)")
# GitHub makes links and mentions of these even when they are escaped.
_LINKED = re.compile(r"@|#(?=[0-9])|\b(?:https?:|www(?=\.))|(?<![\w:]):(?=[\w+-]+:)", re.IGNORECASE)
_WORD_JOINER = "&#8288;"


def markdown(view: View) -> str:
    answer, *advice = view.conclusion
    what_if = Listing([f"What if {line}" for line in view.what_if])
    body = [block for blocks in view.sections.values() for block in blocks]
    footer = Prose(f"{view.title} ({view.provenance}). {view.limits}")
    blocks = _written([what_if, *advice, *view.caveats, *view.proposal, *body, footer])
    return "\n\n".join(filter(None, [f"## {text(answer.text)}", *blocks])) + "\n"


def text(line: Inline) -> str:
    """Whatever it holds, it is shown as it is, and stays in its table cell or list item."""
    parts = map(plain_text, parts_of(line))
    raw = "".join(part if len(part) <= MAX_TEXT else f"{part[:MAX_TEXT]}..." for part in parts)
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(printable(raw).lstrip(), quote=False))
    return "<br>".join(_LINKED.sub(rf"\g<0>{_WORD_JOINER}", escaped).split("\n"))


def _written(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Either():
                yield from _written(block.full)
            case Heading():
                yield f"### {text(block.text)}"
            case Prose():
                yield _with_code(plain_text(block.text))
            case Code():
                yield text(block.text)
            case Listing():
                yield "\n".join(f"- {text(line)}" for line in capped(block.lines, block.most))
            case Table(rows=[_, *_]):
                rows = [list(map(_cell, row)) for row in (block.heads, *block.rows)]
                rows.insert(1, ["---"] * len(block.heads))
                yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _with_code(prose: str) -> str:
    """Keeps the `commands` in a piece of advice as code."""
    parts = re.split(r"(`[\w -]+`)", prose)
    return "".join(
        part if at % 2 else " " * part.startswith(" ") + text(part) for at, part in enumerate(parts)
    )


def _cell(cell: Inline) -> str:
    return f"**{text(cell)}**" if isinstance(cell, Badge) and cell.style == "bad" else text(cell)
